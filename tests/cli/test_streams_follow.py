"""`converge --follow`. The log tells the test when a version has been seen, so nothing sleeps."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from clips import png
from PIL import Image


class Follower:
    """pxcmp with a producer that does nothing until it is told to end, while the test writes."""

    def __init__(self, pxcmp, *words):
        os.mkfifo(pxcmp.folder / "end")
        self.process = subprocess.Popen(
            [pxcmp.path, "converge", "--json", "-v", *words, "--", "cat", "end"], cwd=pxcmp.folder,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.end = open(pxcmp.folder / "end", "w")  # Returns once the producer runs.

    def wait_for(self, text):
        assert any(text in line for line in self.process.stderr)

    def result(self):
        self.end.close()
        result = json.loads(self.process.communicate(timeout=30)[0])
        return result["status"], result["converged_at"], result["steps"]


def overwrite(folder, number, data):
    (folder / "out.png").write_bytes(data)


def replace(folder, number, data):
    (folder / "next.png").write_bytes(data)
    (folder / "next.png").replace(folder / "out.png")


def add(folder, number, data):
    (folder / "frames").mkdir(exist_ok=True)
    (folder / f"frames/{number}.png.part").write_bytes(data)
    (folder / f"frames/{number}.png.part").replace(folder / f"frames/{number}.png")


def stored(folder, data):
    """A finished file outside what is followed. Equal frames share one."""
    path = folder / "store" / f"{hash(data)}.png"
    if not path.exists():
        path.write_bytes(data)
    return path


def link(folder, number, data):
    (folder / "frames").mkdir(exist_ok=True)
    os.link(stored(folder, data), folder / f"frames/{number}.png")


def move_by_link(folder, number, data):
    link(folder, number, data)
    stored(folder, data).unlink()


def link_symbolically(folder, number, data):
    (folder / "frames").mkdir(exist_ok=True)
    (folder / f"frames/{number}.png").symlink_to(stored(folder, data))


def remake(folder, number, data):
    shutil.rmtree(folder / "run", ignore_errors=True)
    (folder / "run/frames").mkdir(parents=True)
    (folder / "run/frames/0.png").write_bytes(data)


def retarget(folder, number, data):
    """Points a link to a new folder, and another to the file in it."""
    (folder / f"store/{number}/frames").mkdir(parents=True)
    (folder / f"store/{number}/frames/0.png").write_bytes(data)
    for name, target in ("latest", f"store/{number}"), ("out.png", f"store/{number}/frames/0.png"):
        (folder / "next").symlink_to(target)
        (folder / "next").replace(folder / name)


def write_unseen(folder, number, data):
    """Events go to the folder of the name that is written, so none comes, as over NFS."""
    (folder / "store/alias").write_bytes(data)


@pytest.mark.parametrize("write, path", [
    (overwrite, "out.png"), (replace, "out.png"), (add, "frames/"),
    (link, "frames"), (move_by_link, "frames"), (link_symbolically, "frames"),
    (remake, "run/frames"), (remake, "run/frames/0.png"),
    (retarget, "out.png"), (retarget, "latest/frames"), (retarget, "latest/frames/0.png"),
    (write_unseen, "shared"), (write_unseen, "shared/0.png")])
def test_each_version_is_one_state(pxcmp, tmp_path, write, path):
    for folder in "store/first/frames", "run/frames", "shared":
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "latest").symlink_to("store/first")
    (tmp_path / "shared/0.png").touch()
    os.link(tmp_path / "shared/0.png", tmp_path / "store/alias")
    follower = Follower(pxcmp, "--follow", path, "-o", "last.png")
    for number, level in enumerate([10, 20, 20, 30, 30, 30, 30]):
        write(tmp_path, number, png(level))
        follower.wait_for(f"state {number}: ")
    assert follower.result() == ("converged", 3, 6)
    assert Image.open(tmp_path / "last.png").getpixel((0, 0)) == 30


def test_a_half_written_file_is_tried_again(pxcmp, tmp_path):
    follower = Follower(pxcmp, "--follow", "out.png")
    (tmp_path / "out.png").write_bytes(png(10)[:-20])
    follower.wait_for("not a state")
    with (tmp_path / "out.png").open("ab") as file:
        file.write(png(10)[-20:])
    assert follower.result() == ("ended", None, 0)


def test_an_unseen_writer_gives_no_half_state_and_its_last_is_kept(pxcmp, tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "out.png").touch()
    os.link(tmp_path / "out.png", tmp_path / "store/alias")
    follower = Follower(pxcmp, "--follow", "out.png", "-o", "last.png")
    write_unseen(tmp_path, 0, png(10)[:-20])
    follower.wait_for("not a state")
    write_unseen(tmp_path, 0, png(20))
    assert follower.result() == ("ended", None, 0)
    assert Image.open(tmp_path / "last.png").getpixel((0, 0)) == 20


def test_a_last_file_that_does_not_decode_is_named(pxcmp, tmp_path):
    (tmp_path / "cut").write_bytes(png(10)[:-20])
    words = ("converge", "--follow", "out.png", "--", "cp", "cut", "out.png")
    cause = f"{tmp_path}/out.png: file is cut short"
    assert pxcmp(*words).stdout == f"out.png: not converged: no frame came; passed over {cause}\n"
    assert pxcmp.json(*words)["passed_over"] == cause


def test_a_file_that_nobody_rewrote_is_not_a_quiet_state(pxcmp, tmp_path):
    follower = Follower(pxcmp, "--follow", "out.png", "--stable", "1")
    (tmp_path / "out.png").write_bytes(png(10))
    follower.wait_for("state 0: ")
    subprocess.run(["touch", tmp_path / "out.png"], check=True)
    assert follower.result() == ("ended", None, 0)


def test_a_frame_that_is_renamed_counts_once(pxcmp, tmp_path):
    (tmp_path / "frames").mkdir()
    follower = Follower(pxcmp, "--follow", "frames", "--stable", "1")
    (tmp_path / "frames/temporary.png").write_bytes(png(10))
    follower.wait_for("state 0: ")
    (tmp_path / "frames/temporary.png").rename(tmp_path / "frames/1.png")
    assert follower.result() == ("ended", None, 0)


def test_files_already_there_count_only_without_a_producer(pxcmp, tmp_path):
    for number, level in enumerate([10, 20, 20, 20, 20], 9):
        add(tmp_path, number, png(level))
    assert pxcmp.json("converge", "--follow", "frames")["converged_at"] == 1
    for path in ("frames", "frames/9.png"):
        result = pxcmp.json("converge", "--follow", path, "--", "touch", "frames/9.png")
        assert (result["status"], result["steps"]) == ("ended", None)
    result = pxcmp.json("converge", "--follow", "frames/9.png", "--timeout", "0.2s")
    assert (result["status"], result["steps"]) == ("limit", 0)


def test_the_last_frame_is_saved_before_the_producer_is_stopped(pxcmp, tmp_path):
    (tmp_path / "frame.png").write_bytes(png(10))
    producer = """if True:
        import os, shutil, signal
        signal.signal(signal.SIGTERM, lambda *_: (shutil.copy("last.png", "seen.png"), os._exit(0)))
        os.mkdir("frames")
        for number in range(4):
            shutil.copy("frame.png", f"frames/{number}.png")
        while True:
            signal.pause()"""
    result = pxcmp.json("converge", "--follow", "frames", "-o", "last.png", "--",
                        sys.executable, "-c", producer)
    assert result["status"] == "converged" and (tmp_path / "seen.png").exists()


def test_a_failed_producer_and_a_missing_folder_are_trouble(pxcmp):
    assert pxcmp.error("converge", "--follow", "a.png", "--", "false") == (
        "false: exited with status 1")
    assert "No such file" in pxcmp.error("converge", "--follow", "missing/a.png")
    assert "extra operand" in pxcmp.error("converge", "--follow", "a.png", "b.png")
