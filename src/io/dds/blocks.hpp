// Direct3D's block compressions. Each function turns one block into 4x4 pixels, in rows that lie
// `stride` bytes apart.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pxcmp::io::dds {

using block_decoder = void(std::uint8_t const* block, std::uint8_t* out, std::ptrdiff_t stride);

/// To RGBA bytes.
block_decoder decode_bc1, decode_bc2, decode_bc3, decode_bc7;
/// To one byte.
block_decoder decode_bc4, decode_signed_bc4;
/// To RGB bytes, with the blue of 0 that a GPU gives.
block_decoder decode_bc5, decode_signed_bc5;
/// To RGB halves.
block_decoder decode_bc6, decode_signed_bc6;

}  // namespace pxcmp::io::dds
