"""Times whole processes and prints tables, for every benchmark script."""

import math
import os
import platform
import shutil
import statistics
import subprocess
import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Command:
    """A program to time. Any other exit status is a failure, so an error is never timed."""

    arguments: Sequence[str | Path]
    statuses: Collection[int] = (0, 1)


def run_once(command: Command) -> float:
    """Seconds from the start of the process to its end, with its output thrown away."""
    arguments = [str(argument) for argument in command.arguments]
    program = shutil.which(arguments[0])
    if program is None:
        raise SystemExit(f"{arguments[0]}: no such program")
    silence = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in range(3)]
    environment = dict(os.environb)
    start = time.perf_counter()
    process = os.posix_spawn(program, arguments, environment, file_actions=silence)
    _, outcome = os.waitpid(process, 0)
    seconds = time.perf_counter() - start
    status = os.waitstatus_to_exitcode(outcome)
    if status not in command.statuses:
        raise SystemExit(f"{' '.join(arguments)}: exit status {status}")
    return seconds


def median_seconds(commands: Sequence[Command], budget: float = 2.0, least: int = 3) -> list[float]:
    """The median time of each command, after one warm-up.

    The commands take turns, so that a busy spell of the machine slows them alike, for about
    `budget` seconds in all and at least `least` rounds.
    """
    for command in commands:
        run_once(command)
    rounds: list[list[float]] = []
    deadline = time.perf_counter() + budget
    while len(rounds) < least or time.perf_counter() < deadline:
        rounds.append([run_once(command) for command in commands])
    return [statistics.median(times) for times in zip(*rounds)]


def peak_megabytes(command: Command) -> float:
    """The largest resident size. GNU time measures it, as a child of Python inherits Python's."""
    run = subprocess.run(["time", "--format=\n%M", *command.arguments], stdin=subprocess.DEVNULL,
                         stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    if run.returncode not in command.statuses:
        raise SystemExit(f"{command.arguments[0]}: exit status {run.returncode}")
    return int(run.stderr.split()[-1]) * 1024 / 1e6


def geometric_mean(values: Iterable[float]) -> float:
    return math.exp(statistics.fmean(map(math.log, values)))


def milliseconds(seconds: float) -> str:
    """Three significant digits, or all those before the point."""
    value = seconds * 1000
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f}"


def machine() -> str:
    """The processor and the cores that this process may use."""
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return f"{names[0] if names else platform.machine()}, {len(os.sched_getaffinity(0))} cores"


def print_row(*cells: object) -> None:
    """One row of a Markdown table, shown at once."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(*titles: str) -> None:
    print_row(*titles)
    print_row(*["---"] * len(titles))
