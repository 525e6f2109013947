"""How a video says that it is to be shown counts, whether its GOPs are decoded or not."""

import struct

import numpy as np
import pytest
from clips import ffmpeg, y4m

pytestmark = pytest.mark.any_device

NOISE = np.random.default_rng(6).integers(16, 236, (4, 3, 150, 164))
ORDINARY = ("colour_primaries=1:transfer_characteristics=1:matrix_coefficients=1:"
            "video_full_range_flag=0:sample_aspect_ratio=1")


@pytest.fixture
def clip(tmp_path):
    """Writes "a.h264", with nothing stated but square pixels, and "a.mp4" with ordinary tags."""
    ffmpeg(tmp_path, "-i", "-", "-pix_fmt", "yuv420p", "-g", 2, "-bf", 0, "a.h264",
           input=y4m(NOISE))
    ffmpeg(tmp_path, "-i", "a.h264", "-c", "copy", "-bsf:v", f"h264_metadata={ORDINARY}", "t.h264")
    ffmpeg(tmp_path, "-r", 10, "-i", "t.h264", "-c", "copy", "a.mp4")


def split_and_piped(pxcmp, a, b, *options):
    """The result, having checked that it does not depend on how the video is read."""
    split = pxcmp.json(*options, a, b)
    piped = pxcmp.json(*options, a, "-", input=(pxcmp.folder / b).read_bytes())
    unasked = {"notes": None, "note_kinds": None, "device": None}
    assert split | {"b": "-"} | unasked == piped | unasked
    assert set(split["notes"]) - {"not decoded"} == set(piped["notes"])
    return split


@pytest.mark.parametrize("source, change, tag", [
    ("a.mp4", "-aspect 3:1", "pixel_aspect"),
    ("a.mp4", "-bsf:v h264_metadata=video_full_range_flag=1", "range"),
    ("a.mp4", "-bsf:v h264_metadata=matrix_coefficients=6", "yuv_matrix"),
    ("a.mp4", "-bsf:v h264_metadata=colour_primaries=9:transfer_characteristics=16", "colour"),
    ("a.h264", "-color_range pc", "range"),
    ("a.h264", "-colorspace bt470bg", "yuv_matrix"),
    ("a.h264", "-color_primaries bt2020 -color_trc smpte2084", "colour"),
])
def test_equal_samples_under_other_tags_differ(pxcmp, clip, tmp_path, source, change, tag):
    ffmpeg(tmp_path, "-i", source, "-c", "copy", *change.split(), "-movflags", "write_colr",
           "b.mp4")
    result = split_and_piped(pxcmp, "a.mp4", "b.mp4")
    assert (result["reason"], result["changed"]) == ("tags", 0)
    assert [each["name"][:len(tag)] for each in result["tags"]] == [tag]
    assert split_and_piped(pxcmp, "a.mp4", "b.mp4", "--ignore-tags")["status"] == "same"


@pytest.mark.parametrize("words, note", [
    ("-r 30 -i t.h264", "frame rate"),
    ("-i a.mp4 -f lavfi -i sine=d=0.4", "sound"),
    ("-r 10 -i a.h264", "untagged"),
])
def test_rates_sound_and_tags_that_one_file_lacks_are_noted(pxcmp, clip, tmp_path, words, note):
    ffmpeg(tmp_path, *words.split(), "-c:v", "copy", "b.mp4")
    result = split_and_piped(pxcmp, "a.mp4", "b.mp4")
    assert result["status"] == "same" and any(note in each for each in result["notes"])


def with_matrix(path, a, b, c, d):
    """Sets the display matrix in an MP4 file's track header."""
    video = bytearray(path.read_bytes())
    start = video.rindex(b"tkhd") + 44
    video[start:start + 20] = struct.pack(">5i", *(int(each * 65536) for each in (a, b, 0, c, d)))
    return video


@pytest.mark.parametrize("layout, size", [("yuv420p", "164x150"), ("yuv422p10le", "70x134"),
                                          ("yuv444p", "33x67")])
@pytest.mark.parametrize("matrix, turn", [
    ((-1, 0, 0, 1), "hflip"), ((1, 0, 0, -1), "vflip"), ((-1, 0, 0, -1), "hflip,vflip"),
    ((0, 1, -1, 0), "transpose=clock"), ((0, -1, 1, 0), "transpose=cclock"),
    ((0, 1, 1, 0), "transpose=cclock_flip"), ((0, -1, -1, 0), "transpose=clock_flip"),
])
def test_a_turned_video_equals_its_upright_form(pxcmp, tmp_path, layout, size, matrix, turn):
    ffmpeg(tmp_path, "-i", "-", "-s", size, "-pix_fmt", layout, "-qp", 0, "-preset", "ultrafast",
           "a.mp4", input=y4m(NOISE))
    (tmp_path / "turned.mp4").write_bytes(with_matrix(tmp_path / "a.mp4", *matrix))
    full = "yuv444p10le" if "10" in layout else "yuv444p"
    ffmpeg(tmp_path, "-i", "a.mp4",
           "-vf", f"scale=flags=neighbor+accurate_rnd,format={full},{turn}",
           "-c:v", "ffv1", "upright.mkv")
    assert pxcmp.json("turned.mp4", "upright.mkv")["status"] == "same"
    assert pxcmp.json("a.mp4", "turned.mp4")["status"] == "different"


def test_videos_that_are_turned_alike_or_not_at_all_are_not_decoded(pxcmp, clip, tmp_path):
    (tmp_path / "b.mp4").write_bytes(with_matrix(tmp_path / "a.mp4", 0, 1, -1, 0))
    for words in ("b.mp4", "b.mp4"), ("--ignore-tags", "a.mp4", "b.mp4"):
        result = pxcmp.json(*words)
        assert (result["status"], result["notes"]) == ("same", ["not decoded"])


@pytest.mark.parametrize("mirrors, quarter_turns", [(0b00, 1), (0b10, 3), (0b01, 0)])
def test_a_turn_in_the_codec_counts_as_the_ffmpeg_program_shows_it(pxcmp, clip, tmp_path, mirrors,
                                                                   quarter_turns):
    ffmpeg(tmp_path, "-i", "a.h264", "-c", "copy", "-frames:v", 1, "one.h264")
    fields = mirrors << 21 | quarter_turns << 19 | 0b01000
    message = b"\0\0\1\x06\x2f\x04" + fields.to_bytes(3, "big") + b"\x80\x80"
    keyframe = b"\0\0\1\x65"
    (tmp_path / "b.h264").write_bytes(
        (tmp_path / "one.h264").read_bytes().replace(keyframe, message + keyframe))
    ffmpeg(tmp_path, "-i", "b.h264", "shown.y4m")
    assert pxcmp.json("b.h264", "shown.y4m")["status"] == "same"
    assert pxcmp.json("b.h264", "one.h264")["status"] == "different"


def test_a_turn_by_an_odd_angle_is_refused_unless_both_have_it(pxcmp, clip, tmp_path):
    (tmp_path / "b.mp4").write_bytes(with_matrix(tmp_path / "a.mp4", 0.866, 0.5, -0.5, 0.866))
    assert pxcmp.error("a.mp4", "b.mp4").startswith("b.mp4: unsupported: it is shown 30 degrees")
    assert pxcmp.json("b.mp4", "b.mp4")["status"] == "same"


def test_frames_that_an_edit_list_hides_are_noted(pxcmp, clip, tmp_path):
    ffmpeg(tmp_path, "-i", "-", "-qp", 0, "whole.mp4", input=y4m(NOISE))
    ffmpeg(tmp_path, "-ss", 0.1, "-i", "whole.mp4", "-c", "copy", "trimmed.mp4")
    result = pxcmp.json("trimmed.mp4", "-", input=y4m(NOISE[1:]))
    assert result["status"] == "same" and "an edit list hides 1 frame" in " ".join(result["notes"])
