"""Random models against OpenMC: its stored results for a few, and with --openmc for many more."""

import json

import pytest
from neutronics_support import OPENMC_UNDERSTATES_BY, TRACKINGS, comparable_deviations, summary
from openmc_results import STORED, fingerprint, run_openmc
from random_models import random_model
from support import assert_consistent

pytestmark = pytest.mark.statistical

STORED_SEEDS = sorted(int(path.stem) for path in STORED.glob("*.json"))


def deviations(seed, tracking, theirs, share):
    """Ours runs `share` times OpenMC's histories."""
    model = random_model(seed, names_track_length=tracking == "surface")
    model.settings["particles"] = int(model.settings["particles"] * share)
    ours = model.run("--set", f"tracking={tracking}")["results"]
    assert theirs.keys() - {"k_track_length"} <= ours.keys()
    z = comparable_deviations(ours, theirs, OPENMC_UNDERSTATES_BY if "k" in ours else 1)
    if model.settings.get("survival_biasing"):
        z.pop("k", None)  # two of OpenMC's estimators are then one, and their joint error is wrong
    return z


def stored(seed):
    results = json.loads((STORED / f"{seed}.json").read_text())
    assert results.pop("fingerprint") == fingerprint(random_model(seed)), "run openmc_results.py"
    return results


@pytest.mark.parametrize("tracking", TRACKINGS)
@pytest.mark.parametrize("seed", STORED_SEEDS)
def test_against_stored_results(seed, tracking, effort):
    z = deviations(seed, tracking, stored(seed), 0.4 if effort == 1 else 4)
    assert_consistent(z.values(), 30)


@pytest.mark.long
def test_against_openmc(request):
    program = request.config.getoption("--openmc")
    if program is None:
        pytest.skip("needs OPENMC=PATH")
    found = {}
    for seed in range(66):
        theirs = run_openmc(program, random_model(seed))
        for tracking in TRACKINGS:
            z = deviations(seed, tracking, theirs, 2).values()
            print(f"\nmodel {seed}, {tracking}: {summary(z)}", end="")
            found.setdefault((tracking, "k" in theirs), []).extend(z)
    for (tracking, has_k), z in found.items():
        print(f"\n{'eigenvalue' if has_k else 'fixed source'}, {tracking}: {summary(z)}", end="")
    assert_consistent([part for z in found.values() for part in z], 50)
