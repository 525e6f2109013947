"""Times pxcmp on 1 GB arrays, dumps and YUV, against cmp, NumPy and FFmpeg's psnr.

In the pairs that differ, every sample has noise. The files lie in the page cache, one kind at a
time, which takes three times --megabytes in --work. A missing ffmpeg leaves out its row.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import timing
from timing import Command

WIDTH, HEIGHT = 1920, 1080
ISCLOSE = "import sys, numpy; numpy.isclose(*(numpy.{} for name in sys.argv[1:])).all()"


def write_files(folder: Path, extension: str, megabytes: int) -> list[Path]:
    """A file, its copy, and the same with noise."""
    random = np.random.default_rng(1)
    frame: np.ndarray[Any, Any]
    noisy: np.ndarray[Any, Any]
    if extension == "yuv":
        frame = random.integers(16, 230, WIDTH * HEIGHT * 3 // 2, np.uint8)
        noisy = frame + random.integers(0, 4, frame.shape, np.uint8)
    else:
        frame = random.random((HEIGHT, WIDTH, 4), np.float32)
        noisy = frame + np.float32(1e-6)
    count = max(round(megabytes * 1e6 / frame.nbytes), 1)
    paths = [folder / f"{name}.{extension}" for name in ("a", "copy", "noisy")]
    for path, content in zip(paths, (frame, frame, noisy)):
        with path.open("wb") as file:
            if extension == "npy":
                np.lib.format.write_array_header_1_0(  # type: ignore[no-untyped-call]
                    file, {"descr": "<f4", "fortran_order": False, "shape": (count, *frame.shape)})
            for _ in range(count):
                file.write(content.data)
    return paths


def peer_for(extension: str, a: Path, b: Path) -> tuple[str, Command]:
    if extension != "yuv":
        code = ISCLOSE.format("load(name)" if extension == "npy" else "fromfile(name, 'f4')")
        return "NumPy", Command([sys.executable, "-c", code, a, b], [0])
    form = ["-f", "rawvideo", "-pix_fmt", "yuv420p", "-s", f"{WIDTH}x{HEIGHT}", "-i"]
    psnr = ["-lavfi", "psnr", "-f", "null", "-"]
    return "FFmpeg", Command(["ffmpeg", *form, a, *form, b, *psnr], [0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pxcmp", default="build/pxcmp")
    parser.add_argument("--work", type=Path, help="where the files are made")
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("kinds", nargs="*", default=["npy", "bin", "yuv"])
    arguments = parser.parse_args()
    print(timing.machine(), end="\n\n")
    timing.print_heading("Files", "Pair", "pxcmp (ms)", "On 2 threads (ms)", "Against",
                         "Its time (ms)", "Speed-up")
    for extension in arguments.kinds:
        raw = {"bin": "f32x4", "yuv": "yuv420p"}.get(extension)
        words = [arguments.pxcmp, *(["--raw", f"{WIDTH}x{HEIGHT}:{raw}"] if raw else [])]
        with tempfile.TemporaryDirectory(dir=arguments.work) as folder:
            a, copy, noisy = write_files(Path(folder), extension, arguments.megabytes)
            for kind, b, (name, peer) in (("equal", copy, ("cmp", Command(["cmp", a, copy], [0]))),
                                          ("noisy", noisy, peer_for(extension, a, noisy))):
                own = [Command([*words, a, b]), Command([*words, "--threads", "2", a, b])]
                peers = [peer] if shutil.which(peer.arguments[0]) else []
                ours, on_two, *theirs = timing.median_seconds(own + peers, budget=0)
                against = [[name, timing.milliseconds(time), f"{time / ours:.1f}x"]
                           for time in theirs]
                timing.print_row(extension, kind, *map(timing.milliseconds, (ours, on_two)),
                                 *(against[0] if against else [""] * 3))


if __name__ == "__main__":
    main()
