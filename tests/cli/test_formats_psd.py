"""PSD and PSB, against ImageMagick and the pixels that went in."""

import struct
import subprocess
import zlib

import numpy as np
import pytest
from PIL import Image

RANDOM = np.random.default_rng(1)
PIXELS = RANDOM.integers(0, 256, (6, 9, 4), np.uint8)
PLANES = PIXELS.transpose(2, 0, 1)
BLANK = np.zeros_like(PLANES[:3])


def coded(planes, compression=0):
    rows = planes.reshape(-1, planes.shape[-1]).astype(planes.dtype.newbyteorder(">"))
    data = rows.tobytes()
    if compression == 1:
        runs = [bytes([row.nbytes - 1]) + row.tobytes() for row in rows]
        data = b"".join([struct.pack(">H", len(run)) for run in runs] + runs)
    if compression == 3:
        if rows.itemsize == 4:
            rows = rows.view("u1").reshape(len(rows), -1, 4).transpose(0, 2, 1).reshape(len(rows),
                                                                                        -1)
        data = np.diff(rows, prepend=0).astype(rows.dtype).tobytes()
    return struct.pack(">H", compression) + (zlib.compress(data) if compression > 1 else data)


def section(content):
    return struct.pack(">I", len(content)) + content


def layer(planes=PLANES, mask=None, left=0, blend=b"norm", opacity=255, flags=0, blocks=b"",
          compression=0):
    """Its record and its channels."""
    channels = dict(zip((0, 1, 2, -1), planes))
    height, width = planes.shape[1:]
    mask_record = b""
    if mask is not None:
        channels[-2] = mask
        mask_record = struct.pack(">4i4x", 0, 0, *mask.shape)
    data = {number: coded(plane, compression) for number, plane in channels.items()}
    record = struct.pack(">4iH", 0, left, height, left + width, len(data))
    record += b"".join(struct.pack(">hI", number, len(each)) for number, each in data.items())
    record += struct.pack(">4s4sBxBx", b"8BIM", blend, opacity, flags)
    return record + section(section(mask_record) + bytes(8) + blocks), b"".join(data.values())


def psd(flat=BLANK, layers=(), mode=3, compression=0):
    count, height, width = flat.shape
    header = struct.pack(">4sH6xH2I2H8x", b"8BPS", 1, count, height, width, 8 * flat.itemsize, mode)
    info = struct.pack(">h", len(layers)) + b"".join(b"".join(part) for part in zip(*layers))
    info = section(info + bytes(len(info) % 2))
    body = info + bytes(4) if flat.itemsize == 1 else bytes(8) + b"8BIMLr16" + info
    return header + section(body if layers else b"") + coded(flat, compression)


@pytest.mark.parametrize("name, options", [
    ("a.psd", "-alpha off"), ("a.psd", "-alpha off -compress rle"),
    ("a.psd", "-alpha off -depth 16"),
    ("a.psd", "-alpha off -compress zip"), ("a.psb", "-alpha off -compress rle"),
    ("a.psd", "-alpha off -colorspace gray -depth 8"),
    ("a.psd", "-alpha off -colorspace cmyk -depth 8")])
def test_a_flat_image_is_what_imagemagick_reads(pxcmp, save, name, options):
    for command in f"{save('in.png', PIXELS)} {options} {name}", f"{name}[0] -compress none b.tif":
        subprocess.run(["convert", *command.split()], cwd=pxcmp.folder, check=True)
    assert pxcmp.json(name, "b.tif")["status"] == "same"


@pytest.mark.parametrize("options", ["-compress rle", "-alpha off -colors 9"])
def test_alpha_and_palettes_are_what_pillow_reads(pxcmp, save, options):
    command = f"convert {save('in.png', PIXELS)} {options} a.psd"
    subprocess.run(command.split(), cwd=pxcmp.folder, check=True)
    expected = np.array(Image.open(pxcmp.folder / "a.psd").convert("RGBA"))
    assert pxcmp.json("a.psd", save("b.png", expected))["status"] == "same"


@pytest.mark.parametrize("compression", range(4))
@pytest.mark.parametrize("scale", [np.uint8(1), np.uint16(257), np.float32(1 / 255)], ids=str)
def test_the_flattened_copy_layers_and_masks_are_frames(pxcmp, save, scale, compression):
    planes = PLANES.astype(scale.dtype) * scale
    small = planes[:, :2, :5]
    layers = [layer(planes, small[0], compression=compression),
              layer(small, compression=compression)]
    (pxcmp.folder / "a").write_bytes(psd(planes[1:], layers, compression=compression))
    pages = [Image.fromarray(each) for each in (PIXELS, PIXELS[:2, :5, 0], PIXELS[:2, :5])]
    save("b.tif", PIXELS[..., 1:], save_all=True, append_images=pages)
    result = pxcmp.json("-t", "1e-6", "a", "b.tif")
    assert (result["frames_a"], result["frames_b"], result["changed"]) == (4, 4, 0)
    assert result["status"] in ("same", "within")


@pytest.mark.parametrize("change", [
    {"planes": PLANES[::-1]}, {"mask": PLANES[1]}, {"left": 1}, {"blend": b"mul "}, {"opacity": 9},
    {"flags": 2}, {"blocks": b"8BIMlfx2" + section(b"glow")}], ids=min)
def test_a_layer_counts_though_the_flattened_copy_is_blank(compare, change):
    usual = psd(layers=[layer(mask=PLANES[0])])
    assert compare(usual,
                   psd(layers=[layer(**{"mask": PLANES[0], **change})]))["status"] == "different"
    assert compare(usual, psd(layers=[layer(mask=PLANES[0], compression=2)]))["status"] == "same"


def test_an_adjustment_layer_counts(compare):
    def adjusted(level):
        return psd(layers=[layer(), layer(PLANES[:, :0, :1], blocks=b"8BIMthrs" + section(level))])

    assert compare(adjusted(b"\0\1"), adjusted(b"\0\2"))["reason"] == "tags"


def test_a_lone_layer_is_left_out_only_if_it_repeats_the_flattened_copy(compare):
    assert compare(psd(PLANES[:3], [layer(PLANES[:3])]), psd(PLANES[:3]))["status"] == "same"
    assert compare(psd(PLANES[:3], [layer(PLANES)]), psd(PLANES[:3]))["reason"] == "frames"


@pytest.mark.parametrize("compression", [0, 1, 2])
def test_a_cut_or_a_second_file_is_an_error(pxcmp, compare, compression):
    content = psd(PLANES[:3, :2], [layer(PLANES[:, :1])], compression=compression)
    assert pxcmp.unseen_cuts(content) == []
    assert "in a row" in compare(content * 2, content)["error"]
