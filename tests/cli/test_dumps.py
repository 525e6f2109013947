"""Files with no header, held to FFmpeg and NumPy."""

import json
import subprocess

import numpy as np
import pytest

RANDOM = np.random.default_rng(1)

BUILT_IN = """gray gray10le gray16be rgb24 bgr24 rgba bgra argb abgr rgb0 bgr0 rgb48le rgba64be gbrp
    gbrp12le yuv420p yuv422p yuv444p yuv420p10le yuv422p12be yuva420p yuva444p16le yuvj420p nv12
    nv21""".split()
BY_FFMPEG = "yuyv422 uyvy422 yuv410p yuv440p 0rgb ya8 gbrap bgr48be rgb565le rgb555be monow".split()


def ffmpeg(folder, words):
    subprocess.run(["ffmpeg", "-v", "error", *words.split()], cwd=folder, check=True)


def test_pixel_formats_mean_what_they_do_to_ffmpeg(pxcmp, tmp_path):
    names = [*BUILT_IN, *BY_FFMPEG]
    outputs = "".join(f" -frames 2 -c:v rawvideo -pix_fmt {name} {name}.{extension}"
                      for name in names for extension in ("yuv", "nut"))
    ffmpeg(tmp_path, "-f lavfi -i testsrc=37x23" + outputs)
    for name in names:
        result = pxcmp.json("--raw", f"37x23:{name}", "--ignore-tags", f"{name}.yuv", f"{name}.nut")
        assert (name, result["status"], result["frames_a"]) == (name, "same", 2)


@pytest.mark.any_device
def test_pitch_and_offset_leave_out_other_bytes(pxcmp, pair):
    luma = RANDOM.integers(0, 1024, (2, 300, 1000), "u2")
    chroma = RANDOM.integers(0, 1024, (2, 2, 150, 500), "u2")

    def padded(rows, samples):
        return np.pad(rows, ((0, 0), (0, samples - rows.shape[1])), constant_values=0xffff)

    planar = b"header" + b"".join(
        padded(y, 1024).tobytes() + padded(u, 512).tobytes() + padded(v, 512).tobytes()
        for y, (u, v) in zip(luma, chroma))
    chroma[1, 1, 149, 499] ^= 3
    paired = b"".join(padded(np.vstack([y, np.dstack(uv).reshape(150, -1)]) << 6, 1100).tobytes()
                      for y, uv in zip(luma, chroma))
    words = ["--raw", "1000x300:yuv420p10le,pitch=2048,offset=6",
             "--raw", "1000x300:p010le,pitch=2200"]
    a, b = pair(planar, paired)
    for result in pxcmp.json(*words, a, b), pxcmp.json(*words, "-", b, input=planar):
        first = result["first"]
        assert (first["frame"], first["x"], first["y"], first["channel"]) == (1, 998, 298, "V")
        assert (first["b"], result["changed"]) == (chroma[1, 1, 149, 499], 4)
    assert "cut short" in pxcmp.error(*words, "-", b, input=planar[:-1])


@pytest.mark.parametrize("name, dtype, shape", [
    ("f32", "f4", (5, 7)), ("f16x4", "f2", (5, 7, 4)), ("u8x3", "u1", (5, 7, 3)),
    ("i64x2", "i8", (5, 7, 2)), ("f64be", ">f8", (5, 7)), ("grayf32le", "f4", (5, 7))])
def test_a_type_and_count_mean_what_they_do_to_numpy(pxcmp, tmp_path, name, dtype, shape):
    values = RANDOM.integers(0, 200, shape)
    np.save(tmp_path / "a.npy", values)
    values.astype(dtype).tofile(tmp_path / "b.rgba")
    assert pxcmp.json("--raw", f"7x5:{name}", "a.npy", "b.rgba")["status"] == "same"


@pytest.mark.parametrize("layout, cause", [
    ("4x4", "WxH:FORMAT"), ("4x4:u8,pitch=4,pitch=4", "WxH:FORMAT"), ("0x4:u8", "each side"),
    ("4x4:u9", "'u9' is neither"), ("4x4:u8x0", "neither"), ("4x4:rgb24le", "neither"),
    ("4x4:u16,pitch=7", "too small"), ("4x4:yuv420p,pitch=5", "chroma"), ("4x4:pal8", "cannot"),
    ("5x5:u8", "48 bytes are no whole number of frames"), ("4x4:u8,offset=48", "nothing after"),
    ("4x4:yuv420p10le", "low 10"), ("99999x99999:u8", "--max-pixels")])
def test_a_layout_that_does_not_fit_is_refused(pxcmp, pair, layout, cause):
    assert cause in pxcmp.error("--raw", layout, *pair(b"\xff" * 48, b"\xff" * 48))


def test_a_layout_that_applies_to_no_file_is_refused(pxcmp, save, tmp_path):
    name = save("a.png", np.zeros((4, 4), "u1"))
    (tmp_path / "b").write_bytes(bytes(16))
    raw = ["--raw", "2x8:u8"]
    for words in ([*raw, name, name], [*raw, "--raw", "4x4:u8", name, "b"], ["changes", *raw, name],
                  ["converge", *raw, name, "--step", "thin"]):
        assert "applies to no file" in pxcmp.error(*words)


def test_a_dump_without_a_layout_is_told_one_that_fits(pxcmp, save, tmp_path):
    np.zeros((5, 7, 4), "f4").tofile(tmp_path / "out.bin")
    name = save("a.png", np.zeros((5, 7, 3), "u1"))
    assert pxcmp.error("out.bin", name).endswith("--raw 7x5:f32x4 fits a.png")
    assert pxcmp.error("out.bin", "out.bin").endswith("--raw WxH:FORMAT")
    ffmpeg(tmp_path, "-f lavfi -i testsrc=32x24:d=0.2,format=yuv420p a.y4m b.yuv")
    assert pxcmp.error("a.y4m", "b.yuv").endswith("--raw 32x24:yuv420p fits a.y4m")


def test_folders_may_mix_dumps_and_images(pxcmp, save, tmp_path):
    for side, value in ("a", 0), ("b", 1):
        (tmp_path / side).mkdir()
        save(f"{side}/0.png", np.zeros((4, 4), "u1"))
        np.save(tmp_path / side / "1.npy", np.zeros((4, 4), "u1"))
        np.full((4, 4), value, "u1").tofile(tmp_path / side / "2.bin")
    *results, _ = map(json.loads, pxcmp("--json", "--raw", "4x4:u8", "a", "b").stdout.splitlines())
    assert [result["status"] for result in results] == ["same", "same", "different"]
    np.zeros((3, 4, 4), "u1").tofile(tmp_path / "all.bin")
    assert pxcmp.json("--raw", "4x4:u8", "all.bin", "b")["first"]["frame"] == 2


def test_dumps_serve_loops(pxcmp, tmp_path):
    def dump(name, rows):
        np.pad(np.array(rows, ">u2"), ((0, 0), (0, 1))).tofile(tmp_path / name)
        return (tmp_path / name).read_bytes()

    under = dump("under.bin", [[300, 300, 0, 5], [0, 2, 0, 5]])
    dump("start.bin", [[300, 0, 0, 0], [0, 0, 0, 0]])
    start = ["converge", "start.bin", "--raw", "4x2:u16be,pitch=10", "-o", "last.raw"]
    pxcmp.json(*start, "--step", "reconstruct", "--under", "under.bin")
    assert (tmp_path / "last.raw").read_bytes() == dump("want", [[300, 300, 0, 0], [0, 2, 0, 0]])
    assert pxcmp.json(*start, "--", "cp", "under.bin", "{out}")["status"] == "converged"
    assert (tmp_path / "last.raw").read_bytes() == under
    assert pxcmp.error(*start, "--step", "diffuse").endswith("use .npy")


def test_a_stream_of_yuv_is_saved_as_it_came(pxcmp, tmp_path):
    frame = RANDOM.bytes(5 * 3 + 2 * 3 * 2)
    pxcmp.json("converge", "-", "--raw", "5x3:nv12", "--stable", 1, "-o", "last.yuv",
               input=bytes(len(frame)) + frame * 2)
    assert (tmp_path / "last.yuv").read_bytes() == frame


@pytest.mark.any_device
def test_the_low_bits_that_ffmpeg_fills_in_p010_are_ignored(pxcmp, tmp_path):
    ffmpeg(tmp_path, "-f lavfi -i testsrc=32x16,format=yuv420p -frames 1 -pix_fmt p010le a.yuv")
    samples = np.fromfile(tmp_path / "a.yuv", "<u2")
    assert (samples & 63).any()
    (samples & 0xffc0).tofile(tmp_path / "clear.yuv")
    # Each sample is one level off, though the low bits bring it as near as they can.
    np.where(samples & 64, samples & 0xff80 | 63, samples & 0xffc0 | 64).astype("<u2").tofile(
        tmp_path / "near.yuv")
    assert pxcmp.json("--raw", "32x16:p010le", "a.yuv", "clear.yuv")["status"] == "same"
    result = pxcmp.json("--raw", "32x16:p010le", "a.yuv", "near.yuv")
    assert (result["changed"], result["max_delta"], result["mae"]) == (32 * 16, 1, 1)


def test_each_channel_of_rgb565_has_its_own_peak(pxcmp, pair):
    files = pair(bytes(32), np.full(16, 1 << 11 | 1 << 5 | 1, "<u2").tobytes())
    channels = pxcmp.json("--raw", "4x4:rgb565le", "--per-channel", *files)["channels"]
    assert [each["psnr"] for each in channels] == pytest.approx(20 * np.log10([31, 63, 31]))


def test_opencv_is_refused_if_it_would_read_neither_file(pxcmp, pair, save, tmp_path):
    np.save(tmp_path / "a.npy", np.zeros((4, 4), "u1"))
    for words in ["a.npy", "a.npy"], ["--raw", "4x4:u8", *pair(bytes(16), bytes(16))]:
        assert "applies to no file" in pxcmp.error("--reader", "opencv", *words)
    image = save("a.png", np.zeros((4, 4), "u1"))
    assert pxcmp.json("--reader", "opencv", "a.npy", image)["status"] == "same"
