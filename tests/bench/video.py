#!/usr/bin/env python3
"""Times pxcmp on video against FFmpeg's psnr and freezedetect filters, and checks its memory.

Each pair of CLIPs is two encodings of the same footage in MP4. They are repeated without
re-encoding, so a few seconds of each will do.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

from timing import Command, machine, median_seconds, peak_megabytes, print_heading, print_row
from timing import run_once

FFMPEG = ["ffmpeg", "-nostdin", "-v", "error"]
FORGIVING = ["--block", "8", "-t", "16"]


def lengthened(clip: Path, seconds: int, target: Path) -> Path:
    loop: list[str | Path] = ["-stream_loop", "-1", "-i", clip, "-t", str(seconds)]
    subprocess.run([*FFMPEG, "-y", *loop, "-map", "0:v", "-c", "copy", target], check=True)
    return target


def timed(commands: list[Command], rounds: int) -> list[float]:
    """The files were just written, so they are in the cache and one round needs no warm-up."""
    if rounds == 1:
        return [run_once(command) for command in commands]
    return median_seconds(commands, budget=0, least=rounds)


def time_clips(pxcmp: Path, clips: list[Path], seconds: int, rounds: int, folder: Path) -> None:
    a = lengthened(clips[0], seconds, folder / "a.mp4")
    b = lengthened(clips[1], seconds, folder / "b.mp4")
    remux = folder / "a.mkv"
    subprocess.run([*FFMPEG, "-y", "-i", a, "-c", "copy", remux], check=True)

    def psnr(other: Path) -> list[str | Path]:
        return ["-i", a, "-i", other, "-lavfi", "psnr"]

    jobs: list[tuple[list[str | Path], dict[str, list[str | Path]]]] = [
        (psnr(b), {"pair": [a, b]}),
        (psnr(remux), {"remux": [a, remux]}),
        (["-i", a, "-vf", "freezedetect"],
         {"changes": ["changes", a], "changes " + " ".join(FORGIVING): ["changes", *FORGIVING, a]}),
    ]
    for peer, ours in jobs:
        commands = [Command([*FFMPEG, *peer, "-f", "null", "-"], [0])]
        commands += [Command([pxcmp, *words]) for words in ours.values()]
        theirs, *times = timed(commands, rounds)
        for name, own in zip(ours, times):
            print_row(clips[0].stem, name, f"{theirs:.2f}", f"{own:.2f}", f"{theirs / own:.2f}x")


def measure_memory(pxcmp: Path, clips: list[Path], folder: Path) -> None:
    print_heading("minutes", "pair, MB", "changes, MB", "converge, MB")
    for minutes in (1, 10):
        a = lengthened(clips[0], 60 * minutes, folder / "a.mp4")
        b = lengthened(clips[1], 60 * minutes, folder / "b.mp4")
        jobs: list[list[str | Path]] = [[a, b], ["changes", a], ["converge", a]]
        print_row(minutes, *(f"{peak_megabytes(Command([pxcmp, *job])):.0f}" for job in jobs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pxcmp", type=Path)
    parser.add_argument("clips", metavar="CLIP", type=Path, nargs="+")
    parser.add_argument("--seconds", type=int, default=180, help="the length to time")
    parser.add_argument("--rounds", type=int, default=1, help="take the median of this many runs")
    parser.add_argument("--memory", action="store_true", help="measure the first pair's memory")
    options = parser.parse_args()
    if len(options.clips) % 2 != 0:
        parser.error("clips come in pairs")

    print(machine(), end="\n\n")
    with tempfile.TemporaryDirectory() as scratch:
        if options.memory:
            measure_memory(options.pxcmp.resolve(), options.clips, Path(scratch))
            return
        print_heading("clip", "job", "FFmpeg, s", "pxcmp, s", "faster by")
        for first in range(0, len(options.clips), 2):
            time_clips(options.pxcmp.resolve(), options.clips[first:first + 2], options.seconds,
                       options.rounds, Path(scratch))


if __name__ == "__main__":
    main()
