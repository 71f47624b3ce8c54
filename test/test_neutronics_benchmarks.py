"""The example models, against OpenMC's results and published ones."""

import functools
import json

import numpy as np
import pytest
from neutronics_support import (
    EXAMPLES,
    OPENMC_UNDERSTATES_BY,
    TRACKINGS,
    comparable_deviations,
    summary,
)
from support import ROOT, assert_consistent, run, z_scores

pytestmark = pytest.mark.statistical

# Particles in a generation, and active and inactive generations: quickly, and at length.
RUNS = {
    "archer-slab": ((2000, 150, 60), (100_000, 1000, 150)),
    "c5g7-2d": ((2000, 50, 30), (100_000, 1200, 100)),
    "c5g7-3d": ((2000, 50, 40), (100_000, 400, 120)),
    "c5g7-pin": ((1000, 50, 5), (50_000, 200, 10)),
    "hex-assembly": ((1000, 50, 10), (50_000, 200, 30)),
    "kobayashi-3ii": ((4000, 50, 0), (200_000, 200, 0)),
    "sood-PUa-1-1-SL": ((5000, 50, 10), (100_000, 500, 20)),
    "sood-PUb-1-0-SP": ((5000, 50, 10), (100_000, 500, 20)),
    "sood-U-2-0-SP": ((5000, 50, 10), (100_000, 500, 20)),
    "sood-Ua-1-0-CY": ((5000, 50, 10), (100_000, 500, 20)),
}
DEGREES = 20  # about the fewest that errors allowing for correlation rest on, in the quick runs


def reference(name):
    return json.loads((ROOT / f"test/reference/neutronics/{name}.json").read_text())


@functools.cache
def results_of(name, tracking, is_long):
    particles, active, inactive = RUNS[name][is_long]
    if is_long and tracking == "surface":  # it is the slower, on all but the simplest
        particles //= 4
    options = ["-n", particles, "--inactive", inactive] if inactive else ["-n", particles * active]
    options += ["--batches", active + inactive, "--set", f"tracking={tracking}"]
    return run(EXAMPLES / name, *options)["results"]


@pytest.mark.parametrize("tracking", TRACKINGS)
@pytest.mark.parametrize("name", RUNS)
def test_against_openmc_and_the_known_k(name, tracking, effort):
    ours, theirs = results_of(name, tracking, effort > 1), reference(name)
    assert theirs["results"].keys() - {"k_track_length"} <= ours.keys()
    widening = OPENMC_UNDERSTATES_BY if theirs["inactive"] else 1
    z = comparable_deviations(ours, theirs["results"], widening)
    if known := theirs["known"].get("k"):
        z["known k"] = z_scores(ours["k"], known["mean"], known["stderr"])
    k = "k {mean:.6f} +- {stderr:.6f}, ".format(**ours["k"]) if "k" in ours else ""
    print(f"\n{name}, {tracking}: {k}{summary(z.values())}")
    assert_consistent(z.values(), DEGREES if effort == 1 else 100)


@pytest.mark.long
def test_c5g7_within_25_pcm():
    k = results_of("c5g7-2d", "delta", True)["k"]
    assert k["stderr"] < 10e-5
    assert k["mean"] == pytest.approx(1.18655, abs=25e-5)


@pytest.mark.long
@pytest.mark.parametrize("tracking", TRACKINGS)
def test_c5g7_pin_powers(tracking):
    """The published powers have a mean of 1 over the fuel pins. Their own noise is not given with
    them, but the core is symmetric about its diagonal and they are too, so it is taken to be that
    of our own 1.2e8 histories under delta tracking."""
    published = np.array(reference("c5g7-2d")["known"]["pin_power"])
    is_fuel = published > 0

    def powers(results):
        mean, error = (np.array(results["tally_1"][key])[is_fuel] for key in ("mean", "stderr"))
        return {"mean": mean / mean.mean(), "stderr": error / mean.mean()}

    ours = powers(results_of("c5g7-2d", tracking, True))
    z = z_scores(ours, published[is_fuel], powers(results_of("c5g7-2d", "delta", True))["stderr"])
    rms = np.sqrt(np.mean((ours["mean"] / published[is_fuel] - 1) ** 2))
    print(f"\nC5G7 pin powers, {tracking}: {rms:.2%} rms from the published; {summary([z])}")
    assert_consistent([z])
    assert np.sqrt(np.mean(z**2)) < 1.3
