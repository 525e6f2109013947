"""Change a byte of a sample: if an independent decoder sees a change, pxcmp must not say same.

PXCMP_DAMAGE_ROUNDS sets how many bytes of each sample are tried.
"""

import json
import os
import random
import re
import subprocess

import numpy as np
import pydicom
import pytest
from conftest import ROOT
from PIL import Image, ImageSequence

ROUNDS = int(os.environ.get("PXCMP_DAMAGE_ROUNDS", 12))


def program(command):
    def decode(path):
        return subprocess.run(command.format(path.name), shell=True, cwd=path.parent, check=True,
                              capture_output=True, timeout=60).stdout
    return decode


def pillow(path):
    with Image.open(path) as image:
        return [(frame.size, frame.convert("RGBA").tobytes())
                for frame in ImageSequence.Iterator(image)]


def dicom(path):
    return pydicom.dcmread(path).pixel_array.tobytes()


def ffmpeg(path):
    """A checksum for each frame. Converting leaves out the colours that a palette does not use."""
    listed = program("ffmpeg -v error -flags bitexact -i {} -vsync passthrough "
                     "-vf 'format=rgba64le|yuva444p16le' -f framemd5 -")(path)
    return [line.split()[-1] for line in listed.splitlines() if not line.startswith(b"#")]


def exr(path):
    """OpenImageIO is slow to start, and so gets only what OpenEXR's own program cannot read."""
    if "deep" in path.name:
        return program("oiiotool --dumpdata {} > dump && tail -n +2 dump")(path)
    plain = program("exrmaketiled -z none {} plain.exr && cat plain.exr")(path)
    # After the header comes the one tile, whose place and level are four zeros.
    return plain[plain.index(bytes(16), plain.index(b"tiledesc")):].lstrip(b"\0")


magick = program("convert {} -depth 16 rgba:-")

# For each id in src/io/formats.cpp, what gives a file's pixels.
DECODERS = {
    **dict.fromkeys(["png", "jpeg", "bmp", "webp", "gif", "tga", "pcx", "xbm"], pillow),
    **dict.fromkeys(["tiff", "pfm", "pnm", "radiance", "sun_raster", "jpeg_2000", "dds", "psd",
                     "dpx", "xpm", "ico", "sgi", "xwd", "heif", "avif"], magick),
    "dicom": dicom,
    "jpeg_xl": program("djxl {} decoded.npy && cat decoded.npy"),
    "exr": exr,
    "npy": lambda path: np.load(path).tobytes(),
    "qoi": ffmpeg,
}


def listed_stills():
    """The extensions of each supported format."""
    table = (ROOT / "src/io/formats.cpp").read_text().partition("// Unsupported.")[0]
    rows = re.findall(r'\{"(\w+)",\s+"[^"]+",\s+"([^"]+)",\s+is::', table)
    assert len(rows) == table.count(" is::")
    return {name: extensions.split() for name, extensions in rows}


STILLS = listed_stills()
VIDEOS = sorted((ROOT / "data/videos").iterdir())


def with_changes(content, changes):
    changed = bytearray(content)
    for place, bits in changes:
        changed[place] ^= bits
    return changed


def check_sample(pxcmp, sample, decoder):
    """Returns how many of the changes pxcmp saw."""
    content = sample.read_bytes()
    chance = random.Random(sample.name)
    # Runs of zeros are mostly padding.
    places = [at for at in range(len(content)) if any(content[at:at + 4])]
    changes = [(place, chance.choice([1 << chance.randrange(8), chance.randrange(1, 256)]))
               for place in chance.sample(places, min(ROUNDS, len(places)))]

    def write(some):
        path = pxcmp.folder / f"{'%d_%d' % some[0] if len(some) == 1 else len(some)}_{sample.name}"
        path.write_bytes(with_changes(content, some))
        return path

    listed = "".join(f"{sample}\t{write(some)}\n" for some in [[], *([each] for each in changes)])
    lines = pxcmp("batch", "--json", input=listed.encode()).stdout.splitlines()
    *answers, _ = map(json.loads, lines)
    assert answers.pop(0)["status"] == "same" and len(answers) == len(changes)
    assert [each["error"] for each in answers if "its decoder" in (each["error"] or "")] == []
    passed = [change for change, answer in zip(changes, answers) if answer["status"] == "same"]
    expected = decoder(write([]))
    assert expected

    def seen_by_decoder(some):
        """Tries many changes at once, as nearly all of them leave the picture alone."""
        try:
            if not some or (pixels := decoder(write(some))) == expected:
                return []
        except Exception:  # Each decoder refuses in its own way, and then shows no other picture.
            pixels = None
        if len(some) == 1:
            return some if pixels else []
        return seen_by_decoder(some[::2]) + seen_by_decoder(some[1::2])

    assert seen_by_decoder(passed) == [], sample.name
    return len(changes) - len(passed)


@pytest.mark.parametrize("name", STILLS)
def test_no_change_in_a_still_passes(pxcmp, name):
    samples = [path for extension in STILLS[name]
               for path in sorted((ROOT / "data/formats").glob(f"*.{extension}"))]
    assert sum(check_sample(pxcmp, sample, DECODERS[name]) for sample in samples) > 0


@pytest.mark.parametrize("sample", VIDEOS, ids=lambda path: path.name)
def test_no_change_in_a_video_passes(pxcmp, sample):
    check_sample(pxcmp, sample, ffmpeg)


def test_every_listed_codec_and_container_has_a_sample():
    containers, codecs = (ROOT / "src/io/video/containers.hpp").read_text().split("array codecs")
    assert {path.stem for path in VIDEOS} == set(re.findall(r'"(\w+)"', codecs))
    for demuxer, extensions in re.findall(r'\{"(\w+)", "[^"]+", "([^"]*)"', containers):
        assert any(path.suffix[1:] in (extensions or demuxer).split() for path in VIDEOS), demuxer
