"""The commands of docs/checking-a-kernel.md print what it says."""

import re
import shlex
import subprocess

import numpy as np
import pytest
from conftest import ON_GPU, PROGRAM, ROOT

GUIDE = (ROOT / "docs/checking-a-kernel.md").read_text()


@pytest.fixture
def reference(tmp_path, monkeypatch):
    """Runs the guide's Python, and returns its variables."""
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search(r"```python\n(.*?)```", GUIDE, re.DOTALL)[1], names)
    return names


def test_each_command_prints_what_the_guide_shows(pxcmp, reference, tmp_path):
    padded = np.pad(reference["image"].astype(np.float32), [(0, 0), (1, 1), (0, 0)])
    blurred = (padded[:, :-2] + padded[:, 1:-1] + padded[:, 2:]) / np.float32(3)
    np.pad(blurred.reshape(400, -1), [(0, 0), (0, 120)], constant_values=np.nan).tofile("gpu.bin")
    commands = re.findall(r"^\$ pxcmp (.*)\n((?:[^$`].*\n)*)", GUIDE, re.MULTILINE)
    assert len(commands) >= 4
    for words, printed in commands:
        run = pxcmp(*shlex.split(words.replace("$RAW", "600x400:f32x3,pitch=7680")))
        assert (run.stdout, run.stderr) == (printed, "")
    assert (tmp_path / "border.png").exists()


@pytest.mark.any_device
@pytest.mark.skipif(not ON_GPU, reason="needs a GPU")
def test_the_real_kernel_is_wrong_only_at_the_border(pxcmp, reference):
    raw = subprocess.check_output([PROGRAM.parent / "bin/blur"], text=True).strip()
    result = pxcmp.json("expected.npy", "gpu.bin", "--raw", raw, "--rtol", "1e-6", "--regions")
    boxes = sorted(region["box"] for region in result["regions"])
    assert boxes == [[0, 0, 1, 400], [599, 0, 1, 400]]
