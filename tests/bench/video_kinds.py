#!/usr/bin/env python3
"""Times every command on many kinds of video, against FFmpeg's psnr and freezedetect filters.

The clips are made from the start of FOOTAGE, once, and kept in --work.
"""

import argparse
import shlex
import subprocess
import tempfile
from pathlib import Path

from timing import Command, machine, milliseconds, print_heading, print_row
from video import timed

FFMPEG = "ffmpeg -nostdin -v error"
X264 = "-c:v libx264 -preset veryfast"
FRAMES = "%d.png"

# Each clip's options, its frames, and how often they are repeated.
CLIPS = {
    "tiny.mp4": (f"{X264} -s 160x90", 10, 1),
    "h264.mp4": (X264, 60, 5),
    "h264.ts": (X264, 60, 5),
    "10bit.mp4": (f"{X264} -pix_fmt yuv420p10le", 60, 5),
    "444.mp4": (f"{X264} -pix_fmt yuv444p", 60, 5),
    "rgb.mkv": ("-c:v libx264rgb -preset veryfast -pix_fmt rgb24", 60, 5),
    "vp9.webm": ("-deadline realtime -cpu-used 8 -b:v 2M", 60, 5),
    "av1.mkv": ("-c:v libsvtav1 -preset 12", 60, 5),
    "ffv1.mkv": ("-c:v ffv1 -level 3", 60, 1),
    "mjpeg.avi": ("-c:v mjpeg -q:v 4 -pix_fmt yuvj420p", 60, 5),
    "raw.y4m": ("", 60, 2),
    "pngs": ("-pix_fmt rgb24 -compression_level 3 -pred up", 120, 1),
}
MIXED = ["h264.mp4+rgb.mkv", "h264.mp4+10bit.mp4", "h264.mp4+444.mp4"]
PIPED = ["h264.ts+pipe", "vp9.webm+pipe"]
OPTIONS = ["", "-t 3", "--block 8 -t 16", "--mask mask.png"]


class Clips:
    """Side "b" is slightly blurred, so that a pair differs all over."""

    def __init__(self, footage: Path, folder: Path, rounds: int):
        self.footage = shlex.quote(str(footage.resolve()))
        self.folder = folder
        self.rounds = rounds

    def shell(self, line: str) -> list[str]:
        return ["sh", "-c", f"cd {shlex.quote(str(self.folder))} && {line}"]

    def encode(self, words: str) -> None:
        subprocess.run(self.shell(f"{FFMPEG} -y {words}"), check=True, capture_output=True)

    def make(self, side: str, kind: str) -> str:
        name = f"{side}_{kind}"
        if (self.folder / name).exists():
            return name
        options, frames, repeats = CLIPS[kind]
        blur = "-vf gblur" if side == "b" else ""
        source = f"-i {self.footage} -an -frames:v {frames} -pix_fmt yuv420p {blur} {options}"
        if "." in kind:
            once = "once_" + name.replace(".ts", ".mp4")  # FFmpeg cannot repeat MPEG-TS cleanly.
            self.encode(f"{source} {once}")
            copy = "-c copy" if options else ""
            self.encode(f"-stream_loop {repeats - 1} -i {once} {copy} {name}")
            (self.folder / once).unlink()
        else:
            (self.folder / name).mkdir()
            self.encode(f"{source} {name}/{FRAMES}")
        return name

    def time(self, peer: str, ours: list[str]) -> list[str]:
        """The peer's time, and then each gain over it."""
        commands = [Command(self.shell(f"{peer} -f null -"), [0])]
        commands += [Command(self.shell(line)) for line in ours]
        theirs, *times = timed(commands, self.rounds)
        return [milliseconds(theirs), *(f"{theirs / own:.1f}x" for own in times)]


def ffmpeg_input(name: str) -> str:
    return f"-i {name}" if "." in name else f"-i {name}/{FRAMES}"


def time_kind(pxcmp: str, clips: Clips, kind: str) -> None:
    first, _, second = kind.partition("+")
    a = clips.make("a", first)
    size = "160x90" if first == "tiny.mp4" else "iw:ih"
    clips.encode(f"-i {clips.footage} -frames:v 1 "
                 f"-vf scale={size},format=gray,geq='255*lt(X\\,W/3)' mask.png")
    feed, a = (f"cat {a} | ", "-") if second == "pipe" else ("", a)
    source = "-i -" if feed else ffmpeg_input(a)
    b = clips.make("b", second if second in CLIPS else first)
    cells = clips.time(f"{feed}{FFMPEG} {source} {ffmpeg_input(b)} -lavfi psnr",
                       [f"{feed}{pxcmp} {options} {a} {b}" for options in OPTIONS])
    if second not in CLIPS:
        jobs = [*(f"changes {options}" for options in OPTIONS), "converge"]
        cells += clips.time(f"{feed}{FFMPEG} {source} -vf freezedetect",
                            [f"{feed}{pxcmp} {job} {a}" for job in jobs])
    print_row(kind, *cells)


def main() -> None:
    kinds = [*CLIPS, *MIXED, *PIPED]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pxcmp", type=Path)
    parser.add_argument("footage", metavar="FOOTAGE", type=Path)
    parser.add_argument("--kinds", nargs="+", choices=kinds, default=kinds, metavar="KIND")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir()) / "pxcmp-clips")
    parser.add_argument("--rounds", type=int, default=1, help="take the median of this many runs")
    options = parser.parse_args()
    options.work.mkdir(exist_ok=True)

    print(machine(), end="\n\n")
    print_heading("clip", "psnr, ms", "pair", *OPTIONS[1:],
                  "freezedetect, ms", "changes", *OPTIONS[1:], "converge")
    clips = Clips(options.footage, options.work, options.rounds)
    for kind in options.kinds:
        time_kind(shlex.quote(str(options.pxcmp.resolve())), clips, kind)


if __name__ == "__main__":
    main()
