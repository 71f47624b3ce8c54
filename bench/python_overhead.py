"""What Python adds to a run: the time of convoy.run, less that of convoy_run within it.

So reading the input counts against Python, though C does it; and so does freeing the result.
"""

import statistics
import time
import warnings
from typing import Any

import convoy
from convoy._library import library
from timing import ROOT

CALLS = 500
TARGET_MS = 2.0


def overheads_ms(problem: Any, **keys: Any) -> list[float]:
    convoy_run = library.convoy_run
    in_c = 0.0

    def timed(*arguments: object) -> Any:
        nonlocal in_c
        start = time.perf_counter()
        status = convoy_run(*arguments)
        in_c = time.perf_counter() - start
        return status

    overheads = []
    vars(library)["convoy_run"] = timed
    for _ in range(CALLS):
        start = time.perf_counter()
        convoy.run(problem, histories=1000, threads=1, **keys).flux.mean.max()
        overheads.append(1e3 * (time.perf_counter() - start - in_c))
    vars(library)["convoy_run"] = convoy_run
    return overheads


def main() -> None:
    warnings.simplefilter("ignore", convoy.ConvoyWarning)  # of runs too short for sound errors
    path = ROOT / "examples/case1a.yaml"
    cases = {
        "case 1a, from its file": overheads_ms(path),
        "case 1a, from a dict": overheads_ms(convoy.check(path)),
        "with 10,000 zones": overheads_ms(path, zones=10_000, batches=10),
    }
    print(f"\n{'What Python adds to a run':<44}{'median, ms':>10}{'90%, ms':>11}{'target':>8}")
    for label, overheads in cases.items():
        median, high = statistics.median(overheads), statistics.quantiles(overheads, n=10)[-1]
        verdict = "" if median < TARGET_MS else "  missed"
        print(f"  {label:<42}{median:10.2f}{high:11.2f}{TARGET_MS:8.3g}{verdict}")


if __name__ == "__main__":
    main()
