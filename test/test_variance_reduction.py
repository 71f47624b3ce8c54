"""Each technique is unbiased, has honest error bars, and gains what it should."""

import numpy as np
import pytest
from reference.lp_exact import CASES, lp_exact
from scipy import stats
from support import (
    ROOT,
    SCALARS,
    assert_agree,
    assert_consistent,
    at_length,
    deviations,
    mixture,
    peak_megabytes,
    run,
    slab,
    z_scores,
)

pytestmark = pytest.mark.statistical
TECHNIQUES = {
    "implicit capture": {"implicit_capture": True},
    "importances": {"importances": [1, 2.5, 4, 11, 7]},
    "listed windows": {"weight_windows": [0.5, 0.1, 0.03, 0.2], "implicit_capture": True},
    "automatic windows": {"weight_windows": "auto"},
    "stratified": {"source_sampling": "stratified"},
    "antithetic": {"source_sampling": "antithetic"},
    "control variate": {"control": "atomic-mix", "control_histories": 3},
    "all at once": {
        "importances": [1, 3],
        "implicit_capture": True,
        "source_sampling": "stratified",
        "control": "atomic-mix",
    },
}


AUTOMATIC = {"variance_reduction": {"weight_windows": "auto"}}


def assert_honest(label, z, batches):
    """z is [seed][value], for independent seeds: centred on 0, and spread as Student's t."""
    z = np.array(z)
    covered = np.abs(z) < 2
    print(f"\n{label}: mean {z.mean():+.2f} sigma, 2-sigma coverage {covered.mean():.3f}")
    assert_consistent([z.mean(0) * np.sqrt(len(z))])
    expected = 1 - 2 * stats.t.sf(2, batches - 1)
    assert covered.sum(0).min() >= stats.binom.ppf(1e-4 / z.shape[1], len(z), expected)
    # Coverage alone would pass error bars that are too large.
    assert np.sum(z**2, axis=0).min() > stats.chi2.ppf(1e-4 / z.shape[1], len(z))


@pytest.mark.parametrize("source", ["incident", at_length("interior")])
@pytest.mark.parametrize("name", TECHNIQUES)
def test_unbiased_with_honest_errors(name, source, effort):
    exact = lp_exact(*CASES["1c"], 4, 3, source=source)
    problem = slab("1c", thickness=4, zones=3, source=source, variance_reduction=TECHNIQUES[name])
    problem |= {"histories": 20_011 * min(effort, 5), "batches": 40}
    seeds = range(200 if effort > 1 else 40)
    z = [np.concatenate(deviations(run(problem, "--seed", s)["results"], exact)) for s in seeds]
    assert_honest(f"{name}, {source}", z, 40)


@pytest.mark.parametrize("control", ["atomic-mix", "cls", "lrp", "algorithm-c"])
def test_a_closure_as_the_control_for_the_ensemble(control, effort):
    """With no scattering, the Levermore-Pomraning equations are exact for the ensemble."""
    numbers = (0.1, 3, 0, 0, 2, 0.5)
    exact = {"transmission": lp_exact(*numbers, 3)["transmission"]}
    problem = slab(numbers, thickness=3, method="realizations", histories_per_realization=10)
    problem |= {"histories": 20_000, "batches": 40, "variance_reduction": {"control": control}}
    seeds = range(200 if effort > 1 else 40)
    z = [deviations(run(problem, "--seed", seed)["results"], exact)[0] for seed in seeds]
    assert_honest(f"control {control}", z, 40)


@pytest.mark.parametrize("control", ["cls", "lrp", "algorithm-c"])
def test_a_paired_control_cuts_the_error_and_keeps_the_mean(control, effort):
    problem = slab("2a", thickness=10, method="realizations", histories=1e6 * min(effort, 10))
    controlled = run({**problem, "variance_reduction": {"control": control}})["results"]
    assert (
        controlled["reflection"]["stderr"] < 0.6 * run(problem)["results"]["reflection"]["stderr"]
    )
    assert_agree(
        controlled, run({**problem, "histories_per_realization": 1, "seed": 2})["results"], SCALARS
    )


@pytest.mark.parametrize(
    "keys",
    [
        {"method": "lrp"},
        {"method": "algorithm-c"},
        {"method": "realizations", "histories_per_realization": 10},
        {"method": "realizations", "histories_per_realization": 10, "problem": "stochastic-box"},
    ],
)
def test_splitting_leaves_every_method_and_its_spread_unbiased(keys, effort):
    problem = slab("3c", thickness=6, zones=3, histories=200_000 * min(effort, 10), **keys)
    reduction = {
        "weight_windows": "auto",
        "implicit_capture": True,
        "source_sampling": "stratified",
    }
    analog = run(problem)["results"]
    names = [name for name in analog if name in (*SCALARS, "flux") or "ensemble" in name]
    assert_agree(
        run({**problem, "variance_reduction": reduction, "seed": 2})["results"], analog, names
    )


@pytest.mark.parametrize("sampling", ["stratified", "antithetic"])
def test_even_source_sampling_cuts_the_error(sampling):
    """In a near-void the flux depends on the source direction alone."""
    problem = slab((1e-3, 1e-3, 0, 0, 1, 1), thickness=1, source="interior", histories=100_000)
    plain, even = (
        run({**problem, "variance_reduction": {"source_sampling": s}})["results"]
        for s in ("random", sampling)
    )
    assert even["reflection"]["stderr"] < 0.5 * plain["reflection"]["stderr"]


def test_automatic_windows_reach_through_120_cm(effort):
    precision = 5e-3 if effort > 1 else 5e-2
    output = run(ROOT / "examples/deep_penetration.yaml", "--precision", precision, "--threads", 1)
    found = output["results"]["transmission"]
    seconds = output["setup_seconds"] + output["transport_seconds"]
    print(f"\ntransmission {found['mean']:.4e} +- {found['stderr']:.1e} in {seconds:.1f} s")
    assert found["stderr"] < precision * found["mean"]
    assert_consistent([z_scores(found, 2.6188e-19)], batches=30)


def test_automatic_windows_resolve_a_thin_dense_shield():
    regions = [mixture([0], [0], [1], 1, 20), mixture([30], [0], [1], 1, 1)]
    problem = {"problem": "stochastic-slab", "method": "cls", "regions": regions, "source": "beam"}
    found = run({**problem, **AUTOMATIC, "histories": 20_000})["results"]["transmission"]
    assert found["stderr"] < 0.1 * found["mean"]
    assert_consistent([z_scores(found, np.exp(-30))])


def test_a_grazing_beam_is_not_split_for_its_long_path():
    regions = [mixture([0], [0], [1], 1, 1), mixture([1], [0.9], [1], 1, 3)]
    problem = {"problem": "stochastic-slab", "method": "cls", "regions": regions, "source": "beam"}
    output = run({**problem, **AUTOMATIC, "beam_cosine": 1e-3, "histories": 10_000})
    counts = dict(zip(output["arrays"]["event"], output["arrays"]["event_count"], strict=True))
    assert counts["split"] < 20 * counts["birth"]


def test_found_windows_can_be_listed_again():
    problem = slab("1c", thickness=8, histories=5000)
    found = run({**problem, "variance_reduction": {"weight_windows": "auto"}})
    listed = {"weight_windows": found["arrays"]["weight_windows"]}
    assert run({**problem, "variance_reduction": listed})["digest"] == found["digest"]


HEAVY = slab((0, 0, 0, 0, 1, 1), thickness=1, source="beam", histories=20, batches=10)
HEAVY["variance_reduction"] = {"importances": [1, 100, 1e5]}


@pytest.mark.parametrize(
    "options", [[], ["--bank-size", 3], ["--scheduler", "event-classic", "--bank-size", 50]]
)
def test_heavy_splitting_loses_nothing(options):
    """Each history becomes 100,000 particles in a void, and all of them must come out."""
    output = run(HEAVY, *options)
    counts = dict(zip(output["arrays"]["event"], output["arrays"]["event_count"], strict=True))
    assert counts["loss"] == counts["birth"] + counts["split"] == 2_000_000
    assert output["results"]["transmission"]["mean"] == pytest.approx(1, abs=1e-9)


@pytest.mark.uninstrumented
def test_heavy_splitting_keeps_memory_bounded():
    """All of one history's ten million particles would take over a gigabyte."""
    problem = {**HEAVY, "histories": 2, "variance_reduction": {"importances": [1, 1e7]}}
    assert peak_megabytes(problem, "--bank-size", 64) < 30


@pytest.mark.uninstrumented
def test_memory_does_not_grow_with_the_realizations():
    problem = slab(
        "1b", thickness=1, method="realizations", histories_per_realization=2, batches=10
    )
    # Two numbers for each of ten million realizations would take 160 MB.
    assert peak_megabytes(problem, "-n", 2e7, "--threads", 2) < 50


def test_the_figure_of_merit():
    output = run(slab("1a", thickness=10, histories=1e5))
    found = output["results"]["reflection"]
    expected = (found["mean"] / found["stderr"]) ** 2 / output["transport_seconds"]
    assert output["arrays"]["reflection_figure_of_merit"] == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize(
    ("keys", "warning"),
    [
        ({}, None),
        ({"thickness": 100}, "transmission was never scored"),
        ({"thickness": 100}, "flux, in "),
        ({"thickness": 22}, "transmission rests on too few scores"),
        ({"batches": 4}, "under ten batches"),
        # A few survivors of a needless roulette carry huge weights.
        (
            {"thickness": 1, "variance_reduction": {"importances": [1, 1e-5]}},
            "dominated by a few large scores",
        ),
        (
            {"method": "realizations", "thickness": 14},
            "transmission_ensemble_variance is dominated",
        ),
        (
            {"method": "realizations", "thickness": 120, "histories": 1000, **AUTOMATIC},
            "below 0.0001 of its peak",
        ),
    ],
)
def test_weak_error_bars_are_warned_of(keys, warning):
    warnings = run(slab("1c", **{"thickness": 10, "histories": 2e5, **keys})).get("warnings")
    assert warning in warnings if warning else warnings is None
