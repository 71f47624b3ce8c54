"""Time the stochastic methods, and weigh variance reduction: methods.py BUILD."""

import statistics
import sys
from pathlib import Path
from typing import Any

from slab import slab
from timing import ROUNDS, compare, convoy_output, convoy_rate, heading

BOX = {"problem": "stochastic-box"}
REALIZATIONS = {"method": "realizations"}
# A label, the keys that differ from plain cls, and the least share of its rate that is wanted.
METHODS: list[tuple[str, dict[str, Any], float | None]] = [
    ("atomic-mix", {"method": "atomic-mix"}, None),
    ("lrp", {"method": "lrp"}, 0.5),
    ("realizations", REALIZATIONS, 0.5),
    ("cops", {"method": "cops", "histories": 1e6}, 0.1),
    ("algorithm-c", {"method": "algorithm-c", "histories": 2e6}, None),
    ("cls in a rod (general kernels)", {"geometry": "rod", "histories": 2e6}, None),
    ("box, cls", {**BOX, "histories": 2e6}, None),
    ("box, realizations", {**BOX, **REALIZATIONS, "histories": 2e5}, None),
]
# A case and its keys, the result that is watched, and the technique.
TECHNIQUES: list[tuple[str, dict[str, Any], str, dict[str, Any]]] = [
    ("1c", {"thickness": 10}, "transmission", {"implicit_capture": True}),
    ("1c", {"thickness": 30}, "transmission", {"weight_windows": "auto"}),
    ("2b", {"thickness": 1}, "transmission", {"source_sampling": "stratified"}),
    ("2b", {"thickness": 1}, "transmission", {"source_sampling": "antithetic"}),
    ("1a", REALIZATIONS, "reflection", {"control": "lrp"}),
    ("2a", REALIZATIONS, "reflection", {"control": "lrp"}),
    ("2a", {**REALIZATIONS, "histories_per_realization": 1000}, "reflection", {"control": "lrp"}),
]


def merit_and_variance(build: Path, problem: dict[str, Any], name: str) -> tuple[float, float]:
    outputs = [convoy_output(build, problem, "--seed", seed) for seed in range(ROUNDS)]
    return (
        statistics.median(output["arrays"][f"{name}_figure_of_merit"] for output in outputs),
        statistics.median(output["results"][name]["stderr"] ** 2 for output in outputs),
    )


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    heading("Case 1a, against cls")
    for label, keys, target in METHODS:
        compare(
            label, convoy_rate(build, slab("1a", **keys)), convoy_rate(build, slab("1a")), target
        )
    print("\nVariance reduction, against none: variance is divided by, and merit multiplied by")
    for case, keys, name, technique in TECHNIQUES:
        problem = slab(case, **{"histories": 1e6, "zones": 10, **keys})
        merit, variance = merit_and_variance(
            build, {**problem, "variance_reduction": technique}, name
        )
        analog_merit, analog_variance = merit_and_variance(build, problem, name)
        gains = f"{analog_variance / variance:8.3g}{merit / analog_merit:8.3g}"
        print(f"{gains}  {name} of case {case}, {keys}, {technique}")


if __name__ == "__main__":
    main()
