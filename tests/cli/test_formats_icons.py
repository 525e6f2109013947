"""ICO, CUR and XPM, against Pillow and ImageMagick."""

import io
import struct
import subprocess

import numpy as np
import pytest
from PIL import Image

PIXELS = np.random.default_rng(1).integers(0, 256, (20, 20, 4), np.uint8)


def png(image):
    file = io.BytesIO()
    image.save(file, "png")
    return file.getvalue()


def pillow_icon(mode="RGBA", kind="bmp", sides=(20, 16, 8)):
    file = io.BytesIO()
    image = Image.fromarray(PIXELS[..., :len(mode)]
                            if len(mode) > 1 else PIXELS[..., :3]).convert(mode)
    image.save(file, "ico", sizes=[(side, side) for side in sides], bitmap_format=kind)
    return file.getvalue()


def masked_icon(bits, mask):
    """8x2 pixels. Its colours have no alpha."""
    colours = bytes(range(8 * bits // 4)) if bits == 24 else b"\1\2\3\0" * 16
    entry = struct.pack("<3I2H24x", 40, 8, 4, 1, bits) + colours + struct.pack("B3xB3x", *mask)
    return struct.pack("<3H4B2H2I", 0, 1, 1, 8, 2, 0, 0, 1, bits, len(entry), 22) + entry


@pytest.mark.parametrize("mode, kind", [("RGBA", "png"), ("RGBA", "bmp"), ("RGB", "png")])
def test_every_entry_is_a_frame_as_pillow_reads_it(compare, mode, kind):
    content = pillow_icon(mode, kind)
    entries = Image.open(io.BytesIO(content)).ico
    result = compare(content, b"".join(png(entries.getimage((side, side))) for side in (8, 16, 20)))
    assert (result["status"], result["frames_a"]) == ("same", 3)


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB"])
def test_pillows_masks_with_unpadded_rows_are_read(compare, mode):
    image = Image.fromarray(PIXELS[..., :3]).convert(mode)
    assert compare(pillow_icon(mode, sides=[20]), png(image))["status"] == "same"


@pytest.mark.parametrize("name", ["a.ico", "a.cur", "a.xpm"])
@pytest.mark.parametrize("options", [
    "-alpha off -monochrome", "-alpha off -colors 12", "-colors 200", "-alpha off", "-depth 8"])
def test_a_file_is_what_imagemagick_reads(pxcmp, save, name, options):
    for command in f"{save('in.png', PIXELS)} {options} {name}", f"{name} PNG64:b.png":
        subprocess.run(["convert", *command.split()], cwd=pxcmp.folder, check=True)
    assert pxcmp.json(name, "b.png")["status"] == "same"


@pytest.mark.parametrize("bits", [24, 32])
def test_the_mask_is_alpha(compare, bits):
    result = compare(masked_icon(bits, (0, 0)), masked_icon(bits, (0b00100000, 0)))
    assert (result["changed"], result["first"]["x"], result["first"]["y"]) == (1, 2, 1)
    assert result["first"]["channel"] == "A"


def test_a_mask_beside_alpha_is_a_tag(compare):
    a, b = (masked_icon(32, (row, 0)).replace(b"\1\2\3\0", b"\1\2\3\4") for row in (0, 1))
    assert compare(a, b)["reason"] == "tags"
    assert compare(b, png(Image.new("RGBA", (8, 2), (3, 2, 1, 4))))["status"] == "same"


def xpm(*colours):
    lines = [f"{len(colours)} 1 {len(colours)} 2"]
    lines += [f"/{'*ab c'[i]} {colour}" for i, colour in enumerate(colours)]
    lines += ["".join(f"/{code}" for code in "*ab c"[:len(colours)])]
    return b'/* XPM */\nstatic char *x[] = { /* "1" */\n"%s"\n};\n' % '",\n"'.join(lines).encode()


def test_xpm_colours_may_be_names_or_have_any_length(compare):
    content = xpm("m white c Light Sky Blue s sky", "c None", "c #f80", "g gray50", "c green")
    expected = [(135, 206, 250, 255), (0,) * 4, (255, 136, 0, 255), (127,) * 3 + (255,),
                (0, 255) * 2]
    assert compare(content, png(Image.fromarray(np.uint8([expected]))))["status"] == "same"
    assert compare(xpm("c #FFFE00010001"), xpm("c #FFFF00010001"))["max_delta"] == 1
    assert compare(xpm("c reddish"), content)["error"] == "a: unsupported XPM colour 'reddish'"


@pytest.mark.parametrize("content", [
    masked_icon(24, (1, 2)), masked_icon(32, (1, 2)), pillow_icon(kind="png", sides=(4, 2)),
    xpm("c red", "c #123456")], ids=["bmp", "32 bits", "png", "xpm"])
def test_a_cut_or_a_second_file_is_an_error(pxcmp, compare, content):
    assert pxcmp.unseen_cuts(content) == []
    assert "in a row" in compare(content * 2, content)["error"]


def test_a_tga_whose_header_looks_like_a_cursor_is_a_tga(pxcmp, save):
    assert pxcmp.json(save("a.tga", PIXELS), save("b.png", PIXELS))["status"] == "same"
