"""Compiling a kernel with --check, -D and several --under images. None of it needs a GPU."""

import numpy as np
import pytest
from conftest import PROGRAM

needs_compiler = pytest.mark.skipif(not (PROGRAM.parent / "lib/pxcmp/kernel_compiler.so").exists(),
                                    reason="built without CUDA")


@pytest.fixture
def check(save, tmp_path):
    """The words that check a gather step with this body."""
    save("bytes.png", np.zeros((4, 4), np.uint8))
    save("shorts.png", np.zeros((4, 4), np.uint16))
    save("colour.png", np.zeros((4, 4, 3), np.uint8))
    save("floats.tif", np.zeros((4, 4), np.float32))

    def words(body="return at();", start="bytes.png"):
        text = f"__device__ pixel gather(neighbourhood at) {{\n{body}\n}}"
        (tmp_path / "step.cu").write_text(text)
        return "converge", start, "--kernel", "step.cu", "--check"

    return words


@needs_compiler
def test_a_kernel_sees_its_macros_and_each_images_own_type(pxcmp, check):
    # Our own headers have template parameters named T.
    body = """static_assert(T == 1 && N == 4 && TWICE(N) == 8 && sizeof(under_pixel) == 12);
              static_assert(std::is_same_v<decltype(under_pixel::first), uchar3>);
              static_assert(std::is_same_v<decltype(under_pixel::second), unsigned short>);
              static_assert(std::is_same_v<decltype(under_pixel::third), unsigned char>);
              return at() + at.under(1, 0).fourth;"""
    under = [f"--under={name}" for name in ("colour.png", "shorts.png", "bytes.png", "floats.tif")]
    run = pxcmp(*check(body, "floats.tif"), *under, "-D", "T", "-DN=3", "-D", "N=4",
                "-DTWICE(x)=2*(x)")
    assert (run.returncode, run.stderr) == (0, "")
    assert run.stdout == "step.cu: compiles for pixels of float\n"


@needs_compiler
def test_an_error_keeps_its_line_and_depends_on_the_start(pxcmp, check):
    run = pxcmp(*check("return at() + LEVEL;", "colour.png"), "-D", "LEVEL=1")
    assert (run.returncode, run.stdout) == (2, "")
    assert run.stderr.splitlines()[-1].startswith('pxcmp: step.cu:2: no operator "+"')


@needs_compiler
@pytest.mark.parametrize("macro, cause", [
    ("=1", "expected NAME=VALUE"), ("2D=1", "expected NAME=VALUE"), ("A B", "expected NAME=VALUE"),
    ("A=1\nB", "one line"), ("radius=2", "is a constant"), ("edges=0", "is a constant")])
def test_a_macro_that_cannot_work_is_refused(pxcmp, check, macro, cause):
    assert cause in pxcmp.error(*check(), "-D", macro)


def test_options_that_cannot_apply_are_refused(pxcmp, check):
    assert "at most 4 images" in pxcmp.error(*check(), *["--under=bytes.png"] * 5)
    assert "runs no loop" in pxcmp.error(*check(), "-o", "out.png")
    assert pxcmp.error("converge", "bytes.png", "--step=life", "-DN=1") == "-D needs --kernel"
    assert pxcmp.error("converge", "bytes.png", "--check") == "--check needs --kernel"
