"""Regions, and the difference picture of one pair."""

import io
import os
import resource
import shutil
import signal
import subprocess

import numpy as np
import pytest
from PIL import Image

RED, MAGENTA = (255, 0, 0), (200, 0, 200)
STYLES = ["marked", "mask", "heat", "side"]


def noise(height, width, *channels, seed=1):
    return np.random.default_rng(seed).integers(0, 200, (height, width, *channels), np.uint8)


def is_colour(pixels, colour):
    return (pixels == colour).all(axis=-1)


@pytest.fixture
def load(tmp_path):
    def read(name="d.png"):
        with Image.open(tmp_path / name) as image:
            return np.array(image)

    return read


@pytest.fixture
def shots(save):
    """a.png and b.png, which differ in a block and in one pixel."""
    before = noise(400, 500, 3)
    after = before.copy()
    after[40:50, 100:130] += 20
    after[300, 7, 2] += 1
    save("a.png", before)
    save("b.png", after)
    return before, after


def test_regions_are_listed_largest_first_and_only_when_asked_for(pxcmp, shots):
    assert pxcmp("a.png", "b.png", "--regions").stdout.splitlines()[1:] == [
        "  region 1: 300 pixels in 30x10+100+40", "  region 2: 1 pixel in 1x1+7+300"]
    regions = [{"box": [100, 40, 30, 10], "changed": 300, "frame": 0},
               {"box": [7, 300, 1, 1], "changed": 1, "frame": 0}]
    plain = pxcmp.json("a.png", "b.png")
    assert (plain["regions"], plain["picture"]) == (None, None)
    assert pxcmp.json("a.png", "b.png", "--regions") == plain | {"regions": regions}
    assert pxcmp.json("a.png", "b.png", "-o", "d.png") == plain | {"regions": regions,
                                                                   "picture": "d.png"}
    assert pxcmp.json("a.png", "a.png", "--regions")["regions"] == []
    allowed = pxcmp.json("a.png", "b.png", "--allow", 301, "-o", "e.png")
    assert (allowed["regions"], allowed["picture"]) == (regions, None)


def test_text_lists_ten_regions_and_counts_the_rest(pxcmp, save):
    specks = np.zeros((100, 100), np.uint8)
    specks[::20, ::20] = 1
    lines = pxcmp(save("a.png", specks), save("b.png", 0 * specks), "--regions").stdout.splitlines()
    assert len(lines) == 12 and lines[-1] == "  and 15 more regions"


@pytest.mark.any_device
@pytest.mark.parametrize("options", [[], ["-t", 30], ["--block", 8, "-t", 3],
                                     ["--perceptual", 0.1, "--aa"], ["--ignore", "90x70+3+5"]])
def test_the_marks_are_the_pixels_that_were_counted(pxcmp, save, load, options):
    before = noise(700, 333, 3)
    after = np.where(noise(700, 333, 1, seed=2) < 4, noise(700, 333, 3, seed=3), before)
    names = save("a.png", before), save("b.png", after)
    result = pxcmp.json(*names, *options, "-o", "d.png", "--style", "mask")
    assert result["changed"] == pxcmp.json(*names, *options)["changed"] > 0
    assert sum(region["changed"] for region in result["regions"]) == result["changed"]
    marks = load() == 255
    assert marks.sum() == np.count_nonzero(load()) == result["changed"]
    if options[:1] in ([], ["-t"]):
        limit = options[1] if options else 0
        assert (marks == (np.abs(before.astype(int) - after).max(axis=2) > limit)).all()
    pxcmp(*names, *options, "-o", "d.png", "--style", "heat")
    assert (load().any(axis=2) == marks).all()


@pytest.mark.any_device
def test_changes_are_red_and_boxed_on_a_pale_image(pxcmp, shots, load):
    pxcmp("a.png", "b.png", "-o", "d.png")
    canvas = load()[:400, :500]
    assert (is_colour(canvas, RED) == (shots[0] != shots[1]).any(axis=2)).all()
    assert is_colour(canvas[33, 93:137], MAGENTA).all()
    assert is_colour(canvas[293:308, 14], MAGENTA).all()
    rest = canvas[100:250]
    assert rest.min() >= 190 and (rest == rest[..., :1]).all()
    assert np.corrcoef(rest[..., 0].ravel(), shots[1][100:250, :, 1].ravel())[0, 1] > 0.8


def enlargement_of(picture, part):
    """The zoom and the top left corner at which `picture` holds `part` exactly."""
    for y, x in np.argwhere(is_colour(picture, part[0, 0])):
        for zoom in range(2, 25):
            wanted = part.repeat(zoom, axis=0).repeat(zoom, axis=1)
            if np.array_equal(picture[y:y + len(wanted), x:x + wanted.shape[1]], wanted):
                return zoom, (y, x)
    raise AssertionError("no such crop")


@pytest.mark.parametrize("size", [(9, 9), (200, 300), (1500, 200), (2600, 2500), (3600, 3500)])
def test_crops_show_both_images_enlarged_in_their_true_colours(pxcmp, save, load, size):
    """Beside and beneath the image, above their regions, and for frames too large to keep."""
    before = np.full((*size, 3), 250, np.uint8)
    after = before.copy()
    height, width = size
    corners = [(height - 3, width - 3)]
    corners += [(height - 3, 0), (height - 40, 60)] if height > 9 else []
    for seed, (y, x) in enumerate(corners):
        before[y:y + 3, x:x + 3] = noise(3, 3, 3, seed=seed)
        after[y:y + 3, x:x + 3] = noise(3, 3, 3, seed=seed) + 1
    pxcmp(save("a.bmp", before), save("b.bmp", after), "-o", "d.png")
    picture = load()
    for y, x in corners:
        old, new = (enlargement_of(picture, image[y:y + 3, x:x + 3]) for image in (before, after))
        assert old[0] == new[0] and old[1] < new[1]


def test_ignored_and_lone_areas_each_have_a_tint(pxcmp, save, load):
    names = save("a.png", np.full((30, 50), 255, np.uint8)), save(
        "b.png", np.full((40, 35), 255, np.uint8))
    result = pxcmp.json(*names, "--ignore", "10x5+2+3", "-o", "d.png")
    assert (result["reason"], result["regions"]) == ("size", [])
    expected = np.full((40, 50, 3), 255)
    expected[3:8, 2:12] = 150, 200, 255
    expected[:30, 35:] = 255, 200, 120
    expected[30:, :35] = 150, 235, 160
    expected[30:, 35:] = 56, 56, 62
    assert np.array_equal(load(), expected)
    pxcmp(*names, "-o", "d.png", "--style", "mask")
    assert (load()[:30, 35:].all(), load()[30:, :35].all(), np.count_nonzero(load())) == (1, 1, 800)


def test_heat_rises_with_the_difference_however_small_and_nan_is_white(pxcmp, save, load):
    before = np.zeros((1, 7), np.float32)
    after = np.array([[0, 1e-9, 1e-8, 3e-8, 6e-8, 1e-7, np.nan]], np.float32)
    pxcmp(save("a.tif", before), save("b.tif", after), "-o", "d.png", "--style", "heat")
    lightness = load()[0] @ [0.3, 0.59, 0.11]
    assert lightness[0] == 0 and (np.diff(lightness) > 10).all()
    assert tuple(load()[0, 6]) == (255, 255, 255)


def test_side_shows_any_depth_and_alpha_as_a_viewer_would(pxcmp, save, load):
    grey = noise(20, 30)
    clear = np.dstack([noise(20, 30, 3), np.full((20, 30), 255, np.uint8)])
    clear[:8, :16, 3] = 0
    pxcmp(save("a.png", grey.astype(np.uint16) * 257), save("b.png", clear), "-o", "d.png",
          "--style", "side")
    left, right = load()[:, :30], load()[:, -30:]
    assert (left == grey[..., None]).all() and (right[8:] == clear[8:, :, :3]).all()
    assert (right[:8, :8] == 255).all() and (right[:8, 8:16] == 204).all()


def test_images_with_different_channels_stand_side_by_side(pxcmp, tmp_path, load):
    Image.new("CMYK", (20, 10), (255, 0, 0, 0)).save(tmp_path / "a.tif")
    Image.new("RGB", (20, 10), (1, 2, 3)).save(tmp_path / "b.png")
    result = pxcmp.json("a.tif", "b.png", "-o", "d.png", "--style", "side")
    assert (result["reason"], result["regions"]) == ("channels", None)
    assert is_colour(load()[:, :20], (0, 255, 255)).all()
    assert is_colour(load()[:, -20:], (1, 2, 3)).all()


@pytest.mark.parametrize("style", STYLES)
def test_every_sample_pair_gets_a_picture_exactly_if_it_differs(pxcmp, data, tmp_path, style):
    # Each start of FFmpeg is slow, so the styles share the pairs.
    firsts = sorted((data / "cases").glob("*_a.*"))[STYLES.index(style)::len(STYLES)]
    assert len(firsts) > 15
    for a in firsts:
        b = next(a.parent.glob(a.stem[:-1] + "b.*"), a)
        result = pxcmp.json(a, b, "-o", f"{a.stem}.png", "--style", style)
        is_there = (tmp_path / f"{a.stem}.png").exists()
        can_be_drawn = result["status"] == "different" and result["reason"] != "tags"
        assert is_there == can_be_drawn == bool(result["picture"]), a
        if is_there:
            Image.open(tmp_path / result["picture"]).load()


def have_equal_pixels(one, other):
    """Their bytes can differ, as ISA-L does not compress alike on every run."""
    return np.array_equal(*(np.asarray(Image.open(path)) for path in (one, other)))


@pytest.mark.parametrize("options", [["-q"], ["--first"], ["-j", 1], ["-j", 5]])
def test_stopping_early_and_threads_leave_the_picture_as_it_is(pxcmp, shots, tmp_path, options):
    pxcmp("a.png", "b.png", "-o", "d.png")
    run = pxcmp("a.png", "b.png", "-o", "e.png", *options)
    assert run.returncode == 1 and (run.stdout == "") == (options == ["-q"])
    assert have_equal_pixels(tmp_path / "d.png", tmp_path / "e.png")


def test_a_large_image_in_a_pipe_gives_the_picture_that_its_file_does(pxcmp, save, tmp_path):
    before = np.tile(noise(36, 35, 3), (100, 100, 1))
    after = before.copy()
    after[2000, 1000] += 1
    save("a.png", before, compress_level=1)
    save("b.ppm", after)
    pxcmp("a.png", "b.ppm", "-o", "d.png")
    for names, piped in ((("-", "b.ppm"), "a.png"), (("a.png", "-"), "b.ppm")):
        assert pxcmp(*names, "-o", "e.png", input=(tmp_path / piped).read_bytes()).returncode == 1
        assert have_equal_pixels(tmp_path / "d.png", tmp_path / "e.png")


def frames_with_changes():
    """Frame 2 has one changed pixel, frame 3 has four, and frame 4 is all changed."""
    before = [noise(48, 64, seed=seed) for seed in range(6)]
    after = [frame.copy() for frame in before]
    after[2][5, 6] += 1
    after[3][20:22, 30:32] += 1
    after[4] += 1
    return before, after


def encode(frames, path):
    """Losslessly, as a stream of PNGs or as a video that can be split."""
    stream = io.BytesIO()
    for frame in frames:
        Image.fromarray(frame).save(stream, "png")
    if path.suffix == ".pngs":
        path.write_bytes(stream.getvalue())
    else:
        subprocess.run(["ffmpeg", "-v", "error", "-f", "image2pipe", "-i", "-", "-c:v", "libx264",
                        "-qp", "0", "-g", "2", "-pix_fmt", "gray", path], input=stream.getvalue(),
                       check=True)
    return path


@pytest.mark.parametrize("kind", ["pngs", "mkv"])
@pytest.mark.parametrize("piped", [False, True])
def test_video_shows_its_first_differing_frame(pxcmp, tmp_path, load, kind, piped):
    before, after = frames_with_changes()
    a, b = encode(before, tmp_path / f"a.{kind}"), encode(after, tmp_path / f"b.{kind}")

    def shown(*options):
        result = pxcmp.json(a, "-" if piped else b, "-o", "d.png", "--style", "side", *options,
                            input=b.read_bytes() if piped else b"")
        (region,) = result["regions"]
        assert (load()[40:, :64, 0] == before[region["frame"]][40:]).all()
        return region, result["changed"]

    assert shown() == ({"box": [6, 5, 1, 1], "changed": 1, "frame": 2}, 5 + 48 * 64)
    assert shown("--allow", 1, "--first") == ({"box": [30, 20, 2, 2], "changed": 4, "frame": 3},
                                              None)


def test_a_longer_video_shows_its_first_extra_frame(pxcmp, tmp_path, load):
    frames, _ = frames_with_changes()
    names = encode(frames[:3], tmp_path / "a.pngs"), encode(frames, tmp_path / "b.pngs")
    result = pxcmp.json(*names, "-o", "d.png", "--style", "side")
    assert result["reason"] == "frames" and (load()[..., 1] == frames[3]).all()


@pytest.mark.parametrize("name", ["d.png", "D.PNG", "d.jpg", "d.tif", "d.webp", "d.bmp", "d.ppm"])
def test_a_match_removes_an_earlier_picture_and_nothing_else(pxcmp, shots, tmp_path, load, name):
    pxcmp("a.png", "b.png", "-o", "plain.png")
    pxcmp("a.png", "b.png", "-o", name)
    assert Image.open(tmp_path / "plain.png").info["Software"] == "pxcmp"
    assert load(name).shape == load("plain.png").shape
    assert pxcmp.json(name, "plain.png")["status"] == ("different" if "jpg" in name else "same")

    pxcmp.error("a.png", "missing.png", "-o", name)
    pixels = load(name)
    assert pxcmp("a.png", "a.png", "-o", name).returncode == 0
    assert not (tmp_path / name).exists()
    Image.fromarray(pixels).save(tmp_path / name)
    assert pxcmp("a.png", "a.png", "-o", name).returncode == 0
    assert (tmp_path / name).exists()


def test_no_input_is_overwritten_under_any_name(pxcmp, shots, save, tmp_path):
    save("mask.png", np.zeros((400, 500), np.uint8))
    os.link(tmp_path / "a.png", tmp_path / "hard.png")
    (tmp_path / "soft.png").symlink_to("b.png")
    (tmp_path / "frames").mkdir()
    shutil.copy(tmp_path / "a.png", tmp_path / "frames/0.png")
    shutil.copy(tmp_path / "a.png", tmp_path / "linked.png")
    (tmp_path / "frames/1.png").symlink_to("../linked.png")
    (tmp_path / "dangling.png").symlink_to("frames/2.png")
    contents = {path: path.read_bytes() for path in tmp_path.rglob("*.png") if path.exists()}

    for name in ("a.png", "frames/../b.png", tmp_path / "a.png", "hard.png", "soft.png",
                 "mask.png"):
        assert pxcmp.error("a.png", "b.png", "--mask", "mask.png", "-o", name) == (
            f"{name}: would replace an input")
    with open(tmp_path / "a.png") as redirected:
        assert "would replace" in pxcmp.error("-", "b.png", "-o", "a.png", stdin=redirected)
    for name in ("frames/0.png", "linked.png"):
        assert "would replace" in pxcmp.error("frames", "b.png", "-o", name)
    for name in ("frames/new.png", "dangling.png"):
        assert "one of the frames" in pxcmp.error("converge", "frames", "-o", name)
        assert "one of the frames" in pxcmp.error("frames", "b.png", "-o", name)
    assert all(path.read_bytes() == content for path, content in contents.items())
    assert sorted(os.listdir(tmp_path / "frames")) == ["0.png", "1.png"]


@pytest.mark.parametrize("options, message", [
    (["-o", "nowhere/d.png"], "nowhere/d.png: No such file or directory"),
    (["-o", "d.gif"], "d.gif: a picture's name must end in .png"),
    (["-o", "."], ".: Is a directory"),
    (["-o", ""], "empty"),
    (["-o", "d.png", "--style", "fancy"], "'fancy' is not a style"),
    (["--style", "heat"], "--style needs -o")])
def test_a_picture_that_cannot_be_made_is_refused_before_any_reading(pxcmp, options, message):
    assert message in pxcmp.error("missing.png", "absent.png", *options)


def test_a_picture_out_of_all_proportion_is_refused(pxcmp, save):
    names = save("a.png", noise(1, 30000)), save("b.png", noise(30000, 1))
    assert "far larger than the images" in pxcmp.error(*names, "-o", "d.png")
    assert "too large for this format" in pxcmp.error("a.png", save("c.png", noise(1, 9)), "-o",
                                                      "d.webp")


@pytest.mark.parametrize("shape", [(1, 1_000_000), (1_000_000, 1)])
def test_a_sliver_is_drawn_without_the_crops_that_would_dwarf_it(pxcmp, save, load, shape):
    before = np.zeros(shape, np.uint8)
    after = before.copy()
    after.flat[77] = 1
    pxcmp(save("a.pgm", before), save("b.pgm", after), "-o", "d.png")
    assert np.array_equal(is_colour(load(), RED), after == 1)


def test_a_mask_is_the_same_in_every_lossless_format(pxcmp, shots):
    for name in "d.png", "d.ppm", "d.bmp", "d.tif", "d.webp":
        pxcmp("a.png", "b.png", "-o", name, "--style", "mask")
        assert pxcmp.json("d.png", name)["status"] == "same"


def test_trouble_leaves_the_old_file_and_no_part_of_a_new_one(pxcmp, shots, tmp_path):
    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

    (tmp_path / "d.png").write_text("old")
    (tmp_path / "cut.png").write_bytes((tmp_path / "b.png").read_bytes()[:-6])
    assert pxcmp.error("a.png", "b.png", "-o", "d.png", preexec_fn=fill_the_disk) == (
        "d.png: File too large")
    assert "cut short" in pxcmp.error("a.png", "cut.png", "-o", "d.png")
    assert sorted(os.listdir(tmp_path)) == ["a.png", "b.png", "cut.png", "d.png"]
    assert (tmp_path / "d.png").read_text() == "old"


def test_the_picture_in_the_docs_is_what_pxcmp_draws(pxcmp, data):
    pxcmp(data / "before.png", data / "after.png", "-o", "d.png")
    assert pxcmp.json("d.png", data.parent / "docs/difference.png")["status"] == "same"
