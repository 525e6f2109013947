"""--rtol and --ulps, held to NumPy, in every command that compares."""

import json

import numpy as np
import pytest

pytestmark = pytest.mark.any_device


def pfm(pixels):
    height, width = pixels.shape
    return f"Pf\n{width} {height}\n-1\n".encode() + pixels[::-1].astype("<f4").tobytes()


def stepped(values, steps):
    """Each value moved by its number of steps, at most 3."""
    for count in range(3):
        moved = np.nextafter(values, np.copysign(np.inf, steps).astype(values.dtype))
        values = np.where(np.abs(steps) > count, moved, values)
    return values


def wide_range(random):
    return (10 ** random.uniform(-6, 6, (48, 66))).astype(np.float32)


@pytest.mark.parametrize("rtol, atol", [(1e-5, 0), (1e-5, 1e-8), (2**-23, 0), (0.5, 1e-44), (3, 0)])
def test_rtol_passes_what_numpy_calls_close(pxcmp, pair, rtol, atol):
    random = np.random.default_rng(7)
    special = np.array([0, -0.0, np.inf, -np.inf, np.nan, 1e-45, -3e-45, 1e-39, 3e38], np.float32)
    a = wide_range(random) * random.choice(np.float32([-1, 1]), (48, 66))
    b = (a * (1 + rtol * random.uniform(-2, 2, a.shape))).astype(np.float32)
    a[:12], b[6:18] = random.choice(special, (2, 12, 66))
    b[:6] = random.choice(special, (6, 66))
    result = pxcmp.json("--rtol", rtol, "-t", atol, *pair(pfm(a), pfm(b)))

    a, b = a.astype(float), b.astype(float)
    changed = ~np.isclose(b, a, rtol=rtol, atol=atol, equal_nan=True)
    assert (result["changed"], result["first"]["index"]) == (changed.sum(), changed.argmax())
    assert (result["nan_a"], result["nan_b"]) == (np.isnan(a).sum(), np.isnan(b).sum())
    finite = np.isfinite(a) & np.isfinite(b)
    assert result["max_finite_delta"] == np.abs(a[finite] - b[finite]).max()


def test_ulps_pass_noise_at_every_size_and_fail_zeroed_values(pxcmp, pair):
    random = np.random.default_rng(1)
    a = wide_range(random)
    steps = random.integers(-2, 3, a.shape)
    noisy = stepped(a, steps)
    names = pair(pfm(a), pfm(noisy))
    result = pxcmp.json("--ulps", 2, *names)
    assert result["status"] == "within"
    assert result["max_relative"] == pytest.approx((np.abs(a - noisy) / a.astype(float)).max())
    assert pxcmp.json("--ulps", 1, *names)["changed"] == (np.abs(steps) == 2).sum()

    zeroed = np.where(a < 0.01, np.float32(0), a)
    result = pxcmp.json("--ulps", 2, *pair(pfm(a), pfm(zeroed)))
    assert (result["changed"], result["max_relative"]) == ((a < 0.01).sum(), 1)


def test_rtol_applies_to_integers_and_ulps_do_not(pxcmp, save):
    a = save("a.png", np.uint8([[10, 200]]))
    b = save("b.png", np.uint8([[15, 205]]))
    assert pxcmp.json("--rtol", 0.1, a, b)["changed"] == 1
    assert "integers" in pxcmp.error("--ulps", 1, a, b)
    assert "integers" in pxcmp.error("--ulps", 1, a, a)


@pytest.mark.parametrize("rule", [("--rtol", 0.1), ("--ulps", 1)])
@pytest.mark.parametrize("other", [("--block", 4), ("--perceptual", 0.1)])
def test_rules_that_judge_no_single_samples_refuse_them(pxcmp, pair, rule, other):
    image = pfm(np.ones((4, 4)))
    assert pxcmp.error(*rule, *other, *pair(image, image))


@pytest.mark.parametrize("rule", [("--rtol", 1e-6), ("--ulps", 4)])
def test_batches_and_streams_take_them(pxcmp, tmp_path, rule):
    random = np.random.default_rng(2)
    start = wide_range(random)
    (tmp_path / "frames").mkdir()
    for number in range(40):
        level = start * np.float32(2 if number >= 5 else 1)
        frame = stepped(level, random.integers(-2, 3, start.shape))
        (tmp_path / f"frames/{number:02}.pfm").write_bytes(pfm(frame))

    listed = b"frames/00.pfm\tframes/01.pfm\nframes/04.pfm\tframes/05.pfm\n"
    lines = pxcmp("batch", "--json", *rule, input=listed).stdout.splitlines()
    assert [json.loads(line)["status"] for line in lines[:2]] == ["within", "different"]
    assert pxcmp.json("converge", "--stable", 10, *rule, "frames")["converged_at"] == 5
    assert len(pxcmp("changes", *rule, "frames").stdout.splitlines()) == 1


def test_a_slow_loop_does_not_pass_for_settled_under_a_relative_tolerance(pxcmp, tmp_path):
    start = np.ones((4, 48), np.float32)
    start[:, 24:] = 2
    (tmp_path / "start.pfm").write_bytes(pfm(start))

    def steps(*rule):
        result = pxcmp.json("converge", "start.pfm", "--step", "diffuse", *rule)
        assert result["status"] == "converged"
        return result["steps"]

    # The values end at 1.5, so these are nearly one tolerance.
    assert steps("--rtol", 0.002) == pytest.approx(steps("-t", 0.003), rel=0.3)
