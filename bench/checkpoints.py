"""What checkpoints cost: checkpoints.py BUILD

Resuming a finished run sets it up, loads it and saves a checkpoint, so its time bounds that of
one. Then runs that ask for a checkpoint every second alternate with runs that take none.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import ROOT, compare, heading, output_of

C5G7 = ROOT / "examples/neutronics/c5g7-2d"
SLAB = ROOT / "examples/case1a.yaml"
DEFAULT_INTERVAL = 180

# Short runs, whose files are those of long ones.
STATES: dict[str, list[object]] = {
    "slab, 100 zones": [SLAB, "-n", 1e4],
    "slab, 1e6 bins": [SLAB, "-n", 1e4, "--batches", 10, "--set", "zones=333333"],
    "C5G7, 1e5 sites": [C5G7, "-n", 1e5, "--batches", 3, "--inactive", 1],
    "C5G7, 1e7 sites": [C5G7, "-n", 1e7, "--batches", 1, "--inactive", 0],
}
RUNS: dict[str, list[object]] = {
    "slab": [SLAB, "-n", 1e8],
    "C5G7": [C5G7, "-n", 1e5, "--batches", 100, "--inactive", 20],
}


def seconds_of(*command: object) -> float:
    start = time.perf_counter()
    subprocess.run([str(word) for word in command], capture_output=True, check=True)
    return time.perf_counter() - start


def print_cost(program: Path, name: str, problem: list[object], file: Path) -> None:
    seconds_of(program, "run", *problem, "-o", file)
    seconds = statistics.median(seconds_of(program, "resume", file) for _ in range(3))
    megabytes = file.stat().st_size / 1e6
    print(f"  {name:<20}{megabytes:9.2f}{seconds:10.3f}{seconds / DEFAULT_INTERVAL:12.3%}")


def print_rates(program: Path, name: str, problem: list[object], file: Path) -> None:
    def rate(interval: object) -> float:
        command = [program, "run", *problem, "--json", "-o", file, "--checkpoint", interval]
        return float(output_of(command)["histories_per_second"])

    compare(name, lambda: rate(1), lambda: rate("never"), 0.99)


def main() -> None:
    program = Path(sys.argv[1]) / "convoy"
    # Not in /tmp, which may be memory.
    with tempfile.TemporaryDirectory(dir=sys.argv[1]) as folder:
        file = Path(folder, "run.h5")
        print(f"\n{'set up, load and save':<22}{'MB':>9}{'seconds':>10}{'of 3 min':>12}")
        for name, problem in STATES.items():
            print_cost(program, name, problem, file)
        heading("--checkpoint 1s against never")
        for name, problem in RUNS.items():
            print_rates(program, name, problem, file)


if __name__ == "__main__":
    main()
