"""The stills that only FFmpeg reads are exact, or refused by name."""

import io
import struct
import subprocess

import numpy as np
import pytest
from PIL import Image

PIXELS = np.random.default_rng(1).integers(0, 256, (60, 80, 3), np.uint8)


def psd(mode=3, layers=b"", pixels=PIXELS):
    height, width, _ = pixels.shape
    planes = pixels.transpose(2, 0, 1).tobytes() + bytes(width * height * (mode - 3))
    header = struct.pack(">4sH6xH2I2H8xI", b"8BPS", 1, mode, height, width, 8, mode, len(layers))
    return header + layers + bytes(2) + planes


def dds(mip_levels=0, faces=0, pixels=PIXELS):
    height, width, _ = pixels.shape
    pixel_format = struct.pack("<8I", 32, 0x40, 0, 24, 0xFF0000, 0xFF00, 0xFF, 0)
    header = struct.pack("<4s7I44x", b"DDS ", 124, 0x100F, height, width, 3 * width, 0, mip_levels)
    surfaces = struct.pack("<2I12x", 0x1000, faces)
    return header + pixel_format + surfaces + pixels[..., ::-1].tobytes()


def xpm(pixels):
    rows = ["".join("ab"[value % 2] for value in row) for row in pixels[..., 0]]
    lines = [f"{len(rows[0])} {len(rows)} 2 1", "a c #102030", "b c #405060", *rows]
    return b'/* XPM */\nstatic char *x[] = {\n"%s"\n};\n' % '",\n"'.join(lines).encode()


def encoded(name, pixels=PIXELS):
    if own_writer := {"psd": psd, "dds": dds, "xpm": xpm}.get(name):
        return own_writer(pixels=pixels)
    if name == "ico":
        file = io.BytesIO()
        Image.fromarray(pixels).save(file, name, sizes=[pixels.shape[1::-1]], bitmap_format="bmp")
        return file.getvalue()
    command = (f"ffmpeg -v error -f rawvideo -pix_fmt rgb24 -s {pixels.shape[1]}x{pixels.shape[0]} "
               f"-i - -f image2pipe -c:v {name} -")
    return subprocess.check_output(command.split(), input=pixels.tobytes())


@pytest.mark.parametrize("name", ["dds", "dpx", "ico", "pcx", "psd", "sgi", "xbm", "xpm", "xwd"])
def test_a_cut_at_any_length_is_an_error_or_loses_nothing(pxcmp, name):
    assert pxcmp.unseen_cuts(encoded(name, PIXELS[:8, :8]), f"a.{name}") == []


@pytest.mark.parametrize("size", ["8x8", "33x21", "40x20", "80x60"])
@pytest.mark.parametrize("codec", ["dpx", "exr", "gif", "pcx", "sgi", "tiff", "xbm", "xwd"])
def test_no_frame_that_ffmpeg_sends_down_a_pipe_is_dropped(compare, codec, size):
    command = f"ffmpeg -v error -f lavfi -i testsrc=s={size} -frames:v 3 -f image2pipe -c:v {codec}"
    stream = subprocess.check_output([*command.split(), "-"])
    result = compare(stream, stream)
    assert result["frames_a"] == 3 or "in a row" in result["error"]


@pytest.mark.parametrize("name", ["psd", "dds", "pcx", "sgi", "xwd"])
def test_a_file_or_pipe_is_exact_and_a_cut_one_is_an_error(pxcmp, save, tmp_path, name):
    content = encoded(name)
    reference = save("a.png", PIXELS)
    (tmp_path / "whole").write_bytes(content)
    (tmp_path / "cut").write_bytes(content[:-20])
    assert pxcmp.json(reference, "whole")["status"] == "same"
    assert pxcmp.json(reference, "-", input=content)["status"] == "same"
    assert pxcmp.error("cut", "cut").startswith("cut: ")


@pytest.mark.parametrize("content, cause", [
    (b"SIMPLE  =                    T".ljust(2880), "FITS"),
    (psd(mode=4), "CMYK PSD"),
    (psd(layers=struct.pack(">Ih6x", 8, -2)), "PSD with layers"),
    (psd(layers=struct.pack(">8x8sI8sIh2x", b"8BIMMt16", 0, b"8BIMLr16", 4, 2)), "PSD with layers"),
    (dds(mip_levels=7), "DDS with mip levels"),
    (dds(faces=0xFE00), "DDS with mip levels, faces"),
], ids=["fits", "cmyk", "layers", "deep layers", "mip levels", "cube"])
def test_what_ffmpeg_would_lose_is_refused(pxcmp, tmp_path, content, cause):
    (tmp_path / "a").write_bytes(content)
    assert cause in pxcmp.error("a", "a")


@pytest.mark.parametrize("content", [
    dds().replace(struct.pack("<2I", 60, 80), struct.pack("<2I", 15000, 15000), 1),
    b'/* XPM */ static char *x[] = {"15000 15000 1 1", "a c #000000", "aaa"};',
], ids=["dds", "xpm"])
def test_a_huge_claim_is_refused_before_ffmpeg_sees_it(pxcmp, content, tmp_path):
    (tmp_path / "a").write_bytes(content)
    assert pxcmp.error("a", "a") == "a: file is cut short"
