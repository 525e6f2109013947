#!/usr/bin/env python3
"""Times comparisons of images that are already on the GPU, against PyTorch, Thrust and CUB.

    python3 tests/bench/resident.py build/bin/gpu_bench
"""

import argparse
import csv
import statistics
import subprocess
import time

import torch

POOL_BYTES = 1 << 30


def torch_equal_microseconds(image_bytes: int, floats: bool, equal: bool) -> float:
    """The median time of torch.equal, over pairs used in turn so that none is in the L2 cache."""
    shape = (POOL_BYTES // image_bytes, image_bytes // (4 if floats else 1))
    if floats:
        a = torch.rand(shape, device="cuda")
    else:
        a = torch.randint(0, 255, shape, dtype=torch.uint8, device="cuda")
    b = a.clone()
    if not equal:
        b[:, -1] += 1
    pairs = list(zip(a, b))
    torch.cuda.synchronize()
    times = []
    for turn in range(301 if len(pairs) > 4 else 13):
        one, other = pairs[turn % len(pairs)]
        start = time.perf_counter()
        answer = torch.equal(one, other)
        times.append(time.perf_counter() - start)
        assert answer == equal
    return statistics.median(times[2:]) * 1e6


def against(ours: float, theirs: float) -> str:
    return f"{theirs:.1f} ({theirs / ours:.1f}x)"


def table_row(case: dict[str, str]) -> list[str]:
    first, full = float(case["first"]), float(case["statistics"])
    searched = case["content"] != "all different"
    cells = [case["format"], case["size"], case["content"], case["first"]]
    if searched:
        peer = torch_equal_microseconds(
            int(case["bytes"]), "float" in case["format"], case["content"] == "equal"
        )
        cells += [against(first, peer), against(first, float(case["thrust"]))]
    else:
        cells += ["", ""]
    cells += [case["statistics"], against(full, float(case["cub"]))]
    times = [first, full] if searched else [full]
    shares = ", ".join(f"{float(case['copy']) / each:.0%}" for each in times)
    return [*cells, shares if case["size"] == "1 GiB" else ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpu_bench", help="the program built from resident/gpu_bench.cpp")
    lines = subprocess.check_output([parser.parse_args().gpu_bench], text=True).splitlines()
    print(torch.cuda.get_device_name(), "with PyTorch", torch.__version__, end="\n\n")
    print("| Format | Size | Pair | First change, µs | torch.equal | thrust::mismatch", end="")
    print(" | Statistics, µs | CUB | Of copy bandwidth |")
    print("| --- " * 3 + "| --: " * 6 + "|")
    for case in csv.DictReader(lines, delimiter="\t"):
        print("|", " | ".join(table_row(case)), "|")


if __name__ == "__main__":
    main()
