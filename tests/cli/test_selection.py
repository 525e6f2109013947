"""--channels, --skip and --frames."""

import subprocess

import numpy as np
import pytest
from PIL import Image

FRAMES = np.random.default_rng(1).integers(0, 256, (6, 16, 16, 4), np.uint8)


def ffmpeg(folder, words):
    subprocess.run(["ffmpeg", "-v", "error", *words.split()], cwd=folder, check=True)


@pytest.mark.any_device
@pytest.mark.parametrize("chosen, kept", [("R", [0]), ("[GA]", [1, 3]), ("B,G,R", [0, 1, 2])])
def test_only_the_chosen_channels_count(pxcmp, save, chosen, kept):
    a, b = FRAMES[:2].astype(int)
    names = save("a.png", FRAMES[0]), save("b.png", FRAMES[1])
    result = pxcmp.json(*names, "--channels", chosen, "-o", "diff.png")
    assert result["mae"] == pytest.approx(np.abs(a - b)[..., kept].mean())
    assert result["changed"] == (a != b)[..., kept].any(axis=2).sum()


def test_a_channel_that_only_one_file_has_may_be_left_out(pxcmp, data):
    a, b = data / "formats/rgb.png", data / "formats/rgba.png"
    assert pxcmp.json(a, b)["status"] == "different"
    assert pxcmp.json(a, b, "--channels", "R,G,B")["status"] == "same"


def test_luma_alone_still_widens_by_shifting(pxcmp, tmp_path):
    for name, form, luma, chroma in (("a", "420", FRAMES[0, ..., 0], np.zeros(128, "u1")),
                                     ("b", "420p10", FRAMES[0, ..., 0].astype("u2") * 4,
                                      np.ones(128, "u2"))):
        head = f"YUV4MPEG2 W16 H16 F25:1 C{form}\nFRAME\n".encode()
        (tmp_path / f"{name}.y4m").write_bytes(head + luma.tobytes() + chroma.tobytes())
    assert pxcmp.json("a.y4m", "b.y4m", "--channels", "Y")["status"] == "same"
    assert pxcmp.json("a.y4m", "b.y4m", "--channels", "V", "-o", "diff.png")["max_delta"] == 1


@pytest.mark.parametrize("name", ["all.npy", "all.bin", "all.tif", "folder"])
def test_a_range_is_the_same_in_every_kind_of_input(pxcmp, save, tmp_path, name):
    np.save(tmp_path / "all.npy", FRAMES)
    np.save(tmp_path / "part.npy", FRAMES[1:4])
    FRAMES.tofile(tmp_path / "all.bin")
    save("all.tif", FRAMES[0], save_all=True, append_images=map(Image.fromarray, FRAMES[1:]))
    (tmp_path / "folder").mkdir()
    for number, frame in enumerate(FRAMES):
        save(f"folder/{number}.png", frame)
    words = [name, "part.npy", *(["--raw", "16x16:rgba"] if name == "all.bin" else [])]
    result = pxcmp.json(*words, "--skip", "2:1", "--frames", 2)
    assert (result["status"], result["frames_a"], result["frames_b"]) == ("same", 2, 2)
    result = pxcmp.json(*words, "--skip", "1:0")
    assert (result["reason"], result["frames_a"], result["changed"]) == ("frames", 5, 0)
    assert pxcmp.error(*words, "--skip", "9:0") == f"{name}: has 6 frames, so --skip 9 leaves none"


def test_shortcuts_for_equal_bytes_honour_the_choice(pxcmp, save, tmp_path):
    name = save("a.png", FRAMES[0])
    assert "leaves none" in pxcmp.error(name, name, "--skip", "0:1")
    assert pxcmp.error(name, name, "--channels", "Z").endswith("none of its channels: R,G,B,A")
    ffmpeg(tmp_path, "-f lavfi -i testsrc=64x48:d=1 -g 5 -pix_fmt yuv420p a.mp4")
    assert pxcmp.json("a.mp4", "a.mp4", "--frames", 7)["frames_a"] == 7
    assert pxcmp.json("a.mp4", "a.mp4", "--skip", "0:5")["first"]["frame"] == 0


def test_loops_and_streams_take_a_range(pxcmp, tmp_path):
    np.save(tmp_path / "all.npy", FRAMES[[0, 1, 2, 2, 3]])
    pxcmp.json("converge", "all.npy", "--skip", 2, "--stable", 1, "--channels", "G", "-o", "a.npy")
    assert np.array_equal(np.load(tmp_path / "a.npy"), FRAMES[2, ..., 1])
    assert pxcmp("changes", "all.npy", "--skip", 2, "--frames", 2).returncode == 0
    assert "--skip" in pxcmp.error("converge", "a.npy", "--skip", 1, "--", "cp", "{in}", "{out}")


def test_a_name_must_match_in_one_of_the_files(pxcmp, data):
    a, b = data / "formats/rgb.png", data / "formats/rgba.png"
    for goal in [], ["--first"]:
        assert "--channels Q matches no" in pxcmp.error(a, b, "--channels", "R,Q", *goal)
    assert pxcmp.json(a, b, "--channels", "R,G,B,A")["status"] == "different"


def test_an_error_names_the_file_at_fault(pxcmp, tmp_path):
    np.save(tmp_path / "a.npy", FRAMES)
    np.save(tmp_path / "b.npy", FRAMES[:2])
    np.save(tmp_path / "grey.npy", FRAMES[0, ..., 0])
    assert pxcmp.error("a.npy", "b.npy", "--skip", 5).startswith("b.npy: has 2 frames")
    assert pxcmp.error("grey.npy", "b.npy", "--channels", "Y").startswith("b.npy: --channels")


@pytest.mark.parametrize("stated, is_noted", [("LIMITED", False), ("FULL", True)])
def test_luma_alone_is_still_taken_to_be_of_limited_range(pxcmp, pair, stated, is_noted):
    files = pair(*(f"YUV4MPEG2 W2 H2 F1:1 C444{tag}\nFRAME\n".encode() + bytes(12)
                   for tag in ("", f" XCOLORRANGE={stated}")))
    assert ("range" in pxcmp(*files, "--channels", "Y").stdout) == is_noted
