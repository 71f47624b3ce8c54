"""Continuous-energy models against OpenMC's results, with the library that those were made from.

Each model's results are in reference/continuous, and so is the model, unless it is an example.
"""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from neutronics_support import comparable_deviations, summary
from support import ROOT, assert_consistent, run

pytestmark = [pytest.mark.statistical, pytest.mark.long]

EXAMPLES, STORED = ROOT / "examples/continuous", ROOT / "test/reference/continuous"


@pytest.fixture
def results_of(request):
    if not (data := request.config.getoption("--data")):
        pytest.skip("needs DATA, a folder with nuclear-data/cross_sections.xml")
    library = {"OPENMC_CROSS_SECTIONS": str(Path(data) / "nuclear-data/cross_sections.xml")}

    def results(name, *options):
        model = EXAMPLES / name if (EXAMPLES / name).is_dir() else STORED / f"{name}.xml"
        return run(model, *options, env=os.environ | library)["results"]

    return results


def reference(name):
    return json.loads((STORED / f"{name}.json").read_text())


@pytest.mark.parametrize("name", sorted(path.stem for path in STORED.glob("*.json")))
def test_against_openmc(name, results_of):
    ours, theirs = results_of(name), reference(name)["results"]
    assert theirs.keys() <= ours.keys()
    z = comparable_deviations(ours, theirs)
    k = "k {mean:.5f} +- {stderr:.5f}, ".format(**ours["k"]) if "k" in ours else ""
    print(f"\n{name}: {k}{summary(z.values())}")
    assert_consistent(z.values())


@pytest.mark.parametrize("name", ["godiva", "jezebel"])
def test_k_within_30_pcm(name, results_of):
    ours = results_of(name, "-n", 100_000, "--batches", 1020, "--inactive", 20)["k"]
    theirs = reference(name)["long_run"]["k"]
    print("\n{}, at length: k {mean:.6f} +- {stderr:.6f}".format(name, **ours))
    assert np.hypot(ours["stderr"], theirs["stderr"]) < 15e-5
    assert ours["mean"] == pytest.approx(theirs["mean"], abs=30e-5)
