"""Makes the pairs that files.py times. A pair that is already in the folder is kept."""

import os
import random
import shutil
import struct
import subprocess
import tempfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

Pair = tuple[Path, Path]


def made_pair(folder: Path, name: str, write: Callable[[Path, bool], object]) -> Pair:
    """Calls `write(path, changed)` for each of the two files that is not there yet."""
    paths = (folder / f"a_{name}", folder / f"b_{name}")
    for path, changed in zip(paths, (False, True)):
        if not path.exists():
            write(folder / f"new_{name}", changed)
            (folder / f"new_{name}").rename(path)
    return paths


def web_page(changed: bool) -> str:
    """Cards of text with shadows and gradients. The change is to one card's title."""
    draw = random.Random(1)
    words = ["".join(draw.choices("etaoinshrdlucmf", k=draw.randint(2, 9))) for _ in range(400)]
    cards = []
    for number in range(120):
        differs = changed and number == 7
        hue = draw.randrange(360) + 40 * differs
        title = draw.choice(words) + "s" * differs
        style = f"background:linear-gradient(100deg,hsl({hue},70%,80%),white)"
        text = " ".join(draw.choices(words, k=70))
        cards.append(f'<div><h2 style="{style}">{title}</h2>{text}</div>')
    return ("<style>body{display:grid;grid-template-columns:repeat(auto-fill,minmax(380px,1fr));"
            "gap:24px;background:#f4f5f7;font:16px/1.5 sans-serif}div{background:white;"
            "padding:16px;border-radius:8px;box-shadow:0 2px 8px #0003}</style>" + "".join(cards))


def screenshot(path: Path, changed: bool, size: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.html")
        page.write_text(web_page(changed))
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        subprocess.run(["chromium", "--headless", *as_root, "--disable-gpu", "--hide-scrollbars",
                        "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
                        f"--user-data-dir={folder}", f"--window-size={size}",
                        f"--screenshot={path}", page.as_uri()], check=True, capture_output=True)


def synthetic_photo() -> Image.Image:
    """Noise at several scales, which compresses about as badly as a photograph."""
    draw = np.random.default_rng(1)
    total = np.full((3200, 5600, 3), 60, np.uint8)
    for scale, strength in ((200, 100), (20, 30), (2, 10)):
        coarse = draw.integers(0, strength, (3200 // scale, 5600 // scale, 3), np.uint8)
        total += np.asarray(Image.fromarray(coarse).resize((5600, 3200), Image.BILINEAR))
    return Image.fromarray(total)


def retouched(image: Image.Image, changed: bool, height: float = 0.4) -> Image.Image:
    """If `changed`, a copy with a blurred and outlined patch at that share of its height."""
    if not changed:
        return image
    left, top = image.width // 3, int(image.height * height)
    box = (left, top, left + image.width // 8, top + image.height // 25 + 1)
    copy = image.copy()
    copy.paste(image.crop(box).filter(ImageFilter.BoxBlur(2)), box)
    ImageDraw.Draw(copy).rectangle(box, outline="red")
    return copy


def save_with_ffmpeg(image: Image.Image, path: Path, *options: str) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-f", "rawvideo", "-pix_fmt", "rgb24", "-s",
                    f"{image.width}x{image.height}", "-i", "-", *options, path],
                   input=image.convert("RGB").tobytes(), check=True)


def save_repeated(image: Image.Image, path: Path, times: int) -> None:
    """The image several times, one below the other, without ever holding that in memory."""
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    rows = np.asarray(image.convert("RGBA")).reshape(image.height, -1)
    unfiltered = np.pad(rows, ((0, 0), (1, 0))).tobytes()
    packer = zlib.compressobj(1, wbits=-15)
    packed = packer.compress(unfiltered) + packer.flush(zlib.Z_FULL_FLUSH)
    adler = 1
    for _ in range(times):
        adler = zlib.adler32(unfiltered, adler)
    header = struct.pack(">IIBBBBB", image.width, image.height * times, 8, 6, 0, 0, 0)
    data = b"\x78\x01" + packed * times + packer.flush() + struct.pack(">I", adler)
    chunks = [chunk(b"IHDR" + header), chunk(b"IDAT" + data), chunk(b"IEND")]
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(chunks))


@dataclass
class Pairs:
    """Each group, by the titles of its pairs."""

    large: dict[str, Pair]
    small: dict[str, Pair]
    tiny: dict[str, Pair]
    identical: dict[str, Pair]
    early_change: dict[str, Pair]
    tall: dict[str, Pair]


def make_pairs(folder: Path, real: Path | None) -> Pairs:
    """`real` holds app_a.png, page_a.png, photo_a.jpg, perceptual/4a.png and their partners."""
    made = partial(made_pair, folder)

    def saved(name: str, image: Callable[[bool], Image.Image], **options: object) -> Pair:
        return made(name, lambda path, changed: image(changed).save(path, **options))

    def opened(pair: Pair, changed: bool) -> Image.Image:
        return Image.open(pair[changed])

    def with_copy(name: str, pair: Pair) -> Pair:
        return made(name, lambda path, _: shutil.copyfile(pair[0], path))

    folder.mkdir(parents=True, exist_ok=True)
    screen = made("screen.png", lambda path, changed: screenshot(path, changed, "1920,1080"))
    long_screen = made("long.png", lambda path, changed: screenshot(path, changed, "1280,8000"))
    large = {"Chromium screenshot": screen, "Chromium, whole page": long_screen}
    small = {}
    if real:
        small["map"] = (real / "perceptual/4a.png", real / "perceptual/4b.png")
        page = (real / "page_a.png", real / "page_b.png")
        camera = (real / "photo_a.jpg", real / "photo_b.jpg")
        large |= {"page": page, "app": (real / "app_a.png", real / "app_b.png")}
    else:
        page = long_screen
        camera = saved("camera.jpg", lambda changed: retouched(synthetic_photo(), changed),
                       quality=95)

    def photo(changed: bool, size: tuple[int, int] = (2240, 1280)) -> Image.Image:
        return retouched(opened(camera, False).resize(size, Image.BOX), changed)

    def in_two_encoders(path: Path, second: bool) -> None:
        image = opened(screen, False).convert("RGB")
        if second:
            save_with_ffmpeg(image, path)
        else:
            image.save(path)

    photo_png = saved("photo.png", lambda changed: opened(camera, changed))
    large |= {
        "photo as PNG": photo_png,
        "smaller photo as PNG": saved("smaller.png", photo),
        "palette": saved("palette.png", lambda changed: opened(long_screen, changed).convert("RGB")
                         .quantize(method=Image.FASTOCTREE)),
        "16-bit RGB": made("deep.png", lambda path, changed: save_with_ffmpeg(
            photo(changed), path, "-vf", "format=rgb48,scale=1920:1080", "-pred", "mixed")),
        "RGB against RGBA": saved("alpha.png", lambda changed: opened(long_screen, changed)
                                  .convert("RGBA" if changed else "RGB")),
        "same pixels, two encoders": made("encoders.png", in_two_encoders),
        "photo, JPEG": camera,
        "smaller photo, JPEG": saved("smaller.jpg", photo, quality=85),
        "progressive JPEG": saved("progressive.jpg", photo, quality=85, progressive=True),
    }
    return Pairs(
        large=large,
        small=small | {
            "screenshot": saved("small.png", lambda changed: retouched(
                opened(screen, False).crop((0, 0, 560, 360)), changed)),
            "photo as PNG": saved("small_photo.png", lambda changed: photo(changed, (560, 360))),
            "photo, JPEG": saved("small.jpg", lambda changed: photo(changed, (560, 360))),
        },
        tiny={"icon": saved("tiny.png", lambda changed: photo(changed, (16, 16)))},
        identical={"page": with_copy("copy.png", page),
                   "photo as PNG": with_copy("photo_copy.png", photo_png)},
        early_change={
            "page": saved("early.png", lambda changed: retouched(
                opened(page, False), changed, 0.09)),
            "photo, JPEG": saved("early.jpg", lambda changed: retouched(
                opened(camera, False), changed, 0.09), quality=95),
        },
        tall={"page, ten times as tall": made("tall.png", lambda path, changed: save_repeated(
            opened(page, changed), path, 10))},
    )
