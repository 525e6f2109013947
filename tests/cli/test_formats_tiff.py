"""TIFF and EXR files that common writers cannot make, built by tifffile or byte by byte."""

import io
import struct
import subprocess
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image

WIDTH, HEIGHT, BITS, PHOTOMETRIC, SAMPLES, SUB_IFD, EXTRAS, FORMAT = (
    256, 257, 258, 262, 277, 330, 338, 339)
RANDOM = np.random.default_rng(1)


def directory(at, size, data, tags, following=0):
    """An uncompressed page to be put at offset `at`. Each tag has one long, or two shorts."""
    tags = {WIDTH: size[0], HEIGHT: size[1], BITS: 8, PHOTOMETRIC: 1, 279: len(data), **tags}
    tags[273] = at + 2 + 12 * (len(tags) + 1) + 4
    entries = [struct.pack("<2HI2H", tag, 3, 2, *value) if isinstance(value, tuple)
               else struct.pack("<2H2I", tag, 4, 1, value) for tag, value in sorted(tags.items())]
    return struct.pack("<H", len(tags)) + b"".join(entries) + struct.pack("<I", following) + data


def tiff(size, data, tags, following=0):
    return b"II*\0\x08\0\0\0" + directory(8, size, data, tags, following)


def floats(*values):
    return b"Pf %d 1 -1\n" % len(values) + struct.pack(f"<{len(values)}f", *values)


@pytest.mark.parametrize("bits", [1, 2, 3, 4, 7, 8, 12, 14])
@pytest.mark.parametrize("white_is_zero", [False, True])
def test_tiff_samples_of_any_depth_are_kept(compare, bits, white_is_zero):
    maxval = 2**bits - 1
    values = RANDOM.integers(0, maxval + 1, (3, 11))
    stored = maxval - values if white_is_zero else values
    rows = np.packbits((stored[..., None] >> np.arange(bits)[::-1] & 1).reshape(3, -1), axis=1)
    content = tiff((11, 3), rows.tobytes(), {BITS: bits, PHOTOMETRIC: int(not white_is_zero)})
    reference = f"P2 11 3 {maxval} {' '.join(map(str, values.flat))}\n".encode()
    assert compare(content, reference)["status"] == "same"


@pytest.mark.parametrize("tags, data, values", [
    ({BITS: 24, FORMAT: 3}, b"\0\0\x3f\0\x80\xc0\1\0\0\0\0\x7f", [1, -3, 2.0**-78, np.inf]),
    ({BITS: 16, FORMAT: 3}, struct.pack("<2e", 0.5, -2), [0.5, -2]),
    ({BITS: 12, FORMAT: 2}, b"\xff\xf7\xff", [-1, 2047]),
    ({BITS: 24, FORMAT: 2}, b"\xfe\xff\xff\0\1\0", [-2, 256]),
])
def test_tiff_floats_and_signed_samples_keep_their_values(compare, tags, data, values):
    assert compare(tiff((len(values), 1), data, tags), floats(*values))["status"] == "same"


def test_subsampled_chroma_counts_for_each_pixel_that_it_covers(compare):
    tags = {PHOTOMETRIC: 6, SAMPLES: 3}
    blocks = tiff((3, 2), bytes([1, 2, 4, 5, 70, 80, 3, 0, 6, 0, 71, 81]), {**tags, 530: (2, 2)})
    whole = bytes([1, 70, 80, 2, 70, 80, 3, 71, 81, 4, 70, 80, 5, 70, 80, 6, 71, 81])
    assert compare(blocks, tiff((3, 2), whole, {**tags, 530: (1, 1)}))["status"] == "same"
    result = compare(blocks, blocks[:-1] + bytes([81 + 20]))
    assert (result["changed"], result["mae"]) == (2, 20 / 10)  # 6 samples of luma, 4 of chroma.


def test_extra_samples_are_alpha_and_then_unnamed(compare):
    def page(data):
        return tiff((1, 1), data, {SAMPLES: 3, EXTRAS: (0, 2)})

    assert compare(page(b"\1\2\3"), page(b"\1\0\3"))["first"]["channel"] == "C2"
    assert compare(page(b"\1\2\3"), page(b"\1\0\0"))["first"]["channel"] == "A"


def test_unnamed_channels_are_numbered_by_their_position(compare):
    pages = [tiff((1, 1), data, {SAMPLES: 4}) for data in (b"\1\2\3\4", b"\1\2\3\5")]
    assert compare(*pages)["first"]["channel"] == "C3"


@pytest.mark.parametrize("code, kind", [("H", 1), ("h", 2), ("i", 2), ("Q", 1), ("f", 3), ("d", 3)])
def test_integers_of_32_bits_compare_by_value(compare, code, kind):
    def page(code, kind, value):
        data = struct.pack("<" + code, value)
        return tiff((1, 1), data, {BITS: 8 * len(data), FORMAT: kind})

    assert compare(page("I", 1, 367), page(code, kind, 367))["status"] == "same"
    assert compare(page(code, kind, 367), page("I", 1, 367 * 65537))["max_delta"] == 367 * 65536


def test_cmyk_is_not_rgba(compare):
    pages = [tiff((1, 1), b"\1\2\3\4", {SAMPLES: 4, PHOTOMETRIC: kind}) for kind in (5, 2)]
    assert compare(*pages)["reason"] == "channels"


def test_a_sub_ifd_is_the_frame_after_its_page(compare):
    content = tiff((1, 1), b"\1", {SUB_IFD: 400}, following=200).ljust(200)
    content = (content + directory(200, (1, 1), b"\3", {})).ljust(400)
    content += directory(400, (1, 1), b"\2", {})
    assert compare(content, b"P2 1 1 255 1 P2 1 1 255 2 P2 1 1 255 3\n")["status"] == "same"


@pytest.mark.parametrize("content, cause", [
    (tiff((1, 1), b"\1", {}, following=8), "loop"),
    (tiff((1, 1), struct.pack("<Q", 2**53 + 1), {BITS: 64}), "9007199254740993 exactly"),
    (tiff((1, 1), struct.pack("<q", 1 - 2**63), {BITS: 64, FORMAT: 2}), "over 53 bits"),
    (tiff((1, 1), b"\xff\xd8\xff\xc3\0\2", {259: 7, BITS: 24}), "holds lossless JPEG"),
    (tiff((1, 1), bytes(9), {259: 5, BITS: 12, 317: 2}), "predictor 2 on 12-bit"),
    (tiff((1, 1), bytes(8), {BITS: 64, FORMAT: 6}), "complex"),
    (tiff((10**9, 1), b"\x80", {259: 4, BITS: 1}), "in only 1 bytes"),
    (tiff((1, 1), b"\1", {259: 12345}), "compression 12345"),
])
def test_a_tiff_that_cannot_be_compared_says_why(compare, content, cause):
    assert cause in compare(content, content)["error"]


def test_deflate_may_pad_the_last_strip_but_no_more(compare):
    def page(stored):
        return tiff((2, 1), zlib.compress(stored), {259: 8, 278: 2})

    assert compare(page(b"\1\2\0\0"), b"P2 2 1 255 1 2\n")["status"] == "same"
    assert "does not inflate" in compare(page(b"\1\2\0\0\0"), b"P2 2 1 255 1 2\n")["error"]


def test_a_palette_saved_by_pillow_is_its_colours(pxcmp, tmp_path):
    image = Image.fromarray(RANDOM.integers(0, 256, (9, 9, 3), np.uint8)).quantize(20)
    for name in "a.tif", "b.png":
        image.save(tmp_path / name)
    assert pxcmp.json("a.tif", "b.png")["status"] == "same"


@pytest.mark.parametrize("threads", [1, 8])
def test_a_tiff_of_many_strips_is_read_in_order(pxcmp, save, threads):
    pixels = RANDOM.integers(0, 256, (1500, 1001, 3), np.uint8)
    pair = save("a.tif", pixels, compression="packbits"), save("b.bmp", pixels)
    assert pxcmp.json("-j", threads, *pair)["status"] == "same"


def written(pixels, *pages, **options):
    """What tifffile writes. Further pages are pairs of pixels and options."""
    content = io.BytesIO()
    with tifffile.TiffWriter(content, byteorder=options.pop("byteorder", "<")) as writer:
        for each, settings in (pixels, options), *pages:
            writer.write(each, **settings)
    return content.getvalue()


@pytest.mark.parametrize("form", ["<i8", ">i8", "<u8"])
@pytest.mark.parametrize("other", ["u1", "u2", "u4", "i2", "f4", "f8"])
def test_64_bit_integers_compare_by_value(compare, form, other):
    values = np.array([[0, 1, 200]])
    long = written(values.astype(form), byteorder=form[0], compression="zlib")
    assert compare(long, written(values.astype(other)))["status"] == "same"
    first = compare(long, written(np.array([[0, 1, 203]], other)))["first"]
    assert (first["x"], first["a"], first["b"]) == (2, 200, 203)


def test_64_bit_integers_are_exact_as_far_as_they_are_read(compare):
    a, b = (written(np.array([[-2**63, 2**53 - step]])) for step in (0, 1))
    result = compare(a, b)
    assert (result["changed"], result["max_delta"]) == (1, 1)


@pytest.mark.parametrize("form, no_data", [("u1", None), ("u1", 255), ("i2", -9999),
                                           ("f4", float("nan")), ("f8", -1.5)])
def test_the_tiles_that_a_sparse_tiff_leaves_out_hold_no_data(compare, form, no_data):
    tile = RANDOM.integers(1, 99, (16, 16)).astype(form)
    tags = [] if no_data is None else [(42113, "s", 0, str(no_data))]
    sparse = written(iter([None, tile, tile, None]), shape=(30, 32), dtype=form, tile=(16, 16),
                     compression="zlib", extratags=tags)
    assert tifffile.TiffFile(io.BytesIO(sparse)).pages[0].databytecounts[0] == 0
    assert compare(sparse, written(tifffile.imread(io.BytesIO(sparse))))["status"] == "same"


def test_a_tiff_that_lists_too_few_strips_is_not_taken_for_sparse(compare):
    content = tiff((1, 2), zlib.compress(b"\1"), {259: 8, 278: 1})
    assert "too few strips" in compare(content, content)["error"]


def test_a_dng_is_its_preview_and_then_its_mosaic(compare):
    def dng(mosaic, pattern=b"\0\1\1\2"):
        tags = [(33421, "H", 2, (2, 2)), (33422, "B", 4, pattern)]
        raw = mosaic, {"photometric": 32803, "extratags": tags}
        return written(np.zeros((2, 2, 3), "u1"), raw, subifds=1, subfiletype=1,
                       extratags=[(50706, "B", 4, (1, 4, 0, 0))])

    mosaic = RANDOM.integers(1, 4096, (6, 8)).astype("u2")
    first = compare(dng(mosaic), dng(mosaic - 1))["first"]
    assert (first["frame"], first["channel"], first["a"]) == (1, "CFA_RGGB", mosaic[0, 0])
    assert compare(dng(mosaic), dng(mosaic, b"\2\1\1\0"))["reason"] == "channels"


@pytest.mark.parametrize("block, is_refused", [(b"8BIMLayr", True), (b"MIB861rL", True),
                                               (b"8BIMPatt", False)])
def test_photoshop_layers_are_refused_by_name(compare, block, is_refused):
    source = b"Adobe Photoshop Document Data Block\0" + block + bytes(8)
    content = written(np.zeros((1, 1), "u1"), extratags=[(37724, 7, len(source), source)])
    assert ("Photoshop layers" in (compare(content, content)["error"] or "")) == is_refused


def fractions(tag, values):
    parts = [part for value in values for part in (round(value * 10_000), 10_000)]
    return tag, "2I", len(values), parts


def ycbcr(pixel, *tags):
    return written(np.array([[pixel]], "u1"), photometric="ycbcr", subsampling=(1, 1),
                   extratags=tags)


def test_ycbcr_follows_its_coefficients_and_its_range(compare):
    def studio(pixel, *tags):
        whole, limited = (b"".join(struct.pack("<2I", code, 1) for code in codes) for codes in (
            (0, 255, 128, 255, 128, 255), (16, 235, 128, 240, 128, 240)))
        return ycbcr(pixel, *tags).replace(whole, limited)

    assert compare(studio([235, 128, 128]), b"P3 1 1 255 255 255 255\n")["status"] == "same"
    assert compare(studio([235, 128, 128]), ycbcr([235, 128, 128]))["reason"] == "tags"
    blue = studio([32, 240, 118], fractions(529, [0.2126, 0.7152, 0.0722]))
    assert compare(blue, b"P3 1 1 255 1 0 255\n")["status"] == "same"


def gdal(scale, offset):
    items = "".join(f'  <Item name="{role.upper()}" sample="0" role="{role}">{value}</Item>\n'
                    for role, value in (("offset", offset), ("scale", scale)))
    return {"extratags": [(42112, "s", 0, f"<GDALMetadata>\n{items}</GDALMetadata>\n")]}


@pytest.mark.parametrize("a, b, reason", [
    (gdal(0.5, 0), gdal("5e-1", 0), None), (gdal(0.5, 0), gdal(0.25, 0), "tags"),
    (gdal(1, -273.15), gdal(1, 0), "tags"),
    ({"resolution": (72, 72)}, {"resolution": (300, 300)}, None),
    ({"resolution": (204, 98)}, {"resolution": (204, 196)}, "tags"),
])
def test_a_tiff_states_its_scale_and_its_pixel_aspect(compare, a, b, reason):
    pixels = np.ones((2, 2), "i2")
    assert compare(written(pixels, **a), written(pixels, **b))["reason"] == reason


def exr(size, channels, lines, compression=0, deep=False):
    """Half channels, as (name, sampling), in chunks of one line."""
    def attribute(name, kind, value):
        return name + b"\0" + kind + b"\0" + struct.pack("<i", len(value)) + value

    window = struct.pack("<4i", -2, 4, size[0] - 3, size[1] + 3)
    listed = b"".join(name + struct.pack("<x4i", 1, 0, step, step) for name, step in channels)
    deep_attributes = b"".join([
        attribute(b"type", b"string", b"deepscanline"), attribute(b"name", b"string", b"deep"),
        attribute(b"version", b"int", b"\1\0\0\0"), attribute(b"chunkCount", b"int", b"\1\0\0\0")])
    header = b"".join([
        b"v/1\1\2\x08\0\0" + deep_attributes if deep else b"v/1\1\2\0\0\0",
        attribute(b"channels", b"chlist", listed + b"\0"),
        attribute(b"compression", b"compression", bytes([compression])),
        attribute(b"dataWindow", b"box2i", window), attribute(b"displayWindow", b"box2i", window),
        attribute(b"lineOrder", b"lineOrder", b"\0"),
        attribute(b"pixelAspectRatio", b"float", struct.pack("<f", 1)),
        attribute(b"screenWindowCenter", b"v2f", bytes(8)),
        attribute(b"screenWindowWidth", b"float", struct.pack("<f", 1)), b"\0"])
    chunks = [struct.pack("<2i", 4 + y, len(line)) + line for y, line in enumerate(lines)]
    offsets = len(header) + 8 * len(chunks) + np.cumsum([0, *map(len, chunks[:-1])])
    return header + offsets.astype("<u8").tobytes() + b"".join(chunks)


def halves(*values):
    return np.array(values, "<f2").tobytes()


def test_a_subsampled_exr_channel_counts_for_each_pixel_that_it_covers(compare):
    sparse = exr((4, 2), [(b"RY", 2), (b"Y", 1)], [halves(8, 9, 1, 2, 3, 4), halves(5, 6, 7, 0)])
    whole = exr((4, 2), [(b"RY", 1), (b"Y", 1)],
                [halves(8, 8, 9, 9, 1, 2, 3, 4), halves(8, 8, 9, 9, 5, 6, 7, 0)])
    assert compare(sparse, whole)["status"] == "same"
    result = compare(sparse, sparse.replace(halves(8, 9), halves(8, 29)))
    assert (result["changed"], result["mae"]) == (4, 20 / 10)


def test_exr_layers_are_reported_by_name_after_colour(compare):
    channels = [(name, 1) for name in (b"AO.v", b"B", b"G", b"R")]
    base, layer, both = (exr((1, 1), channels, [halves(v, b, 0, 0)])
                         for v, b in ((0, 0), (1, 0), (1, 1)))
    assert compare(base, layer)["first"]["channel"] == "AO.v"
    assert compare(base, both)["first"]["channel"] == "B"


def test_an_exr_states_its_pixel_aspect(compare):
    square = exr((1, 1), [(b"Y", 1)], [halves(1)])
    wide = square.replace(struct.pack("<if", 4, 1), struct.pack("<if", 4, 2), 1)
    assert compare(square, wide)["reason"] == "tags"


def test_an_exr_chunk_with_too_few_bytes_is_an_error(compare):
    content = exr((64, 1), [(b"Y", 1)], [zlib.compress(bytes(100))], compression=2)
    assert "does not hold its pixels" in compare(content, content)["error"]


def deep_exr(*pixels):
    """One row, with a list of samples for each pixel."""
    ends = np.cumsum([len(each) for each in pixels]).astype("<i4").tobytes()
    samples = halves(*sum(pixels, []))
    line = struct.pack("<3Q", len(ends), len(samples), len(samples)) + ends + samples
    content = exr((len(pixels), 1), [(b"Z", 1)], [line], deep=True)
    return content[:-len(line) - 4] + line


def test_deep_exr_has_a_frame_for_each_sample_of_its_deepest_pixel(compare):
    base = deep_exr([1], [], [2, 3, 4])
    result = compare(base, deep_exr([1], [], [2, 3, 5]))
    assert (result["frames_a"], result["changed"]) == (3, 1)
    assert [result["first"][key] for key in ("frame", "x", "a", "b")] == [2, 2, 4, 5]
    first = compare(base, deep_exr([1], [0], [2, 3, 4]))["first"]
    assert (first["x"], first["channel"]) == (1, "sample count")
    assert compare(deep_exr([], []), deep_exr([], []))["frames_a"] == 1


@pytest.mark.parametrize("options", ["--compression none", "--compression rle", "--tile 16 8"])
def test_deep_exr_is_the_same_however_it_is_stored(pxcmp, data, options):
    sample = data / "formats/lossy_deep.exr"
    subprocess.run(["oiiotool", sample, *options.split(), "-o", pxcmp.folder / "b.exr"], check=True)
    assert pxcmp.json(sample, "b.exr")["status"] == "same"
    assert "deep samples is over the limit" in pxcmp.error("--max-pixels", 400, sample, "b.exr")


@pytest.mark.parametrize("description", [
    "ImageJ=1.54\nimages=3\n", '{"shape": [3, 30, 40], "truncated": true}'])
def test_a_tiff_stack_with_one_directory_is_refused(compare, tmp_path, description):
    Image.new("L", (40, 30)).save(tmp_path / "one.tif", description=description)
    one = (tmp_path / "one.tif").read_bytes()
    assert compare(one, one)["status"] == "same"
    assert "TIFF stack" in compare(one + bytes(2400), one + b"x" * 2400)["error"]
