// The module that reads GIF. Frames are composed as browsers do, on a canvas of transparent black.

#include <algorithm>
#include <array>
#include <exception>
#include <utility>
#include <vector>

#include <gif_lib.h>

#include "core/module.hpp"
#include "io/parts/byte_reader.hpp"
#include "io/parts/strips.hpp"
#include "io/parts/unpack.hpp"

namespace pxcmp::io {
namespace {

constexpr GraphicsControlBlock no_control{DISPOSAL_UNSPECIFIED, false, 0, NO_TRANSPARENT_COLOR};

/// One image of the file: a part of a frame.
struct gif_image {
  rect area;
  GraphicsControlBlock control = no_control;
  /// RGBA. The transparent entry is 0.
  std::array<std::uint32_t, 256> colours{};
  byte_buffer indices;

  /// Paints the image's part of canvas row `y`, and leaves in `beneath` what the next frame starts
  /// from. That is null for a still.
  void paint(std::int64_t y, std::uint8_t* row, std::uint8_t* beneath) const {
    if (y < area.y || y >= area.y + area.height) return;
    auto const width = area.width;
    auto const* const in =
        reinterpret_cast<std::uint8_t const*>(indices.data()) + (y - area.y) * width;
    auto* const out = row + 4 * area.x;
    for (std::int64_t x = 0; x < width; ++x) {
      // No branch: encoders scatter transparent pixels wherever that compresses better.
      auto const colour = colours[in[x]];
      auto const covered = static_cast<std::int32_t>(colour) >> 31;
      store(out + 4 * x, colour | (load<std::uint32_t>(out + 4 * x) & ~covered));
    }
    if (beneath == nullptr || control.DisposalMode == DISPOSE_PREVIOUS) return;
    if (control.DisposalMode == DISPOSE_BACKGROUND) {
      std::fill_n(beneath + 4 * area.x, 4 * width, 0);
    } else {
      std::copy_n(out, 4 * width, beneath + 4 * area.x);
    }
  }
};

class gif_source final : public source {
 public:
  explicit gif_source(open_request const& request) : request_{request}, in_{*request.file} {
    int status = 0;
    gif_.reset(DGifOpen(this, read_bytes, &status));
    if (!gif_) fail(status);
    header_ = {{gif_->SWidth, gif_->SHeight}, layout_of(rgba8)};
    header_.tags.colour.could_be_stated = true;
    if (gif_->AspectByte != 0) header_.tags.pixel_aspect = (gif_->AspectByte + 15) / 64.0;
    find_image();
    if (!has_next_) in_.file().fail("the GIF holds no image");
  }

  std::optional<frame_header> next_frame() override {
    if (!has_next_) {
      request_.check_no_second_file(in_.position(), "GIF8");
      // FFmpeg's image2pipe ends each frame with a trailer, and starts the next with this block.
      request_.check_no_second_file(in_.position(), "!\xf9\x04");
      return std::nullopt;
    }
    bool const first = !std::exchange(started_, true);
    read_image(first);
    find_image();
    if (first && has_next_) canvas_.resize(4 * header_.size.pixels());
    if (!canvas_.empty()) {
      header_.time = static_cast<double>(hundredths_) / 100;
      header_.tags.delay = {image_.control.DelayTime / 100.0, 0.01};
      header_.tags.plays = plays_;
    }
    hundredths_ += image_.control.DelayTime;
    next_row_ = 0;
    return header_;
  }

  strip read_strip(byte_buffer& storage) override {
    auto rows = blank_strip(header_, next_row_, storage);
    auto const row_bytes = 4 * header_.size.width;
    for (; next_row_ < rows.bottom(); ++next_row_) {
      auto* const row = row_to_fill(rows, next_row_);
      auto* const beneath = canvas_.empty() ? nullptr : &canvas_[next_row_ * row_bytes];
      if (beneath == nullptr) {
        std::fill_n(row, row_bytes, 0);
      } else {
        std::copy_n(beneath, row_bytes, row);
      }
      image_.paint(next_row_, row, beneath);
    }
    return rows;
  }

  [[nodiscard]] std::string description() const override { return "GIF (giflib)"; }

 private:
  struct closer {
    void operator()(GifFileType* gif) const { DGifCloseFile(gif, nullptr); }
  };

  static int read_bytes(GifFileType* gif, GifByteType* out, int size) {
    auto& self = *static_cast<gif_source*>(gif->UserData);
    try {
      std::copy_n(self.in_.take(size), size, out);
      return size;
    } catch (...) {
      self.exception_ = std::current_exception();
      return 0;
    }
  }

  [[noreturn]] void fail(int status) const {
    if (exception_) std::rethrow_exception(exception_);
    if (status == D_GIF_ERR_NOT_ENOUGH_MEM) throw std::bad_alloc{};
    auto const* const cause = GifErrorString(status);
    in_.file().fail(std::string{"damaged GIF: "} +
                    (cause != nullptr ? cause : "cannot be decoded"));
  }

  void check(int result) const {
    if (result == GIF_ERROR) fail(gif_->Error);
  }

  /// Reads up to the next image or the trailer.
  void find_image() {
    next_control_ = no_control;
    GifRecordType record{};
    for (;;) {
      check(DGifGetRecordType(gif_.get(), &record));
      if (record != EXTENSION_RECORD_TYPE) break;
      read_extension();
    }
    has_next_ = record == IMAGE_DESC_RECORD_TYPE;
  }

  void read_extension() {
    int code = 0;
    GifByteType* block = nullptr;  // Its length, then its bytes.
    check(DGifGetExtension(gif_.get(), &code, &block));
    if (code == GRAPHICS_EXT_FUNC_CODE &&
        (block == nullptr ||
         DGifExtensionToGCB(block[0], block + 1, &next_control_) == GIF_ERROR)) {
      in_.file().fail("damaged GIF: a control block has the wrong length");
    }
    std::string data;
    while (block != nullptr) {
      data.append(block + 1, block + 1 + block[0]);
      check(DGifGetExtensionNext(gif_.get(), &block));
    }
    if (code == APPLICATION_EXT_FUNC_CODE) read_application_data(data);
  }

  void read_application_data(std::string_view data) {
    constexpr std::size_t name_bytes = 11;
    auto const name = data.substr(0, name_bytes);
    auto const contents = std::as_bytes(std::span{data}).subspan(name.size());
    if (name == "ICCRGBG1012") header_.tags.colour.set_profile(contents);
    if ((name == "NETSCAPE2.0" || name == "ANIMEXTS1.0") && contents.size() >= 3 &&
        contents[0] == std::byte{1}) {
      // Browsers show it once, and then repeat it this often.
      auto const repeats = std::to_integer<int>(contents[1]) | std::to_integer<int>(contents[2])
                                                                   << 8;
      plays_ = repeats == 0 ? 0 : repeats + 1;
    }
  }

  void read_image(bool first) {
    check(DGifGetImageHeader(gif_.get()));
    auto const& stored = gif_->Image;
    image_.area = {stored.Left, stored.Top, stored.Width, stored.Height};
    image_.control = next_control_;
    extent const needed{std::max<std::int64_t>(header_.size.width, stored.Left + stored.Width),
                        std::max<std::int64_t>(header_.size.height, stored.Top + stored.Height)};
    if (first) {
      header_.size = needed;  // Some writers leave the screen's size too small, or 0.
      request_.check_size(needed);
      check_coverage(in_.file(), needed, image_.area.width * image_.area.height);
    }
    if (needed != header_.size) in_.file().fail("a GIF frame outside the picture is not supported");
    if (stored.Width == 0 || stored.Height == 0)
      in_.file().fail("an empty GIF frame is not supported");
    read_indices(read_colours());
  }

  /// Returns how many there are.
  int read_colours() {
    auto const* const map =
        gif_->Image.ColorMap != nullptr ? gif_->Image.ColorMap : gif_->SColorMap;
    if (map == nullptr) in_.file().fail("the GIF has no palette");
    image_.colours.fill(0);
    for (int i = 0; i < map->ColorCount; ++i) {
      auto const [red, green, blue] = map->Colors[i];
      if (i != image_.control.TransparentColor) {
        image_.colours[i] = red | green << 8 | blue << 16 | 0xffU << 24;
      }
    }
    return map->ColorCount;
  }

  void read_indices(int colour_count) {
    struct pass {
      int first_row;
      int step;
    };
    constexpr std::array<pass, 5> passes{{{0, 8}, {4, 8}, {2, 4}, {1, 2}, {0, 1}}};
    auto const width = image_.area.width;
    auto* const indices =
        reinterpret_cast<std::uint8_t*>(image_.indices.reset(width * image_.area.height).data());
    auto const is_stray = [&](int index) {
      return index >= colour_count && index != image_.control.TransparentColor;
    };
    for (auto const pass :
         gif_->Image.Interlace ? std::span{passes}.first(4) : std::span{passes}.last(1)) {
      for (std::int64_t y = pass.first_row; y < image_.area.height; y += pass.step) {
        auto* const row = indices + y * width;
        check(DGifGetLine(gif_.get(), row, static_cast<int>(width)));
        if (static_cast<int>(largest_sample(row, 1, width)) >= colour_count &&
            std::any_of(row, row + width, is_stray)) {
          in_.file().fail("a pixel lies outside the palette");
        }
      }
    }
  }

  open_request request_;
  byte_reader in_;
  std::exception_ptr exception_;
  std::unique_ptr<GifFileType, closer> gif_;
  frame_header header_;
  /// What lies beneath the current image. Empty for a still.
  std::vector<std::uint8_t> canvas_;
  gif_image image_;
  GraphicsControlBlock next_control_ = no_control;
  bool has_next_ = false;
  bool started_ = false;
  std::optional<std::int64_t> plays_;
  std::int64_t hundredths_ = 0;
  std::int64_t next_row_ = 0;
};

std::unique_ptr<source> open_gif(open_request const& request) {
  return std::make_unique<gif_source>(request);
}

}  // namespace
}  // namespace pxcmp::io

PXCMP_MODULE_ENTRY(pxcmp::io::open_gif)
