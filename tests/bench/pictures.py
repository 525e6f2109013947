"""Times pictures, regions and perceptual comparisons against odiff and blazediff, whole process.

    python3 tests/bench/pictures.py --peers PEERS/node_modules

It takes the options of files.py, needs what that needs, and uses its large and small pairs.
"""

import re
import tempfile
from collections.abc import Callable
from pathlib import Path

from PIL import Image

from file_pairs import Pair, make_pairs
from files import ODIFF_STATUSES, argument_parser, megapixels, native_program
from timing import (Command, machine, median_seconds, milliseconds, peak_megabytes, print_heading,
                    print_row)


def kilobytes(path: Path) -> str:
    return f"{path.stat().st_size / 1e3:.0f}"


class Tables:
    """Each method prints one row of a table."""

    def __init__(self, pxcmp: Path, peers: Path, seconds: float, folder: Path) -> None:
        self.pxcmp = pxcmp
        self.odiff = native_program(peers, "odiff")
        self.blazediff = native_program(peers, "blazediff")
        self.seconds = seconds
        self.pictures = [folder / f"{name}.png" for name in ("pxcmp", "odiff", "blazediff")]

    def picture(self, title: str, pair: Pair) -> None:
        ours, odiffs, blazediffs = self.pictures
        commands = [Command([self.pxcmp, *pair, "-o", ours], (1,)),
                    Command([self.odiff, *pair, odiffs, "-t", "0"], ODIFF_STATUSES),
                    Command([self.blazediff, *pair, blazediffs, "-t", "0"])]
        times = median_seconds(commands, self.seconds)
        print_row(title, megapixels(pair), *map(milliseconds, times),
                  f"{min(times[1:]) / times[0]:.1f}x", kilobytes(ours), kilobytes(odiffs),
                  f"{peak_megabytes(commands[0]):.0f}")

    def perceptual(self, title: str, pair: Pair) -> None:
        times = median_seconds([Command([self.pxcmp, *pair, "--perceptual", "0.1", "--aa"]),
                                Command([self.odiff, *pair, "--aa"], ODIFF_STATUSES)], self.seconds)
        print_row(title, *map(milliseconds, times), f"{times[1] / times[0]:.1f}x")

    def reencoded(self, title: str, pair: Pair) -> None:
        """Two JPEGs of the pair's first image, between which most pixels differ a little."""
        jpegs = [self.pictures[0].with_name(f"{quality}.jpg") for quality in (95, 80)]
        for jpeg in jpegs:
            Image.open(pair[0]).convert("RGB").save(jpeg, quality=int(jpeg.stem))
        cells = []
        options: list[list[list[str]]] = [[["--perceptual", "0.1"], []], [[], ["-t", "0"]]]
        for ours, theirs in options:
            own, other = median_seconds(
                [Command([self.pxcmp, *jpegs, "--aa", *ours]),
                 Command([self.odiff, *jpegs, "--aa", *theirs], ODIFF_STATUSES)], self.seconds)
            cells += [milliseconds(own), milliseconds(other), f"{other / own:.1f}x"]
        print_row(title, *cells)

    def costs(self, title: str, pair: Pair, earlier: Path | None) -> None:
        styles = [["-o", str(self.pictures[0]), "--style", style]
                  for style in ("mask", "heat", "side")]
        commands = [Command([earlier, *pair])] if earlier else []
        variants: list[list[str]] = [[], ["--regions"], *styles]
        commands += [Command([self.pxcmp, *pair, *more]) for more in variants]
        print_row(title, *map(milliseconds, median_seconds(commands, self.seconds)))


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--earlier", type=Path, help="another build, to time a plain comparison")
    arguments = parser.parse_args()
    Image.MAX_IMAGE_PIXELS = None
    made = make_pairs(arguments.work.resolve(), arguments.pairs)
    pairs = made.large | {f"small {name}": pair for name, pair in made.small.items()}
    del pairs["same pixels, two encoders"]

    def table(group: str, row: Callable[[str, Pair], None], *titles: str) -> None:
        chosen = [name for name in pairs if re.search(arguments.only, f"{group}: {name}")]
        if chosen:
            print()
            print_heading("Pair", *titles)
        for name in chosen:
            row(name, pairs[name])

    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        tables = Tables(arguments.pxcmp, arguments.peers, arguments.seconds, Path(folder))
        table("picture", tables.picture, "MP", "pxcmp, ms", "odiff, ms", "blazediff, ms", "Gain",
              "pxcmp's file, kB", "odiff's file, kB", "pxcmp's memory, MB")
        table("perceptual", tables.perceptual, "pxcmp, ms", "odiff, ms", "Gain")
        table("reencoded", tables.reencoded, "`--perceptual 0.1 --aa`, ms", "odiff, ms", "Gain",
              "`--aa`, ms", "odiff, ms", "Gain")
        table("costs", lambda name, pair: tables.costs(name, pair, arguments.earlier),
              *["Earlier build"] * bool(arguments.earlier), "Plain", "`--regions`", "mask", "heat",
              "side")


if __name__ == "__main__":
    main()
