#!/usr/bin/env python3
"""Times what --trace and a limit add to a pair of uncompressed videos, where nothing hides it."""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from timing import Command, machine, median_seconds, milliseconds, print_heading, print_row

WIDTH, HEIGHT, FRAMES = 1920, 1080, 150
OPTIONS = ["", "--trace /dev/null", "--at-least psnr=30"]


def save_videos(folder: Path) -> list[Path]:
    """4:2:0, and every frame of the second has noise as from a lossy codec."""
    random = np.random.default_rng(1)
    samples = random.integers(16, 235, WIDTH * HEIGHT * 3 // 2, np.uint8)
    noisy = samples + random.integers(0, 3, samples.size, np.uint8)
    header = f"YUV4MPEG2 W{WIDTH} H{HEIGHT} F25:1 Ip C420\n".encode()
    files = [folder / "a.y4m", folder / "b.y4m"]
    for file, frame in zip(files, (samples, noisy)):
        file.write_bytes(header + (b"FRAME\n" + frame.tobytes()) * FRAMES)
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pxcmp", type=Path)
    pxcmp = parser.parse_args().pxcmp.resolve()
    print(machine(), end="\n\n")
    print_heading("options", "ms", "against none")
    with tempfile.TemporaryDirectory() as scratch:
        files = save_videos(Path(scratch))
        times = median_seconds([Command([pxcmp, *each.split(), *files]) for each in OPTIONS], 5)
    for options, seconds in zip(OPTIONS, times):
        print_row(options, milliseconds(seconds), f"{seconds / times[0]:.2f}")


if __name__ == "__main__":
    main()
