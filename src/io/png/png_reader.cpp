#include "io/png/png_reader.hpp"

#include "core/module.hpp"

namespace pxcmp::io {

std::unique_ptr<source> open_png(open_request const& request) {
  return load_module<reader_factory>("opencv_reader")(request);
}

}  // namespace pxcmp::io
