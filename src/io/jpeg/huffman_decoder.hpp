#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "io/input_file.hpp"
#include "io/jpeg/huffman_table.hpp"
#include "io/jpeg/scan_bits.hpp"

namespace pxcmp::io::jpeg {

/// Takes the place of libjpeg's Huffman stage, where most of its time goes. It yields the same
/// coefficients faster, and lets no invalid code pass.
///
/// libjpeg still reads the markers and checks each scan's parameters and tables.
class huffman_decoder {
 public:
  /// Both must outlive this.
  huffman_decoder(jpeg_decompress_struct& jpeg, input_file const& file);

  /// Call when libjpeg has started a scan, before its first MCU.
  void start_scan();
  void decode_mcu(JBLOCKROW* blocks) { decode_(*this, blocks); }

 private:
  enum class scan_kind : std::uint8_t { sequential, first_dc, finer_dc, first_ac, finer_ac };
  using mcu_function = void(huffman_decoder&, JBLOCKROW*);

  template <scan_kind Kind>
  [[nodiscard]] static mcu_function* fastest_decoder();
  template <scan_kind Kind>
  static void decode_with(huffman_decoder& self, JBLOCKROW* blocks) {
    self.decode<Kind>(blocks);
  }
  template <scan_kind Kind>
  void decode(JBLOCKROW* blocks);

  /// Each of these returns false for data that makes no sense.
  bool read_sequential(bit_reader& reader, JBLOCKROW* blocks);
  bool read_dc(bit_reader& reader, JBLOCKROW* blocks);
  bool refine_dc(bit_reader& reader, JBLOCKROW* blocks);
  bool read_ac(bit_reader& reader, JBLOCKROW* blocks);
  bool refine_ac(bit_reader& reader, JBLOCKROW* blocks);
  bool read_difference(bit_reader& reader, int component, JCOEF& coefficient);

  void start_interval();

  jpeg_decompress_struct* jpeg_;
  input_file const* file_;
  scan_bits bits_;
  mcu_function* decode_ = nullptr;

  /// By a component's place in the scan.
  std::array<huffman_table, MAX_COMPS_IN_SCAN> dc_tables_;
  std::array<huffman_table, MAX_COMPS_IN_SCAN> ac_tables_;
  std::array<unsigned, MAX_COMPS_IN_SCAN> last_dc_{};
  unsigned mcus_until_restart_ = 0;

  /// Blocks still to come that get no new coefficient in this scan.
  unsigned empty_blocks_ = 0;
  /// For each block of each component, a bit for each AC coefficient that is not 0, in zigzag
  /// order. It spares a refining scan the search for them.
  std::array<std::vector<std::uint64_t>, MAX_COMPONENTS> nonzero_;
  std::uint64_t* next_nonzero_ = nullptr;
};

}  // namespace pxcmp::io::jpeg
