"""What holds for every still format, checked on the files in data/formats."""

import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

SAMPLES = Path(__file__).resolve().parents[2] / "data/formats"
NAMES = sorted(path.name for path in SAMPLES.glob("*_*"))
REFERENCES = {path.stem: path for path in SAMPLES.iterdir() if "_" not in path.name}
RGB = np.asarray(Image.open(REFERENCES["rgb"]))


def kind(name):
    return name.partition("_")[0]


@pytest.mark.parametrize("name", [name for name in NAMES if kind(name) in REFERENCES])
def test_a_lossless_file_equals_the_picture_it_was_made_from(pxcmp, name):
    assert pxcmp.json(REFERENCES[kind(name)], SAMPLES / name)["status"] == "same"


@pytest.mark.parametrize("name", ["lossy_vp8.webp", "lossy_jpeg.tif", "lossy_baseline.jpg",
                                  "lossy_progressive.jpg", "lossy_restarts.jpg"])
def test_a_lossy_file_equals_what_its_library_decodes(pxcmp, save, name):
    decoded = np.asarray(Image.open(SAMPLES / name).convert("RGB"))
    assert pxcmp.json(save("decoded.png", decoded), SAMPLES / name)["status"] == "same"


def test_a_depth_map_is_a_frame_of_its_file_but_not_of_a_folder(pxcmp, tmp_path):
    content = (SAMPLES / "rgba_lossless.avif").read_bytes()
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos/1.avif").write_bytes(content.replace(b":alpha", b":depth"))
    result = pxcmp.json("photos/1.avif", "photos")
    assert (result["frames_a"], result["frames_b"]) == (2, 1)


def test_a_jpeg_2000_codestream_may_be_padded_to_an_even_length(compare):
    content = (SAMPLES / "deep_lossless.j2k").read_bytes()
    assert compare(content + b"\0", content)["status"] == "same"
    assert "several" in compare(content + b"\0" + content, content)["error"]


def test_a_ycbcr_jpeg_2000_keeps_the_samples_that_were_saved(pxcmp, tmp_path):
    # Pillow 9 is no reference: it reads its own file back as R, G, B, without converting.
    for name in "a.jp2", "b.tif":
        Image.fromarray(RGB, "YCbCr").save(tmp_path / name)
    result = pxcmp.json("a.jp2", "b.tif")
    assert (result["status"], result["notes"]) == ("same", [])


@pytest.mark.parametrize("name", [
    "rgba_v5.bmp", "rgb_text.ppm", "rgba_own.qoi", "float_runs.hdr", "rgb_plain.ras",
    "frames_patches.gif", "frames_lossless.webp", "frames_pages.tif", "float_piz.exr",
    "rgb_lossless.jp2", "rgba_boxed.jxl", "rgba_lossless.avif",
])
def test_a_pipe_reads_as_the_file_does_and_max_pixels_applies(pxcmp, name):
    path = SAMPLES / name
    assert pxcmp.json("-", path, input=path.read_bytes())["status"] == "same"
    assert "21x19 is over the limit" in pxcmp.error("--max-pixels", 398, path, path)


@pytest.mark.parametrize("name", NAMES)
def test_files_in_a_row_are_all_read_or_refused(compare, name):
    content = (SAMPLES / name).read_bytes()
    result = compare(content * 2, content, names=(name, f"one_{name}"))
    assert result["reason"] == "frames" or "several" in (result["error"] or ""), result


@pytest.mark.parametrize("name, last_box", [
    ("rgb_lossless.jp2", b"jp2c"), ("rgb_lossless.avif", b"mdat"), ("lossy_from_jpeg.jxl", b"jxlp"),
    ("frames_lossless.avif", b"mdat")])
def test_a_last_box_with_no_size_hides_no_second_file(compare, name, last_box):
    content = (SAMPLES / name).read_bytes()
    at = content.rindex(last_box)
    unsized = content[:at - 4] + bytes(4) + content[at:]
    assert compare(unsized, content)["status"] == "same"
    assert "several" in compare(unsized + content, content)["error"]


@pytest.mark.parametrize("name", [
    "rgba_interlaced.png", "rgb_v3.bmp", "rgb_binary.ppm", "rgb_own.qoi", "float_runs.hdr",
    "rgb_plain.ras"])
def test_a_stream_that_is_cut_in_its_next_signature_is_an_error(compare, name):
    content = (SAMPLES / name).read_bytes()
    for length in range(1, 9):
        cut = content + content[:length]
        assert "cut short" in compare(cut, cut)["error"]


def test_tga_goes_by_its_extension_in_any_case(pxcmp, tmp_path):
    for name in "SHOT.TGA", "shot.data":
        (tmp_path / name).write_bytes((SAMPLES / "rgba_runs.tga").read_bytes())
    assert pxcmp.json("SHOT.TGA", REFERENCES["rgba"])["status"] == "same"
    assert "known format" in pxcmp.error("shot.data", REFERENCES["rgba"])


def test_content_outranks_the_extension(pxcmp, tmp_path):
    (tmp_path / "really_bmp.tga").write_bytes((SAMPLES / "rgb_v3.bmp").read_bytes())
    assert pxcmp.json("really_bmp.tga", REFERENCES["rgb"])["status"] == "same"


def test_endless_unknown_content_is_refused(pxcmp):
    assert "known format" in pxcmp.error("/dev/zero", REFERENCES["rgb"])
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
        assert "known format" in pxcmp.error("-", REFERENCES["rgb"], stdin=endless.stdout)
        endless.kill()


def test_each_mip_level_of_an_exr_is_a_frame(pxcmp):
    path = SAMPLES / "lossy_mipmap.exr"
    assert pxcmp.json(path, path)["frames_a"] == 5  # 21x19, 10x9, 5x4, 2x2 and 1x1.


@pytest.mark.parametrize("extension", ["webp", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied(pxcmp, save, extension, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    name = save(f"a.{extension}", RGB, exif=exif, lossless=True)
    shown = RGB.transpose(1, 0, 2) if orientation > 4 else RGB
    shown = shown[:, ::-1] if orientation in (2, 3, 6, 7) else shown
    shown = shown[::-1] if orientation in (3, 4, 7, 8) else shown
    assert pxcmp.json(name, save("b.png", shown))["status"] == "same"


@pytest.mark.parametrize("extension", ["webp", "tif"])
def test_one_profile_is_one_colour_tag_in_every_format(pxcmp, save, extension):
    profile = bytes(range(200))
    name = save(f"a.{extension}", RGB, icc_profile=profile, lossless=True)
    assert pxcmp.json(name, save("same.png", RGB, icc_profile=profile))["notes"] == []
    assert pxcmp.json(name, save("other.png", RGB, icc_profile=profile[::-1]))["notes"] != []


@pytest.mark.parametrize("disposal, left", [(1, [9, 9, 9, 255]), (2, [0, 0, 0, 0]),
                                            (3, [5, 5, 5, 255])])
def test_a_gif_frame_is_disposed_of_as_it_asks(pxcmp, tmp_path, disposal, left):
    def one_pixel(x, index, disposal):
        codes = 4 | index << 3 | 5 << 6  # Clear, the index, end: three bits each.
        return (b"!\xf9\x04" + bytes([disposal << 2, 0, 0, 0, 0])
                + struct.pack("<c4H3BHB", b",", x, 0, 1, 1, 0, 2, 2, codes, 0))

    (tmp_path / "a.gif").write_bytes(
        b"GIF89a" + struct.pack("<2H3B", 2, 1, 0x80, 0, 0) + bytes([5, 5, 5, 9, 9, 9])
        + one_pixel(0, 0, 1) + one_pixel(0, 1, disposal) + one_pixel(1, 0, 1) + b";")
    frames = [[5, 5, 5, 255, 0, 0, 0, 0], [9, 9, 9, 255, 0, 0, 0, 0], left + [5, 5, 5, 255]]
    header = b"P7\nWIDTH 2\nHEIGHT 1\nDEPTH 4\nMAXVAL 255\nENDHDR\n"
    (tmp_path / "b.pam").write_bytes(b"".join(header + bytes(frame) for frame in frames))
    assert pxcmp.json("a.gif", "b.pam")["status"] == "same"


def test_the_opencv_reader_sees_only_what_opencv_sees(pxcmp):
    pair = SAMPLES / "frames_pages.tif", REFERENCES["few"]
    assert pxcmp.json(*pair)["reason"] == "frames"
    assert pxcmp.json("--reader", "opencv", *pair)["status"] == "same"


def test_the_opencv_reader_is_quiet_and_keeps_to_max_pixels(pxcmp, tmp_path):
    (tmp_path / "cut.png").write_bytes(REFERENCES["rgb"].read_bytes()[:300])
    assert "OpenCV" in pxcmp.error("--reader", "opencv", "cut.png", REFERENCES["rgb"])
    assert "21x19 is over the limit" in pxcmp.error(
        "--reader", "opencv", "--max-pixels", 398, REFERENCES["rgb"], REFERENCES["rgb"])


SIDE = 16000
HUGE_CLAIMS = {
    "rgb_v3.bmp": ("<2i", 1), "few_rle.bmp": ("<2i", 1), "rgba_runs.tga": ("<2H", 1),
    "rgb_own.qoi": (">2I", 1), "rgb_plain.ras": (">2I", 1), "grey_runs.ras": (">2I", 1),
    "few_interlaced.gif": ("<2H", 2), "frames_whole.gif": ("<2H", 1), "lossy_vp8.webp": ("<2H", 1),
    "rgb_lossless.avif": (">2I", 1), "deep_lossless.j2k": (">2I", 2),
}


def with_huge_size(name):
    content = (SAMPLES / name).read_bytes()
    if name.endswith(".exr"):
        return content.replace(struct.pack("<4i", 0, 0, 20, 18),
                               struct.pack("<4i", 0, 0, 4_000_000, 18))
    if name.endswith(".tif"):
        for tag, value in (256, 21), (257, 19), (278, 19):
            content = content.replace(struct.pack("<2H2I", tag, 3, 1, value),
                                      struct.pack("<2H2I", tag, 3, 1, 2 * SIDE))
        return content
    form, count = HUGE_CLAIMS[name]
    return content.replace(struct.pack(form, 21, 19), struct.pack(form, SIDE, SIDE), count)


@pytest.mark.parametrize("name", [
    *HUGE_CLAIMS, "float_none.exr", "float_rle.exr", "float_mixed.exr", "float_piz.exr",
    "lossy_dwaa.exr", "lossy_b44.exr", "bits_fax.tif", "rgba_planar.tif", "few_palette.tif",
])
def test_a_tiny_file_that_claims_a_huge_image_is_an_error(pxcmp, tmp_path, name):
    path = tmp_path / name
    path.write_bytes(with_huge_size(name))
    assert pxcmp.error(name, name).startswith(name)
