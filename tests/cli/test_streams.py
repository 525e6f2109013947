"""`changes` and `converge SOURCE`."""

import csv
import io
import json
import os
import select
import signal
import subprocess

import numpy as np
import pytest
from clips import ffmpeg, flat, png, y4m
from PIL import Image


def ranges_of(run):
    assert run.stderr == "" and run.returncode == (1 if run.stdout else 0)
    return [(each["first_frame"], each["last_frame"])
            for each in map(json.loads, run.stdout.splitlines())]


@pytest.mark.any_device
def test_a_range_has_its_frames_times_and_box(pxcmp):
    frames = flat([50] * 8)
    frames[3:, 0, 2, 5] = 60
    frames[4:, 1, 9, 1] = 60
    frames[7:, 2, 15, 23] = 60
    assert pxcmp("changes", "-", input=y4m(frames)).stdout == (
        '{"first_frame":3,"last_frame":4,"start":0.3,"end":0.4,"box":[1,2,5,8]}\n'
        '{"first_frame":7,"last_frame":7,"start":0.7,"end":0.7,"box":[23,15,1,1]}\n')


@pytest.mark.parametrize("ignored, box", [("4x16+0+0", [4, 0, 20, 16]),
                                          ("4x15+0+0", [0, 0, 24, 16]),
                                          ("8x8+10+0", [0, 0, 24, 16])])
def test_a_box_grows_until_only_ignored_pixels_lie_outside(pxcmp, ignored, box):
    frames = flat([50, 60, 70, 80])
    frames[:3, 0, :, :4] = 50
    run = pxcmp("changes", "--ignore", ignored, "-", input=y4m(frames))
    assert json.loads(run.stdout)["box"] == box


@pytest.mark.parametrize("options, expected", [
    ((), [(1, 1), (3, 3), (6, 7)]),
    (("--gap", 0), [(1, 1), (3, 3), (6, 7)]),
    (("--gap", 1), [(1, 3), (6, 7)]),
    (("--gap", 2), [(1, 7)]),
    (("--gap", "0.01s"), [(1, 1), (3, 3), (6, 7)]),
    (("--gap", "0.2s"), [(1, 3), (6, 7)]),
    (("--gap", "0.3s"), [(1, 7)]),
    (("-t", 10), [(3, 3), (7, 7)]),
])
def test_gaps_join_ranges_and_drift_adds_up(pxcmp, options, expected):
    video = y4m(flat([20, 30, 30, 40, 40, 40, 50, 60, 60]))
    assert ranges_of(pxcmp("changes", *options, "-", input=video)) == expected


def test_every_kind_of_source_gives_the_same_states(pxcmp, tmp_path):
    levels = [10, 20, 20, 30, 30, 30, 30]
    (tmp_path / "frames").mkdir()
    for number, level in enumerate(levels, 8):
        (tmp_path / f"frames/f{number}.png").write_bytes(png(level))
    pages = [Image.new("L", (24, 16), level) for level in levels]
    pages[0].save(tmp_path / "pages.tif", save_all=True, append_images=pages[1:])
    video = y4m(flat(levels))
    pipes = [video, b"".join(map(png, levels)),
             ffmpeg(tmp_path, "-i", "-", "-c:v", "ffv1", "-f", "matroska", "-", input=video)]
    for name, data in [("frames", b""), ("pages.tif", b""), *(("-", data) for data in pipes)]:
        assert ranges_of(pxcmp("changes", name, input=data)) == [(1, 1), (3, 3)]
        result = pxcmp.json("converge", name, input=data)
        assert (result["status"], result["converged_at"], result["steps"]) == ("converged", 3, 6)


@pytest.mark.parametrize("threads", [1, 3])
def test_large_frames_of_a_folder_come_in_order_up_to_a_damaged_one(pxcmp, tmp_path, threads):
    (tmp_path / "frames").mkdir()
    for number, levels in enumerate([[1], [1], [2, 2, 3], [3], [3], [4], [4], [4], [5]]):
        pages = [Image.new("L", (400, 400), level) for level in levels]
        pages[0].save(tmp_path / f"frames/{number}.tif", save_all=True, append_images=pages[1:])
    assert ranges_of(pxcmp("changes", "-j", threads, "frames")) == [
        (2, 2), (4, 4), (7, 7), (10, 10)]
    (tmp_path / "frames/7.tif").write_bytes(b"II*\0")
    run = pxcmp("changes", "-j", threads, "frames")
    assert run.stdout.count("\n") == 3 and run.stderr.startswith("pxcmp: frames/7.tif: ")


def test_a_new_size_is_a_change_all_over(pxcmp):
    larger = io.BytesIO()
    Image.new("L", (30, 10)).save(larger, "png")
    found = json.loads(pxcmp("changes", "-", input=png(0) + larger.getvalue()).stdout)
    assert found == {"first_frame": 1, "last_frame": 1, "start": None, "end": None,
                     "box": [0, 0, 30, 16]}


@pytest.mark.parametrize("words", [("changes", "--gap", "1s"), ("converge", "--stable", "1s")])
def test_a_time_needs_timestamps(pxcmp, words):
    assert "no timestamps" in pxcmp.error(*words, "-", input=png(0) + png(0))


def test_quiet_changes_stop_at_the_first(pxcmp):
    run = pxcmp("changes", "-q", "-", input=y4m(flat([20, 30, 30, 30]))[:-9])
    assert (run.returncode, run.stdout, run.stderr) == (1, "", "")


def test_a_cut_stream_is_trouble_after_the_ranges_before_the_cut(pxcmp):
    cut = y4m(flat([20, 30, 30, 30, 30, 30, 30]))[:-9]
    run = pxcmp("changes", "--json", "-", input=cut)
    found, trouble = map(json.loads, run.stdout.splitlines())
    assert (run.returncode, found["first_frame"]) == (2, 1)
    assert trouble == {"status": "error", "error": "-: file is cut short"}
    assert pxcmp.json("converge", "-", input=cut)["status"] == "error"


@pytest.mark.parametrize("container", ["yuv4mpegpipe", "matroska"])
def test_ranges_are_printed_as_they_close(pxcmp, tmp_path, container):
    codec = ["-c:v", "ffv1"] if container == "matroska" else []
    video = ffmpeg(tmp_path, "-i", "-", *codec, "-f", container, "-",
                   input=y4m(flat([20, 30, 30, 40, 40, 50], size=(4, 4))))
    with subprocess.Popen([pxcmp.path, "changes", "--gap", "1", "-t", "15", "-"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(video)
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["last_frame"] == 3
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == -signal.SIGINT


def test_a_long_search_shows_progress_on_a_terminal(pxcmp):
    screen, terminal = os.openpty()
    video = y4m(flat([20]))
    with subprocess.Popen([pxcmp.path, "changes", "-"], stdin=subprocess.PIPE, stderr=terminal,
                          env={**os.environ, "TERM": "xterm", "NO_COLOR": ""}) as process:
        process.stdin.write(video)
        while not select.select([screen], [], [], 0.05)[0]:
            process.stdin.write(video[video.index(b"FRAME"):])
            process.stdin.flush()
        assert b"frame " in os.read(screen, 100)
    assert process.returncode == 0


@pytest.mark.parametrize("levels, options, expected", [
    ([10, 20, 20, 30, 30, 30, 30], (), ("converged", 3, 6, 0.3)),
    ([10, 10, 10, 10, 20, 20], (), ("ended", None, 5, None)),
    ([10, 10, 10, 10, 20, 20], ("--stable", 2), ("converged", 0, 2, 0)),
    ([10, 20, 20, 20, 20, 20], ("--stable", "0.3s"), ("converged", 1, 4, 0.1)),
    ([10, 20, 10, 20, 10, 20], (), ("ended", None, 5, None)),
    (range(20, 80), ("-t", 5), ("ended", None, 59, None)),
    ([*range(20, 40), *[40] * 30], ("-t", 5), ("converged", 18, 49, 1.8)),
    (range(20, 80), ("-t", 100), ("ended", None, 59, None)),
    (np.repeat(range(20, 30), 9), ("-t", 100), ("ended", None, 89, None)),
    (np.repeat(range(20, 50), 4), (), ("ended", None, 119, None)),
    ([*np.repeat(range(20, 30), 4), 29], (), ("converged", 36, 40, 3.6)),
    (range(20, 80), ("--max-steps", 7), ("limit", None, 7, None)),
])
def test_a_recording_is_judged_by_its_last_run(pxcmp, levels, options, expected):
    result = pxcmp.json("converge", *options, "-", input=y4m(flat(levels)))
    assert tuple(result[key] for key in ("status", "converged_at", "steps", "time")) == expected


@pytest.mark.parametrize("options", [("--allow", 2, "-t", 200), ("--perceptual", 0.9),
                                     ("--aa", "-t", 200), ("--block", 8, "-t", 200)])
def test_drift_shows_under_every_kind_of_tolerance(pxcmp, options):
    video = y4m(flat(range(20, 100, 2)))
    assert pxcmp.json("converge", *options, "-", input=video)["status"] == "ended"


def test_a_front_that_uses_up_the_allowance_is_drift(pxcmp):
    frames = flat([20] * 20)
    for number in range(20):
        frames[number:, 0, :8, number] = 90
    assert pxcmp.json("converge", "--allow", "90%", "-", input=y4m(frames))["status"] == "ended"


def test_a_clock_that_is_allowed_does_not_keep_a_stream_from_converging(pxcmp):
    frames = flat([20] * 40)
    frames[:, 0, 3, 3] += np.arange(0, 200, 5, np.uint8)
    result = pxcmp.json("converge", "--allow", 1, "-t", 2, "-", input=y4m(frames))
    assert result["converged_at"] == 0


@pytest.mark.parametrize("codec", [("libx264",), ("libx264", "-g", 24), ("libvpx-vp9",),
                                   ("mpeg4",)])
@pytest.mark.parametrize("seconds", [0.3, 1, 3.3])
def test_lossy_video_converges_once_its_picture_stands_still(pxcmp, tmp_path, codec, seconds):
    ffmpeg(tmp_path, "-f", "lavfi", "-i", "testsrc2=s=160x120:r=30:d=1", "-vf",
           f"tpad=stop_mode=clone:stop_duration={seconds}", "-c:v", *codec, "-threads", 1, "a.mkv")
    for options in (["--block", 8, "-t", 16], ["-t", 60], ["--perceptual", 0.3]):
        result = pxcmp.json("converge", *options, "a.mkv")
        assert (result["status"], result["converged_at"]) == ("converged", 29), options


def test_the_last_frame_the_trace_and_the_plot_are_saved(pxcmp, tmp_path):
    pxcmp.json("converge", "-", "-o", "last.png", "--trace", "t.csv", "--plot", "p.png",
               input=y4m(flat([16, 20, 235, 235, 235, 235])))
    assert (np.asarray(Image.open(tmp_path / "last.png")) == 255).all()
    rows = list(csv.DictReader((tmp_path / "t.csv").open()))
    assert [(float(row["time"]), row["max_delta"]) for row in rows[1:4]] == [
        (0.1, "4"), (0.2, "215"), (0.3, "0")]
    assert Image.open(tmp_path / "p.png").width > 100


def test_a_timeout_ends_the_wait_for_a_silent_fifo(pxcmp, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    assert pxcmp.json("converge", "--timeout", "0.1s", "fifo")["status"] == "limit"
    writer = os.open(tmp_path / "fifo", os.O_RDWR)
    os.write(writer, y4m(flat([20, 30, 40])))
    result = pxcmp.json("converge", "--timeout", "1s", "fifo")
    os.close(writer)
    assert result["status"] == "limit"


@pytest.mark.parametrize("command", ["changes", "converge"])
def test_a_stream_command_takes_one_source(pxcmp, command):
    assert "SOURCE is needed" in pxcmp.error(command)
    assert "extra operand 'b'" in pxcmp.error(command, "a", "b")
    assert pxcmp.error(command, "a") == "a: No such file or directory"


def test_a_folder_has_the_frames_that_only_ffmpeg_reads(pxcmp, tmp_path):
    (tmp_path / "frames").mkdir()
    for number, (level, kind) in enumerate([(10, "png"), (20, "DPX"), (10, "sgi"), (10, "png")]):
        ffmpeg(tmp_path, "-i", "-", "-pix_fmt", "gray", f"frames/{number}.{kind}", input=png(level))
    assert ranges_of(pxcmp("changes", "frames")) == [(1, 2)]


@pytest.mark.parametrize("option", ["-o", "--trace", "--plot"])
@pytest.mark.parametrize("name", ["frames/0.png", "mask.png"])
def test_no_output_replaces_a_frame_or_the_mask(pxcmp, tmp_path, option, name):
    (tmp_path / "frames").mkdir()
    for each in ("frames/0.png", "mask.png"):
        (tmp_path / each).write_bytes(png(0))
    assert pxcmp.error("converge", "frames", "--mask", "mask.png", option, name) == (
        f"{name}: would replace an input")
