"""This builds the whole library again, so CI runs it and the default suite does not."""

from conftest import ROOT, output


def test_a_project_fetches_the_last_commit_and_reads_an_exr(check_examples):
    commit = output("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    check_examples(f"-DPXCMP_REPOSITORY=file://{ROOT}", f"-DPXCMP_TAG={commit}", "-DPXCMP_CUDA=OFF")
