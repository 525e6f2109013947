"""DNG and its lossless JPEG, against GDCM's encoder and the samples that went in."""

import io
import struct
import subprocess

import numpy as np
import pydicom
import pytest
import tifffile
from test_formats_dicom import dicom

MOSAIC = np.random.default_rng(1).integers(0, 65536, (20, 26), np.uint16)
RULES = [lambda a, b, c: a, lambda a, b, c: b, lambda a, b, c: c, lambda a, b, c: a + b - c,
         lambda a, b, c: a + (b - c >> 1), lambda a, b, c: b + (a - c >> 1),
         lambda a, b, c: (a + b) // 2]


def coded_rows(rows, bits, rule):
    """The code for a difference is its number of bits, in 5 bits."""
    expected = np.full_like(rows, 1 << bits - 1)
    expected[0, 1:], expected[1:, 0] = rows[0, :-1], rows[:-1, 0]
    expected[1:, 1:] = RULES[rule - 1](rows[1:, :-1], rows[:-1, 1:], rows[:-1, :-1])
    text = ""
    for step in (rows - expected).astype("i2").ravel().tolist():
        size = step.bit_length()
        number = f"{(step - (step < 0)) % (1 << size):0{size}b}" if 0 < size < 16 else ""
        text += f"{size:05b}{number}"
    text += "1" * (-len(text) % 8)
    return int(text, 2).to_bytes(len(text) // 8, "big").replace(b"\xff", b"\xff\0")


def lossless_jpeg(samples, bits, rule=1, components=2, restart_rows=0):
    def segment(marker, content):
        return struct.pack(">2BH", 0xff, marker, len(content) + 2) + content

    rows = samples.astype(int).reshape(len(samples), -1, components)
    height, width, _ = rows.shape
    step = restart_rows or height
    runs = [coded_rows(rows[y:y + step], bits, rule) + bytes([0xff, 0xd0 + y // step % 8])
            for y in range(0, height, step)]
    return b"".join([
        b"\xff\xd8", segment(0xc4, bytes([0, 0, 0, 0, 0, 17, *[0] * 11, *range(17)])),
        segment(0xc3, struct.pack(">B2HB", bits, height, width, components)
                + b"".join(bytes([i, 0x11, 0]) for i in range(components))),
        segment(0xdd, struct.pack(">H", restart_rows * width)) if restart_rows else b"",
        segment(0xda, bytes([components]) + b"".join(bytes([i, 0]) for i in range(components))
                + bytes([rule, 0, 0])),
        b"".join(runs)[:-1], b"\xd9"])


def dng(shape, bits, chunks, compression=7, tile=None, tags=()):
    """tifffile passes coded chunks through only under a compression that it has itself."""
    file = io.BytesIO()
    tifffile.imwrite(file, iter(chunks), shape=shape, dtype="u2", compression="zlib", tile=tile,
                     photometric="cfa", rowsperstrip=shape[0], metadata=None, extratags=[
                         (33421, "H", 2, (2, 2)), (33422, "B", 4, b"\0\1\1\2"),
                         (50706, "B", 4, b"\1\4\0\0"), *tags])
    content = file.getvalue()
    for tag, old, new in (259, 8, compression), (258, 16, bits):
        content = content.replace(*(struct.pack("<2H2I", tag, 3, 1, each) for each in (old, new)))
    return content


def plain(samples, bits, tags=()):
    digits = samples[..., None] >> np.arange(bits)[::-1] & 1
    packed = np.packbits(digits.reshape(len(samples), -1), axis=1)
    return dng(samples.shape, bits, [(samples if bits == 16 else packed).tobytes()], 1, tags=tags)


@pytest.mark.parametrize("bits, rule, components, restart_rows", [
    *((16, rule, 2, 0) for rule in range(1, 8)), (14, 1, 2, 0), (12, 6, 1, 2), (8, 4, 2, 3)])
def test_lossless_jpeg_gives_its_samples(compare, bits, rule, components, restart_rows):
    samples = MOSAIC >> 16 - bits
    jpeg = lossless_jpeg(samples, bits, rule, components, restart_rows)
    assert compare(dng(samples.shape, bits, [jpeg]), plain(samples, bits))["status"] == "same"


def test_a_tile_may_be_coded_in_another_shape(compare):
    padded = np.pad(MOSAIC, ((0, 12), (0, 6)))
    tiles = [lossless_jpeg(padded[y:y + 16, x:x + 16].reshape(8, 32), 16, 6, 1)
             for y in (0, 16) for x in (0, 16)]
    content = dng(MOSAIC.shape, 16, tiles, tile=(16, 16))
    assert compare(content, plain(MOSAIC, 16))["status"] == "same"


@pytest.mark.parametrize("shape", [(1, 20, 24), (1, 20, 8, 3)], ids=["one", "three components"])
def test_what_gdcm_codes_gives_its_samples(compare, tmp_path, shape):
    samples = np.sort(MOSAIC[:, :24], 1)
    (tmp_path / "a.dcm").write_bytes(dicom(samples.reshape(shape)))
    subprocess.run("gdcmconv --jpeg a.dcm b.dcm".split(), cwd=tmp_path, check=True)
    frame, = pydicom.encaps.generate_pixel_data_frame(pydicom.dcmread(tmp_path / "b.dcm").PixelData)
    assert compare(dng(samples.shape, 16, [frame]), plain(samples, 16))["status"] == "same"


def test_lossless_jpeg_that_ends_early_is_damaged(compare):
    content = dng(MOSAIC.shape, 16, [lossless_jpeg(MOSAIC, 16)[:-6] + b"\xff\xd9"])
    assert compare(content, content)["error"] == "a: damaged lossless JPEG: its data ends early"


@pytest.mark.parametrize("tag", [50712, 50714, 50717], ids=["table", "black", "white"])
def test_the_levels_of_a_dng_are_tags(compare, tag):
    low, high = (plain(MOSAIC, 16, [(tag, "H", 1, level)]) for level in (100, 200))
    assert compare(low, high)["reason"] == "tags"
