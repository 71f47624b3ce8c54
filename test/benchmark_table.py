"""Print Convoy's results beside the published ones: benchmark_table.py [HISTORIES].

The rows are those of reference/published.csv, which names the source of each.
"""

import sys
from functools import cache

import numpy as np
from support import reference_rows, run, slab

BOX = {"problem": "stochastic-box"}
ENSEMBLE = {"method": "realizations", "histories_per_realization": 10}
NEAREST_POINT = {"method": "cops", "cops_points": 2}
CLOSURES = {
    "atomic_mix": {"method": "atomic-mix"},
    "lp": {"method": "cls"},
    "alg_b": {"method": "lrp"},
}
KEYS = {
    "1d": {
        **CLOSURES,
        "alg_c": {"method": "algorithm-c"},
        "benchmark": ENSEMBLE,
        "cops2": NEAREST_POINT,
        "cops3po": {"method": "cops"},
        "cops_memory0": {**NEAREST_POINT, "cops_memory": 0},
        "cops_memory1": {**NEAREST_POINT, "cops_memory": 1},
    },
    "rod": {"lp": {"geometry": "rod"}, "benchmark": {**ENSEMBLE, "geometry": "rod"}},
    "3d": {
        **{name: {**keys, **BOX} for name, keys in CLOSURES.items()},
        "benchmark": {**ENSEMBLE, **BOX},
        "boxpoisson": {**ENSEMBLE, **BOX, "tessellation": "box-poisson"},
    },
}


@cache
def results_for(geometry, method, case, thickness, histories):
    problem = slab(case, thickness=thickness, zones=1, **KEYS[geometry][method])
    return run(problem, "-n", histories)["results"]


def ours(row, histories):
    """Our mean and error for a published row, or None if we have no such method."""
    method, quantity = row["method"], row["quantity"]
    if row["statistic"] != "mean":
        # The errorless three-point CoPS estimates the true ensemble's variance.
        method = {"benchmark": "benchmark", "cops3po": "benchmark"}.get(method)
        quantity += "_" + row["statistic"]
    if method not in KEYS[row["geometry"]]:
        return None
    thickness = float(row["thickness"])
    results = results_for(row["geometry"], method, row["case"], thickness, histories)
    if quantity == "flux_integral":
        return tuple(thickness * results["flux"][key][0] for key in ("mean", "stderr"))
    return results[quantity]["mean"], results[quantity]["stderr"]


def published_error(row):
    """The stated uncertainty, with that of rounding. Where none is stated, that of a million
    histories is assumed, which is what the other papers in the table ran."""
    value = float(row["value"])
    digits, _, power = row["value"].lower().partition("e")
    rounding = 10.0 ** (int(power or 0) - len(digits.partition(".")[2])) / np.sqrt(12)
    stated = float(row["uncertainty"] or np.sqrt(abs(value * (1 - value)) / 1e6))
    return float(np.hypot(stated, rounding))


def why_untested(row):
    if row["note"]:
        return "suspect"
    if row["attributed_paper"] == "AdamsJQSRT1989":
        return "old table"
    return "see exact.csv" if row["method"] in ("lp", "atomic_mix") else ""


def deviation(row, estimate):
    return (estimate[0] - float(row["value"])) / np.hypot(estimate[1], published_error(row))


def main():
    histories = int(float(sys.argv[1])) if len(sys.argv) > 1 else 2_000_000
    order = ("geometry", "method", "statistic", "case", "thickness", "quantity")
    line = "{:4}{:13}{:18}{:5}{:>4} {:14}{:>12} {:>9} {:>11} {:>8} {:>6}  {} {}"
    print(
        line.format(
            "", *order[1:4], "cm", order[5], "published", "+-", "ours", "+-", "sigma", "", ""
        )
    )
    tested = []
    for row in sorted(reference_rows("published.csv"), key=lambda row: [row[key] for key in order]):
        estimate, remark = ours(row, histories), why_untested(row)
        columns = ["-", "", ""]
        if estimate:
            columns = [f"{estimate[0]:.5g}", f"{estimate[1]:.1e}", ""]
        if estimate and not remark:
            tested.append(deviation(row, estimate))
            columns[2] = f"{tested[-1]:+.1f}"
        stated = f"{float(row['uncertainty']):.1e}" if row["uncertainty"] else ""
        published = [f"{float(row['value']):.6g}", stated]
        names = [row[key] for key in order]
        print(
            line.format(*names, *published, *columns, row["attributed_paper"], remark), flush=True
        )
    print(
        f"\n{len(tested)} rows tested: rms {np.sqrt(np.mean(np.square(tested))):.2f} sigma,",
        end=" ",
    )
    print(f"largest {np.abs(tested).max():.1f}")


if __name__ == "__main__":
    main()
