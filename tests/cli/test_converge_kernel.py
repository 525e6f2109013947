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
