"""Each sample file against what another program decodes it to, and AVIF and JPEG XL in depth."""

import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms

SAMPLES = Path(__file__).resolve().parents[2] / "data/formats"
RANDOM = np.random.default_rng(1)


@pytest.fixture
def run(tmp_path):
    """Runs another program in the test's folder, and returns its last word."""

    def call(*words):
        subprocess.run(list(map(str, words)), cwd=tmp_path, check=True, capture_output=True)
        return words[-1]

    return call


def samples(*patterns):
    return [path.name for pattern in patterns for path in sorted(SAMPLES.glob(pattern))]


@pytest.mark.parametrize("name", samples("rgb*.bmp", "few*.bmp", "*.tga", "*.ras", "rgb*.ppm",
                                         "*.pbm", "*.pam", "*.qoi", "rgb*.jp2"))
def test_a_simple_format_equals_what_ffmpeg_decodes(pxcmp, run, name):
    decoded = run("ffmpeg", "-i", SAMPLES / name, "-pix_fmt", "rgba", "decoded.png")
    assert pxcmp.json("--ignore-tags", SAMPLES / name, decoded)["status"] == "same"


@pytest.mark.parametrize("name", ["float_none.exr", "float_rle.exr", "float_zips.exr",
                                  "float_piz.exr", "float_zip_tiled.exr"])
def test_floats_equal_what_ffmpeg_decodes(pxcmp, run, tmp_path, name):
    run("ffmpeg", "-i", SAMPLES / name, "-f", "rawvideo", "-pix_fmt", "gbrpf32le", "planes")
    green, blue, red = np.fromfile(tmp_path / "planes", "<f4").reshape(3, 19, 21)
    tifffile.imwrite(tmp_path / "decoded.tif", np.dstack([red, green, blue]), photometric="rgb")
    assert pxcmp.json(SAMPLES / name, "decoded.tif")["status"] == "same"


def test_radiance_equals_what_openimageio_decodes(pxcmp, run):
    path = SAMPLES / "float_runs.hdr"
    assert pxcmp.json(path, run("oiiotool", path, "-d", "float", "-o", "b.tif"))["status"] == "same"


@pytest.mark.parametrize("name, form", [("rgba_planar.tif", "u1"), ("deep_tiled.tif", ">u2")])
def test_tiff_equals_what_tifffile_decodes(pxcmp, tmp_path, name, form):
    with tifffile.TiffFile(SAMPLES / name) as file:
        pixels = np.moveaxis(file.asarray(), file.series[0].axes.index("S"), -1)
    header = b"P7\nWIDTH 21\nHEIGHT 19\nDEPTH %d\nMAXVAL %d\nENDHDR\n"
    (tmp_path / "decoded.pam").write_bytes(header % (pixels.shape[2], np.iinfo(form).max)
                                           + pixels.astype(form).tobytes())
    assert pxcmp.json(SAMPLES / name, "decoded.pam")["status"] == "same"


@pytest.mark.parametrize("depth", [8, 10, 12])
@pytest.mark.parametrize("chroma", [420, 422, 444])
def test_lossy_avif_equals_what_libaom_decodes(pxcmp, run, depth, chroma):
    run("avifenc", "-s", 10, "-d", depth, "-y", chroma, SAMPLES / "rgb.png", "a.avif")
    assert pxcmp.json("a.avif", run("avifdec", "-c", "aom", "a.avif", "b.y4m"))["status"] == "same"


def test_a_turned_avif_counts_each_stored_sample_once(pxcmp, run, save):
    for name in "a", "b":
        source = save("source.png", RANDOM.integers(0, 256, (8, 12, 3), np.uint8))
        for turns in 0, 1:
            run("avifenc", "-s", 10, "-y", 422, "--irot", turns, source, f"{name}{turns}.avif")
    assert pxcmp.json("a1.avif", "b1.avif")["rmse"] == pxcmp.json("a0.avif", "b0.avif")["rmse"]


def test_heic_equals_what_libde265_decodes(pxcmp, run):
    path = SAMPLES / "lossy_hevc.heic"
    # libheif rounds as it converts to RGB, and not as we do.
    assert pxcmp.json(path, run("heif-convert", path, "b.png"))["max_delta"] <= 1


def test_each_frame_of_an_animated_avif_has_its_alpha(pxcmp, run, save, tmp_path):
    frames = RANDOM.integers(0, 256, (4, 9, 11, 4), np.uint8)
    run("avifenc", "-l", *(save(f"{i}.png", frame) for i, frame in enumerate(frames)), "a.avif")
    frames[2, 3, 5, 3] ^= 1
    header = b"P7\nWIDTH 11\nHEIGHT 9\nDEPTH 4\nMAXVAL 255\nENDHDR\n"
    (tmp_path / "b.pam").write_bytes(b"".join(header + frame.tobytes() for frame in frames))
    result = pxcmp.json("a.avif", "b.pam")
    first = result["first"]
    assert (result["frames_a"], result["changed"]) == (4, 1)
    assert (first["frame"], first["x"], first["y"], first["channel"]) == (2, 5, 3, "A")


def test_a_track_that_is_no_alpha_gives_further_frames(pxcmp, run, tmp_path):
    run("avifenc", "-l", SAMPLES / "rgba.png", SAMPLES / "rgba.png", "a.avif")
    content = (tmp_path / "a.avif").read_bytes()
    (tmp_path / "b.avif").write_bytes(content.replace(b":alpha", b":depth"))
    # The map's still, two frames of colour and two of the map.
    assert pxcmp.json("b.avif", SAMPLES / "rgb.png")["frames_a"] == 5


def test_a_still_that_is_not_an_animations_first_picture_is_a_frame_of_its_own(compare):
    content = (SAMPLES / "frames_lossless.avif").read_bytes()
    turned = content.replace(b"pixi\0", b"irot\1", 1)  # Only the still has that box.
    result = compare(content, turned)
    assert (result["frames_a"], result["frames_b"]) == (3, 4)


def test_an_animated_avif_states_its_delays(pxcmp, run):
    fast, slow = (run("avifenc", "-l", "--fps", rate, *[SAMPLES / "rgb.png"] * 2, f"{rate}.avif")
                  for rate in (50, 1))
    assert pxcmp.json(fast, slow)["reason"] == "tags"


@pytest.mark.parametrize("option", ["--cicp 9/16/0", "--cicp 12/13/0", "--pasp 2,1"])
def test_an_avif_states_its_colour_space_and_pixel_aspect(pxcmp, run, option):
    plain = run("avifenc", "-l", "--pasp", "1,1", SAMPLES / "rgb.png", "a.avif")
    tagged = run("avifenc", "-l", *option.split(), SAMPLES / "rgb.png", "b.avif")
    assert pxcmp.json(plain, tagged)["reason"] == "tags"


def test_a_heif_image_of_another_kind_is_refused_by_name(compare):
    content = (SAMPLES / "wide_grid.avif").read_bytes().replace(b"grid", b"iovl")
    assert "is an overlay" in compare(content, content)["error"]


def test_a_further_hevc_layer_is_refused(compare):
    content = bytearray((SAMPLES / "lossy_hevc.heic").read_bytes())
    content[content.index(b"mdat") + 4 + 4 + 1] |= 1 << 3  # The layer of its first unit.
    assert "several layers" in compare(content, content)["error"]


@pytest.mark.parametrize("source", ["rgb.png", "rgba.png", "grey.png", "deep.png"])
def test_lossy_jpeg_xl_equals_what_djxl_decodes(pxcmp, run, source):
    run("cjxl", "-d", 1, SAMPLES / source, "a.jxl")
    assert pxcmp.json("a.jxl", run("djxl", "a.jxl", "b.png"))["status"] == "same"


@pytest.mark.parametrize("source", ["lossy_baseline.jpg", "lossy_progressive.jpg"])
def test_jpeg_xl_made_from_a_jpeg_is_that_jpeg(pxcmp, run, source):
    result = pxcmp.json(SAMPLES / source, run("cjxl", SAMPLES / source, "b.jxl"))
    assert (result["status"], result["notes"]) == ("same", [])


@pytest.mark.parametrize("shape", [(9, 14), (9, 14, 3)])
def test_jpeg_xl_made_from_a_turned_jpeg_is_turned_once(pxcmp, run, save, shape):
    exif = Image.Exif()
    exif[0x0112] = 6
    source = save("a.jpg", RANDOM.integers(0, 256, shape, np.uint8), exif=exif)
    assert pxcmp.json(source, run("cjxl", source, "b.jxl"))["status"] == "same"


def test_lossy_jpeg_xl_with_a_profile_keeps_its_shadows(pxcmp, run, save):
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    # With a curve that no standard has, cjxl keeps the profile and does not name the space.
    struct.pack_into(">I", profile, profile.index(b"para") + 28, 1 << 13)
    shadows = np.arange(64, dtype=np.uint8).repeat(8)[None, :, None].repeat(8, 0).repeat(3, 2) // 8
    source = save("a.png", shadows, icc_profile=bytes(profile))
    assert pxcmp.json(source, run("cjxl", "-d", 0.1, source, "b.jxl"))["max_delta"] <= 1


def test_an_animated_jpeg_xl_states_its_delays(pxcmp, run, tmp_path):
    first, second = map(Image.fromarray, RANDOM.integers(0, 256, (2, 4, 4, 3), np.uint8))
    for name, duration in ("a", 100), ("slow", 500):
        first.save(tmp_path / f"{name}.png", save_all=True, append_images=[second],
                   duration=duration)
        run("cjxl", "-d", 0, f"{name}.png", f"{name}.jxl")
        assert pxcmp.json(f"{name}.png", f"{name}.jxl")["status"] == "same"
    assert pxcmp.json("a.jxl", "slow.jxl")["reason"] == "tags"


def test_a_jpeg_xl_gain_map_is_refused_by_name(compare):
    content = (SAMPLES / "rgba_boxed.jxl").read_bytes() + struct.pack(">I4s4x", 12, b"jhgm")
    assert "gain map" in compare(content, content)["error"]
