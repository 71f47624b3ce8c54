"""Measure what a sweep costs beyond transport: sweep.py BUILD. `make bench` runs this."""

import csv
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import ROOT, ROUNDS, output_of

TARGET_MILLISECONDS = 1.0


def measure(program: Path, threads: int, points: int, histories: float) -> tuple[float, ...]:
    """Wall seconds, the share of the cores kept busy, core milliseconds a point, and peak MiB."""
    with tempfile.TemporaryDirectory() as folder:
        command: list[object] = [program, "sweep", ROOT / "examples/case1a.yaml", "-n", histories]
        command += ["--vary", f"thickness=1:10:{points}", "--backend", "cpu", "-o", "sweep.h5"]
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        show = [str(program), "show", "sweep.h5", "--csv", "sweep.csv"]
        subprocess.run(show, cwd=folder, stdout=subprocess.DEVNULL, check=True)
        with open(Path(folder) / "sweep.csv", newline="") as file:
            transport = sum(float(row["point_transport_seconds"]) for row in csv.DictReader(file))
    # Every core counts as taken for the whole command, so an idle one is overhead too.
    busy = (usage.ru_utime + usage.ru_stime) / (wall * threads)
    return wall, busy, 1e3 * (wall * threads - transport) / points, usage.ru_maxrss / 1024


def main(program: Path) -> None:
    threads = output_of([program, "info", "--json"])["threads"]
    print(
        f"\nSweeps of case 1a on {threads} threads; the target is {TARGET_MILLISECONDS} ms a point"
    )
    print("   points  histories   seconds  cores busy  ms a point beyond transport  peak MiB")
    for points, histories, rounds in ((1000, 1e3, ROUNDS), (1000, 1e5, ROUNDS), (100000, 1e3, 1)):
        samples = [measure(program, threads, points, histories) for _ in range(rounds)]
        wall, busy, overhead, memory = map(statistics.median, zip(*samples, strict=True))
        verdict = "" if overhead < TARGET_MILLISECONDS else "  missed"
        figures = f"{wall:10.2f}{busy:12.0%}{overhead:29.2f}{memory:10.0f}"
        print(f"{points:9}{histories:11.0f}{figures}{verdict}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve() / "convoy")
