#include "io/jpeg/jpeg_reader.hpp"

#include "core/module.hpp"

namespace pxcmp::io {

std::unique_ptr<source> open_jpeg(open_request const& request) {
  return load_module<reader_factory>("opencv_reader")(request);
}

}  // namespace pxcmp::io
