// What OpenEXR's C++ library needs in order to read for us.
#pragma once

#include <cstdint>

#include <ImfIO.h>
#include <ImfPixelType.h>

#include "io/input_file.hpp"
#include "pxcmp/image_view.hpp"

namespace pxcmp::io::exr {

class file_stream final : public Imf::IStream {
 public:
  explicit file_stream(input_file& file) : Imf::IStream{"EXR"}, file_{file} {}

  bool read(char* out, int count) override {
    file_.read_exactly(position_,
                       {reinterpret_cast<std::byte*>(out), static_cast<std::size_t>(count)});
    position_ += count;
    return position_ < file_.size();
  }
  std::uint64_t tellg() override { return position_; }
  void seekg(std::uint64_t position) override { position_ = position; }

 private:
  input_file& file_;
  std::uint64_t position_ = 0;
};

[[nodiscard]] inline Imf::PixelType library_type(sample_type type) {
  if (type == sample_type::u32) return Imf::UINT;
  return type == sample_type::f16 ? Imf::HALF : Imf::FLOAT;
}

}  // namespace pxcmp::io::exr
