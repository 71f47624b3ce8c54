"""Time the slab against the serial baseline: slab.py BUILD. `make bench` runs this."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from timing import ROOT, Measure, compare, convoy_rate, heading, output_of

# The Adams-Larsen-Pomraning suite: (total, mean chord) and scattering ratio, by material.
MIXTURES = {
    "1": ((10 / 99, 0.99), (100 / 11, 0.11)),
    "2": ((10 / 99, 9.9), (100 / 11, 1.1)),
    "3": ((2 / 101, 5.05), (200 / 101, 5.05)),
}
RATIOS = {"a": (0.0, 1.0), "b": (1.0, 0.0), "c": (0.9, 0.9)}
LAYOUTS = ((1, 100, 15), (100, 100, 5), (1, 1, 5))  # cells, zones, and the target with AVX-512


def slab(case: str, **keys: object) -> dict[str, Any]:
    materials = [
        {"total": total, "scattering_ratio": ratio, "mean_chord": chord}
        for (total, chord), ratio in zip(MIXTURES[case[0]], RATIOS[case[1]], strict=True)
    ]
    defaults = {"problem": "stochastic-slab", "method": "cls", "thickness": 10, "zones": 100}
    return {**defaults, "materials": materials, "histories": 1e7, **keys}


def baseline_rate(build: Path, problem: dict[str, Any]) -> Measure:
    names = ("total", "scattering_ratio", "mean_chord")
    numbers = [material[name] for name in names for material in problem["materials"]]
    command = [build / "slab_baseline", 5e5, problem["zones"], problem["thickness"], *numbers]
    return lambda: float(output_of(command)["histories_per_second"])


def against_baseline(build: Path) -> None:
    widest = output_of([build / "convoy", "info", "--json"])["vector"]
    for vector, share in {"avx512": 1.0, "avx2": 0.6}.items():
        if widest in (vector, "avx512"):
            heading(f"Case 1a, {vector}, against the baseline")
            for cells, zones, target in LAYOUTS:
                problem = slab("1a", cells=cells, zones=zones)
                ours = convoy_rate(build, problem, "--vector", vector)
                label = f"{cells} cells, {zones} zones"
                compare(label, ours, baseline_rate(build, problem), target * share)
    heading("Other slabs, 100 zones, against the baseline")
    others = [*[(n + k, 10.0) for n in MIXTURES for k in RATIOS][1:], ("1a", 0.1), ("1a", 1.0)]
    for case, thickness in others:
        problem = slab(case, thickness=thickness)
        ours = convoy_rate(build, problem)
        compare(f"case {case}, {thickness:g} cm", ours, baseline_rate(build, problem))


def against_ourselves(build: Path) -> None:
    heading("Schedulers, against our own history")
    runs = [("event", "1a", 100), ("hybrid", "1a", 1), ("event-classic", "1a", 1)]
    for scheduler, case, cells in [("event", n + k, 1) for n in MIXTURES for k in RATIOS] + runs:
        problem = slab(case, cells=cells, histories=1e6)
        ours, history = (
            convoy_rate(build, problem, "--scheduler", s) for s in (scheduler, "history")
        )
        label = f"{scheduler}, case {case}, {cells} cells"
        compare(label, ours, history, 2.5 if scheduler == "event" else None)
    heading("Threads")
    problem = slab("1a", histories=1e8)
    two, one = (convoy_rate(build, problem, "--threads", threads) for threads in (2, 1))
    compare("two against one", two, one, 1.85)


def small_run(build: Path) -> None:
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        command = [str(build / "convoy"), "run", str(ROOT / "examples/case1a.yaml"), "-n", "1000"]
        for _ in range(21):
            start = time.perf_counter()
            subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
            seconds.append(time.perf_counter() - start)
    print(f"\n1,000 histories, start to saved file: {1e3 * statistics.median(seconds):.1f} ms")


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    print(json.dumps(output_of([build / "convoy", "info", "--json"])))
    against_baseline(build)
    against_ourselves(build)
    small_run(build)


if __name__ == "__main__":
    main()
