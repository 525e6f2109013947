"""Runs the recipes in docs/examples/batch under a real Slurm and a real GNU parallel.

    apt-get install slurmctld slurmd slurm-client parallel iproute2
    python3 -m pytest tests/cluster

It is outside the default suite, as it needs root and starts daemons, which end with the test.
PXCMP names the program (default build/pxcmp).
"""

import getpass
import os
import subprocess
import time
from pathlib import Path

import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("PXCMP", ROOT / "build/pxcmp")).resolve()
RECIPES = ROOT / "docs/examples/batch"
SEARCH_PATH = f"{PROGRAM.parent}:{os.environ['PATH']}:/usr/sbin"
FORMS = [("old", "new shots", "-t", "1"), ("batch", "list")]

# The daemons have no authentication, so they run in a network namespace that nothing can reach.
SLURM_CONF = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation={folder}
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=localhost Default=YES State=UP
"""


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    """The words that run a command on a one-node cluster with no network but its own loopback."""
    folder = tmp_path_factory.mktemp("slurm")
    (folder / "slurm.conf").write_text(SLURM_CONF.format(folder=folder, user=getpass.getuser()))
    settings = ["env", f"SLURM_CONF={folder}/slurm.conf", f"PATH={SEARCH_PATH}"]
    (folder / "spool").mkdir()
    # Slurm resolves no IPv4 name unless the host has some address besides 127.0.0.1.
    script = ("hostname localhost && ip link set lo up && ip address add 127.0.0.2/8 dev lo && "
              "echo ready && "
              "{ slurmctld -D -i & slurmd -D -N localhost & read -r; kill $(jobs -p); wait; }")
    with (open(folder / "log", "wb") as log,
          subprocess.Popen([*settings, "unshare", "--net", "--uts", "bash", "-c", script],
                           stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log) as daemons):
        assert daemons.stdout.readline() == b"ready\n", (folder / "log").read_text()
        inside = [*settings, "nsenter", f"--target={daemons.pid}", "--net", "--uts"]
        wait_until(lambda: subprocess.run([*inside, "sinfo", "-h", "-o%t"],
                                          capture_output=True).stdout == b"idle\n")
        yield inside
        # A job that is still ending would wait for ever for a controller that has gone.
        wait_until(lambda: not subprocess.check_output([*inside, "squeue", "-h"]))


@pytest.fixture
def run(tmp_path):
    """Runs a command in a folder that holds two folders of images and a list of them."""
    for side in ("old", "new shots"):
        (tmp_path / side).mkdir()
        for number in range(1 if side == "old" else 0, 40):
            level = number % 3 if side == "old" else 0
            Image.new("L", (9, 9), level).save(tmp_path / side / f"{number}.png")
    lines = (f"old/{number}.png\tnew shots/{number}.png\n" for number in range(1, 40))
    (tmp_path / "list").write_text("".join(lines))

    def command(*words):
        return subprocess.run(list(map(str, words)), cwd=tmp_path, capture_output=True, text=True,
                              env={"PATH": SEARCH_PATH, "HOME": tmp_path}, timeout=120)

    return command


@pytest.mark.parametrize("form", FORMS)
def test_a_slurm_job_array_equals_the_single_run(slurm, run, tmp_path, form):
    recipe = run(*slurm, RECIPES / "slurm.sh", 4, "results", *form)
    assert (recipe.returncode, recipe.stderr) == (1, "")
    merged = run("pxcmp", "report", "--json", *tmp_path.glob("results/*.jsonl"))
    assert merged.stdout == run("pxcmp", "--json", *form).stdout


def test_a_cancelled_task_never_passes(slurm, run, tmp_path):
    os.mkfifo(tmp_path / "stuck")
    (tmp_path / "list").write_text("old/1.png\told/1.png\n" * 3 + "old/1.png\tstuck\n")
    with subprocess.Popen([*slurm, RECIPES / "slurm.sh", "2", "results", "batch", "list"],
                          cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as recipe:
        try:
            results = [tmp_path / f"results/{index}.jsonl" for index in (1, 2)]
            wait_until(lambda: all(path.exists() for path in results) and
                       [path.read_text().count("\n") for path in results] == [3, 1])
        finally:
            run(*slurm, "scancel", "--name=pxcmp")
        assert b"results/2.jsonl: is cut short" in recipe.communicate(timeout=120)[1]
    assert recipe.returncode == 2


@pytest.mark.parametrize("form", FORMS)
def test_gnu_parallel_equals_the_single_run(run, form):
    recipe = run(RECIPES / "parallel.sh", 5, "results.jsonl", *form)
    assert (recipe.returncode, recipe.stderr) == (1, "")
    merged = run("pxcmp", "report", "--json", "results.jsonl")
    assert merged.stdout == run("pxcmp", "--json", *form).stdout


def test_gnu_parallel_leaves_names_as_they_are(run, tmp_path):
    name = "it's {} {.} {= 1 =} $HOME"
    (tmp_path / name).symlink_to("old")
    recipe = run(RECIPES / "parallel.sh", 2, "results.jsonl", "old", name, "--exclude", ":::")
    assert (recipe.returncode, recipe.stderr) == (0, "")
