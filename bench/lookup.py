"""Time cross-section lookups: lookup.py BUILD [XSBENCH]. `make bench-lookup` runs this.

XSBENCH is the path of XSBench's OpenMP program, which is then timed beside Convoy.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from timing import compare, convoy_rate, heading

SEARCHES = ("binary", "hash", "union", "cascade")
LOOKUPS, UNSORTED_LOOKUPS = 17_000_000, 500_000
TARGET_RATIO, TARGET_MEGABYTES = 2, 600


def workload(size: str, **keys: object) -> dict[str, Any]:
    return {"problem": "xs-lookup", "size": size, "lookups": LOOKUPS, **keys}


def measure(build: Path, problem: dict[str, Any], scheduler: str) -> dict[str, Any]:
    """A run's output, with its peak memory."""
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder) / "input.json", Path(folder) / "output.json"
        source.write_text(json.dumps(problem))
        command = [str(build / "convoy"), "run", str(source), "--json", "--no-output"]
        command += ["--backend", "cpu", "--threads", "1", "--scheduler", scheduler]
        with output.open("w") as file:
            process = subprocess.Popen(command, stdout=file)
            _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        return {**json.loads(output.read_text()), "peak_megabytes": usage.ru_maxrss * 1024 / 1e6}


def compare_searches(build: Path, size: str) -> None:
    print(f"\nThe {size} workload on one thread; the default's target is {TARGET_MEGABYTES} MB")
    print("  search   sorted, M/s  history, M/s  search MB  set-up s  peak MB        checksum")
    for search in SEARCHES:
        ours = measure(build, workload(size, search=search), "hybrid")
        alone = measure(build, workload(size, search=search, lookups=UNSORTED_LOOKUPS), "history")
        rates = [out["histories_per_second"] / 1e6 for out in (ours, alone)]
        costs = f"{ours['search_megabytes']:11.0f}{ours['search_setup_seconds']:10.2f}"
        print(
            f"  {search:<8}{rates[0]:12.2f}{rates[1]:14.2f}{costs}"
            f"{ours['peak_megabytes']:9.0f}{ours['checksum']:16}"
        )


def xsbench_rate(program: Path, size: str, grid: str) -> float:
    """Its sorted kernel. It exits with 1 unless the checksum is that of its default run."""
    command = [str(program), "-t", "1", "-m", "event", "-k", "1", "-s", size, "-G", grid]
    done = subprocess.run([*command, "-l", str(LOOKUPS)], capture_output=True, text=True)
    rate = re.search(r"Lookups/s: +([\d,]+)", done.stdout)
    if not rate:
        sys.exit(f"{program} printed no rate:\n{done.stdout}{done.stderr}")
    return float(rate[1].replace(",", ""))


def main(build: Path, xsbench: Path | None) -> None:
    for size in ("small", "large"):
        compare_searches(build, size)
    if not xsbench:
        return
    heading("Against XSBench's sorted kernel")
    for size, target in (("small", None), ("large", TARGET_RATIO)):
        theirs = {g: partial(xsbench_rate, xsbench, size, g) for g in ("hash", "unionized")}
        best = max((rate(), grid) for grid, rate in theirs.items())[1]
        ours = convoy_rate(build, workload(size))
        compare(f"{size}; its faster grid is {best}", ours, theirs[best], target)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve() if sys.argv[2:] else None)
