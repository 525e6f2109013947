"""Pairs of videos: what is compared, and what is refused."""

import numpy as np
import pytest
from clips import ffmpeg, flat, y4m
from PIL import Image

NOISE = np.random.default_rng(5).integers(16, 236, (6, 3, 16, 24))


@pytest.fixture
def encode(tmp_path):
    def write(name, frames, *options):
        ffmpeg(tmp_path, "-i", "-", *options, f"file:{name}", input=y4m(frames))
        return name

    return write


def with_sample(frames, place, step=1):
    changed = frames.copy()
    changed[place] += step
    return changed


@pytest.mark.any_device
def test_the_first_change_has_its_frame_time_pixel_and_plane(pxcmp, encode):
    encode("take:1.mkv", NOISE, "-c:v", "ffv1")
    encode("b.mp4", with_sample(NOISE, (3, 2, 5, 7)), "-c:v", "libx264", "-qp", 0)
    value = NOISE[3, 2, 5, 7]
    assert pxcmp("take:1.mkv", "b.mp4").stdout == (
        f"take:1.mkv b.mp4 differ: first in frame 3 (0.300 s) at 7,5 (V {value} vs {value + 1}); "
        "1 pixel in 1 frame, max 1\n")


def test_a_variable_frame_rate_gives_the_true_time(pxcmp, encode):
    stretch = ("-vf", "settb=1/1000,setpts=N*N*100", "-vsync", "passthrough", "-c:v", "ffv1")
    encode("a.mkv", NOISE, *stretch)
    result = pxcmp.json("a.mkv", "-", input=y4m(with_sample(NOISE, (4, 0, 0, 0))))
    assert (result["first"]["frame"], result["first"]["time"]) == (4, 1.6)


@pytest.mark.parametrize("codec", [("mpeg4", "-bf", 2), ("libx264", "-x264-params", "b-adapt=0"),
                                   ("mpeg2video", "-bf", 2), ("ffv1",)])
def test_the_frames_of_an_avi_file_take_its_time_slots_in_turn(pxcmp, encode, tmp_path, codec):
    encode("a.avi", flat(range(20, 220, 20)), "-c:v", *codec)
    pxcmp.json("converge", "a.avi", "--trace", "t.csv")
    times = np.loadtxt(tmp_path / "t.csv", delimiter=",", skiprows=1, usecols=1)
    assert times == pytest.approx(np.arange(10) / 10)


def test_a_bare_stream_has_no_times(pxcmp, encode):
    encode("a.h264", NOISE, "-qp", 0)
    first = pxcmp.json("a.h264", "-", input=y4m(with_sample(NOISE, (2, 0, 0, 0))))["first"]
    assert (first["frame"], first["time"]) == (2, None)


def test_depths_widen_by_shifting(pxcmp, tmp_path):
    (tmp_path / "a.y4m").write_bytes(y4m(NOISE))
    deep = b"".join(b"FRAME\n" + (frame * 4).astype("<u2").tobytes() for frame in NOISE)
    result = pxcmp.json("a.y4m", "-", input=b"YUV4MPEG2 W24 H16 F10:1 C444p10\n" + deep)
    assert result["status"] == "same"


def test_alpha_in_webm_counts(pxcmp, tmp_path):
    for name, alpha in (("a.webm", 255), ("b.webm", 100)):
        ffmpeg(tmp_path, "-f", "rawvideo", "-pix_fmt", "yuva420p", "-s", "16x16", "-i", "-",
               "-lossless", 1, name, input=bytes([128] * 384 + [alpha] * 256))
    assert pxcmp.json("a.webm", "b.webm")["first"]["channel"] == "A"


@pytest.mark.parametrize("tags, full, red, blue, note", [
    ((), False, 0.299, 0.114, "untagged, so BT.601, limited range"),
    (("-colorspace", "bt709", "-vf", "setparams=colorspace=bt709"),
     False, 0.2126, 0.0722, "BT.709, limited range"),
    (("-colorspace", "bt2020nc", "-color_range", "pc",
      "-vf", "setparams=colorspace=bt2020nc:range=pc"),
     True, 0.2627, 0.0593, "BT.2020, full range"),
])
def test_yuv_meets_a_folder_of_frames_by_its_own_tags(pxcmp, encode, tmp_path, tags, full, red,
                                                      blue, note):
    encode("a.mkv", NOISE, "-c:v", "ffv1", *tags)
    y = (NOISE[:, 0] - (0 if full else 16)) / (255 if full else 219)
    u, v = ((NOISE[:, plane] - 128) / (255 if full else 224) for plane in (1, 2))
    r, b = y + 2 * (1 - red) * v, y + 2 * (1 - blue) * u
    rgb = np.stack([r, (y - red * r - blue * b) / (1 - red - blue), b], -1)
    (tmp_path / "frames").mkdir()
    (tmp_path / "frames/notes.txt").write_text("no frame")
    (tmp_path / "frames/._f1.png").write_text("no frame")
    for number, pixels in enumerate(np.rint(255 * rgb.clip(0, 1)).astype(np.uint8), 7):
        Image.fromarray(pixels).save(tmp_path / f"frames/f{number}.png")
    for pair in (("a.mkv", "frames"), ("frames/", "a.mkv")):
        result = pxcmp.json(*pair)
        # Only a value within a rounding error of a half may differ.
        assert result["frames_a"] == result["frames_b"] == 6
        assert result["max_delta"] <= 1 and result["changed"] <= 2
        assert f"YUV converted to RGB ({note})" in result["notes"]


def test_a_folder_without_images_or_with_a_broken_one_is_trouble(pxcmp, tmp_path):
    (tmp_path / "frames").mkdir()
    video = y4m(NOISE)
    assert pxcmp.error("frames", "-", input=video) == "frames: the folder holds no images"
    (tmp_path / "frames/1.png").write_text("no image")
    assert pxcmp.error("frames", "-", input=video).startswith("frames/1.png: ")


def test_several_video_streams_need_a_choice(pxcmp, encode, tmp_path):
    encode("one.mkv", NOISE, "-c:v", "ffv1")
    encode("other.mkv", NOISE[::-1], "-c:v", "ffv1")
    for name, second in (("a.mkv", "one.mkv"), ("b.mkv", "other.mkv")):
        ffmpeg(tmp_path, "-i", "one.mkv", "-i", second, "-map", 0, "-map", 1, "-c", "copy", name)
    assert pxcmp.error("a.mkv", "b.mkv") == "a.mkv: holds 2 video streams; use --stream 0 to 1"
    assert [pxcmp("--stream", n, "a.mkv", "b.mkv").returncode for n in range(3)] == [0, 1, 2]


@pytest.mark.parametrize("name, options", [
    ("a.y4m", ()),
    ("a.mkv", ("-c:v", "ffv1")),
    ("a.mp4", ("-qp", 0, "-movflags", "faststart")),
    ("a.avi", ("-c:v", "ffv1")),
    ("a.ts", ("-qp", 0)),
    ("a.flv", ("-c:v", "libx264", "-qp", 0)),
    ("a.wmv", ("-q:v", 1)),
    ("a.mxf", ("-q:v", 1, "-vf", "settb=1/25,setpts=N", "-r", 25, "-frames:v", 6)),
    ("a.ogv", ("-q:v", 10)),
    ("a.ivf", ("-lossless", 1)),
    ("a.nut", ("-c:v", "ffv1")),
])
def test_a_cut_is_an_error_even_against_itself(pxcmp, encode, tmp_path, name, options):
    whole = (tmp_path / encode(name, NOISE, *options)).read_bytes()
    assert pxcmp.json(name, "-", input=whole)["frames_b"] == 6
    (tmp_path / "cut").write_bytes(whole[:len(whole) * 3 // 4 + 1])
    assert pxcmp.error("cut", "cut").startswith("cut: ")
    assert pxcmp.error(name, "-", input=whole[:len(whole) * 3 // 4 + 1]).startswith("-: ")


@pytest.mark.parametrize("name, options", [
    ("a.mkv", ("-c:v", "ffv1")),
    ("a.mp4", ("-qp", 0, "-movflags", "faststart")),
    ("a.avi", ("-c:v", "ffv1")),
])
def test_a_cut_between_packets_is_an_error(pxcmp, encode, tmp_path, name, options):
    whole = (tmp_path / encode(name, NOISE, *options)).read_bytes()
    kept = ffmpeg(tmp_path, "-i", name, "-map", 0, "-c", "copy", "-frames:v", 4, "-f", "data", "-")
    cut = whole[:whole.index(kept[-32:]) + 32]
    (tmp_path / "cut").write_bytes(cut)
    assert "cut short" in pxcmp.error(name, "cut")
    assert "cut short" in pxcmp.error(name, "-", input=cut)


@pytest.mark.parametrize("name, options", [("a.mp4", ()), ("a.mov", ("-movflags", "faststart"))])
def test_a_second_file_in_a_row_does_not_go_unread(pxcmp, encode, tmp_path, name, options):
    twice = (tmp_path / encode(name, NOISE, *options)).read_bytes() * 2
    (tmp_path / "twice").write_bytes(twice)
    for result in pxcmp.json(name, "twice"), pxcmp.json(name, "-", input=twice):
        assert result["reason"] == "frames" or "in a row" in (result["error"] or ""), result


@pytest.mark.parametrize("threads", [1, 4])
def test_fragments_whose_times_repeat_still_count(pxcmp, encode, tmp_path, threads):
    encode("a.mp4", NOISE, "-sc_threshold", 0, "-movflags", "empty_moov+default_base_moof")
    twice = (tmp_path / "a.mp4").read_bytes() * 2
    (tmp_path / "twice").write_bytes(twice)
    for operand, data in ("twice", b""), ("-", twice):
        result = pxcmp.json("-j", threads, "a.mp4", operand, input=data)
        assert (result["frames_a"], result["frames_b"]) == (len(NOISE), 2 * len(NOISE))


@pytest.mark.parametrize("flags", ["frag_keyframe", "frag_keyframe+empty_moov"])
def test_a_cut_in_the_header_of_a_fragment_is_an_error(pxcmp, encode, tmp_path, flags):
    encode("a.mp4", NOISE, "-g", 3, "-sc_threshold", 0, "-movflags", flags)
    whole = (tmp_path / "a.mp4").read_bytes()
    start = whole.rindex(b"moof") - 4
    assert pxcmp.json("a.mp4", "-", input=whole[:start])["frames_b"] == 3
    assert pxcmp.error("a.mp4", "-", input=whole[:start + 20]) == "-: file is cut short"


def test_a_failed_checksum_is_an_error(pxcmp, encode, tmp_path):
    path = tmp_path / encode("a.mkv", NOISE, "-c:v", "ffv1", "-level", 3)
    damaged = bytearray(path.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    path.write_bytes(damaged)
    assert "damaged" in pxcmp.error("a.mkv", "a.mkv")


@pytest.mark.parametrize("threads", [1, 8])
def test_a_change_before_a_cut_ends_an_early_search(pxcmp, encode, tmp_path, threads):
    encode("a.mkv", NOISE, "-qp", 0)
    path = tmp_path / encode("b.mkv", with_sample(NOISE, (3, 0, 0, 0)), "-qp", 0)
    path.write_bytes(path.read_bytes()[:-600])
    assert pxcmp.json("--first", "-j", threads, "a.mkv", "b.mkv")["first"]["frame"] == 3


@pytest.mark.parametrize("reader", ["auto", "opencv"])
@pytest.mark.parametrize("name, text", [
    ("list.ffconcat", "ffconcat version 1.0\nfile a.ts\n"),
    ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\na.ts\n#EXT-X-ENDLIST\n"),
    ("notes.txt", "FFmpeg would show this text as a video.\n" * 50),
])
def test_playlists_and_text_are_not_video(pxcmp, encode, tmp_path, reader, name, text):
    encode("a.ts", flat([50, 60]))
    (tmp_path / name).write_text(text)
    assert pxcmp.error("--reader", reader, name, name).startswith(f"{name}: not an image or video")


@pytest.mark.parametrize("name", ["file:a.y4m", "concat:a.y4m|a.y4m", "pipe:0", "%c.y4m"])
def test_a_name_is_never_a_url_or_a_pattern(pxcmp, tmp_path, name):
    (tmp_path / "a.y4m").write_bytes(y4m(NOISE))
    assert pxcmp.error("a.y4m", name) == f"{name}: No such file or directory"


def test_large_frames_are_refused_from_the_header(pxcmp):
    message = pxcmp.error("changes", "--max-pixels", 100, "-", input=y4m(NOISE)[:100])
    assert "24x16 is over the limit of 100 pixels" in message


def test_opencv_sees_only_its_8_bit_colours(pxcmp, encode, tmp_path):
    encode("take:1.mkv", flat([100, 240]), "-c:v", "ffv1")
    above_white = y4m(flat([100, 241]))
    assert pxcmp.json("take:1.mkv", "-", input=above_white)["status"] == "different"
    opencv = ("--reader", "opencv", "take:1.mkv", "-")
    assert pxcmp.json(*opencv, input=above_white)["status"] == "same"
    assert pxcmp.json(*opencv, input=y4m(flat([100, 50])))["first"]["channel"] == "R"
    assert pxcmp.error(*opencv, input=above_white[:-9]) == "-: file is cut short"


def test_opencv_gives_the_last_frames_their_times(pxcmp, encode):
    encode("a.mp4", NOISE, "-c:v", "libx264")
    assert '"last_frame":5,"start":0.1,"end":0.5,' in pxcmp(
        "changes", "--reader", "opencv", "a.mp4").stdout


def test_opencv_does_not_hide_damage(pxcmp, encode, tmp_path):
    video = bytearray((tmp_path / encode("a.avi", NOISE, "-c:v", "ffv1", "-level", 3)).read_bytes())
    video[video.index(b"idx1") - 200] ^= 1
    (tmp_path / "a.avi").write_bytes(video)
    assert pxcmp.error("--reader", "opencv", "a.avi", "a.avi").startswith("a.avi: damaged")
