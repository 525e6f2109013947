"""The figures of each frame of a pair."""

import csv
import re

import numpy as np
import pytest
from clips import ffmpeg, flat, y4m
from PIL import Image

pytestmark = pytest.mark.any_device

X264 = "-c:v libx264 -preset veryfast -qp 25 -x264-params threads=1:scenecut=0:bframes=3:keyint=25"


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def fade(pair):
    return pair(y4m(flat([50, 50, 50])), y4m(flat([50, 53, 51])), names=("a.y4m", "b.y4m"))


@pytest.mark.parametrize("quiet", [[], ["-q"]])
def test_each_frame_gets_a_row_and_the_plot_is_drawn(pxcmp, fade, tmp_path, quiet):
    assert pxcmp(*quiet, "--trace", "t.csv", "--plot", "p.png", *fade).returncode == 1
    header, *rows = csv.reader((tmp_path / "t.csv").open())
    figures = ["changed", "max_delta", "rmse", "psnr"]
    assert header == ["frame", "time", *figures, *(f"{f}_{p}" for p in "yuv" for f in figures)]
    assert rows[0] == ["0", "0.000000", *["0", "0", "0", "inf"] * 4]
    assert [float(cell) for cell in rows[1][:10]] == pytest.approx(
        [1, 0.1, 384, 3, 3**0.5, 10 * np.log10(255**2 / 3), 384, 3, 3, 20 * np.log10(85)])
    assert len(rows) == 3
    assert (np.ptp(np.asarray(Image.open(tmp_path / "p.png")), axis=2) > 100).sum() > 1000


@pytest.mark.parametrize("layout", ["yuv420p", "yuv422p10le"])
def test_each_plane_has_the_psnr_that_ffmpeg_gives(pxcmp, tmp_path, layout):
    ffmpeg(tmp_path, *f"-f lavfi -i testsrc=s=98x75:d=0.4 -pix_fmt {layout} -strict -1".split(),
           "a.y4m")
    ffmpeg(tmp_path, *"-i a.y4m -vf boxblur=1 -strict -1 b.y4m".split())
    log = ffmpeg(tmp_path, *"-i a.y4m -i b.y4m -lavfi psnr=stats_file=- -f null -".split()).decode()
    result = pxcmp.json("--per-channel", "--trace", "t.csv", "a.y4m", "b.y4m")
    assert result["trace"] == "t.csv"
    rows = rows_of(tmp_path / "t.csv")
    for ours, theirs in (("psnr", "psnr_avg"), *((f"psnr_{plane}",) * 2 for plane in "yuv")):
        expected = [float(value) for value in re.findall(rf"{theirs}:(\S+)", log)]
        assert [float(row[ours]) for row in rows] == pytest.approx(expected, abs=0.01)
    for plane, channel in zip("yuv", result["channels"], strict=True):
        squares = [float(value) for value in re.findall(rf"mse_{plane}:(\S+)", log)]
        assert channel["rmse"] ** 2 == pytest.approx(np.mean(squares), abs=0.01)


def test_split_and_undecoded_frames_have_the_rows_of_frames_read_in_turn(pxcmp, tmp_path):
    frames = flat(np.arange(130) + 40, (148, 160))
    for name in "ab":
        (tmp_path / "in.y4m").write_bytes(y4m(frames))
        ffmpeg(tmp_path, *f"-i in.y4m {X264} -pix_fmt yuv420p {name}.mkv".split())
        frames[30:35, 0, 8:28, 8:28] = 250
        frames[85:90, 0, 100:120, 8:68] = 16
    words = "--per-channel --at-most changed=1100 -j 4".split()
    split = pxcmp.json(*words, "--trace", "split.csv", "a.mkv", "b.mkv")
    piped = pxcmp.json(*words, "--trace", "piped.csv", "-", "b.mkv",
                       input=(tmp_path / "a.mkv").read_bytes())
    assert ("not_decoded" in split["note_kinds"], piped["note_kinds"]) == (True, [])
    rows = rows_of(tmp_path / "split.csv")
    assert [row["time"] for row in rows] == [f"{frame / 10:.6f}" for frame in range(130)]
    assert rows == rows_of(tmp_path / "piped.csv")
    assert (split["channels"], split["limit"]) == (piped["channels"], piped["limit"])
    failing = next(int(row["frame"]) for row in rows if int(row["changed"]) > 1100)
    assert split["limit"]["frame"] == failing
    assert pxcmp.json("--first", *words[1:], "a.mkv", "b.mkv")["limit"] == split["limit"]


def test_pages_with_other_channels_share_the_table(pxcmp, tmp_path):
    pages = [Image.new("L", (4, 4)), Image.new("RGB", (4, 4))]
    pages[0].save(tmp_path / "a.tif", save_all=True, append_images=pages[1:])
    assert pxcmp.json("--trace", "t.csv", "--plot", "p.png", "a.tif", "a.tif")["status"] == "same"
    assert [(row["time"], row["psnr_y"], row["psnr_r"]) for row in rows_of(tmp_path / "t.csv")] == [
        ("", "inf", ""), ("", "", "inf")]


@pytest.mark.parametrize("words, cause", [
    ("--trace b.y4m", "b.y4m: "),
    ("--trace mask.png --mask mask.png", "mask.png: "),
    ("--trace p.png --plot p.png", "named for two outputs"),
    ("--plot p.png -o p.png", "named for two outputs"),
    ("--plot p.txt", "p.txt: "),
    ("--trace gone/t.csv", "gone/t.csv: "),
    ("--trace t.csv --first", "leave out --first"),
])
def test_a_bad_output_is_refused_and_nothing_is_written(pxcmp, fade, save, tmp_path, words, cause):
    save("mask.png", np.eye(16, 24, dtype=np.uint8))
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert cause in pxcmp.error(*words.split(), *fade)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_batch_has_no_trace(pxcmp, fade):
    assert "a single pair" in pxcmp.error("--trace", "t.csv", ".", ".")
    assert "--trace" in pxcmp.error("batch", "--trace", "t.csv")
