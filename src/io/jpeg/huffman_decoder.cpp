// The procedures are those of ITU-T T.81: annex F.2.2 for sequential scans, G.2 for progressive.

#include "io/jpeg/huffman_decoder.hpp"

#include <algorithm>
#include <bit>

#include "core/instruction_set.hpp"

namespace pxcmp::io::jpeg {
namespace {

constexpr unsigned last_coefficient = DCTSIZE2 - 1;
/// With no number, this run is sixteen zeros. Every other one ends the block.
constexpr unsigned long_run = 15;

/// Where each coefficient, in the order of coding, lies in its block.
constexpr auto zigzag = [] {
  std::array<std::uint8_t, DCTSIZE2> places{};
  auto* next = places.begin();
  for (int diagonal = 0; diagonal < 2 * DCTSIZE - 1; ++diagonal) {
    for (int i = 0; i <= diagonal; ++i) {
      int const row = diagonal % 2 == 1 ? i : diagonal - i;
      if (row < DCTSIZE && diagonal - row < DCTSIZE) *next++ = row * DCTSIZE + diagonal - row;
    }
  }
  return places;
}();

/// Each progressive scan walks all the blocks of the image, which do not fit in the cache.
void prefetch_ahead(JCOEF const* block) {
  __builtin_prefetch(block + 8 * DCTSIZE2);
  __builtin_prefetch(block + 8 * DCTSIZE2 + DCTSIZE2 / 2);
}

/// The number of blocks, this one included, that an end-of-band token covers.
unsigned read_empty_blocks(bit_reader& reader, token end) {
  return (1U << end.run) + reader.take(end.run);
}

/// Shifts the next `count` bits, up to 63, into `bits`.
[[gnu::always_inline]] inline void append_bits(bit_reader& reader, unsigned count,
                                               std::uint64_t& bits) {
  // After a token of a refining scan this many are ready, besides those for the next lookup.
  constexpr unsigned ready = 56 - 17 - huffman_table::lookup_bits;
  for (; count > ready; count -= ready) {
    bits = bits << ready | reader.take(ready);
    reader.refill();
  }
  bits = bits << count | reader.take(count);
}

/// Clears the lowest `count` bits that are set. Most counts are small, and take no branch.
std::uint64_t without_lowest(std::uint64_t bits, unsigned count) {
  constexpr unsigned usual = 4;
#pragma GCC unroll 4
  for (unsigned i = 0; i < usual; ++i) bits &= bits - ((i - count) >> 31);
  for (auto i = usual; i < count; ++i) bits &= bits - 1;
  return bits;
}

/// `corrections` has a bit for each of `places`, the last lowest, that moves it away from zero.
void correct(JCOEF* block, std::uint64_t places, std::uint64_t corrections, int step) {
  for (; corrections != 0; corrections >>= 1) {
    auto const place = std::bit_width(places) - 1;
    places ^= std::uint64_t{1} << place;
    auto& coefficient = block[zigzag[place]];
    int const change = step & ~coefficient & -static_cast<int>(corrections & 1);
    int const sign = coefficient >> 15;
    coefficient = static_cast<JCOEF>(coefficient + ((change ^ sign) - sign));
  }
}

}  // namespace

huffman_decoder::huffman_decoder(jpeg_decompress_struct& jpeg, input_file const& file)
    : jpeg_{&jpeg}, file_{&file}, bits_{jpeg} {}

void huffman_decoder::start_scan() {
  auto const& scan = *jpeg_;
  bool const sequential = scan.progressive_mode == FALSE;
  bool const refines = scan.Ah != 0;
  for (int i = 0; i < scan.comps_in_scan; ++i) {
    auto const& component = *scan.cur_comp_info[i];
    if (sequential || (scan.Ss == 0 && !refines)) {
      dc_tables_[i].assign(*scan.dc_huff_tbl_ptrs[component.dc_tbl_no]);
    }
    if (sequential || scan.Ss != 0) {
      ac_tables_[i].assign(*scan.ac_huff_tbl_ptrs[component.ac_tbl_no]);
    }
  }
  if (scan.input_scan_number == 1) nonzero_ = {};

  if (sequential) {
    decode_ = fastest_decoder<scan_kind::sequential>();
  } else if (scan.Ss == 0) {
    decode_ =
        refines ? fastest_decoder<scan_kind::finer_dc>() : fastest_decoder<scan_kind::first_dc>();
  } else {
    decode_ =
        refines ? fastest_decoder<scan_kind::finer_ac>() : fastest_decoder<scan_kind::first_ac>();
    // A scan of AC coefficients has one component, and one block in each MCU.
    auto& nonzero = nonzero_[scan.cur_comp_info[0]->component_index];
    nonzero.resize(std::size_t{scan.MCUs_per_row} * scan.MCU_rows_in_scan);
    next_nonzero_ = nonzero.data();
  }
  start_interval();
}

void huffman_decoder::start_interval() {
  bits_.restart();
  last_dc_ = {};
  empty_blocks_ = 0;
  mcus_until_restart_ = jpeg_->restart_interval;
}

template <huffman_decoder::scan_kind Kind>
huffman_decoder::mcu_function* huffman_decoder::fastest_decoder() {
  // The gain is from BMI2's shifts, and from a bit reader that is inlined and stays in registers.
  return cpu::compiled_for<&decode_with<Kind>>(
      std::min(cpu::best_instruction_set(), cpu::instruction_set::avx2));
}

template <huffman_decoder::scan_kind Kind>
void huffman_decoder::decode(JBLOCKROW* blocks) {
  if (jpeg_->restart_interval != 0) {
    if (mcus_until_restart_ == 0) {
      jpeg_->marker->read_restart_marker(jpeg_);
      start_interval();
    }
    --mcus_until_restart_;
  }
  auto reader = bits_.borrow();
  reader.refill();
  bool makes_sense = false;
  if constexpr (Kind == scan_kind::sequential) makes_sense = read_sequential(reader, blocks);
  if constexpr (Kind == scan_kind::first_dc) makes_sense = read_dc(reader, blocks);
  if constexpr (Kind == scan_kind::finer_dc) makes_sense = refine_dc(reader, blocks);
  if constexpr (Kind == scan_kind::first_ac) makes_sense = read_ac(reader, blocks);
  if constexpr (Kind == scan_kind::finer_ac) makes_sense = refine_ac(reader, blocks);
  if (!bits_.give_back(reader) || !makes_sense) {
    file_->fail("the JPEG's image data is damaged or incomplete");
  }
}

bool huffman_decoder::read_difference(bit_reader& reader, int component, JCOEF& coefficient) {
  auto const difference = dc_tables_[component].read(reader);
  last_dc_[component] += difference.value;
  coefficient = static_cast<JCOEF>(last_dc_[component]);
  return difference.run == 0;
}

bool huffman_decoder::read_sequential(bit_reader& reader, JBLOCKROW* blocks) {
  for (int i = 0; i < jpeg_->blocks_in_MCU; ++i) {
    JCOEF* const block = *blocks[i];
    int const component = jpeg_->MCU_membership[i];
    if (!read_difference(reader, component, block[0])) return false;
    auto const& table = ac_tables_[component];
    for (unsigned place = 1; place <= last_coefficient; ++place) {
      auto const next = table.read(reader);
      place += next.run;
      if (next.has_value) {
        if (place > last_coefficient) return false;
        block[zigzag[place]] = static_cast<JCOEF>(next.value);
      } else if (next.run != long_run) {
        break;
      }
    }
  }
  return true;
}

bool huffman_decoder::read_dc(bit_reader& reader, JBLOCKROW* blocks) {
  for (int i = 0; i < jpeg_->blocks_in_MCU; ++i) {
    prefetch_ahead(*blocks[i]);
    auto& coefficient = (*blocks[i])[0];
    if (!read_difference(reader, jpeg_->MCU_membership[i], coefficient)) return false;
    coefficient = static_cast<JCOEF>(coefficient << jpeg_->Al);
  }
  return true;
}

bool huffman_decoder::refine_dc(bit_reader& reader, JBLOCKROW* blocks) {
  for (int i = 0; i < jpeg_->blocks_in_MCU; ++i) {
    prefetch_ahead(*blocks[i]);
    auto& coefficient = (*blocks[i])[0];
    coefficient = static_cast<JCOEF>(coefficient | reader.take(1) << jpeg_->Al);
  }
  return true;
}

bool huffman_decoder::read_ac(bit_reader& reader, JBLOCKROW* blocks) {
  JCOEF* const block = *blocks[0];
  prefetch_ahead(block);
  unsigned const last = jpeg_->Se;
  int const shift = jpeg_->Al;
  std::uint64_t added = 0;
  for (unsigned place = jpeg_->Ss; place <= last && empty_blocks_ == 0; ++place) {
    auto const next = ac_tables_[0].read(reader);
    place += next.run;
    if (next.has_value) {
      if (place > last) return false;
      block[zigzag[place]] = static_cast<JCOEF>(next.value << shift);
      added |= std::uint64_t{1} << place;
    } else if (next.run != long_run) {
      empty_blocks_ = read_empty_blocks(reader, next);
    }
  }
  if (empty_blocks_ > 0) --empty_blocks_;
  *next_nonzero_++ |= added;
  return true;
}

/// A run counts only coefficients that are still 0. Each of the others that it passes has a bit of
/// correction after the token; these are gathered and applied at the end.
bool huffman_decoder::refine_ac(bit_reader& reader, JBLOCKROW* blocks) {
  JCOEF* const block = *blocks[0];
  prefetch_ahead(block);
  unsigned const last = jpeg_->Se;
  int const step = 1 << jpeg_->Al;
  auto const band = ~std::uint64_t{0} << jpeg_->Ss & ~std::uint64_t{0} >> (last_coefficient - last);
  auto const known = *next_nonzero_ & band;
  auto zeros = band ^ known;
  std::uint64_t added = 0;
  std::uint64_t corrections = 0;
  unsigned place = jpeg_->Ss;
  while (place <= last && empty_blocks_ == 0) {
    auto const next = ac_tables_[0].read(reader);
    if (!next.has_value && next.run != long_run) {
      empty_blocks_ = read_empty_blocks(reader, next);
      break;
    }
    zeros = without_lowest(zeros, next.run);
    if (zeros == 0 || next.value < -1 || next.value > 1) return false;
    unsigned const target = std::countr_zero(zeros);
    zeros &= zeros - 1;
    append_bits(reader, target - place - next.run, corrections);
    block[zigzag[target]] = static_cast<JCOEF>(next.value * step);
    added |= static_cast<std::uint64_t>(next.value & 1) << target;
    place = target + 1;
  }
  if (empty_blocks_ > 0) {
    --empty_blocks_;
    if (auto const rest = known >> place; rest != 0) {
      reader.refill();
      append_bits(reader, std::popcount(rest), corrections);
    }
  }
  correct(block, known, corrections, step);
  *next_nonzero_++ |= added;
  return true;
}

}  // namespace pxcmp::io::jpeg
