"""Damage means that picture data is lost. What holds pictures and goes unread is refused."""

import io
import re
import resource
import struct

import numpy as np
import pytest
from clips import ffmpeg, y4m
from PIL import Image

SCENE = ("-f", "lavfi", "-i", "testsrc2=160x128:25,trim=end_frame=30")
SOUND = ("-f", "lavfi", "-i", "sine=d=1.2")
ENCODERS = {
    "h264": "libx264 -preset veryfast -sc_threshold 0",
    "hevc": "libx265 -preset ultrafast -x265-params log-level=0:scenecut=0:open-gop=0",
    "mpeg2": "mpeg2video -q:v 4",
    "mpeg4": "mpeg4 -q:v 4",
    "vp9": "libvpx-vp9 -cpu-used 8 -keyint_min 10",
}
TS_PACKET = 188


@pytest.fixture
def encode(tmp_path):
    """Writes 30 frames in GOPs of 10, and returns the file's bytes."""

    def write(name, codec, *options, sound=()):
        encoder = ENCODERS.get(codec, codec).split()
        ffmpeg(tmp_path, *SCENE, *sound, "-g", 10, "-c:v", *encoder, *options, name)
        return (tmp_path / name).read_bytes()

    return write


@pytest.fixture
def against(pxcmp, tmp_path):
    """The outcome for some bytes against a file: the same however they are read."""

    def outcome(content, other):
        (tmp_path / "made").write_bytes(content)
        results = [pxcmp.json("-j", 1, "made", other), pxcmp.json("-j", 8, "made", other),
                   pxcmp.json("-", other, input=content)]
        outcomes = {each["error"].split(": ")[1].replace("file is cut short", "damaged")
                    if each["error"] else each["status"] for each in results}
        assert len(outcomes) == 1, results
        return outcomes.pop()

    return outcome


def ts_packets(stream):
    return [stream[at:at + TS_PACKET] for at in range(0, len(stream), TS_PACKET)]


def numbers_of(packets, stream_id):
    return [i for i, each in enumerate(packets) if (each[1] & 31) << 8 | each[2] == stream_id]


def nal_units(stream):
    return re.split(b"(?=\0\0\1)", stream)


@pytest.mark.parametrize("codec", ["h264", "hevc", "mpeg2"])
def test_joined_segments_lose_nothing(encode, against, tmp_path, codec):
    encode("a.mp4", codec, sound=SOUND)
    ffmpeg(tmp_path, "-i", "a.mp4", "-c", "copy", "-f", "segment", "-segment_time", 0.3, "%d.ts")
    parts = [path.read_bytes() for path in sorted(tmp_path.glob("*.ts"))]
    assert len(parts) == 3 and against(b"".join(parts), "a.mp4") == "same"
    packets = ts_packets(parts[0])
    video = numbers_of(packets, 0x100)
    shortened = b"".join(packets[:video[-1]])
    assert against(shortened + parts[1] + parts[2], "a.mp4") == "damaged"


def test_a_lost_packet_counts_only_in_the_video(encode, against):
    packets = ts_packets(encode("a.ts", "h264", sound=SOUND))
    video, sound = numbers_of(packets, 0x100), numbers_of(packets, 0x101)
    for lost, outcome in (video[40], "damaged"), (sound[5], "same"):
        assert against(b"".join(packets[:lost] + packets[lost + 1:]), "a.ts") == outcome


@pytest.mark.parametrize("codec", ["h264", "hevc", "mpeg2", "mpeg4"])
@pytest.mark.parametrize("offset", [0, 77])
def test_a_capture_starts_at_its_first_keyframe(encode, against, tmp_path, codec, offset):
    whole = encode("a.ts", codec)
    ffmpeg(tmp_path, "-i", "a.ts", "-vf", "trim=start_frame=10", "-vsync", "passthrough", "b.y4m")
    start = len(whole) // 5 // TS_PACKET * TS_PACKET + offset
    assert against(whole[start:], "b.y4m") == "same"


@pytest.mark.parametrize("codec, name", [("h264", "b.mkv"), ("vp9", "b.webm"), ("mpeg4", "b.avi"),
                                         ("hevc", "b.hevc"), ("mpeg2", "b.mpg")])
def test_so_does_a_copy_that_kept_earlier_packets(pxcmp, encode, against, tmp_path, codec, name):
    encode("a.mkv", codec)
    ffmpeg(tmp_path, "-i", "a.mkv", "-vf", "trim=start_frame=10", "-vsync", "passthrough", "b.y4m")
    ffmpeg(tmp_path, "-i", "a.mkv", "-ss", 0.15, "-c", "copy", "-copyinkf", name)
    assert against((tmp_path / name).read_bytes(), "b.y4m") == "same"


def test_a_webcams_own_segments_are_no_damage(against, tmp_path):
    for name, segment in ("plain", b""), ("webcam", b"\xff\xe0\0\4\0\0"):
        for number in range(3):
            jpeg = io.BytesIO()
            Image.new("RGB", (32, 16), (70 * number, 9, 9)).save(jpeg, "jpeg")
            (tmp_path / f"{number}.jpg").write_bytes(b"\xff\xd8" + segment + jpeg.getvalue()[2:])
        ffmpeg(tmp_path, "-v", "quiet", "-i", "%d.jpg", "-c", "copy", f"{name}.avi")
    assert against((tmp_path / "webcam.avi").read_bytes(), "plain.avi") == "same"


def test_a_nut_file_that_stops_after_a_frame_is_cut(pxcmp, encode, tmp_path):
    video = encode("a.nut", "ffv1")
    (tmp_path / "b.nut").write_bytes(video[:video.rindex(b"NK\xe4\xad")])
    assert pxcmp.error("b.nut", "a.nut") == "b.nut: file is cut short"


@pytest.mark.parametrize("kept", [3, 4, 7, 12, 24])
def test_mpeg_2_that_stops_in_the_headers_of_a_picture_is_cut(encode, against, kept):
    video = encode("a.m2v", "mpeg2")
    assert against(video[:video.rindex(b"\0\0\1\xb3") + kept], "a.m2v") == "damaged"


def test_a_malformed_message_is_no_damage(encode, against):
    units = nal_units(encode("a.h264", "h264"))
    units.insert(-1, b"\0\0\1\x06\x04\x7fcut\x80")
    assert against(b"".join(units), "a.h264") == "same"


@pytest.mark.parametrize("name, encoder, lost", [
    ("a.h264", "libx264 -x264-params slices=4", -14),
    ("a.h264", "libx264 -pix_fmt yuv420p10le -x264-params slices=4", -14),
    ("a.hevc", "libx265 -preset ultrafast -x265-params log-level=0:slices=2:ctu=16", -13),
    ("a.hevc", "libx265 -preset ultrafast -x265-params log-level=0:bframes=0", -4),
    ("a.h264", "libx264 -bf 0", -4),
    ("a.h264", "libx264 -x264-params slices=2:interlaced=1:cqm4=" + ",".join("9" * 16), -7),
    ("a.m4v", "mpeg4 -bf 1 -f m4v", None),
    ("a.m2v", "mpeg2video", -12),
])
def test_a_lost_slice_or_reference_is_damage(encode, against, name, encoder, lost):
    units = nal_units(encode(name, encoder))
    assert against(b"".join(units), name) == "same"
    if lost is None:
        units[-4] = units[-4][:len(units[-4]) // 2]
    else:
        del units[lost]
    assert against(b"".join(units), name) == "damaged"


def test_h264_may_leave_references_out_where_it_says_so(pxcmp, encode, tmp_path):
    units = nal_units(encode("a.h264", "libx264 -profile:v baseline -refs 1"))
    # In the sequence set, the flag follows a header of 4 bytes and these four numbers.
    for i, unit in enumerate(units):
        if unit.startswith(b"\0\0\1\x67"):
            assert unit[7:9] == b"\xda\x0a"
            units[i] = unit[:8] + b"\x8a" + unit[9:]
    del units[-4]
    (tmp_path / "b.h264").write_bytes(b"".join(units))
    assert pxcmp.json("a.h264", "b.h264")["frames_b"] == 29


@pytest.mark.parametrize("name, codec, bytes_before", [
    ("a.mkv", "ffv1", 4), ("a.mkv", "ffv1", 6), ("a.nut", "ffv1", 8), ("a.flv", "flv", 12),
    ("a.ogv", "libtheora -page_duration 1", 2)])
def test_a_frame_that_the_demuxer_skips_is_damage(encode, against, tmp_path, name, codec,
                                                  bytes_before):
    video = encode(name, codec)
    frame = ffmpeg(tmp_path, "-i", name, "-ss", 0.6, "-map", 0, "-c", "copy", "-copyinkf",
                   "-frames:v", 1, "-f", "data", "-")
    start = video.index(frame[:40])
    damaged = video[:start - bytes_before] + bytes(bytes_before) + video[start:]
    assert against(damaged, name) == "damaged"


@pytest.mark.parametrize("name, codec, unit", [
    ("a.h264", "h264", b"\x74\x80\x00\x45\x88"),  # A second view
    ("a.h264", "h264", b"\x73\x88\x84"),  # Alpha
    ("a.hevc", "hevc", b"\x02\x09\xd0\x44"),  # Layer 1
    ("a.hevc", "hevc", b"\x7e\x01\x02\x01\xd0"),  # Dolby Vision's second layer
])
def test_further_layers_are_refused(pxcmp, encode, against, tmp_path, name, codec, unit):
    units = nal_units(encode(name, codec))
    units.insert(-1, b"\0\0\1" + unit)
    assert against(b"".join(units), name) == "unsupported"
    assert "more than one layer" in pxcmp.error("made", "made")


def test_alpha_that_webm_does_not_declare_is_refused(encode, against):
    video = encode("a.webm", "libvpx", "-pix_fmt", "yuva420p", "-auto-alt-ref", 0)
    undeclared = video.replace(b"\x53\xc0\x81\x01", b"\x53\xc0\x81\x00")
    assert against(undeclared.replace(b"ALPHA_MODE", b"OTHER_MODE"), "a.webm") == "unsupported"


def test_a_change_of_palette_counts(pxcmp, tmp_path):
    indices = np.arange(64, dtype=np.uint8).tobytes()
    for name, red in ("a.avi", 0), ("b.avi", 200):
        palettes = [struct.pack("<256I", *(255 << 24 | (red * (i == 2)) << 16 | entry
                                           for entry in range(256))) for i in range(4)]
        ffmpeg(tmp_path, "-f", "rawvideo", "-pix_fmt", "pal8", "-s", "8x8", "-i", "-", "-c:v",
               "rawvideo", name, input=b"".join(indices + palette for palette in palettes))
    result = pxcmp.json("a.avi", "b.avi")
    assert (result["first"]["frame"], result["changed"], result["max_delta"]) == (2, 64, 200)


@pytest.mark.parametrize("form", ["avi", "asf", "matroska", "flv", "nut"])
def test_a_second_file_after_one_written_to_a_pipe_is_refused(against, tmp_path, form):
    frames = np.random.default_rng(2).integers(16, 236, (4, 3, 16, 32))
    video = ffmpeg(tmp_path, "-i", "-", "-c:v", "flv", "-f", form, "-", input=y4m(frames))
    (tmp_path / "a").write_bytes(video)
    assert against(video, "a") == "same"
    assert against(video * 2, "a") == "cannot compare several video files in a row"


@pytest.mark.parametrize("threads", [1, 4])
def test_a_lack_of_memory_is_no_damage(pxcmp, tmp_path, threads):
    def within(megabytes):
        limit = (megabytes << 20,) * 2
        return pxcmp("changes", "-j", threads, "a.mp4",
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, limit))

    ffmpeg(tmp_path, "-f", "lavfi", "-i", "color=s=3840x2160:d=0.2", "-preset", "ultrafast",
           "a.mp4")
    messages = []
    for megabytes in range(200, 2000, 20):
        run = within(megabytes)
        if run.returncode == 0:
            break
        messages.append(run.stderr)
    else:
        pytest.skip("this build needs more address space, as a sanitizer does")
    assert any("out of memory" in each for each in messages)
    assert not any("damaged" in each for each in messages)
