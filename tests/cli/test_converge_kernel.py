"""pxcmp converge START --kernel FILE, and the examples. All of it needs a GPU."""

import subprocess

import numpy as np
import pytest
from conftest import ON_GPU, PROGRAM, ROOT
from PIL import Image

pytestmark = [pytest.mark.any_device, pytest.mark.skipif(not ON_GPU, reason="needs a GPU")]
EXAMPLES = ROOT / "docs/examples"


def shifted(pixels, offsets):
    """The image as seen from each offset, with zeros beyond its edges."""
    padded = np.pad(pixels, 3)
    height, width = pixels.shape
    return [padded[3 + dy:3 + dy + height, 3 + dx:3 + dx + width] for dx, dy in offsets]


def fixed_point(state, step):
    steps = 0
    while not np.array_equal(following := step(state), state):
        state, steps = following, steps + 1
    return state, steps


def sparse(random, shape):
    return (random.integers(0, 256, shape) * (random.random(shape) < 0.002)).astype(np.uint8)


def test_the_gather_example_spreads_over_high_labels(pxcmp, save, tmp_path):
    random = np.random.default_rng(3)
    seeds = sparse(random, (70, 150))
    labels = random.integers(0, 300, seeds.shape).astype(np.uint16)
    square = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
    expected, steps = fixed_point(
        seeds, lambda state: np.max([state, *shifted(state * (labels >= 128), square)], axis=0))
    result = pxcmp.json("converge", save("a.png", seeds), "--under", save("labels.png", labels),
                        "--kernel", EXAMPLES / "spread_over_labels.cu", "-o", "b.png")
    assert result["converged_at"] == steps
    assert np.array_equal(Image.open(tmp_path / "b.png"), expected)


def test_the_scatter_example_loses_no_splat(pxcmp, save, tmp_path):
    lights = sparse(np.random.default_rng(4), (75, 131))
    disc = [(dx, dy) for dx in range(-3, 4) for dy in range(-3, 4) if dx * dx + dy * dy <= 9]
    expected, steps = fixed_point(
        lights.astype(int), lambda state: np.max([state, *shifted(state - 16, disc)], axis=0))
    result = pxcmp.json("converge", save("a.png", lights), "--kernel", EXAMPLES / "splat.cu",
                        "-o", "b.png")
    assert result["converged_at"] == steps
    assert np.array_equal(Image.open(tmp_path / "b.png"), expected)


def test_a_compile_error_shows_the_users_line(pxcmp, save, tmp_path):
    (tmp_path / "step.cu").write_text("__device__ pixel gather(neighbourhood at) {\n  oops;\n}\n")
    run = pxcmp("converge", save("a.png", np.zeros((4, 4), np.uint8)), "--kernel", "step.cu")
    assert run.returncode == 2
    assert run.stderr.startswith("step.cu(2): error")
    assert run.stderr.endswith('pxcmp: step.cu:2: identifier "oops" is undefined\n')


def test_the_flood_example_reaches_the_far_corner():
    output = subprocess.check_output([PROGRAM.parent / "bin/flood"], text=True)
    assert output == "converged at step 1118; the far corner is 255\n"


def test_the_closest_pair_example_takes_the_first_of_equally_close_pairs():
    points = np.random.default_rng(5).permutation(np.mgrid[:60, :40].reshape(2, -1).T * 3)
    distances = np.hypot(*(points[:, None] - points).T)
    distances[np.tril_indices(len(points))] = np.inf
    first, second = np.unravel_index(distances.argmin(), distances.shape)
    output = subprocess.check_output([PROGRAM.parent / "bin/closest_pair"], text=True,
                                     input="".join(f"{x} {y}\n" for x, y in points))
    assert output == f"points {first} and {second} are 3 apart\n"


def test_four_images_of_different_types_lie_under_a_gather_step(pxcmp, tmp_path):
    random = np.random.default_rng(6)
    shape = 70, 150
    under = {"bytes": random.integers(0, 256, (*shape, 3), np.uint8),
             "floats": random.integers(0, 999, (*shape, 4)).astype(np.float32),
             "shorts": random.integers(0, 65536, shape, np.uint16),
             "doubles": random.integers(0, 999, shape).astype(np.float64)}
    for name, pixels in {"start": np.zeros(shape, np.int32), **under}.items():
        np.save(tmp_path / name, pixels)
    (tmp_path / "sum.cu").write_text("""
        constexpr auto edges = edge_rule::zero;
        __device__ pixel gather(neighbourhood at) {
          return at.under(1, 0).first.z + N * at.under(0, -1).second.w + at.under().third -
                 T * at.under(-1, 1).fourth;
        }""")
    result = pxcmp.json("converge", "start.npy", "--kernel", "sum.cu", "-DN=1000", "-D", "T",
                        *(f"--under={name}.npy" for name in under), "-o", "sum.npy")
    assert result["converged_at"] == 1
    expected = (shifted(under["bytes"][..., 2], [(1, 0)])[0] + under["shorts"].astype(float)
                + 1000 * shifted(under["floats"][..., 3], [(0, -1)])[0]
                - shifted(under["doubles"], [(-1, 1)])[0])
    assert np.array_equal(np.load(tmp_path / "sum.npy"), expected)


def test_two_images_lie_under_a_scatter_step(pxcmp, save, tmp_path):
    random = np.random.default_rng(7)
    shape = 33, 45
    one, other = random.integers(0, 256, shape, np.uint8), random.integers(0, 256, (*shape, 3))
    (tmp_path / "xor.cu").write_text("""
        __global__ void scatter(canvas images) {
          int const x = blockIdx.x * blockDim.x + threadIdx.x;
          int const y = blockIdx.y * blockDim.y + threadIdx.y;
          if (!images.next.contains(x, y)) return;
          images.next(x, y) = images.under(x, y).first ^ images.under(x, y).second.y;
        }""")
    pxcmp.json("converge", save("a.png", 0 * one), "--kernel", "xor.cu", "-o", "b.png", "--under",
               save("one.png", one), "--under", save("other.png", other.astype(np.uint8)))
    assert np.array_equal(Image.open(tmp_path / "b.png"), one ^ other[..., 1])


@pytest.mark.parametrize("kind", [np.uint32, np.int32])
@pytest.mark.parametrize("name", ["labels.npy", "labels.tif"])
def test_labels_of_32_bits_are_saved_exactly(pxcmp, save, tmp_path, kind, name):
    random = np.random.default_rng(8)
    inside = (random.random((60, 90)) < 0.5).astype(np.uint8)
    labels = (np.iinfo(kind).max - random.permutation(inside.size).reshape(inside.shape)) * inside
    square = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
    expected, steps = fixed_point(
        labels, lambda state: np.max([state, *shifted(state * inside, square)], axis=0))
    np.save(tmp_path / "start.npy", labels.astype(kind))
    np.save(tmp_path / "expected.npy", expected.astype(kind))
    result = pxcmp.json("converge", "start.npy", "--under", save("inside.png", 255 * inside),
                        "--kernel", EXAMPLES / "spread_over_labels.cu", "-o", name)
    assert result["converged_at"] == steps
    assert pxcmp.json("expected.npy", name)["status"] == "same"
