#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "io/heif/items.hpp"
#include "io/parts/parallel_chunks.hpp"
#include "io/source.hpp"

namespace pxcmp::io::heif {

/// The still images of a file, each joined from its tiles and its alpha.
class stills {
 public:
  stills(open_request const& request, item_table table);

  /// The primary image, then every other that is no thumbnail, tile or alpha plane.
  [[nodiscard]] std::vector<std::uint32_t> const& ids() const { return ids_; }

  [[nodiscard]] frame decode(std::uint32_t id);

 private:
  struct tile_worker {
    explicit tile_worker(input_file& /*file*/) {}
  };

  [[nodiscard]] item const& item_at(std::uint32_t id) const;
  [[nodiscard]] extent size_of(item const& image, extent unstated) const;
  [[nodiscard]] frame decode_with_alpha(std::uint32_t id, bool is_tile);
  [[nodiscard]] frame decode_item(item const& image, extent unstated_size, bool is_tile);
  [[nodiscard]] frame decode_grid(item const& grid);

  open_request const& request_;
  input_file& file_;
  item_table table_;
  std::map<std::uint32_t, std::uint32_t> alpha_of_;
  std::vector<std::uint32_t> ids_;
  parallel_chunks<tile_worker> workers_;
};

}  // namespace pxcmp::io::heif
