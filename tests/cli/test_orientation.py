"""A still image's orientation tag is applied, in all eight forms."""

import numpy as np
import pytest
from PIL import Image, ImageOps

ORIENTATION_TAG = 0x0112


def save_turned(path, orientation, mode="RGB", byte_order="<"):
    """Returns the picture as a viewer shows it."""
    exif = Image.Exif()
    exif.endian = byte_order
    exif[ORIENTATION_TAG] = orientation
    pixels = np.random.default_rng(1).integers(0, 256, (75, 141, 4), np.uint8)
    Image.fromarray(pixels).convert(mode).save(path, exif=exif.tobytes())
    return np.asarray(ImageOps.exif_transpose(Image.open(path)))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name, mode, byte_order", [
    ("a.jpg", "RGB", "<"), ("a.jpg", "L", ">"), ("a.png", "RGBA", ">"), ("a.png", "LA", "<")])
def test_a_turned_image_equals_its_upright_form(pxcmp, save, name, mode, byte_order, orientation):
    upright = save_turned(pxcmp.folder / name, orientation, mode, byte_order)
    assert pxcmp.json(name, save("b.png", upright))["status"] == "same"


def test_a_png_may_give_its_orientation_after_its_pixels(pxcmp, save):
    upright = save_turned(pxcmp.folder / "a.png", 6)
    data = (pxcmp.folder / "a.png").read_bytes()
    start, end = data.index(b"eXIf") - 4, data.index(b"IDAT") - 4
    moved = data[:start] + data[end:-12] + data[start:end] + data[-12:]
    (pxcmp.folder / "a.png").write_bytes(moved)
    assert pxcmp.json("a.png", save("b.png", upright))["status"] == "same"
    assert pxcmp.json("-", "b.png", input=moved)["status"] == "same"
    assert pxcmp.json("a.png", "a.png")["size_a"] == [75, 141]


def test_an_orientation_that_does_not_exist_is_ignored(pxcmp, save):
    stored = save_turned(pxcmp.folder / "a.jpg", 9)
    assert pxcmp.json("a.jpg", save("b.png", stored))["status"] == "same"
