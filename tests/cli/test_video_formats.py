"""Each listed container and codec gives the right pixels, and the others are refused by name."""

import io
import re
import struct
import subprocess

import numpy as np
import pytest
from clips import ffmpeg
from conftest import ROOT
from PIL import Image

FRAMES = 5
QCIF = (176, 144)
Y4M_NAMES = {"yuv420p": "420", "yuv422p": "422", "yuv444p": "444", "yuv411p": "411",
             "yuv422p10le": "422p10", "yuv444p10le": "444p10"}

# Codec: the pixel format that it is given, a file that holds it, and the encoder.
LOSSLESS = {
    "rawvideo": ("yuv422p", "a.nut", "rawvideo"),
    "v210": ("yuv422p10le", "a.mov", "v210"),
    "v308": ("yuv444p", "a.mov", "v308"),
    "v410": ("yuv444p10le", "a.mov", "v410"),
    "r210": ("gbrp10le", "a.mov", "r210"),
    "r10k": ("gbrp10le", "a.mov", "r10k"),
    "ffv1": ("yuv422p10le", "a.mkv", "ffv1 -level 3"),
    "huffyuv": ("yuv422p", "a.avi", "huffyuv"),
    "ffvhuff": ("yuv444p10le", "a.avi", "ffvhuff"),
    "utvideo": ("yuv420p", "a.avi", "utvideo"),
    "magicyuv": ("yuv444p", "a.avi", "magicyuv"),
    "png": ("rgb24", "a.mov", "png"),
    "jpegls": ("rgb24", "a.avi", "jpegls"),
    "jpeg2000": ("yuv422p", "a.mxf", "libopenjpeg"),
    "qtrle": ("rgb24", "a.mov", "qtrle"),
    "zmbv": ("rgb24", "a.avi", "zmbv -pix_fmt bgr0"),
    "flashsv": ("rgb24", "a.flv", "flashsv"),
}

# Debian packages no program but FFmpeg that decodes these. So they are held to the ffmpeg program
# exactly, and to the source picture roughly.
FFMPEG_ALONE = {
    "mpeg4": ("yuv420p", "a.avi", "libxvid -q:v 2"),
    "h261": ("yuv420p", "a.avi", "h261 -q:v 2"),
    "h263": ("yuv420p", "a.3gp", "h263 -q:v 2"),
    "flv1": ("yuv420p", "a.flv", "flv -q:v 2"),
    "msmpeg4v2": ("yuv420p", "a.avi", "msmpeg4v2 -q:v 2"),
    "msmpeg4v3": ("yuv420p", "a.avi", "msmpeg4 -q:v 2"),
    "wmv1": ("yuv420p", "a.wmv", "wmv1 -q:v 2"),
    "wmv2": ("yuv420p", "a.wmv", "wmv2 -q:v 2"),
    "svq1": ("yuv420p", "a.mov", "svq1 -q:v 2"),
    "cinepak": ("rgb24", "a.avi", "cinepak -max_strips 1 -max_extra_cb_iterations 0"),
    "msvideo1": ("rgb24", "a.avi", "msvideo1"),
    "prores": ("yuv422p10le", "a.mov", "prores_ks"),
    "dnxhd": ("yuv422p", "a.mxf", "dnxhd -profile:v dnxhr_sq"),
    "cfhd": ("yuv422p10le", "a.mov", "cfhd"),
    "dvvideo": ("yuv420p", "a.avi", "dvvideo"),
    "speedhq": ("yuv422p", "a.mov", "speedhq -q:v 2"),
    "hap": ("rgb24", "a.mov", "hap"),
    "dirac": ("yuv420p", "a.mkv", "vc2"),
}
SIZES = {"dnxhd": (256, 128), "dvvideo": (720, 576), "cinepak": (96, 64)}

# Codec: a file, its encoder, the command that decodes it to "raw", and the tolerance, which is 0
# where the standard fixes every bit. x264 writes "raw" itself, as the pictures that it refers to.
FFMPEG_WITH = "ffmpeg -v error -c:v {} -i {} -f rawvideo raw"
INDEPENDENT = {
    "h264": ("a.h264", "libx264 -x264-params dump-yuv=raw", "true", 0),
    "hevc": ("a.hevc", "libx265 -x265-params log-level=0", "libde265-dec265 -q -o raw a.hevc", 0),
    "av1": ("a.obu", "libaom-av1 -cpu-used 8", FFMPEG_WITH.format("libaom-av1", "a.obu"), 0),
    "vp8": ("a.ivf", "libvpx", FFMPEG_WITH.format("libvpx", "a.ivf"), 0),
    "vp9": ("a.webm", "libvpx-vp9 -cpu-used 8", FFMPEG_WITH.format("libvpx-vp9", "a.webm"), 0),
    "theora": ("a.ogv", "libtheora -q:v 8", "theora_dump_video -r -o raw a.ogv", 0),
    "mpeg1video": ("a.m1v", "mpeg1video -q:v 2 -bf 1", "mpeg2dec", 3),
    "mpeg2video": ("a.m2v", "mpeg2video -q:v 2 -bf 1", "mpeg2dec", 3),
}

# Container: a file, and a codec for it.
CONTAINERS = {
    "mov": ("a.mp4", "libx264"),
    "matroska": ("a.mkv", "libx264"),
    "avi": ("a.avi", "mpeg4"),
    "mpegts": ("a.m2ts", "libx264"),
    "mpeg": ("a.vob", "mpeg2video"),
    "mxf": ("a.mxf", "mpeg2video"),
    "nut": ("a.nut", "ffv1"),
    "yuv4mpegpipe": ("a.y4m", "wrapped_avframe"),
    "ivf": ("a.ivf", "libvpx"),
    "flv": ("a.flv", "flv"),
    "asf": ("a.wmv", "wmv2"),
    "ogg": ("a.ogv", "libtheora"),
    "dv": ("a.dv", "dvvideo"),
    "h264": ("a.h264", "libx264"),
    "hevc": ("a.hevc", "libx265 -x265-params log-level=0"),
    "obu": ("a.obu", "libaom-av1 -cpu-used 8"),
    "mpegvideo": ("a.m2v", "mpeg2video"),
    "m4v": ("a.m4v", "mpeg4 -f m4v"),
    "h263": ("a.h263", "h263"),
    "dnxhd": ("a.dnxhd", "dnxhd -profile:v dnxhr_lb -pix_fmt yuv422p"),
}


def waves(size, count, phase, top):
    """A plane for each frame. Each differs from the others, and from itself mirrored."""
    frame, y, x = np.ogrid[:count, :size[1], :size[0]]
    share = 0.5 + 0.3 * np.sin(5 * x / size[0] + phase + frame / 2) * np.cos(3 * y / size[1])
    return np.rint(share * top).astype(np.uint8 if top < 256 else "<u2")


def y4m_of(raw, size, layout="yuv420p", count=FRAMES):
    header = f"YUV4MPEG2 W{size[0]} H{size[1]} F25:1 C{Y4M_NAMES[layout]}\n".encode()
    step = len(raw) // count
    return header + b"".join(b"FRAME\n" + raw[i * step:(i + 1) * step] for i in range(count))


def encode(folder, layout, name, encoder, size=QCIF, phase=0):
    """Also writes the source pixels to "source", as Y4M or PPM and without FFmpeg."""
    top = 1023 if layout.endswith("10le") else 255
    width, height = size
    chroma = (width // (2 if "42" in layout else 1), height // (2 if "420" in layout else 1))
    planes = [waves(each, FRAMES, phase + 2 * i, top)
              for i, each in enumerate((size, chroma, chroma))]
    raw = b"".join(plane[frame].tobytes() for frame in range(FRAMES) for plane in planes)
    if layout in Y4M_NAMES:
        source = y4m_of(raw, size, layout)
    else:
        green, blue, red = planes
        rgb = np.stack([red, green, blue], -1).astype(np.uint8 if top == 255 else ">u2")
        source = b"".join(f"P6 {width} {height} {top}\n".encode() + each.tobytes() for each in rgb)
        raw = rgb.tobytes() if layout == "rgb24" else raw
    (folder / "source").write_bytes(source)
    ffmpeg(folder, "-f", "rawvideo", "-pix_fmt", layout, "-s", f"{width}x{height}", "-i", "-",
           "-c:v", *encoder.split(), name, input=raw)


def samples(pxcmp, *words, **options):
    result = pxcmp.json("--ignore-tags", *words, **options)
    assert result["error"] is None and result["frames_a"] == result["frames_b"] == FRAMES, result
    return result


def decoded_by_the_ffmpeg_program(folder, name):
    return ffmpeg(folder, "-flags", "bitexact", "-i", name, "-vsync", "passthrough",
                  "-c:v", "rawvideo", "-f", "nut", "-")


def test_all_that_is_listed_is_tested_here():
    containers, codecs = (ROOT / "src/io/video/containers.hpp").read_text().split("array codecs")
    assert set(re.findall(r'\{"(\w+)",', containers)) == {*CONTAINERS, "vc1"}
    assert set(re.findall(r'"(\w+)"', codecs)) == {*LOSSLESS, *FFMPEG_ALONE, *INDEPENDENT,
                                                   "mjpeg", "wmv3", "vc1"}


@pytest.mark.parametrize("codec", LOSSLESS)
def test_a_lossless_codec_gives_its_source(pxcmp, tmp_path, codec):
    encode(tmp_path, *LOSSLESS[codec])
    assert samples(pxcmp, LOSSLESS[codec][1], "source")["status"] == "same"


@pytest.mark.parametrize("codec", FFMPEG_ALONE)
def test_a_codec_that_only_ffmpeg_decodes_is_near_its_source(pxcmp, tmp_path, codec):
    name = FFMPEG_ALONE[codec][1]
    encode(tmp_path, *FFMPEG_ALONE[codec], SIZES.get(codec, QCIF))
    assert float(samples(pxcmp, name, "source")["psnr"]) > 30
    decoded = decoded_by_the_ffmpeg_program(tmp_path, name)
    assert samples(pxcmp, name, "-", input=decoded)["status"] == "same"


def decoded_by_libmpeg2(folder, name):
    """It writes PGM images with U and V side by side below Y, once it sees the sequence end."""
    width, height = QCIF
    images = subprocess.run(["mpeg2dec", "-c", "-o", "pgmpipe"], check=True, capture_output=True,
                            input=(folder / name).read_bytes() + b"\0\0\1\xb7").stdout
    rows = np.frombuffer(images, np.uint8).reshape(FRAMES, -1)[:, -width * height * 3 // 2:]
    return b"".join(part.tobytes() for each in rows.reshape(FRAMES, -1, width)
                    for part in (each[:height], *np.hsplit(each[height:], 2)))


@pytest.mark.parametrize("codec", INDEPENDENT)
def test_a_codec_agrees_with_an_independent_decoder(pxcmp, tmp_path, codec):
    name, encoder, decoder, tolerance = INDEPENDENT[codec]
    encode(tmp_path, "yuv420p", name, encoder)
    if decoder == "mpeg2dec":
        raw = decoded_by_libmpeg2(tmp_path, name)
    else:
        subprocess.run(decoder.split(), cwd=tmp_path, check=True, capture_output=True)
        raw = (tmp_path / "raw").read_bytes()
    assert samples(pxcmp, name, "-", input=y4m_of(raw, QCIF))["max_delta"] <= tolerance


def test_motion_jpeg_agrees_with_libjpeg(pxcmp, tmp_path):
    raw = b""
    for number, pixels in enumerate(np.stack([waves(QCIF, FRAMES, i, 255) for i in range(3)], -1)):
        Image.fromarray(pixels).save(tmp_path / f"{number}.jpg", subsampling=0)
        image = Image.open(io.BytesIO((tmp_path / f"{number}.jpg").read_bytes()))
        image.draft("YCbCr", QCIF)
        raw += np.asarray(image).transpose(2, 0, 1).tobytes()
    ffmpeg(tmp_path, "-i", "%d.jpg", "-c", "copy", "a.avi")
    assert samples(pxcmp, "a.avi", "-", input=y4m_of(raw, QCIF, "yuv444p"))["max_delta"] <= 1


def packed(bits):
    """With a last 1, and zeros up to a whole byte."""
    bits = bits.replace(" ", "") + "1"
    bits += "0" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8, "big")


@pytest.mark.parametrize("codec", ["wmv3", "vc1"])
def test_vc_1_gives_the_levels_that_were_coded(pxcmp, tmp_path, codec):
    """No free encoder exists. These are flat 32x32 intra frames, coded bit by bit (SMPTE 421M)."""
    steps = {0: "1", 1: "01 0", -1: "01 1", 2: "0001 0", -2: "0001 1"}
    quantiser = "01000 0 {} 0 0 0"
    # No AC coefficients; a step in the first block's DC, and none in the other five.
    blocks = [f"1 0 {code} 1 1 1 00 00" + "1 0 1 1 1 1 00 00" * 3 for code in steps.values()]
    if codec == "wmv3":
        name, first_dc, offset = "a.wmv", 102, 0
        settings = packed("01 00 000 00000 0 0 0 1 1 0 00 0 0 0 0 0 000 00 0")
        frames = [packed("00 0 0000000" + quantiser.format("") + each) for each in blocks]
        header = struct.pack("<II4s6I", 0xc5 << 24 | FRAMES, 4, settings, 32, 32, 12, 0, 0, 25)
        stream = header + b"".join(struct.pack("<II", 1 << 31 | len(frame), 40 * i) + frame
                                   for i, frame in enumerate(frames))
        ffmpeg(tmp_path, "-f", "vc1test", "-i", "-", "-c", "copy", name, input=stream)
    else:
        name, first_dc, offset = "a.vc1", 0, 128
        sequence = packed("11 001 01 111 11111 0 000000001111 000000001111 0 0 0 0 1 0 0 0")
        entry_point = packed("0 1 0 0 0 1 0 00 0 0 00 0 0 0")
        frames = [packed("110 0" + quantiser.format("0 0000") + each) for each in blocks]
        (tmp_path / name).write_bytes(b"\0\0\1\x0f" + sequence + b"\0\0\1\x0e" + entry_point
                                      + b"".join(b"\0\0\1\x0d" + frame for frame in frames))

    def level(step):
        return offset + (12 * (12 * 10 * (first_dc + step) + 4 >> 3) + 64 >> 7)

    raw = b"".join(bytes([level(step)] * 1024 + [level(0)] * 512) for step in steps)
    assert samples(pxcmp, name, "-", input=y4m_of(raw, (32, 32)))["status"] == "same"


@pytest.mark.parametrize("container", CONTAINERS)
def test_a_container_gives_its_frames_and_hides_no_second_file(pxcmp, tmp_path, container):
    name, encoder = CONTAINERS[container]
    size = SIZES.get(encoder.split()[0], QCIF)
    encode(tmp_path, "yuv420p", "other" + name, encoder, size, phase=1)
    encode(tmp_path, "yuv420p", name, encoder, size)
    whole = (tmp_path / name).read_bytes()
    assert float(samples(pxcmp, name, "source")["psnr"]) > 27
    (tmp_path / "decoded").write_bytes(decoded_by_the_ffmpeg_program(tmp_path, name))
    assert samples(pxcmp, "-", "decoded", input=whole)["status"] == "same"

    joined = whole + (tmp_path / ("other" + name)).read_bytes()
    (tmp_path / "joined").write_bytes(joined)
    for result in pxcmp.json(name, "joined"), pxcmp.json(name, "-", input=joined):
        assert result["frames_b"] == 2 * FRAMES or "files in a row" in result["error"], result


@pytest.mark.parametrize("name, encoder, message", [
    ("a.avi", "asv1", "unsupported video codec: asv1"),
    ("a.mov", "tiff", "unsupported video codec: tiff"),
    ("a.rm", "rv10", "unsupported video container: RealMedia"),
])
def test_what_is_not_listed_is_refused_by_name(pxcmp, tmp_path, name, encoder, message):
    encode(tmp_path, "yuv420p", name, encoder)
    assert pxcmp.error(name, name) == f"{name}: {message}"
