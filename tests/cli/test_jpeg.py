"""JPEG files as cameras write them, and as damage leaves them."""

import io
import struct

import numpy as np
import pytest
from PIL import Image

END = b"\xff\xd9"


def picture(mode="RGB", size=(203, 157), seed=1):
    coarse = np.random.default_rng(seed).integers(0, 256, (20, 20, 4), np.uint8)
    return Image.fromarray(coarse, "CMYK").resize(size).convert(mode)


def jpeg(image, **options):
    file = io.BytesIO()
    image.save(file, "JPEG", **options)
    return file.getvalue()


def before(data, marker, extra):
    at = data.rindex(marker)
    return data[:at] + extra + data[at:]


PLAIN = jpeg(picture())
PROGRESSIVE = jpeg(picture(), progressive=True)
OTHER = jpeg(picture(seed=2))
SMALL = jpeg(picture(size=(16, 16)))
UNSTATED, PREVIEW, VIEW = 0, 0x010002, 0x020002


def indexed(*types):
    """PLAIN with an MPF index that lists later pictures of these types."""
    items = b"".join(struct.pack(">I12x", each) for each in (0x030000, *types))
    index = b"MPF\0MM\0*" + struct.pack(">IH2H3I", 8, 1, 0xB002, 7, len(items), 26, 0) + items
    return before(PLAIN, b"\xff\xc0", b"\xff\xe2" + struct.pack(">H", len(index) + 2) + index)


@pytest.mark.any_device
@pytest.mark.parametrize("mode, options", [
    ("L", {}), ("RGB", {"subsampling": 0}), ("RGB", {"subsampling": 1}), ("RGB", {}),
    ("RGB", {"progressive": True})])
def test_samples_are_those_of_the_reference_decoder(pxcmp, save, tmp_path, mode, options):
    picture(mode, (1001, 333)).save(tmp_path / "a.jpg", quality=95, **options)
    decoded = save("b.png", np.asarray(Image.open(tmp_path / "a.jpg")), compress_level=0)
    assert pxcmp.json("a.jpg", decoded)["status"] == "same"


def test_cmyk_keeps_four_channels_of_ink(pxcmp, pair):
    def flat(cyan):
        return jpeg(Image.new("CMYK", (8, 8), (cyan, 0, 0, 255)), quality=100)

    first = pxcmp.json(*pair(flat(10), flat(11)))["first"]
    assert (first["channel"], first["a"], first["b"]) == ("C", 10, 11)
    assert pxcmp.json(*pair(flat(0), jpeg(Image.new("RGB", (8, 8)))))["reason"] == "channels"


HARMLESS = {
    "padding after the end": PLAIN + bytes(100_000),
    "a preview after the end": PLAIN + SMALL,
    "a listed preview of the same size": indexed(PREVIEW) + OTHER,
    "a listed preview, then a video": indexed(PREVIEW) + SMALL + b"\0\0\0\x18ftyp" + PLAIN,
    "a listed preview that was cut": indexed(PREVIEW) + OTHER[:50],
    "a listed picture that was removed": indexed(VIEW),
    "stray bytes before the end": before(PLAIN, END, bytes(40)),
    "stray bytes between segments": before(PLAIN, b"\xff\xc0", b"\1\2\3"),
    "a later JFIF version": PLAIN.replace(b"JFIF\0\1", b"JFIF\0\3"),
    "zeros in the scan's header": PLAIN.replace(b"\x11\0\x3f\0", b"\x11\0\0\0"),
    "long comments": before(PLAIN, b"\xff\xc0", (b"\xff\xfe\xff\xff" + b"x" * 65533) * 3),
}


@pytest.mark.parametrize("oddity", HARMLESS)
def test_harmless_oddities_change_nothing(pxcmp, pair, oddity):
    assert HARMLESS[oddity] != PLAIN
    assert pxcmp.json(*pair(PLAIN, HARMLESS[oddity]))["status"] == "same"


DAMAGED = {
    "cut in the header": PLAIN[:100],
    "cut in the data": PLAIN[:-500],
    "cut before the end marker": PLAIN[:-2],
    "cut and given an end marker": PLAIN[:-500] + END,
    "cut between scans": PROGRESSIVE[:PROGRESSIVE.rindex(b"\xff\xda")],
    "cut in a scan and given an end marker": PROGRESSIVE[:-200] + END,
    "a second frame cut in its header": PLAIN + PLAIN[:30],
    "a second frame cut in its signature": PLAIN + PLAIN[:2],
    "a second frame cut": PLAIN + PLAIN[:-500],
    "a gain map cut": indexed(UNSTATED) + SMALL[:-5],
    "a second view cut in its header": indexed(VIEW) + PLAIN[:100],
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_lost_data_is_an_error_even_in_both_files(pxcmp, pair, damage):
    assert pxcmp.error(*pair(PLAIN, DAMAGED[damage])).startswith("b: ")
    assert pxcmp.error(*pair(DAMAGED[damage], DAMAGED[damage])).startswith("a: ")


@pytest.mark.parametrize("coding", [0xC0, 0xC2, 0xC9, 0xCA])
def test_a_huge_claim_is_refused_before_memory_is_asked_for(pxcmp, pair, coding):
    at = PLAIN.index(b"\xff\xc0")
    liar = PLAIN[:at] + struct.pack(">BBHBHH", 255, coding, 17, 8, 30000, 30000) + PLAIN[at + 9:]
    assert "too little data for 30000x30000" in pxcmp.error(*pair(liar, liar))


STREAMS = {
    "motion JPEG": PLAIN * 2,
    "padded frames": (PLAIN + bytes(7)) * 2,
    "frames on lines of their own": (PLAIN + b"\r\n") * 2,
    "stray bytes in a stream": PLAIN * 2 + b"\xffstray",
    "views among previews": indexed(PREVIEW, VIEW, PREVIEW, VIEW) + SMALL + PLAIN + SMALL + b"gap",
    "listed frames": indexed(UNSTATED, UNSTATED) + PLAIN,
    "a stream whose size shrinks": PLAIN + SMALL,
    "a stream whose size grows": SMALL + PLAIN,
    "camera files in a row": (indexed(PREVIEW) + SMALL) * 2,
}


@pytest.mark.parametrize("stream", STREAMS)
def test_every_frame_counts(pxcmp, pair, stream):
    a, b = pair(STREAMS[stream] + PLAIN, STREAMS[stream] + OTHER)
    for result in pxcmp.json(a, b), pxcmp.json(a, "-", input=STREAMS[stream] + OTHER):
        assert (result["frames_b"], result["first"]["frame"]) == (3, 2)


def test_a_gain_map_counts(pxcmp, pair):
    maps = [indexed(UNSTATED) + jpeg(picture("L", (50, 39), seed)) for seed in (1, 2)]
    assert pxcmp.json(*pair(*maps))["first"]["frame"] == 1


@pytest.mark.parametrize("like_a_picture", [b"\xff\xd8\xff\x17", OTHER], ids=["chance", "whole"])
def test_a_motion_photos_video_is_left_out_after_a_gain_map_too(pxcmp, pair, like_a_picture):
    still = indexed(UNSTATED) + SMALL
    result = pxcmp.json(*pair(still, still + b"\0\0\0\x18ftyp" + like_a_picture + bytes(40)))
    assert (result["status"], result["frames_b"]) == ("same", 2)


def test_a_gain_map_is_no_moment_in_a_folder_or_a_loop(pxcmp, tmp_path):
    (tmp_path / "photos").mkdir()
    for name in "12":
        (tmp_path / f"photos/{name}.jpg").write_bytes(indexed(UNSTATED) + SMALL)
    assert pxcmp("changes", "photos").returncode == 0
    assert pxcmp("converge", "photos/1.jpg", "--", "cp", "{in}", "{out}").returncode == 0


def test_the_second_frame_of_pillows_mpo_counts(pxcmp, tmp_path):
    for seed in 1, 2:
        picture().save(tmp_path / f"{seed}.mpo", save_all=True, append_images=[picture(seed=seed)])
    assert pxcmp.json("1.mpo", "2.mpo")["first"]["frame"] == 1


def test_a_profile_is_the_same_tag_as_in_a_png(pxcmp, pair, save):
    pair(jpeg(picture(), icc_profile=b"p" * 100_000), PLAIN)
    decoded = np.asarray(Image.open(io.BytesIO(PLAIN)))
    assert pxcmp.json("a", save("c.png", decoded, icc_profile=b"p" * 100_000))["notes"] == []
    assert "colour tags differ" in pxcmp.json("a", "b")["notes"][0]


def test_a_jpeg_xt_layer_is_refused_and_other_boxes_are_not(compare):
    def boxed(kind):
        box = b"JP" + struct.pack(">HII", 1, 1, 12) + kind + bytes(4)
        return PLAIN[:2] + b"\xff\xeb" + struct.pack(">H", len(box) + 2) + box + PLAIN[2:]

    assert compare(PLAIN, boxed(b"jumb"))["status"] == "same"
    assert "JPEG XT" in compare(PLAIN, boxed(b"ALFA"))["error"]


def test_a_pipe_reads_as_its_file(pxcmp, pair):
    data = jpeg(picture(size=(900, 700)), quality=100)
    assert pxcmp.json("-", pair(data, data)[1], input=data)["status"] == "same"
