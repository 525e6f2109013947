"""This builds the whole library again, so CI runs it and the default suite does not."""

import shutil

from conftest import ROOT, output


def test_a_project_fetches_the_last_commit_and_reads_an_exr(check_examples, tmp_path,
                                                            monkeypatch):
    if shutil.which("ccache"):
        monkeypatch.setenv("CMAKE_CXX_COMPILER_LAUNCHER", "ccache")
        monkeypatch.setenv("CCACHE_BASEDIR", str(tmp_path))
    commit = output("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    check_examples(f"-DPXCMP_REPOSITORY=file://{ROOT}", f"-DPXCMP_TAG={commit}", "-DPXCMP_CUDA=OFF")
