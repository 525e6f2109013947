// The module that reads TIFF. Each directory is a frame, and its sub-IFDs come right after it.

#include <algorithm>
#include <array>
#include <set>
#include <string_view>

#include "core/module.hpp"
#include "io/parts/parallel_chunks.hpp"
#include "io/parts/strips.hpp"
#include "io/tiff/page.hpp"
#include "io/tiff/refusals.hpp"

namespace pxcmp::io::tiff {
namespace {

struct worker {
  explicit worker(input_file& file) : tiff{file} {}

  tiff_file tiff;
  byte_buffer chunk;
  std::vector<std::uint8_t> row;
};

class tiff_source final : public source {
 public:
  explicit tiff_source(open_request const& request)
      : request_{request},
        directories_{*request.file},
        waiting_{TIFFCurrentDirOffset(directories_.get())},
        workers_{request} {}

  std::optional<frame_header> next_frame() override {
    if (waiting_.empty()) {
      check_ending();
      return std::nullopt;
    }
    directory_ = waiting_.back();
    waiting_.pop_back();
    if (!visited_.insert(directory_).second) {
      request_.file->fail("damaged TIFF: its pages form a loop");
    }
    auto const entries = directories_.entries(directory_);
    if (entries.count(TIFFTAG_JPEGIFOFFSET) > 0 && entries.count(TIFFTAG_IMAGELENGTH) == 0) {
      request_.file->fail("cannot compare a TIFF directory that only points to a JPEG file");
    }
    directories_.select(directory_);
    page_.emplace(directories_, entries, request_);
    refuse_unknown_coding(directories_);
    // A row of chunks is held as pixels and, while it is inflated, twice more.
    auto const& header = page_->header();
    request_.announce_memory({header.size.width, page_->chunk_size().height},
                             3 * bytes_per_pixel(header.layout));
    data_end_ = std::max(data_end_, page_->data_end());
    queue_following_directories(entries.next());
    refuse_hidden_pictures(directories_, entries, visited_.size() == 1 && waiting_.empty());
    next_row_ = 0;
    return header;
  }

  strip read_strip(byte_buffer& storage) override {
    auto const& header = page_->header();
    auto const chunk = page_->chunk_size();
    auto const planes = static_cast<std::int64_t>(header.layout.planes.size());
    auto const across = (header.size.width + chunk.width - 1) / chunk.width;
    auto const down = workers_.rows_per_band(
        across * planes, static_cast<double>(page_->stored_bytes(chunk.height)));
    auto band = blank_strip(header, next_row_, down * chunk.height, storage);
    auto const per_plane = (band.rows + chunk.height - 1) / chunk.height * across;
    workers_.run(per_plane * planes, [&](worker& own, std::int64_t i) {
      auto const place = i % per_plane;
      decode(own, {place % across * chunk.width, band.top + place / across * chunk.height},
             static_cast<int>(i / per_plane), band);
    });
    next_row_ = band.bottom();
    return band;
  }

  [[nodiscard]] std::string description() const override { return "TIFF (libtiff)"; }

 private:
  /// A TIFF does not state its length. It ends with the last part that it names, and perhaps with
  /// padding to a round size.
  void check_ending() const {
    using namespace std::string_view_literals;
    constexpr std::array signatures{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv};
    auto end = std::max(data_end_, directories_.furthest_read());
    while (end % 16 != 0 && request_.file->holds(end, "\0"sv)) ++end;
    for (auto const signature : signatures) request_.check_no_second_file(end, signature);
  }

  void queue_following_directories(std::uint64_t next) {
    // Some writers both list sub-IFDs and chain them.
    if (next != 0 && (waiting_.empty() || waiting_.back() != next)) waiting_.push_back(next);
    auto const children = directories_.list<std::uint16_t, std::uint64_t>(TIFFTAG_SUBIFD);
    std::copy_if(children.rbegin(), children.rend(), std::back_inserter(waiting_),
                 [](auto offset) { return offset != 0; });
  }

  /// Decodes the strip or tile whose first pixel is `corner` into its place in `band`.
  void decode(worker& own, point corner, int plane, strip const& band) const {
    auto const& header = page_->header();
    auto const chunk = page_->chunk_size();
    auto const rows = std::min(chunk.height, band.bottom() - corner.y);
    own.tiff.select(directory_);
    auto const index = page_->is_tiled()
                           ? TIFFComputeTile(own.tiff.get(), corner.x, corner.y, 0, plane)
                           : TIFFComputeStrip(own.tiff.get(), corner.y, plane);
    auto const bytes =
        static_cast<std::size_t>(page_->stored_bytes(page_->is_tiled() ? chunk.height : rows));
    bool const in_place = page_->decodes_in_place();
    auto const out =
        in_place ? std::as_writable_bytes(std::span{row_to_fill(band, corner.y, plane), bytes})
                 : own.chunk.reset(bytes);
    if (TIFFGetStrileByteCount(own.tiff.get(), index) == 0) {
      page_->fill_left_out(out);
    } else {
      own.tiff.decode(index, out);
    }
    if (in_place) return;
    auto const pixels = std::min(chunk.width, header.size.width - corner.x);
    auto const left = corner.x * header.layout.planes[plane].pixel_bytes;
    for (std::int64_t y = 0; y < rows; ++y) {
      page_->convert(reinterpret_cast<std::uint8_t const*>(own.chunk.data()), y, pixels, plane,
                     row_to_fill(band, corner.y + y, plane) + left, own.row);
    }
  }

  open_request request_;
  tiff_file directories_;
  /// The offsets of the directories still to read, the next one last.
  std::vector<std::uint64_t> waiting_;
  std::set<std::uint64_t> visited_;
  std::uint64_t directory_ = 0;
  std::uint64_t data_end_ = 0;
  std::optional<page> page_;
  std::int64_t next_row_ = 0;
  parallel_chunks<worker> workers_;
};

std::unique_ptr<source> open_tiff(open_request const& request) {
  return std::make_unique<tiff_source>(request);
}

}  // namespace
}  // namespace pxcmp::io::tiff

PXCMP_MODULE_ENTRY(pxcmp::io::tiff::open_tiff)
