"""Times pxcmp on every still format but PNG and JPEG, against idiff or ImageMagick's compare.

Each pair is a picture with gradients, grain and flat panels, and the same with a patch changed.
Needs ImageMagick, ffmpeg, avifenc, gdal-bin and openimageio-tools. The pairs are made once and kept
in --work.
"""

import argparse
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import timing
from file_pairs import Pair, made_pair

SIZES = {"small": (320, 240), "1080p": (1920, 1080), "4K": (3840, 2160)}
FFMPEG = "ffmpeg -v error -i {ppm} "

# The file's name, the size of its large pair, and the command that writes it from a PPM.
FORMATS = [
    ("plain.tif", "4K", "convert {ppm} -compress none {out}"),
    ("lzw.tif", "4K", "convert {ppm} -compress lzw {out}"),
    ("zip16.tif", "4K", "oiiotool {ppm} -d uint16 --compression zip -o {out}"),
    ("float_tiled.tif", "4K", "oiiotool {ppm} -d float --compression zip --tile 256 256 -o {out}"),
    ("sparse.tif", "4K", "gdal_translate -co TILED=ON -co SPARSE_OK=ON -a_nodata 235 {ppm} {out}"),
    ("int64.tif", "1080p", "gdal_translate -b 1 -ot Int64 {ppm} {out}"),
    ("plain.exr", "4K", "oiiotool {ppm} -d half --compression none -o {out}"),
    ("zip.exr", "4K", "oiiotool {ppm} -d half --compression zip -o {out}"),
    ("float_tiled.exr", "4K", "oiiotool {ppm} -d float --compression zip --tile 64 64 -o {out}"),
    ("piz.exr", "4K", "oiiotool {ppm} -d half --compression piz -o {out}"),
    ("dwaa.exr", "4K", "oiiotool {ppm} -d half --compression dwaa -o {out}"),
    ("bc3.dds", "1080p", "convert {ppm} -define dds:compression=dxt5 {out}"),
    ("runs.psd", "1080p", "convert {ppm} -compress rle {out}"),
    ("plain.dcm", "1080p", "gdcmimg {ppm} {out}"),
    ("ten_bits.dpx", "1080p", "convert {ppm} -depth 10 {out}"),
    ("plain.bmp", "1080p", FFMPEG + "{out}"),
    ("binary.ppm", "1080p", FFMPEG + "{out}"),
    ("text.ppm", "1080p", "convert {ppm} -compress none {out}"),
    ("alpha.pam", "1080p", FFMPEG + "-pix_fmt rgba {out}"),
    ("float.pfm", "1080p", "convert {ppm} {out}"),
    ("runs.tga", "1080p", FFMPEG + "{out}"),
    ("plain.qoi", "1080p", FFMPEG + "{out}"),
    ("plain.ras", "1080p", FFMPEG + "{out}"),
    ("runs.hdr", "1080p", "oiiotool {ppm} -o {out}"),
    ("still.gif", "1080p", FFMPEG + "-pix_fmt rgb8 {out}"),
    ("lossless.webp", "1080p", FFMPEG + "-lossless 1 -compression_level 0 {out}"),
    ("lossy.webp", "1080p", FFMPEG + "-compression_level 0 {out}"),
    ("lossless.jp2", "1080p", "convert {ppm} {out}"),
    ("lossy.avif", "1080p", FFMPEG + "-pix_fmt yuv420p -usage realtime -cpu-used 8 {out}"),
    ("lossless.jxl", "1080p", FFMPEG + "-distance 0 -effort 2 {out}"),
    ("animated.avif", "1080p", "avifenc -s 10 -y 420 {png} {png} {png} {out}"),
]


@cache
def unchanged_picture(size: str) -> NDArray[np.uint8]:
    width, height = SIZES[size]
    y, x = np.mgrid[:height, :width]
    waves = [np.sin(x / (90 + 40 * i) + i) * np.cos(y / (70 + 30 * i)) for i in range(3)]
    grain = np.random.default_rng(1).normal(0, 2, (height, width, 3))
    pixels: NDArray[np.uint8] = (128 + 100 * np.stack(waves, axis=-1) + grain).astype(np.uint8)
    pixels[(x * 8 // width + y * 4 // height) % 4 == 0] = 235
    return pixels


def picture(size: str, changed: bool) -> NDArray[np.uint8]:
    width, height = SIZES[size]
    pixels = unchanged_picture(size).copy()
    if changed:
        pixels[height // 2:height * 6 // 10, width // 2:width * 6 // 10] //= 2
    return pixels


def converted_pair(folder: Path, size: str, name: str, command: str) -> Pair:
    """`command` writes {out} from {ppm} or {png}."""
    kind = "png" if "{png}" in command else "ppm"
    sources = made_pair(folder, f"{size}.{kind}",
                        lambda path, changed: Image.fromarray(picture(size, changed)).save(path))
    return made_pair(folder, f"{size}_{name}", lambda out, changed: subprocess.run(
        [word.format_map({kind: sources[changed], "out": out}) for word in command.split()],
        check=True, stdout=subprocess.DEVNULL))


def peer_for(name: str, pair: Pair) -> timing.Command | None:
    if name.endswith((".tif", ".exr", ".dds", ".psd", ".dcm", ".dpx")):
        return timing.Command(["idiff", *pair], statuses=(1, 2))
    if subprocess.run(["identify", "-ping", pair[0]], capture_output=True).returncode != 0:
        return None
    return timing.Command(["compare", "-metric", "AE", *pair, "null:"], statuses=(1,))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("endings", nargs="*", default=[""], help="only these, such as .exr")
    parser.add_argument("--pxcmp", type=Path, default=Path("build/pxcmp"))
    parser.add_argument("--work", type=Path, default=Path("build/bench/formats"))
    parser.add_argument("--prepare", action="store_true", help="make the pairs, and time nothing")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    cases = [(name, size, converted_pair(options.work, size, name, command))
             for name, large, command in FORMATS if name.endswith(tuple(options.endings))
             for size in ([large] if large == "4K" else ["small", large])]
    if options.prepare:
        return

    print(timing.machine(), end="\n\n")
    timing.print_heading("File", "Size", "pxcmp (ms)", "Peer", "Peer (ms)", "Speed-up")
    for name, size, pair in cases:
        ours = timing.Command([options.pxcmp.resolve(), *pair], statuses=(1,))
        peer = peer_for(name, pair)
        own, *other = timing.median_seconds([ours, peer] if peer else [ours], budget=0.1)
        against = ["none reads it", "", ""] if peer is None else [
            str(peer.arguments[0]), timing.milliseconds(other[0]), f"{other[0] / own:.1f}x"]
        timing.print_row(name, size, timing.milliseconds(own), *against)


if __name__ == "__main__":
    main()
