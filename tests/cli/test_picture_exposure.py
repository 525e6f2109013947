"""Pictures of changes that the usual colours hide, the heat legend, and mixed-up images."""

import numpy as np
import pytest
from PIL import Image

WIDTH, HEIGHT = 400, 400
SPOT = np.s_[200:210, 200:220]


def load(path):
    with Image.open(path) as image:
        return np.array(image.convert("RGB")).astype(int)


def changed(before, value, channel=slice(None)):
    after = before.copy()
    after[(*SPOT, channel)] = value
    return before, after


def filled(value, channels, kind=np.float32):
    return np.full((HEIGHT, WIDTH, channels), value, kind)


# Two arrays, their label, and the grey of the spot before and after.
HIDDEN = {
    "halved light": (*changed(filled(40, 3), 20), "R,G,B 0 to 40", (255, 128)),
    "negative": (*changed(filled(-4, 1), -1), "Y -4 to 0", (0, 191)),
    "flipped normal": (*changed(filled(1, 6), -1, 4), "C4 -1 to 1", (255, 0)),
    "transparent": (*changed(filled(0, 4), 0.5, slice(3)), "R,G,B 0 to 0.5", (0, 255)),
    "faint": (*changed(filled(0.5, 1), 0.501), "Y 0.5 to 0.501", (0, 255)),
    "labels": (*changed(filled(2**31, 1, np.uint32), 2**31 + 1), "Y 2147483648 to 2147483649",
               (0, 255)),
    "nan": (*changed(filled(0, 1), np.nan), "Y -1 to 0", (255, 0)),
    "plain to see": (*changed(filled(0.8, 3), 0.2), None, (204, 51))}


@pytest.mark.parametrize("case", HIDDEN)
def test_crops_and_the_report_show_the_change(pxcmp, tmp_path, case):
    before, after, label, greys = HIDDEN[case]
    np.save(tmp_path / "a.npy", before)
    np.save(tmp_path / "b.npy", after)
    run = pxcmp("a.npy", "b.npy", "--axes", "hwc", "-o", "d.png", "--json")
    panel = load(tmp_path / "d.png")[:, WIDTH:]
    # The bars left of the two crops are level with the spot, and those beneath span it.
    bars = (panel == (200, 0, 200)).all(axis=-1)
    rows = np.flatnonzero(bars[:, 3])
    column = int(np.flatnonzero(bars[np.flatnonzero(bars.any(axis=1))[-1]]).mean())
    assert (panel[rows[1], column, 1], panel[rows[-2], column, 1]) == greys

    (tmp_path / "result.jsonl").write_text(run.stdout)
    pxcmp("report", "result.jsonl", "--html", "site")
    site = tmp_path / "site"
    assert tuple(load(*site.rglob(f"*-{role}.png"))[205, 210, 1] for role in "ab") == greys
    text = "".join(file.read_text() for file in site.rglob("*.*") if file.suffix != ".png")
    assert (f"black to white: {label}." in text) if label else ("black to white" not in text)


def test_the_legend_stands_beneath_an_unchanged_heat_picture(pxcmp, save, tmp_path):
    def heat(peak, *words):
        before, after = changed(filled(0, 3, np.uint8), peak)
        pxcmp(save("a.png", before), save("b.png", after), "-o", "d.png", "--style=heat", *words)
        return load(tmp_path / "d.png")

    plain, with_legend, other_peak = heat(100), heat(100, "--legend"), heat(200, "--legend")
    assert np.array_equal(with_legend[:HEIGHT], plain)
    assert (with_legend[HEIGHT:] == plain[205, 210]).all(axis=-1).any()
    assert np.array_equal(other_peak[:HEIGHT], plain)
    assert not np.array_equal(other_peak, with_legend)
    assert "--style heat" in pxcmp.error("a.png", "b.png", "-o", "d.png", "--legend")


MIX_UPS = {"upside down": lambda pixels: pixels[::-1],
           "red and blue swapped": lambda pixels: pixels[..., ::-1],
           "upside down, and with red and blue swapped": lambda pixels: pixels[::-1, :, ::-1]}


@pytest.mark.parametrize("words", MIX_UPS)
@pytest.mark.parametrize("asked", [["--regions"], ["-o", "d.png"], ["-o", "d.png", "--style=mask"]])
def test_a_mix_up_gets_a_note_only_if_it_explains_every_pixel(pxcmp, save, tmp_path, words, asked):
    pixels = np.pad(np.random.default_rng(1).integers(0, 256, (301, 500, 3), np.uint8),
                    [(40, 10), (0, 0), (0, 0)])
    mixed = MIX_UPS[words](pixels).copy()
    save("a.png", pixels)
    assert pxcmp("a.png", save("b.bmp", mixed), *asked).stdout.count(words + "]") == 1
    piped = pxcmp("-", "b.bmp", *asked, input=(tmp_path / "a.png").read_bytes())
    assert words in piped.stdout
    assert "one image is" not in pxcmp("a.png", "b.bmp").stdout
    mixed[170, 3, 1] ^= 1
    assert "one image is" not in pxcmp("a.png", save("b.bmp", mixed), *asked).stdout


def test_a_wrong_border_is_enlarged(pxcmp, save, tmp_path):
    before = filled(0, 3, np.uint8)
    after = before.copy()
    after[:, 0] = 0, 255, 0
    pxcmp(save("a.png", before), save("b.png", after), "-o", "d.png")
    assert (load(tmp_path / "d.png") == (0, 255, 0)).all(axis=-1).sum(axis=1).max() == 6
