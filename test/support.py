"""Running the program under test, and comparing its results with reference values."""

import csv
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from reference.lp_exact import CASES
from scipy import stats

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("CONVOY_BUILD", ROOT / "build"))
PROGRAM = BUILD / "convoy"
CASE_1A = ROOT / "examples/case1a.yaml"
SCALARS = ("reflection", "transmission", "absorption")
SCHEDULERS = ["history", "event", "event-classic", "hybrid"]


def convoy(*arguments, status=0, program=PROGRAM, **options):
    done = subprocess.run(
        [program, *map(str, arguments)], capture_output=True, text=True, timeout=3600, **options
    )
    assert done.returncode == status, done.stderr
    return done


def at_length(*values):
    """A case of a parametrized test that runs only with --long."""
    return pytest.param(*values, marks=pytest.mark.long)


def refusal(*arguments, status=2):
    """The one line that a refused command prints."""
    done = convoy(*arguments, status=status)
    assert done.stdout == ""
    assert done.stderr.count("\n") == 1, done.stderr
    return done.stderr


def run(problem, *arguments, **options):
    """Run a file or a dict, and return the JSON output."""
    if isinstance(problem, dict):
        options["input"], problem = json.dumps(problem), "/dev/stdin"
    done = convoy("run", problem, "--json", "--no-output", *arguments, **options)
    return json.loads(done.stdout)


def peak_megabytes(problem, *arguments):
    """ru_maxrss would count the Python process that the run was forked from."""
    Path("measured.json").write_text(json.dumps(problem))
    command = [PROGRAM, "run", "measured.json", *map(str, arguments)]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    kilobytes = 0
    while child.poll() is None:
        _, found, rest = Path(f"/proc/{child.pid}/status").read_text().partition("VmHWM:")
        kilobytes = int(rest.split()[0]) if found else kilobytes
    assert child.returncode == 0 and kilobytes > 0
    return kilobytes / 1000


def slab(materials, **keys):
    """A slab input, from the name of a benchmark case or six numbers in lp_exact's order."""
    numbers = CASES[materials] if isinstance(materials, str) else materials
    names = ("total", "scattering_ratio", "mean_chord")
    listed = [dict(zip(names, numbers[i::2], strict=True)) for i in range(2)]
    return {"problem": "stochastic-slab", "method": "cls", "materials": listed, **keys}


def reference_rows(name, **wanted):
    with open(ROOT / "test/reference" / name, newline="") as file:
        rows = csv.DictReader(file)
        return [row for row in rows if all(row[key] == str(wanted[key]) for key in wanted)]


def z_scores(estimate, expected, expected_error=0.0):
    """Deviations in standard errors. Reference values are good to 1e-7, which sets a floor."""
    mean, error = np.ravel(estimate["mean"]), np.ravel(estimate["stderr"])
    expected = np.ravel(expected)
    spread = np.sqrt(error**2 + np.ravel(expected_error) ** 2 + (1e-7 * expected) ** 2)
    return (mean - expected) / np.maximum(spread, 1e-300)


def assert_consistent(z, batches=100):
    """A right program fails this once in 10,000 seeds (Bonferroni's bound on Student's t)."""
    z = np.concatenate([np.ravel(part) for part in z])
    limit = stats.t.isf(0.5e-4 / z.size, batches - 1)
    assert np.abs(z).max() < limit, f"a deviation of {np.abs(z).max():.1f} standard errors"


def deviations(results, exact):
    """The z scores of a slab's results, for each that an exact solution has."""
    if "flux0" in exact:
        exact = {**exact, "material_flux": [exact["flux0"], exact["flux1"]]}
    return [z_scores(results[name], exact[name]) for name in results if name in exact]


def tabulated(row):
    """A row of exact.csv, in the form that lp_exact gives."""
    exact = {name: float(row[name]) for name in SCALARS}
    for name in ("flux", "flux0", "flux1"):
        exact[name] = [float(row[f"{name}_{zone}"]) for zone in range(10)]
    return exact


def assert_agree(first, second, names=(*SCALARS, "flux")):
    """Two independent runs of one physical problem."""
    assert_consistent([z_scores(first[n], second[n]["mean"], second[n]["stderr"]) for n in names])


def mixture(totals, ratios, fractions, correlation_length, thickness, **each):
    """A region's keys. Each further keyword gives one value for every material."""
    columns = {"total": totals, "scattering_ratio": ratios, "fraction": fractions, **each}
    rows = zip(*columns.values(), strict=True)
    materials = [dict(zip(columns, row, strict=True)) for row in rows]
    return {
        "thickness": thickness,
        "correlation_length": correlation_length,
        "materials": materials,
    }
