"""DDS, against Pillow, OpenImageIO and the pixels that went in."""

import io
import struct
import subprocess

import numpy as np
import pytest
from PIL import Image

RANDOM = np.random.default_rng(1)
PIXELS = RANDOM.integers(0, 256, (7, 13, 4), np.uint8)
HAS_PITCH, HAS_LEVELS = 0x8, 0x20000


def dds(data, size=(13, 7), code=b"DX10", dxgi=28, masks=None, kind=0x41, bits=32, levels=0,
        depth=0, faces=0, elements=1, is_cube=False, pitch=0):
    flags = 0x1007 | (HAS_LEVELS if levels else 0) | (HAS_PITCH if pitch else 0)
    header = struct.pack("<4s7I44x", b"DDS ", 124, flags, size[1], size[0], pitch, depth, levels)
    if masks:
        header += struct.pack("<8I", 32, kind, 0, bits, *masks)
    else:
        header += struct.pack("<2I4s20x", 32, 4, code)
    header += struct.pack("<2I12x", 0x1000, faces | (0x200000 if depth else 0))
    if not masks and code == b"DX10":
        header += struct.pack("<5I", dxgi, 4 if depth else 3, 4 * is_cube, elements, 0)
    return header + bytes(data)


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "png")
    return file.getvalue()


@pytest.mark.parametrize("size", [(128, 128), (13, 7), (1, 2)])
@pytest.mark.parametrize("code, dxgi", [
    (b"DXT1", 0), (b"DXT3", 0), (b"DXT5", 0), (b"ATI1", 0), (b"ATI2", 0), (b"DX10", 83),
    (b"DX10", 98)])
def test_random_blocks_decode_as_in_pillow(compare, code, dxgi, size):
    blocks = np.random.default_rng(2).integers(0, 256, (1024, 16), np.uint8)
    if dxgi == 98:  # The lowest set bit chooses one of the eight modes.
        blocks[:, 0] = (blocks[:, 0] | 1) << (np.arange(1024) % 8)
    content = dds(blocks, size, code, dxgi)
    assert compare(content, png(np.array(Image.open(io.BytesIO(content)))))["status"] == "same"


@pytest.mark.parametrize("dxgi", [95, 96])
def test_random_bc6_blocks_decode_as_in_openimageio(pxcmp, tmp_path, dxgi):
    blocks = np.random.default_rng(3).integers(0, 256, (1024, 16), np.uint8)
    (tmp_path / "a.dds").write_bytes(dds(blocks, (128, 128), dxgi=dxgi))
    subprocess.run("oiiotool a.dds -d half -o b.exr".split(), cwd=tmp_path, check=True)
    assert pxcmp.json("a.dds", "b.exr")["status"] == "same"


def test_rxgb_is_bc3_with_red_and_alpha_swapped(compare):
    blocks = RANDOM.bytes(128)
    expected = np.array(Image.open(io.BytesIO(dds(blocks, code=b"DXT5"))))[..., [3, 1, 2, 0]]
    assert compare(dds(blocks, code=b"RXGB"), png(expected))["status"] == "same"


def test_signed_ramps_are_unsigned_ones_less_128(compare):
    blocks = np.random.default_rng(4).integers(0, 256, (16, 16), np.uint8)
    blocks[:, [0, 1, 8, 9]] = [228, 28, 255, 1]
    unsigned = Image.open(io.BytesIO(dds(blocks, (16, 16), b"ATI2")))
    blocks[:, [0, 1, 8, 9]] ^= 128
    content = dds(blocks, (16, 16), b"BC5S")
    expected = np.array(unsigned.convert("RGBA")) ^ 128
    expected[..., 2:] = 0, 127
    assert compare(content, dds(expected, (16, 16), dxgi=31))["status"] == "same"


@pytest.mark.parametrize("content, expected", [
    (dds(PIXELS), PIXELS),
    (dds(PIXELS[..., [2, 1, 0, 3]].copy(), dxgi=87), PIXELS),
    (dds(PIXELS[..., [2, 1, 0, 3]].copy(), dxgi=88), PIXELS[..., :3]),
    (dds(PIXELS.astype("<u2") * 257, dxgi=11), PIXELS),
    (dds(PIXELS.astype("<f4") / 255, code=struct.pack("<I", 116)), PIXELS),
    (dds(PIXELS[..., 0].copy(), dxgi=61), PIXELS[..., 0]),
    (dds(PIXELS[..., :2].copy(), masks=(255, 0, 0, 0xFF00), kind=0x20001, bits=16),
     PIXELS[..., :2]),
    (dds((PIXELS.astype(int) >> 4 << [8, 4, 0, 12]).sum(2).astype("<u2"), dxgi=115),
     (PIXELS >> 4) * 17),
    (dds(np.pad(PIXELS[..., :3].reshape(7, 39), ((0, 0), (0, 1))), pitch=40, kind=0x40, bits=24,
         masks=(0xFF, 0xFF00, 0xFF0000, 0)), PIXELS[..., :3]),
], ids=["rgba", "bgra", "bgrx", "16 bits", "float", "grey", "alpha", "4 bits", "padded rows"])
def test_uncompressed_pixels_are_exact(compare, content, expected):
    assert compare(content, png(expected))["status"] == "same"


@pytest.mark.parametrize("pixels", [PIXELS[..., 0], *(PIXELS[..., :n] for n in (2, 3, 4))],
                         ids=["L", "LA", "RGB", "RGBA"])
def test_what_pillow_writes_is_exact(pxcmp, save, pixels):
    assert pxcmp.json(save("a.dds", pixels), save("b.png", pixels))["status"] == "same"


def test_packed_floats_have_their_values(compare):
    values = dds(np.array([1, 0.5, 3], "<f4"), (1, 1), dxgi=6)
    small = 15 << 6 | 14 << 6 + 11 | (16 << 5 | 16) << 22
    shared = 128 | 64 << 9 | 384 << 18 | 17 << 27
    for dxgi, pixel in (26, small), (67, shared):
        assert compare(dds(struct.pack("<I", pixel), (1, 1), dxgi=dxgi), values)["status"] == "same"


CHAIN = [(13, 7), (6, 3), (3, 1), (1, 1)]


@pytest.mark.parametrize("sizes, options", [
    (CHAIN, {"levels": 4}),
    (CHAIN[:2] * 3, {"levels": 2, "elements": 3}),
    (CHAIN[:1] * 12, {"elements": 2, "is_cube": True}),
    (CHAIN * 2, {"levels": 4, "faces": 0xE00, "masks": (0xFF, 0xFF00, 0xFF0000, 0xFF000000)}),
    (CHAIN[:1] * 5 + CHAIN[1:2] * 2 + CHAIN[2:3], {"levels": 3, "depth": 5}),
], ids=["levels", "array", "cubes", "two faces", "volume"])
def test_every_level_face_and_slice_is_a_frame(compare, sizes, options):
    frames = [RANDOM.integers(0, 256, (height, width, 4), np.uint8) for width, height in sizes]
    content = dds(b"".join(map(bytes, frames)), **options)
    result = compare(content, b"".join(map(png, frames)))
    assert (result["status"], result["frames_a"]) == ("same", len(sizes))


def test_a_cut_or_a_second_file_is_an_error(pxcmp, compare):
    content = dds(RANDOM.bytes(96), (8, 8), dxgi=98, levels=3)
    assert pxcmp.unseen_cuts(content) == []
    assert "in a row" in compare(content * 2, content)["error"]


@pytest.mark.parametrize("content, cause", [
    (dds(bytes(400), code=b"UYVY"), "unsupported DDS pixel format UYVY"),
    (dds(bytes(400), dxgi=103), "unsupported DDS pixel format: DXGI format 103"),
    (dds(bytes(400), (15000, 15000)), "file is cut short"),
    (dds(bytes(400), elements=2**32 - 1, is_cube=True), "file is cut short"),
], ids=["yuv", "nv12", "huge", "endless"])
def test_refusals_name_their_cause(compare, content, cause):
    assert compare(content, dds(PIXELS))["error"] == "a: " + cause
