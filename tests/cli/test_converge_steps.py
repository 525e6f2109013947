"""pxcmp converge START --step NAME"""

import json
import signal
import subprocess

import numpy as np
import pytest
from PIL import Image


def glider(side):
    cells = np.zeros((side, side), np.uint8)
    cells[[0, 1, 2, 2, 2], [1, 2, 0, 1, 2]] = 1
    return cells


def harmonic(border):
    """The exact solution of the discrete Laplace equation, by the sine transform."""
    solution = border.astype(float)
    solution[1:-1, 1:-1] = 0
    load = solution[:-2, 1:-1] + solution[2:, 1:-1] + solution[1:-1, :-2] + solution[1:-1, 2:]
    bases, eigenvalues = [], []
    for count in load.shape:
        k = np.arange(1, count + 1)
        bases.append(np.sin(np.pi * np.outer(k, k) / (count + 1)) * np.sqrt(2 / (count + 1)))
        eigenvalues.append(2 - 2 * np.cos(np.pi * k / (count + 1)))
    spectrum = bases[0] @ load @ bases[1] / np.add.outer(*eigenvalues)
    solution[1:-1, 1:-1] = bases[0] @ spectrum @ bases[1]
    return solution


@pytest.mark.any_device
def test_a_glider_on_a_16_by_16_torus_has_period_64(pxcmp, save, tmp_path):
    result = pxcmp.json("converge", save("a.png", glider(16)), "--step", "life", "-o", "b.png")
    assert (result["status"], result["period"], result["steps"]) == ("cycle", 64, 128)
    assert np.array_equal(Image.open(tmp_path / "b.png"), glider(16) * 255)


def test_thinning_leaves_a_bar_one_pixel_thick(pxcmp, save, tmp_path):
    picture = np.zeros((20, 60, 4), np.uint8)
    picture[..., 3] = 255
    picture[5:14, 5:55, 2] = 80
    result = pxcmp.json("converge", save("a.png", picture), "--step", "thin", "-o", "b.png")
    assert (result["converged_at"], result["steps"]) == (4, 5)
    assert set(np.nonzero(Image.open(tmp_path / "b.png"))[0]) == {9}


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_reconstruction_agrees_with_scikit_image(pxcmp, save, tmp_path, dtype):
    from skimage.morphology import diamond, reconstruction

    random = np.random.default_rng(1)
    under = random.integers(0, np.iinfo(dtype).max, (90, 300)).astype(dtype)
    marker = under * (random.random(under.shape) < 0.002)
    pxcmp.json("converge", save("a.png", marker), "--step", "reconstruct", "--under",
               save("u.png", under), "-o", "b.png")
    assert np.array_equal(Image.open(tmp_path / "b.png"),
                          reconstruction(marker, under, footprint=diamond(1)))


def test_grey_saved_as_colour_or_at_another_depth_is_still_grey(pxcmp, save, tmp_path):
    marker = np.zeros((5, 9, 4), np.uint8)
    marker[..., 3] = marker[2, 2] = 255
    under = np.full((5, 9), 1000, np.uint16)
    pxcmp.json("converge", save("a.png", marker), "--step", "reconstruct", "--under",
               save("u.png", under), "-o", "b.png")
    assert np.array_equal(Image.open(tmp_path / "b.png"), under)


@pytest.mark.parametrize("shape", [(9, 9), (64, 64), (30, 170)])
@pytest.mark.parametrize("start", ["hot edge", "noise", "dot", "hump"])
def test_diffusion_stops_within_three_tolerances_of_the_solution(pxcmp, save, tmp_path, shape,
                                                                 start):
    pixels = np.zeros(shape, np.uint8)
    if start == "noise":
        pixels[:] = np.random.default_rng(2).integers(0, 256, shape)
    elif start == "hump":
        pixels[:] = 255 * np.outer(*(np.sin(np.linspace(0, np.pi, side)) for side in shape))
    else:
        pixels[0 if start == "hot edge" else (4, 4)] = 255
    result = pxcmp.json("converge", save("a.png", pixels), "--step", "diffuse", "-o", "b.tif")
    assert result["status"] == "converged"
    assert np.abs(Image.open(tmp_path / "b.tif") - harmonic(pixels / 255)).max() < 3e-4


@pytest.mark.any_device
@pytest.mark.parametrize("tolerance", [0.001, 0.01, 0.05])
@pytest.mark.parametrize("grain", [0, 3, 40])
def test_a_hump_does_not_hide_behind_a_loose_tolerance(pxcmp, save, tmp_path, tolerance, grain):
    arch = np.sin(np.linspace(0, np.pi, 56))
    noise = np.random.default_rng(3).uniform(0, grain, (56, 56))
    pixels = (200 * np.outer(arch, arch) + noise).astype(np.uint8)
    result = pxcmp.json("converge", save("a.png", pixels), "--step", "diffuse", "-t", tolerance,
                        "-o", "b.tif")
    assert (result["status"], result["tolerance"]) == ("converged", tolerance)
    assert np.abs(Image.open(tmp_path / "b.tif") - harmonic(pixels / 255)).max() < 3 * tolerance


def test_a_faint_image_is_solved_as_well_as_a_bright_one(pxcmp, save, tmp_path):
    pixels = np.pad(np.zeros((30, 30), np.float32), 1, constant_values=1e-4)
    result = pxcmp.json("converge", save("a.tif", pixels), "--step", "diffuse", "-o", "b.tif")
    assert (result["status"], result["tolerance"]) == ("converged", pytest.approx(1e-8))
    assert np.abs(np.asarray(Image.open(tmp_path / "b.tif")) - 1e-4).max() < 3e-8


def test_a_loop_at_its_limit_has_converged_if_little_is_left(pxcmp, save):
    arch = np.sin(np.linspace(0, np.pi, 40, dtype=np.float32))
    words = ["converge", save("a.tif", np.outer(arch, arch)), "--step", "diffuse", "--max-steps"]
    # The hump shrinks by cos(pi / 39) at each step, so it is 1e-4 high at step 2835.
    assert [pxcmp.json(*words, steps)["status"] for steps in (2500, 3200)] == ["limit", "converged"]


@pytest.mark.any_device
@pytest.mark.parametrize("options, is_moving", [(["--stable", 20], True), ([], False)])
def test_a_stable_span_is_literal_and_notes_a_drift(pxcmp, save, tmp_path, options, is_moving):
    arch = np.sin(np.linspace(0, np.pi, 60, dtype=np.float32))
    words = ["converge", save("a.tif", np.outer(arch, arch)), "--step", "diffuse", "-t", "5%",
             *options]
    result = pxcmp.json(*words, "--plot", "p.png")
    assert (result["status"], result["still_moving"]) == ("converged", is_moving)
    assert (result["steps"] == 20) == is_moving
    line = pxcmp(*words).stdout
    assert ("; tolerance 0.05; note: the state was still moving" in line) == is_moving
    anchor_colour = (np.asarray(Image.open(tmp_path / "p.png")) == (204, 121, 167)).all(axis=2)
    assert anchor_colour[360:].any()


def test_a_given_tolerance_replaces_that_of_diffusion(pxcmp, save):
    pixels = np.zeros((20, 20), np.uint8)
    pixels[0] = 255
    words = ["converge", save("a.png", pixels), "--step", "diffuse"]
    results = [pxcmp.json(*words, *more) for more in (["-t", "1%"], [], ["-t", "0"])]
    assert [result["tolerance"] for result in results] == pytest.approx([0.01, 1e-4, 0])
    assert results[0]["steps"] < results[1]["steps"]


@pytest.mark.parametrize("words, message", [
    (["--step", "blur"], "--step: 'blur' is not a step"),
    (["--step", "reconstruct"], "reconstruct needs --under"),
    (["--step", "reconstruct", "--under", "a.png", "--under", "red.png"], "only one --under"),
    (["--step", "life", "--under", "a.png"], "only reconstruct takes --under"),
    (["--step", "reconstruct", "--under", "small.png"], "small.png: is 2x2, and a.png is 8x8"),
    (["--step", "reconstruct", "--under", "red.png"], "red.png: holds 8-bit R,G,B, and"),
    (["--step", "diffuse", "-o", "b.png"], "b.png: cannot hold 32-bit float grey exactly"),
    (["--kernel", "step.cu", "--device", "cpu"], "cannot run on the CPU"),
])
def test_a_step_that_cannot_work_is_refused(pxcmp, save, words, message):
    save("small.png", np.zeros((2, 2), np.uint8))
    save("red.png", np.full((8, 8, 3), (255, 0, 0), np.uint8))
    assert message in pxcmp.error("converge", save("a.png", glider(8)), *words)


@pytest.mark.parametrize("words", [["-", "--step", "thin"], ["/dev/stdin", "--step", "thin"],
                                   ["b.png", "--step", "reconstruct", "--under", "-"], ["-"]])
def test_no_output_replaces_standard_input(pxcmp, save, tmp_path, words):
    save("b.png", glider(8))
    with (tmp_path / save("a.png", glider(8))).open("rb") as start:
        assert pxcmp.error("converge", *words, "-o", "a.png", stdin=start) == (
            "a.png: would replace an input")


@pytest.mark.any_device
def test_ctrl_c_saves_the_state_and_the_trace_so_far(pxcmp, save, tmp_path):
    words = [pxcmp.path, "converge", save("a.png", glider(16)), "--step", "life", "--json", "-o",
             "b.png", "--trace", "/dev/stderr", "--allow", "100%", "--stable", "60s",
             "--max-steps", "1000000000"]
    with subprocess.Popen(words, cwd=tmp_path, bufsize=0, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE) as loop:
        assert loop.stderr.read(1) == b"s"  # The trace has begun, and so has the loop.
        loop.send_signal(signal.SIGINT)
        output, trace = loop.communicate(timeout=30)
    result = json.loads(output)
    assert (loop.returncode, result["status"]) == (-signal.SIGINT, "limit")
    assert trace.count(b"\n") == result["steps"] + 2
    assert np.count_nonzero(Image.open(tmp_path / "b.png")) == 5
