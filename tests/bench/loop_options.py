#!/usr/bin/env python3
"""Times `converge --step` on the CPU with each comparison option, and on extreme shapes."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from timing import Command, machine, median_seconds, print_heading, print_row

STEPS = 300
OPTIONS = ["", "-t 10%", "--allow 5%", "--mask mask", "--trace /dev/null", "--block 8",
           "--block 8 -t 10%", "--perceptual 0.05", "--aa"]
SHAPES = [(1000000, 1), (250000, 4), (4, 250000), (1, 1000000)]
LOOPS = ["noise --step life", "noise --step diffuse", "seed --step reconstruct --under white"]


def save_images(folder: Path, width: int, height: int) -> dict[str, Path]:
    noise = np.random.default_rng(1).random((height, width)) < 0.5
    seed, mask = np.zeros_like(noise), np.zeros_like(noise)
    seed[height // 2, width // 2] = mask[:height // 3, :width // 3] = True
    images = {"noise": noise, "seed": seed, "mask": mask, "white": np.ones_like(noise)}
    for name, pixels in images.items():
        Image.fromarray(pixels.astype(np.uint8) * 255).save(folder / f"{name}.pgm")
    return {name: folder / f"{name}.pgm" for name in images}


def time_row(pxcmp: Path, folder: Path, size: tuple[int, int], options: str) -> None:
    files = save_images(folder, *size)
    limits = f"--device cpu --max-steps {STEPS} --stable {STEPS + 1}"
    lines = [f"converge {loop} {limits} {options}".split() for loop in LOOPS]
    commands = [Command([pxcmp, *(files.get(word, word) for word in line)], [1]) for line in lines]
    times = median_seconds(commands, budget=0)
    print_row("{}x{}".format(*size), options, *(f"{1e6 * each / STEPS:.0f}" for each in times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pxcmp", type=Path)
    pxcmp = parser.parse_args().pxcmp.resolve()
    print(machine(), end="\n\n")
    print_heading("size", "options", "life, µs a step", "diffuse", "reconstruct")
    with tempfile.TemporaryDirectory() as scratch:
        for options in OPTIONS:
            time_row(pxcmp, Path(scratch), (1000, 1000), options)
        for size in SHAPES:
            time_row(pxcmp, Path(scratch), size, "")


if __name__ == "__main__":
    main()
