"""Run programs side by side, and print their ratios against targets."""

import json
import statistics
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
ROUNDS = 5
Measure = Callable[[], float]


def output_of(command: Sequence[object], text: str | None = None) -> dict[str, Any]:
    """Short runs warn of their poor statistics, so stderr is shown only on a failure."""
    words = [str(word) for word in command]
    done = subprocess.run(words, input=text, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(words)} failed:\n{done.stderr}")
    output: dict[str, Any] = json.loads(done.stdout)
    return output


def convoy_output(build: Path, problem: dict[str, Any], *options: object) -> dict[str, Any]:
    """A run on one thread of the CPU, unless the options say otherwise."""
    command = [build / "convoy", "run", "/dev/stdin", "--json", "--no-output", "--backend", "cpu"]
    return output_of([*command, "--threads", 1, *options], json.dumps(problem))


def convoy_rate(build: Path, problem: dict[str, Any], *options: object) -> Measure:
    return lambda: float(convoy_output(build, problem, *options)["histories_per_second"])


def heading(title: str) -> None:
    print(f"\n{title:<44}{'ours, M/s':>10}{'other, M/s':>11}{'ratio':>8}{'range':>14}{'target':>8}")


def compare(label: str, ours: Measure, other: Measure, target: float | None = None) -> None:
    """The two alternate, so that a drift in the machine's speed falls on both."""
    rates = [(ours(), other()) for _ in range(ROUNDS)]
    ratios = [a / b for a, b in rates]
    ratio = statistics.median(ratios)
    medians = [statistics.median(column) / 1e6 for column in zip(*rates, strict=True)]
    spread = f"{min(ratios):.2f}-{max(ratios):.2f}"
    verdict = "" if target is None else f"{target:8.3g}" + ("" if ratio >= target else "  missed")
    print(f"  {label:<42}{medians[0]:10.2f}{medians[1]:11.2f}{ratio:8.2f}{spread:>14}{verdict}")
