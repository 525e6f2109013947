#include "io/dicom/data_set.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string_view>
#include <utility>

#include "io/parts/byte_reader.hpp"
#include "io/parts/inflate.hpp"
#include "pxcmp/error.hpp"

namespace pxcmp::io::dicom {
namespace {

using namespace std::string_view_literals;

constexpr tag item = 0xfffe'e000;
constexpr tag item_end = 0xfffe'e00d;
constexpr tag sequence_end = 0xfffe'e0dd;
constexpr std::uint32_t no_length = 0xffff'ffff;
constexpr std::uint64_t preamble_bytes = 128;

bool is_pixel_data(tag id) {
  return id == float_pixel_data || id == double_pixel_data || id == integer_pixel_data;
}

class walker {
 public:
  walker(data_set const& like, std::uint64_t start)
      : in_{*like.file, start}, is_big_endian_{like.is_big_endian} {}

  [[nodiscard]] std::uint64_t position() const { return in_.position(); }
  [[nodiscard]] bool next_is(std::string_view bytes) { return in_.next_is(bytes); }

  /// Files often contradict their transfer syntax in this, so the bytes decide.
  [[nodiscard]] bool names_type() {
    auto const start = in_.window(6);
    auto const is_capital = [](int letter) { return letter >= 'A' && letter <= 'Z'; };
    return is_capital(start[4]) && is_capital(start[5]);
  }

  /// Moves past one element or item. A value's end excludes its delimiter.
  std::pair<tag, element> next(bool is_explicit, int depth = 0) {
    constexpr std::string_view long_types = "OB OD OF OL OV OW SQ SV UC UN UR UT UV";
    bool const may_have_type = is_explicit && names_type();
    tag id = number(2) << 16;
    id |= number(2);
    element found;
    int length_bytes = 4;
    if (may_have_type && id < item) {
      auto const type = in_.text(2);
      found.is_words = type == "OW";
      if (long_types.find(type) == long_types.npos) length_bytes = 2;
      in_.skip(length_bytes - 2);
    }
    auto const length = number(length_bytes);
    found.start = found.end = position();
    found.is_delimited = length == no_length && id != item_end && id != sequence_end;
    if (found.is_delimited) {
      found.end = pass_until(id == item ? item_end : sequence_end, is_explicit, depth + 1);
    } else if (id != item_end && id != sequence_end) {
      found.end += length;
      if (found.end > in_.file().size()) in_.file().fail_cut_short();
      in_.seek(found.end);
    }
    return {id, found};
  }

 private:
  std::uint32_t number(int bytes) { return is_big_endian_ ? in_.big(bytes) : in_.little(bytes); }

  std::uint64_t pass_until(tag delimiter, bool is_explicit, int depth) {
    constexpr int deepest = 200;
    if (depth > deepest) in_.file().fail("damaged: sequences are nested without end");
    if (delimiter == item_end) is_explicit = is_explicit && names_type();
    for (;;) {
      auto const end = position();
      if (next(is_explicit, depth).first == delimiter) return end;
    }
  }

  byte_reader in_;
  bool is_big_endian_;
};

/// The rest of the file from `start` on, which is one deflate stream.
std::shared_ptr<input_file> inflate_rest(open_request const& request, std::uint64_t start) {
  auto& file = *request.file;
  auto const whole = file.read_all();
  auto const packed = whole.bytes().subspan(start);
  auto const decompressor = make_inflater();
  for (auto room = 4 * packed.size() + 4096;; room *= 2) {
    // No pixel is larger than three doubles.
    if (std::cmp_greater(room / 64, request.options.max_pixels + (1 << 20))) {
      file.fail("inflates to more than the limit allows; raise it with --max-pixels");
    }
    request.announce_memory({static_cast<std::int64_t>(room), 1}, 2);
    std::vector<std::byte> bytes(room);
    std::size_t used = 0;
    std::size_t size = 0;
    auto const status = libdeflate_deflate_decompress_ex(
        decompressor.get(), packed.data(), packed.size(), bytes.data(), room, &used, &size);
    if (status == LIBDEFLATE_INSUFFICIENT_SPACE) continue;
    if (status != LIBDEFLATE_SUCCESS) file.fail("its compressed data is damaged or cut short");
    // Padding or a checksum may follow the stream.
    for (std::size_t gap = 0; gap < 10; ++gap) {
      request.check_no_second_file(start + used + gap + preamble_bytes, "DICM");
    }
    bytes.resize(size);
    return std::make_shared<input_file>(file.name(), std::move(bytes));
  }
}

void read_elements(open_request request, data_set& content, std::uint64_t start) {
  request.file = content.file;
  walker in{content, start};
  content.is_explicit = in.names_type();
  bool has_pixels = false;
  while (in.position() < content.file->size()) {
    if (has_pixels) request.check_no_second_file(in.position() + preamble_bytes, "DICM");
    std::pair<tag, element> found;
    try {
      found = in.next(content.is_explicit);
    } catch (file_error const&) {
      if (!has_pixels) throw;
      return;  // Only padding, signatures and private elements come after the pixels.
    }
    if (is_pixel_data(found.first) && std::exchange(has_pixels, true)) {
      content.file->fail("cannot compare several sets of pixel data in a row");
    }
    content.elements.insert(found);
  }
}

}  // namespace

element const* data_set::find(tag wanted) const {
  auto const found = elements.find(wanted);
  return found != elements.end() && found->second.size() > 0 ? &found->second : nullptr;
}

void data_set::read(element const& from, std::uint64_t offset, std::span<std::uint8_t> out,
                    int number_bytes) const {
  if (offset + out.size() > from.size()) file->fail("damaged: there is too little pixel data");
  std::size_t const unit = !is_big_endian ? 1 : std::max(number_bytes, from.is_words ? 2 : 1);
  if (unit == 1) return file->read_exactly(from.start + offset, std::as_writable_bytes(out));
  auto const before = offset % unit;
  std::vector<std::uint8_t> stored((before + out.size() + unit - 1) / unit * unit);
  file->read_exactly(from.start + offset - before, std::as_writable_bytes(std::span{stored}));
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = stored[(before + i) ^ (unit - 1)];
}

std::vector<std::uint8_t> data_set::bytes(tag wanted) const {
  auto const* const found = find(wanted);
  std::vector<std::uint8_t> value(found != nullptr ? found->size() : 0);
  if (found != nullptr) read(*found, 0, value, 1);
  return value;
}

std::vector<std::uint16_t> data_set::words(tag wanted) const {
  auto const* const found = find(wanted);
  if (found == nullptr) return {};
  std::vector<std::uint16_t> value(found->size() / 2);
  read(*found, 0, {reinterpret_cast<std::uint8_t*>(value.data()), 2 * value.size()}, 2);
  return value;
}

int data_set::word_or(tag wanted, int fallback) const {
  auto const value = words(wanted);
  return value.empty() ? fallback : value[0];
}

std::string data_set::text(tag wanted) const {
  auto const stored = bytes(wanted);
  std::string value{stored.begin(), stored.end()};
  value.erase(value.find_last_not_of(" \0"sv) + 1);
  std::replace_if(
      value.begin(), value.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return value.erase(0, value.find_first_not_of(' '));
}

std::vector<double> data_set::numbers(tag wanted) const {
  auto const all = text(wanted);
  std::vector<double> values;
  for (auto at = all.find_first_not_of(" +"); at != all.npos;
       at = all.find_first_not_of(" +\\", at)) {
    double value = 0;
    auto const [end, failure] = std::from_chars(&all[at], all.data() + all.size(), value);
    if (failure != std::errc{} || !std::isfinite(value)) break;
    values.push_back(value);
    at = end - all.data();
  }
  return values;
}

std::vector<data_set> data_set::items(tag sequence) const {
  auto const* const found = find(sequence);
  if (found == nullptr) return {};
  std::vector<data_set> all;
  for (walker in{*this, found->start}; in.position() < found->end;) {
    auto const [id, bytes] = in.next(is_explicit);
    if (id != item) break;
    auto& each = all.emplace_back(data_set{file, is_big_endian});
    walker inner{*this, bytes.start};
    each.is_explicit = is_explicit && bytes.size() > 0 && inner.names_type();
    while (inner.position() < bytes.end) each.elements.insert(inner.next(each.is_explicit));
  }
  return all;
}

std::vector<element> data_set::fragments(element const& pixels) const {
  std::vector<element> all;
  for (walker in{*this, pixels.start}; in.position() < pixels.end;) {
    auto const [id, bytes] = in.next(false);
    if (id != item) file->fail("damaged: the pixel data is no list of fragments");
    if (bytes.start > pixels.start + 8 && bytes.size() > 0) all.push_back(bytes);
  }
  return all;
}

dicom_file read_dicom_file(open_request const& request) {
  constexpr tag transfer_syntax = 0x0002'0010;
  constexpr std::string_view standard = "1.2.840.10008.1.2";
  request.file->make_seekable();
  data_set meta{request.file};
  walker in{meta, request.file->holds(preamble_bytes, "DICM") ? preamble_bytes + 4 : 0};
  while (in.next_is("\2\0"sv)) meta.elements.insert(in.next(true));

  dicom_file found{meta.text(transfer_syntax), {request.file}};
  auto& [syntax, content] = found;
  if (syntax.starts_with(standard)) syntax.erase(0, standard.size());
  content.is_big_endian = syntax == ".2" || (syntax.empty() && in.next_is("\0\x08"sv));
  bool const is_deflated = syntax == ".1.99";
  if (is_deflated) content.file = inflate_rest(request, in.position());
  read_elements(request, content, is_deflated ? 0 : in.position());
  return found;
}

}  // namespace pxcmp::io::dicom
