#include "io/arrays/npy_header.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/format.h>

#include "core/sample_rule.hpp"

namespace pxcmp::io {
namespace {

/// Reads the few Python literals that a header can hold.
class dictionary_parser {
 public:
  dictionary_parser(std::string_view text, input_file const& file) : rest_{text}, file_{file} {}

  npy_header parse() {
    std::optional<stored_type> type;
    std::optional<bool> is_fortran;
    std::optional<std::vector<std::int64_t>> shape;
    expect("{");
    take_items("}", [&] {
      auto const key = take_string();
      expect(":");
      if (key == "descr" && !type) {
        type = take_type();
      } else if (key == "fortran_order" && !is_fortran) {
        is_fortran = take("True");
        if (!*is_fortran) expect("False");
      } else if (key == "shape" && !shape) {
        shape = take_shape();
      } else {
        fail();
      }
    });
    skip_spaces();
    if (!type || !is_fortran || !shape || !rest_.empty()) fail();
    return {*type, *is_fortran, std::move(*shape)};
  }

 private:
  [[noreturn]] void fail() const { file_.fail("the array's header is damaged"); }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool take(std::string_view word) {
    skip_spaces();
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void expect(std::string_view word) {
    if (!take(word)) fail();
  }

  /// Items with commas between them, and perhaps after them.
  template <class TakeItem>
  void take_items(std::string_view closing, TakeItem const& take_item) {
    while (!take(closing)) {
      take_item();
      if (!take(",")) return expect(closing);
    }
  }

  std::string_view take_string() {
    char const quote = take("'") ? '\'' : '"';
    if (quote == '"') expect("\"");
    auto const text = rest_.substr(0, rest_.find(quote));
    auto const is_printable = [](char letter) { return letter >= ' ' && letter <= '~'; };
    if (text.size() == rest_.size() || !std::ranges::all_of(text, is_printable)) fail();
    rest_.remove_prefix(text.size() + 1);
    return text;
  }

  stored_type take_type() {
    constexpr auto those_read = "only bool, integers, half, float and double are read";
    if (take("[")) file_.fail(fmt::format("cannot compare an array of records: {}", those_read));
    auto const whole = take_string();
    auto const code = whole.substr(whole.find_first_of("<>|=") == 0 ? 1 : 0);
    auto type = code.size() == 2 ? stored_type_of(code[0], code[1] - '0') : std::nullopt;
    if (!type) {
      file_.fail(fmt::format("cannot compare an array of '{:.20}': {}", whole, those_read));
    }
    type->is_big_endian = whole.starts_with('>');
    return *type;
  }

  std::vector<std::int64_t> take_shape() {
    std::vector<std::int64_t> shape;
    expect("(");
    take_items(")", [&] {
      auto& length = shape.emplace_back();
      auto const [end, failure] =
          std::from_chars(rest_.data(), rest_.data() + rest_.size(), length);
      if (failure != std::errc{} || length < 0) fail();
      rest_.remove_prefix(end - rest_.data());
      take("L");  // Python 2's long integers.
    });
    return shape;
  }

  std::string_view rest_;
  input_file const& file_;
};

}  // namespace

npy_header read_npy_header(input_file& file, std::uint64_t start) {
  std::array<std::uint8_t, 6> fields{};  // The version's two bytes, then the text's length.
  start += npy_signature.size();
  file.read_exactly(start, std::as_writable_bytes(std::span{fields}));
  if (fields[0] < 1 || fields[0] > 3 || fields[1] != 0) {
    file.fail(fmt::format("unsupported version of NumPy's format: {}.{}", fields[0], fields[1]));
  }
  bool const is_short = fields[0] == 1;
  std::size_t const length =
      is_short ? load<std::uint16_t>(&fields[2]) : load<std::uint32_t>(&fields[2]);
  constexpr std::size_t longest_header = 1 << 20;
  if (length > longest_header) file.fail("the array's header is over the limit of 1 MiB");
  start += is_short ? 4 : 6;
  std::string text(length, '\0');
  file.read_exactly(start, std::as_writable_bytes(std::span{text}));
  auto header = dictionary_parser{text, file}.parse();
  header.end = start + length;
  return header;
}

std::string npy_header_for(sample_type type, std::vector<std::int64_t> const& shape) {
  // With the signature, the version, the length and the line end, it fills 128 bytes.
  auto const text = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}), }}",
                                size_of(type) == 1 ? '|' : '<', type_letter(type), size_of(type),
                                fmt::join(shape, ", "));
  constexpr char length = 118;
  return fmt::format("{}{}{:{}}\n", npy_signature, std::string{1, 0, length, 0}, text, length - 1);
}

}  // namespace pxcmp::io
