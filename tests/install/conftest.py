"""Fixtures for using pxcmp from outside its checkout. PXCMP names the program in a build folder."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PXCMP", ROOT / "build/pxcmp")).resolve().parent
CASES = ROOT / "data/cases"


def output(*words, status=0, **options):
    run = subprocess.run(words, capture_output=True, text=True, **options)
    assert run.returncode == status, run.stdout + run.stderr
    return run.stdout


@pytest.fixture
def check_examples(tmp_path):
    """Builds the manual's examples as a project of their own, and checks what they print."""

    def check(*definitions):
        source = shutil.copytree(ROOT / "docs/examples/library", tmp_path / "project")
        built = tmp_path / "built"
        output("cmake", "-G", "Ninja", "-S", source, "-B", built, *definitions)
        output("cmake", "--build", built)
        assert output(built / "compare_views") == "1 changed, in G\n"
        pair = CASES / "exr_depth_channel_a.exr", CASES / "exr_depth_channel_b.exr"
        assert output(built / "compare_files", *pair, status=1) == "first at 14,1\n"
        pair = ROOT / "data/before.png", ROOT / "data/after.png"
        assert output(built / "show_difference", *pair, status=1, cwd=tmp_path) == "regions: 3\n"
        assert (tmp_path / "diff.png").read_bytes().startswith(b"\x89PNG")

    return check
