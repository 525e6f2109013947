"""Times the less usual files, shapes and options, each against the fastest peer that can do it.

    python3 tests/bench/corners.py --peers PEERS/node_modules

It needs what formats.py needs, avifenc, cjpeg and GNU time. The pairs are
made once and kept in --work.
"""

import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from file_pairs import Pair, made_pair
from files import ODIFF_STATUSES, argument_parser, native_program
from formats import FFMPEG, SIZES, converted_pair, picture
from timing import (Command, machine, median_seconds, milliseconds, peak_megabytes, print_heading,
                    print_row)

FAST = ("odiff", "blazediff")
PNG = "convert {ppm} -quality 25 "
JPEG = "convert {ppm} -quality 90 "
PANNING = "ffmpeg -v error -loop 1 -i {ppm} -frames:v 30 -vf crop=iw/2:ih/2:iw/3+n:ih/3 "

# The file's name, the size of its large pair, its peers, and the command that writes it from a PPM.
FILES = [
    ("interlaced.png", "4K", FAST, PNG + "-interlace PNG {out}"),
    ("rgba16.png", "4K", FAST, FFMPEG + "-vf gblur,format=rgba64be -pred mixed {out}"),
    ("grey16.png", "4K", FAST, FFMPEG + "-pix_fmt gray16be -pred mixed {out}"),
    ("grey_alpha.png", "4K", FAST, FFMPEG + "-pix_fmt ya8 -pred mixed {out}"),
    ("1bit.png", "4K", FAST, FFMPEG + "-pix_fmt monob {out}"),
    ("progressive.jpg", "4K", FAST, "cjpeg -quality 90 -progressive -outfile {out} {ppm}"),
    ("444.jpg", "4K", FAST, "cjpeg -quality 90 -sample 1x1 -outfile {out} {ppm}"),
    ("restarts.jpg", "4K", FAST, "cjpeg -quality 90 -restart 4B -outfile {out} {ppm}"),
    ("grey.jpg", "4K", FAST, "cjpeg -quality 90 -grayscale -outfile {out} {ppm}"),
    ("cmyk.jpg", "4K", ("compare", "idiff"), JPEG + "-colorspace CMYK {out}"),
    ("turned.jpg", "4K", FAST, "oiiotool {ppm} --orientation 6 --compression jpeg:90 -o {out}"),
    ("planar.tif", "4K", ("odiff", "idiff"), "convert {ppm} -interlace plane -compress zip {out}"),
    ("one_strip.tif", "4K", ("odiff", "idiff"),
     "convert {ppm} -define tiff:rows-per-strip=9999 -compress lzw {out}"),
    ("pages.tif", "4K", ("idiff",), "convert {ppm} -crop 320x240 +repage -compress zip {out}"),
    ("animated.apng", "1080p", ("ffmpeg",), PANNING + "-pred mixed {out}"),
    ("animated.gif", "1080p", ("ffmpeg",), PANNING + "-pix_fmt rgb8 {out}"),
    ("animated.webp", "1080p", ("idiff",),
     PANNING + "-frames:v 6 -compression_level 0 {out}"),
    ("turned_grid.avif", "4K", ("compare",),
     "avifenc -s 10 -y 420 --grid 2x2 --irot 1 {png} {out}"),
    ("hevc.heic", "4K", ("compare", "idiff"), "oiiotool {ppm} -o {out}"),
]

SHAPES = {"4000000x2": (4_000_000, 2), "1x4000000": (1, 4_000_000)}
SHAPED_FILES = {"png": FAST, "tif": ("odiff", "idiff"), "bmp": ("odiff", "idiff"),
                "ppm": ("idiff",)}

# Which pixels are changed, by their columns and rows.
PATTERNS: dict[str, Callable[[Any, Any], Any]] = {
    "noise": lambda x, y: np.random.default_rng(1).random(x.shape) < 0.001,
    "checkerboard": lambda x, y: (x + y) % 2 == 0,
    "all": lambda x, y: x >= 0,
}


@dataclass
class Case:
    title: str
    size: str
    make: Callable[[], Pair]
    peers: tuple[str, ...]
    options: tuple[str | Path, ...] = ()
    # Where the peers write their picture, if they are to write one.
    picture: Path | None = None
    piped: bool = False


def file_cases(work: Path) -> Iterator[Case]:
    for name, large, peers, command in FILES:
        for size in "small", large:
            yield Case(name, size, partial(converted_pair, work, size, name, command), peers)

    def mixed(size: str, other: str, command: str) -> Pair:
        return plain_pair(work, size)[0], converted_pair(work, size, other, command)[1]

    for size in "small", "4K":
        yield Case("RGB against RGBA", size, partial(
            mixed, size, "rgba.png", FFMPEG + "-pix_fmt rgba -pred mixed {out}"), FAST)
        yield Case("PNG against JPEG", size, partial(mixed, size, "plain.jpg", JPEG + "{out}"),
                   ("odiff", "compare"))
        yield Case("PNG from a pipe", size, partial(plain_pair, work, size), ("compare",),
                   piped=True)


def plain_pair(work: Path, size: str) -> Pair:
    return converted_pair(work, size, "plain.png", FFMPEG + "-pred mixed {out}")


def shape_cases(work: Path) -> Iterator[Case]:
    def write(size: tuple[int, int], path: Path, changed: bool) -> None:
        width, height = size
        pixels = picture("4K", changed).reshape(-1, 3)[-width * height:]
        Image.fromarray(pixels.reshape(height, width, 3)).save(path, compress_level=1)

    for shape, size in SHAPES.items():
        for extension, peers in SHAPED_FILES.items():
            make = partial(made_pair, work, f"{shape}.{extension}", partial(write, size))
            yield Case(extension, shape, make, peers)


def patterned_pair(work: Path, size: str, name: str) -> Pair:
    def write(path: Path, changed: bool) -> None:
        pixels = picture(size, False)
        y, x = np.indices(pixels.shape[:2])
        pixels[PATTERNS[name](x, y) & changed] ^= 16
        Image.fromarray(pixels).save(path, compress_level=1)

    return made_pair(work, f"{size}_{name}.png", write)


def option_cases(work: Path, scratch: Path, size: str) -> Iterator[Case]:
    def case(title: str, pattern: str, *options: str | Path, draws: bool = False) -> Case:
        return Case(f"{title}, {pattern}", size, partial(patterned_pair, work, size, pattern), FAST,
                    options, scratch / "peer.png" if draws else None)

    width, height = SIZES[size]
    corners = np.random.default_rng(1).integers(0, (width, height), (1000, 2))
    mask = scratch / f"{size}_mask.png"
    Image.fromarray(np.indices((height, width)).sum(axis=0) % 200 < 50).save(mask)
    for pattern in PATTERNS:
        yield case("`--regions`", pattern, "--regions")
        yield case("`-o FILE.png`", pattern, "-o", scratch / "ours.png", draws=True)
    for style in "mask", "heat", "side":
        yield case(f"`--style {style}`", "checkerboard", "--style", style, "-o",
                   scratch / "ours.png", draws=True)
    yield case("no option", "all")
    yield case("`--mask`", "all", "--mask", mask)
    yield case("1000 of `--ignore`", "all", *[f"--ignore=40x30+{x}+{y}" for x, y in corners])
    for block in "2", "64":
        yield case(f"`--block {block}`", "all", "--block", block, "-t", "4")
    for extension in "jpg", "tif", "webp", "bmp", "ppm":
        yield case(f"`-o FILE.{extension}`", "all", "-o", scratch / f"ours.{extension}",
                   draws=True)


def peer_command(name: str, peers: Path, case: Case, pair: Pair) -> Command:
    a, b = pair
    if name in FAST:
        drawn = [case.picture] if case.picture else []
        return Command([native_program(peers, name), a, b, *drawn, "-t", "0"],
                       ODIFF_STATUSES if name == "odiff" else (1,))
    if name == "idiff":
        return Command(["idiff", "-a", a, b], (1, 2))
    if name == "compare":
        return Command(["compare", "-metric", "AE", a, b, "null:"], (1,))
    return Command(["ffmpeg", "-i", a, "-i", b, "-lavfi", "psnr", "-f", "null", "-"], (0,))


def succeeds(command: Command) -> bool:
    return subprocess.run(command.arguments, capture_output=True).returncode in command.statuses


def race(pxcmp: Path, peers: Path, seconds: float, case: Case) -> None:
    a, b = case.make()
    pair = (Path("-"), b) if case.piped else (a, b)
    commands = {"pxcmp": Command([pxcmp, *case.options, *pair], (1,))}
    commands |= {name: peer_command(name, peers, case, pair) for name in case.peers}
    if case.piped:
        feed = ["sh", "-c", 'cat "$0" | "$@"', str(a)]
        commands = {name: Command([*feed, *each.arguments], each.statuses)
                    for name, each in commands.items()}
    commands = {name: each for name, each in commands.items() if name == "pxcmp" or succeeds(each)}
    own, *others = median_seconds(list(commands.values()), seconds)
    against = ["none reads it", "", ""]
    if others:
        best, name = min(zip(others, list(commands)[1:]))
        against = [name, milliseconds(best), f"{best / own:.1f}x"]
    print_row(case.title, case.size, milliseconds(own), *against,
              f"{peak_megabytes(commands['pxcmp']):.0f}")


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--prepare", action="store_true", help="make the pairs, and time nothing")
    parser.set_defaults(work="build/bench/formats", seconds=0.3)
    arguments = parser.parse_args()
    work = arguments.work
    work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        cases = [*file_cases(work), *shape_cases(work), *option_cases(work, Path(scratch), "small"),
                 *option_cases(work, Path(scratch), "4K")]
        cases = [case for case in cases if re.search(arguments.only, f"{case.size}: {case.title}")]
        for case in cases:
            case.make()
        if arguments.prepare:
            return
        print(machine(), end="\n\n")
        print_heading("Case", "Size", "pxcmp, ms", "Fastest peer", "Peer, ms", "Gain", "pxcmp, MB")
        for case in cases:
            race(arguments.pxcmp, arguments.peers, arguments.seconds, case)


if __name__ == "__main__":
    main()
