"""The lines that docs/batches.md gives for git, with real git."""

import os
import shlex
import subprocess

import numpy as np
import pytest

BLACK = np.zeros((6, 8, 3), np.uint8)
CHANGE = "differ: first at 0,0 (R 0 vs 9); 48 pixels (100.00%), max 9, in 8x6+0+0"
LINES = [f"a/-dash.png b/-dash.png {CHANGE}", "added.png: added", "deleted.png: deleted",
         f"a/z last.png b/z last.png {CHANGE}"]


@pytest.fixture
def git(pxcmp, save, data):
    """A repository with staged changes to its images, one of which is damaged."""
    environment = {"PATH": f"{pxcmp.path.parent}:{os.environ['PATH']}", "HOME": str(pxcmp.folder),
                   "GIT_CONFIG_NOSYSTEM": "1"}

    def run(command, documented=False):
        assert not documented or command in (data.parent / "docs/batches.md").read_text()
        return subprocess.run(shlex.split(command), cwd=pxcmp.folder, env=environment, check=True,
                              capture_output=True, text=True, timeout=120)

    run("git init -q")
    for name in ("-dash.png", "damaged.png", "z last.png"):
        save(name, BLACK)
    save("deleted.png", np.random.default_rng(1).integers(0, 255, (20, 20), np.uint8))
    run("git add -A")
    run("git -c user.name=test -c user.email=test@example.org commit -qm first")
    for name in ("-dash.png", "added.png", "z last.png"):
        save(name, BLACK + 9)
    (pxcmp.folder / "damaged.png").write_bytes(b"")
    (pxcmp.folder / "deleted.png").unlink()
    run("git add -A")
    return run


def use_driver(git, folder):
    git("git config diff.pxcmp.command 'pxcmp --git --'", documented=True)
    (folder / ".gitattributes").write_text("*.png diff=pxcmp\n")


def test_the_diff_driver_reports_every_image(git, tmp_path):
    use_driver(git, tmp_path)
    run = git("git diff HEAD")
    assert run.stdout.splitlines() == LINES
    assert run.stderr == "pxcmp: b/damaged.png: file is empty\n"


def test_the_diff_driver_shows_both_names_of_a_renamed_image(git, tmp_path):
    use_driver(git, tmp_path)
    git("git reset -q --hard")
    git("git mv deleted.png moved.png")
    assert git("git diff HEAD").stdout.startswith("a/deleted.png b/moved.png: same")


def test_difftool_reports_every_image(git):
    run = git("git difftool -y -x 'pxcmp --git --' HEAD -- '*.png'", documented=True)
    assert run.stdout.splitlines() == LINES
    assert run.stderr == "pxcmp: b/damaged.png: file is empty\n"


def test_a_folder_diff_matches_the_images_by_name(git):
    git("git config difftool.pxcmp.cmd 'pxcmp --git -- \"$LOCAL\" \"$REMOTE\"'")
    assert git("git difftool -t pxcmp --dir-diff HEAD").stdout.splitlines()[-1] == (
        "5 pairs: 2 different, 1 only in the first, 1 only in the second, 1 error")


def test_a_second_name_may_come_without_a_note(pxcmp, save):
    version = [save("a.png", BLACK), "0" * 40, "100644"]
    run = pxcmp("--git", "--", "old.png", *version, *version, "new.png")
    assert run.stdout.startswith("a/old.png b/new.png: same")


def test_operands_that_are_not_gits_are_refused(pxcmp):
    assert pxcmp.error("--git", "a", "b", "c").startswith("--git takes")
