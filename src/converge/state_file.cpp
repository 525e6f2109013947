#include "converge/state_file.hpp"

#include <utility>

#include "io/open_source.hpp"

namespace pxcmp {

state_file::state_file(std::shared_ptr<io::input_file> opened, read_options const& reading,
                       int threads)
    : file{std::move(opened)} {
  auto const source =
      io::open_source({.file = file, .options = reading, .threads = threads, .skips_maps = true});
  image = io::read_frame(*source).value();
  if (source->next_frame()) file->fail("holds several frames, and a state is one image");
  description = source->description();
}

}  // namespace pxcmp
