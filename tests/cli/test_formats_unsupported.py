"""What has no reader is named, and never passed over."""

import pytest
from PIL import Image

POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 9\n"
FILES = [
    ("a.iff", b"FORM\0\0\0\4ILBM", "unsupported format: IFF"),
    ("a.rla", bytes(800), "unsupported format: a renderer's image"),
    ("a.svg", b"<svg/>", "unsupported format: SVG"),
    ("miff", b"id=ImageMagick  version=1.0\n", "unsupported format: MIFF"),
    ("a.mng", b"\x8aMNG\r\n\x1a\n", "unsupported format: MNG, JNG"),
    ("a.dat", b"SIMPLE  =                    T".ljust(2880), "unsupported format: FITS"),
    ("a.PNG.gz", b"\x1f\x8b\x08" + bytes(20),
     "unsupported format: a compressed image; unpack it first"),
    ("a.png", POINTER, "is a Git LFS pointer; fetch its content with 'git lfs pull'"),
]


@pytest.mark.parametrize("name, content, cause", FILES, ids=[row[0] for row in FILES])
def test_it_is_an_error_alone_in_folders_and_among_frames(pxcmp, tmp_path, name, content, cause):
    for side in "old", "new":
        (tmp_path / side).mkdir()
        Image.new("L", (2, 2)).save(tmp_path / side / "0.png")
        (tmp_path / side / name).write_bytes(content + side.encode())
    message = f"old/{name}: {cause}"
    assert pxcmp.error(f"old/{name}", "new/0.png") == message
    for command in ("old", "new"), ("changes", "old"):
        run = pxcmp(*command)
        assert run.returncode == 2 and message in run.stdout + run.stderr


def test_other_pointers_and_c_headers_are_no_images(pxcmp, tmp_path):
    for side in "old", "new":
        (tmp_path / side).mkdir()
        Image.new("L", (2, 2)).save(tmp_path / side / "0.png")
        (tmp_path / side / "weights.bin").write_bytes(POINTER)
        (tmp_path / side / "size.h").write_text("#define map_width 3\n#define map_height 4\n")
    assert pxcmp("old", "new").returncode == 0
