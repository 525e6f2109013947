"""DICOM that pydicom and GDCM's converter write, against pydicom's reading or the source pixels."""

import io
import struct
import subprocess

import numpy as np
import pydicom
import pytest
from PIL import Image
from pydicom import uid
from pydicom.encaps import encapsulate
from pydicom.pixel_data_handlers.util import apply_color_lut

RANDOM = np.random.default_rng(1)
GREY = RANDOM.integers(0, 256, (3, 18, 21), np.uint8)
DEEP = RANDOM.integers(0, 65536, GREY.shape, np.uint16)
COLOUR = RANDOM.integers(0, 256, (*GREY.shape, 3), np.uint8)


def data_set(**values):
    made = pydicom.Dataset()
    made.update(values)
    return made


def dicom(frames, syntax=uid.ExplicitVRLittleEndian, extra=(), preamble=bytes(128), **values):
    is_colour = frames.ndim == 4
    bits = values.get("BitsStored", 8 * frames.itemsize)
    stored = frames.byteswap() if syntax == uid.ExplicitVRBigEndian else frames
    data = {"FloatPixelData" if frames.dtype.kind == "f" else "PixelData": stored.tobytes()}
    made = data_set(**{
        "SOPClassUID": uid.UID("1.2.840.10008.5.1.4.1.1.7.3"), "SOPInstanceUID": "1.2.3",
        "NumberOfFrames": len(frames), "Rows": frames.shape[1], "Columns": frames.shape[2],
        "SamplesPerPixel": 3 if is_colour else 1, "PlanarConfiguration": 0,
        "PhotometricInterpretation": "RGB" if is_colour else "MONOCHROME2",
        "BitsAllocated": 8 * frames.itemsize, "BitsStored": bits, "HighBit": bits - 1,
        "PixelRepresentation": int(frames.dtype.kind == "i"), **data, **values})
    for element in extra:
        made.add_new(*element)
    made.preamble = preamble
    made.file_meta = pydicom.dataset.FileMetaDataset(data_set(TransferSyntaxUID=syntax))
    made.is_little_endian, made.is_implicit_VR = syntax.is_little_endian, syntax.is_implicit_VR
    file = io.BytesIO()
    pydicom.dcmwrite(file, made, write_like_original=False)
    return file.getvalue()


def read(content):
    return pydicom.dcmread(io.BytesIO(content))


def encoded(frame, kind="png"):
    file = io.BytesIO()
    Image.fromarray(frame).save(file, kind)
    return file.getvalue()


def pngs(frames):
    return b"".join(map(encoded, frames))


def pnms(frames, most):
    kind, (height, width) = 6 if frames.ndim == 4 else 5, frames.shape[1:3]
    header = f"P{kind} {width} {height} {most}\n".encode()
    return b"".join(header + each.astype(">u2" if most > 255 else "u1").tobytes()
                    for each in frames)


@pytest.mark.parametrize("frames", [GREY, DEEP, COLOUR], ids=["grey", "deep", "colour"])
@pytest.mark.parametrize("syntax", [
    uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian, uid.ExplicitVRBigEndian,
    uid.DeflatedExplicitVRLittleEndian])
def test_every_frame_is_as_pydicom_reads_it(compare, syntax, frames):
    content = dicom(frames, syntax)
    result = compare(content, pngs(read(content).pixel_array.astype(frames.dtype)))
    assert (result["status"], result["frames_a"]) == ("same", 3)


@pytest.mark.parametrize("frames, bits", [
    (GREY, 8), (DEEP >> 4, 12), (DEEP.view("i2") >> 2, 14), (COLOUR, 8)],
    ids=["grey", "deep", "signed", "colour"])
@pytest.mark.parametrize("codec", ["--rle", "--jpeg", "--jpegls", "--j2k"])
def test_lossless_compression_changes_nothing(pxcmp, tmp_path, codec, frames, bits):
    smooth = np.sort(frames.repeat(4, 1).repeat(4, 2), 2)  # GDCM's encoders fail on noise.
    (tmp_path / "a").write_bytes(dicom(smooth, BitsStored=bits))
    subprocess.run(["gdcmconv", codec, "a", "b"], cwd=tmp_path, check=True)
    assert read((tmp_path / "b").read_bytes()).file_meta.TransferSyntaxUID.is_compressed
    assert pxcmp.json("a", "b")["status"] == "same"


def test_jpeg_frames_in_several_fragments_equal_their_files(compare):
    jpegs = [encoded(frame, "jpeg") for frame in COLOUR]
    content = dicom(COLOUR, uid.JPEGBaseline8Bit, PhotometricInterpretation="YBR_FULL_422",
                    PixelData=encapsulate(jpegs, fragments_per_frame=3))
    assert compare(content, b"".join(jpegs))["status"] == "same"


def test_any_byte_may_pad_a_jpeg_2000_frame(compare):
    coded = (encoded(GREY[0, :rows], "jpeg2000") for rows in range(1, 18))
    rows, odd = next((rows, each) for rows, each in enumerate(coded, 1) if len(each) % 2)
    content = dicom(GREY[:1, :rows], uid.JPEG2000Lossless, PixelData=encapsulate([odd + b"\xff"]))
    assert compare(content, odd)["status"] == "same"


@pytest.mark.parametrize("content, expected", [
    (dicom(COLOUR, PlanarConfiguration=1, PixelData=COLOUR.transpose(0, 3, 1, 2).tobytes()),
     pngs(COLOUR)),
    (dicom(DEEP, BitsStored=10), pnms(DEEP & 1023, 1023)),
    (dicom(DEEP, BitsStored=12, HighBit=15), pnms(DEEP >> 4, 4095)),
    (dicom(DEEP.view("i2") & 4095, BitsStored=12), dicom(DEEP.view("i2") << 4 >> 4)),
    (dicom(DEEP >> 4, BitsStored=12, PhotometricInterpretation="MONOCHROME1"),
     pnms(4095 - (DEEP >> 4), 4095)),
    (dicom(GREY, BitsAllocated=1, BitsStored=1,
           PixelData=np.packbits(GREY & 1, bitorder="little").tobytes()),
     pnms(GREY & 1, 1)),
    (dicom(GREY[:1] / np.float32(7)), encoded(GREY[0] / np.float32(7), "tiff")),
    (dicom(GREY, NumberOfFrames=1), pngs(GREY)),
    (dicom(GREY, preamble=encoded(GREY[0], "tiff")[:128]), pngs(GREY)),
    (dicom(GREY, IconImageSequence=[data_set(Rows=1, BitsAllocated=8, PixelData=b"ab")]),
     pngs(GREY)),
], ids=["planar", "spare bits", "high bits", "signed", "inverted", "one bit", "float",
        "uncounted frames", "preamble", "icon"])
def test_samples_have_their_stored_values(compare, content, expected):
    assert compare(content, expected)["status"] == "same"


def test_shared_chroma_is_as_pydicom_reads_it(compare):
    frames = COLOUR[:, :, :20]
    content = dicom(frames, PhotometricInterpretation="YBR_FULL_422",
                    PixelData=frames[..., :2].tobytes())
    full = dicom(read(content).pixel_array, PhotometricInterpretation="YBR_FULL")
    assert compare(content, full)["status"] == "same"


@pytest.mark.parametrize("first_tag, table", [
    (0x00281201, lambda c: DEEP[c].ravel()[:200].tobytes()),
    (0x00281221, lambda c: struct.pack("<7H", 0, 2, 9, 1000 * c, 1, 198, 1000 * c + 198 * 7)),
], ids=["plain", "segmented"])
def test_a_palette_is_applied_as_in_pydicom(compare, first_tag, table):
    extra = [(0x00281101 + c, "US", [200, 20, 16]) for c in range(3)]
    extra += [(first_tag + c, "OW", table(c)) for c in range(3)]
    content = dicom(GREY, extra=extra, PhotometricInterpretation="PALETTE COLOR")
    assert compare(content, pnms(apply_color_lut(GREY, read(content)), 65535))["status"] == "same"


def test_overlays_follow_the_frames(compare):
    extra = [(0x60020010, "US", 5), (0x60020011, "US", 7), (0x60020015, "IS", 2),
             (0x60020100, "US", 1),
             (0x60020050, "SS", [1, 1]), (0x60023000, "OW", RANDOM.bytes(10))]
    content = dicom(GREY, extra=extra)
    expected = pnms(GREY, 255) + pnms(read(content).overlay_array(0x6002), 1)
    assert compare(content, expected)["status"] == "same"
    embedded = dicom(DEEP, BitsStored=12, extra=[(0x60000100, "US", 16), (0x60000102, "US", 13)])
    assert compare(embedded, pnms(DEEP & 4095, 4095) + pnms(DEEP >> 13 & 1, 1))["status"] == "same"


@pytest.mark.parametrize("values", [
    lambda n: {"RescaleSlope": n, "RescaleIntercept": 0},
    lambda n: {"RescaleSlope": 1, "RescaleIntercept": -n},
    lambda n: {"DoseGridScaling": n},
    lambda n: {"PixelAspectRatio": [1, n]},
    lambda n: {"PixelSpacing": [0.5, 0.5 * n]},
    lambda n: {"SharedFunctionalGroupsSequence": [
        data_set(PixelMeasuresSequence=[data_set(PixelSpacing=[n, 1])])]},
    lambda n: {"PresentationLUTShape": ["IDENTITY", "INVERSE"][n - 1]},
    lambda n: {"PerFrameFunctionalGroupsSequence": [
        data_set(PixelValueTransformationSequence=[data_set(RescaleSlope=slope)])
        for slope in (1, 1, n)]},
    lambda n: {"ModalityLUTSequence": [data_set(LUTDescriptor=[2, 0, 16],
                                                LUTData=bytes([0, 0, n, 0]))]},
], ids=["slope", "intercept", "dose", "aspect", "spacing", "shared spacing", "shape", "last frame",
        "table"])
@pytest.mark.parametrize("syntax", [uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian])
def test_equal_numbers_that_mean_something_else_differ(compare, syntax, values):
    assert compare(dicom(GREY, syntax, **values(1)), dicom(GREY, **values(2)))["reason"] == "tags"
    assert compare(dicom(GREY, syntax, **values(2)), dicom(GREY, **values(2)))["status"] == "same"


def test_the_range_of_ybr_is_a_tag(compare):
    pair = (dicom(COLOUR, PhotometricInterpretation=f"YBR_{name}")
            for name in ("FULL", "PARTIAL_420"))
    assert compare(*pair)["reason"] == "tags"


TINY = GREY[:2, :3, :3]


@pytest.mark.parametrize("content", [
    dicom(TINY), dicom(TINY, uid.DeflatedExplicitVRLittleEndian),
    dicom(TINY, uid.JPEG2000Lossless,
          PixelData=encapsulate([encoded(f, "jpeg2000") for f in TINY])),
], ids=["plain", "deflated", "fragments"])
def test_a_cut_or_a_second_file_is_an_error(pxcmp, compare, content):
    assert pxcmp.unseen_cuts(content) == []
    assert "in a row" in compare(content * 2, content)["error"]


@pytest.mark.parametrize("content, cause", [
    (dicom(TINY, uid.UID("1.2.840.10008.1.2.4.102"), PixelData=encapsulate([b"film"])),
     "unsupported DICOM transfer syntax 1.2.840.10008.1.2.4.102"),
    (dicom(TINY, PixelData=b""), "holds no image"),
    (dicom(TINY, NumberOfFrames=3), "2 of its 3 frames"),
    (dicom(TINY[:1], uid.JPEGLosslessSV1, PixelData=encapsulate([encoded(GREY[0], "jpeg")])),
     "not what the header describes"),
], ids=["video", "empty", "too few", "other size"])
def test_refusals_name_their_cause(compare, content, cause):
    assert cause in compare(content, dicom(TINY))["error"]
