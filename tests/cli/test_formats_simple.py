"""PNM, BMP, TGA and Radiance files, built byte by byte."""

import struct

import pytest

GREY = b"P5 3 2 255\n\n\r #\0\xff"


def pam(width, height, depth, samples, maxval=255):
    header = b"P7\nWIDTH %d\nHEIGHT %d\nDEPTH %d\nMAXVAL %d\nENDHDR\n"
    return header % (width, height, depth, maxval) + bytes(samples)


@pytest.mark.parametrize("content", [
    b"P5\r\n3 2\r\n255\r\n" + GREY[-6:],
    b"P5\r3 2\r255\r" + GREY[-6:],
    b"P5\n# one\n3 # two\n\t2\n255# three\n" + GREY[-6:] + b"\n",
    b"P2\r\n3 2\r\n255\r\n10 13 32\r\n\r\n# a comment\r\n35 0 255",
    b"P7\r\nWIDTH 3\r\nHEIGHT 2\r\nDEPTH 1\r\nMAXVAL 255\r\nTUPLTYPE GRAYSCALE\r\nENDHDR\r\n"
    + GREY[-6:],
])
def test_pnm_is_read_as_people_save_it(compare, content):
    assert compare(content, GREY)["status"] == "same"


def test_pnm_reports_stored_samples(compare):
    first = compare(b"P2 1 1 1000 999\n", b"P5 1 1 1000\n\x03\xe8")["first"]
    assert (first["a"], first["b"]) == (999, 1000)


def test_each_image_in_a_pnm_file_is_a_frame(compare):
    assert compare(GREY + GREY, GREY + GREY[:-1] + b"\0")["first"]["frame"] == 1


@pytest.mark.parametrize("content, cause", [
    (b"P5 1 1 15\n\x10", "above the maxval"),
    (b"P2 1 1 15 16\n", "above the maxval"),
    (b"P2 1 1 255 25", "cut short"),
    (b"P2 1 1 255 x\n", "not a number"),
    (b"P5 1 1 0\n\0", "maxval"),
    (b"P5 1 1 255\n\0\0", "more data"),
    (b"P5 0 1 255\n", "not an image size"),
    (b"P6 30000 30000 255\n\0", "cut short"),
    (b"P3 1000000000 1 255\n0", "cut short"),
])
def test_a_bad_pnm_names_its_fault(compare, content, cause):
    assert cause in compare(content, GREY)["error"]


def bmp(width, height, bits, compression, table, pixels):
    info = struct.pack("<I2i2H6I", 40, width, height, 1, bits, compression, 0, 0, 0, 0, 0)
    offset = 14 + len(info) + len(table)
    return struct.pack("<2s3I", b"BM", offset + len(pixels), 0, offset) + info + table + pixels


GREYS = b"".join(bytes([10 * i] * 3 + [0]) for i in range(4))


@pytest.mark.parametrize("content, reference", [
    (bmp(1, -2, 24, 0, b"", b"\3\2\1\0\6\5\4\0"), pam(1, 2, 3, [1, 2, 3, 4, 5, 6])),
    (bmp(1, 1, 32, 0, b"", b"\3\2\1\0"), pam(1, 1, 3, [1, 2, 3])),
    (bmp(2, 1, 32, 0, b"", b"\3\2\1\0\3\2\1\7"), pam(2, 1, 4, [1, 2, 3, 0, 1, 2, 3, 7])),
    (bmp(1, 1, 16, 0, b"", struct.pack("<I", 1 << 10 | 2 << 5 | 31)), pam(1, 1, 3, [1, 2, 31], 31)),
    (bmp(1, 1, 32, 3, struct.pack("<3I", 1023 << 20, 1023 << 10, 1023),
         struct.pack("<I", 1 << 20 | 2 << 10 | 1023)), b"P3 1 1 1023 1 2 1023\n"),
    (bmp(3, 1, 2, 0, GREYS, b"\x6c\0\0\0"), pam(3, 1, 1, [10, 20, 30])),
    # A run, a jump to the row above, three literals, and an early end.
    (bmp(6, 3, 4, 2, GREYS, b"\2\x12\0\2\1\1\0\3\x32\x10\0\1"),
     pam(6, 3, 1, [0] * 9 + [30, 20, 10, 10, 20, 0, 0, 0, 0])),
])
def test_bmp_gives_its_stored_samples(compare, content, reference):
    assert compare(content, reference)["status"] == "same"


@pytest.mark.parametrize("content, cause", [
    (bmp(1, 1, 8, 0, GREYS, b"\4\0\0\0"), "outside the palette"),
    (bmp(4, 1, 8, 1, GREYS, b"\5\1\0\1"), "run leaves the image"),
    (bmp(1, 1, 16, 3, struct.pack("<3I", 5, 2, 8), bytes(4)), "mask"),
    (bmp(1, 1, 0, 5, b"", bytes(4)), "wraps a JPEG or PNG"),
])
def test_a_bad_bmp_names_its_fault(compare, content, cause):
    assert cause in compare(content, GREY)["error"]


def tga(kind, size, bits, descriptor, data, colour_map=(0, 0, 0)):
    return struct.pack("<3B2HB4H2B", 0, colour_map[1] > 0, kind, *colour_map, 0, 0, *size, bits,
                       descriptor) + data


@pytest.mark.parametrize("content, reference", [
    (tga(3, (2, 2), 8, 0x00, b"\3\4\1\2"), pam(2, 2, 1, [1, 2, 3, 4])),
    (tga(3, (2, 2), 8, 0x10, b"\4\3\2\1"), pam(2, 2, 1, [1, 2, 3, 4])),
    (tga(3, (2, 2), 8, 0x30, b"\2\1\4\3"), pam(2, 2, 1, [1, 2, 3, 4])),
    (tga(11, (2, 2), 8, 0x20, b"\x82\7\0\1"), pam(2, 2, 1, [7, 7, 7, 1])),
    (tga(3, (3, 1), 1, 0, b"\xa0"), pam(3, 1, 1, [255, 0, 255])),
    (tga(3, (1, 1), 16, 8, b"\1\2"), pam(1, 1, 2, [1, 2])),
    (tga(2, (1, 1), 16, 1, struct.pack("<H", 1 << 10 | 2 << 5 | 3)),
     pam(1, 1, 4, [1, 2, 3, 0], 31)),
    (tga(10, (2, 1), 32, 0, b"\x81\3\2\1\0"), pam(2, 1, 3, [1, 2, 3] * 2)),
    (tga(2, (1, 1), 32, 0, b"\3\2\1\4"), pam(1, 1, 4, [1, 2, 3, 4])),
    (tga(1, (2, 1), 8, 0, b"\3\2\1\6\5\4\6\5", (5, 2, 24)), pam(2, 1, 3, [4, 5, 6, 1, 2, 3])),
])
def test_tga_gives_its_stored_samples(compare, content, reference):
    assert compare(content, reference, names=("a.tga", "b"))["status"] == "same"


@pytest.mark.parametrize("extension", [b"", struct.pack("<H493x", 495)], ids=["bare", "extended"])
def test_tga_files_in_a_row_are_refused_whatever_their_footer_holds(compare, extension):
    one = tga(3, (2, 2), 8, 0, b"\1\2\3\4") + extension + bytes(8) + b"TRUEVISION-XFILE.\0"
    names = ("a.tga", "b.tga")
    assert compare(one, one, names=names)["status"] == "same"
    assert "in a row" in compare(one, one * 2, names=names)["error"]


@pytest.mark.parametrize("axes, stored", [
    (b"-Y 2 +X 2", [1, 2, 3, 4]), (b"+Y 2 +X 2", [3, 4, 1, 2]), (b"+X 2 -Y 2", [1, 3, 2, 4]),
    (b"-X 2 -Y 2", [2, 4, 1, 3]), (b"+X 2 +Y 2", [3, 1, 4, 2]),
])
def test_radiance_follows_its_axes(compare, axes, stored):
    pixels = b"".join(bytes([32 * value] * 3 + [131]) for value in stored)
    content = b"#?RADIANCE\r\nFORMAT=32-bit_rle_rgbe\r\n\r\n" + axes + b"\r\n" + pixels
    assert compare(content, b"Pf 2 2 -1\n" + struct.pack("<4f", 3, 4, 1, 2))["status"] == "same"


def radiance(*lines):
    return b"\n".join([b"#?RADIANCE", *lines, b"", b"-Y 1 +X 1", b"\x80\x80\x80\x81"])


def tga_with_aspect(width, height):
    area = struct.pack("<H472x2H17x", 495, width, height)
    return tga(3, (1, 1), 8, 0, b"\1") + area + struct.pack("<2I", 19, 0) + b"TRUEVISION-XFILE.\0"


def bmp_with_density(across, down):
    content = bmp(1, 1, 24, 0, b"", bytes(4))
    return content[:38] + struct.pack("<2I", across, down) + content[46:]


@pytest.mark.parametrize("a, b, reason", [
    (radiance(b"EXPOSURE=2", b"EXPOSURE= 1.5e0"), radiance(b"EXPOSURE=3"), None),
    (radiance(b"EXPOSURE=2"), radiance(), "tags"),
    (radiance(b"COLORCORR=1 1 2"), radiance(), "tags"),
    (radiance(b"PIXASPECT=2"), radiance(b"PIXASPECT=1"), "tags"),
    (b"Pf 1 1 -1\n" + bytes(4), b"Pf 1 1 1.0\n" + bytes(4), None),
    (b"Pf 1 1 -1\n" + bytes(4), b"Pf 1 1 -2\n" + bytes(4), "tags"),
    (tga_with_aspect(1, 1), tga_with_aspect(3, 3), None),
    (tga_with_aspect(1, 1), tga_with_aspect(4, 3), "tags"),
    (bmp_with_density(2835, 2835), bmp_with_density(3780, 3780), None),
    (bmp_with_density(2835, 2835), bmp_with_density(2835, 5670), "tags"),
])
def test_tags_count_by_their_meaning(compare, a, b, reason):
    result = compare(a, b, names=("a.tga", "b.tga"))
    assert (result["status"], result["reason"]) == ("different" if reason else "same", reason)


def test_a_second_tga_of_another_kind_is_refused(compare):
    both = tga(3, (2, 2), 8, 0, b"\1\2\3\4") + tga(10, (2, 1), 32, 0, b"\x81\3\2\1\0")
    assert "in a row" in compare(both, both[:22], names=("a.tga", "b.tga"))["error"]
