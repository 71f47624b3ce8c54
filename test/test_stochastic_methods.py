"""Every method, against exact solutions, a plain serial program and the literature."""

from itertools import groupby

import benchmark_table
import numpy as np
import pytest
from reference import independent
from support import (
    assert_agree,
    assert_consistent,
    deviations,
    mixture,
    reference_rows,
    run,
    slab,
    tabulated,
    z_scores,
)

pytestmark = pytest.mark.statistical
SLAB, BOX = {"problem": "stochastic-slab"}, {"problem": "stochastic-box"}
EXACT_METHODS = ("realizations", "cops")
THREE = ([0.2, 4, 1.5], [0.3, 0.9, 0.6], [0.5, 0.2, 0.3], 0.4)


def report(label, z):
    z = np.concatenate([np.ravel(part) for part in z])
    print(f"\n{label}: {z.size} values, rms {np.sqrt(np.mean(z**2)):.2f} sigma,", end=" ")
    print(f"largest {np.abs(z).max():.2f}")
    assert_consistent([z])


def results(effort, *keys, histories=200_000, **more):
    problem = {key: value for part in (*keys, more) for key, value in part.items()}
    return run(problem, "-n", histories * min(effort, 20))["results"]


@pytest.mark.parametrize("source", ["incident", "interior"])
@pytest.mark.parametrize(
    ("keys", "model", "dim"), [({"method": "atomic-mix"}, "atomic_mix", 1), (BOX, "lp", 3)]
)
def test_atomic_mix_and_cls_in_a_box(keys, model, dim, source, effort):
    z = []
    for seed, row in enumerate(reference_rows("exact.csv", model=model, dim=dim, source=source)):
        problem = slab(row["case"], thickness=row["thickness"], source=source, seed=seed, **keys)
        exact = tabulated(row)
        if exact["transmission"] < 1e-3:  # too few would get there for a normal error
            exact = {name: exact[name] for name in ("reflection", "absorption")}
        z += deviations(results(effort, problem), exact)
    report(f"{model} in {dim}D, {source}", z)


@pytest.mark.parametrize("source", ["incident", "interior"])
@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("alg_b", "lrp"),
        ("alg_c", "algorithm-c"),
        ("benchmark", "realizations"),
        ("benchmark", "cops"),
    ],
)
def test_against_a_plain_serial_program(name, method, source, effort):
    rows = reference_rows("monte_carlo.csv", method=name, source=source)
    z = []
    for seed, (key, group) in enumerate(groupby(rows, lambda r: (r["case"], r["thickness"]))):
        theirs = {row["quantity"]: (float(row["value"]), float(row["std_error"])) for row in group}
        problem = slab(key[0], thickness=key[1], source=source, method=method, seed=seed)
        found = results(effort, problem, histories_per_realization=1)
        for quantity in ("reflection", "transmission"):
            z.append(z_scores(found[quantity], *theirs[quantity]))
        fluxes = np.array([theirs[f"flux{m}_{zone}"] for m in range(2) for zone in range(10)])
        z.append(z_scores(found["material_flux"], *fluxes.T))
    report(f"{method}, {source}", z)


def test_against_the_literature(effort):
    z = []
    for row in reference_rows("published.csv"):
        tested = not benchmark_table.why_untested(row)
        if tested and float(row["value"]) > 1e-3 / effort:  # or too few would score
            estimate = benchmark_table.ours(row, 100_000 * min(effort, 20))
            z += [benchmark_table.deviation(row, estimate)] if estimate else []
    assert len(z) > 250
    report("published", z)


@pytest.mark.parametrize(("problem", "dim"), [(SLAB, 1), (BOX, 3)])
@pytest.mark.parametrize("source", ["incident", "interior"])
def test_cls_with_three_materials(problem, dim, source, effort):
    found = results(
        effort, problem, mixture(*THREE, 2), method="cls", source=source, zones=5, cells=3
    )
    assert_consistent(deviations(found, independent.lp_many(*THREE, 2, 5, source, dim)))


def test_chords_and_fractions_describe_the_same_mixture():
    by_fraction = {**SLAB, **mixture(*THREE, 2), "method": "lrp", "histories": 1000}
    by_chord = {key: value for key, value in by_fraction.items() if key != "correlation_length"}
    by_chord["materials"] = [
        {"total": total, "scattering_ratio": ratio, "mean_chord": THREE[3] / (1 - fraction)}
        for total, ratio, fraction in zip(*THREE[:3], strict=True)
    ]
    first, second = (
        run(problem)["results"]["material_flux"]["mean"] for problem in (by_fraction, by_chord)
    )
    np.testing.assert_allclose(first, second, rtol=1e-8)


@pytest.mark.parametrize("method", ["cls", "lrp", "algorithm-c", *EXACT_METHODS])
def test_every_closure_is_exact_without_scattering(method, effort):
    """A slanting beam through stacked regions: many materials, one, and two."""
    rng = np.random.default_rng(5)
    many = (rng.uniform(0, 2, 40).tolist(), rng.dirichlet(np.ones(40)).tolist(), 0.3)
    stack = [(*many, 0.7), ([0.5], [1], 1, 0.2), ([0, 3], [0.8, 0.2], 0.5, 0.6)]
    regions = [
        mixture(totals, [0] * len(p), p, length, width) for totals, p, length, width in stack
    ]
    found = results(
        effort, SLAB, regions=regions, method=method, source="beam", beam_cosine=0.6, cells=4
    )
    exact = np.prod([independent.uncollided(np.divide(t, 0.6), *rest) for t, *rest in stack])
    assert_consistent([z_scores(found["transmission"], exact)])
    assert found["material_flux"]["mean"][40][0] is None  # that material is not in that zone


@pytest.mark.parametrize("source", ["incident", "interior"])
@pytest.mark.parametrize("shape", [{}, {"right": "reflecting", "cells": 7}, {"geometry": "rod"}])
def test_realizations_and_cops_agree_on_everything_at_once(shape, source, effort):
    """The two share no geometry code, and both are exact."""
    laws = {
        "scattering": ["linear", "henyey-greenstein", "henyey-greenstein"],
        "mean_cosine": [0.3, 0.6, -0.4],
    }
    regions = [mixture([0.1, 5], [0, 1], [0.8, 0.2], 0.15, 1), mixture(*THREE, 1.5, **laws)]
    first, second = (
        results(
            effort,
            SLAB,
            shape,
            regions=regions,
            method=method,
            source=source,
            seed=seed,
            histories_per_realization=2,
        )
        for seed, method in enumerate(EXACT_METHODS)
    )
    assert_agree(first, second)


@pytest.mark.parametrize("method", ["lrp", "realizations", "cops"])
@pytest.mark.parametrize("keys", [{}, {"source": "interior", "left": "reflecting", "cells": 3}])
def test_the_general_kernels_agree_with_the_plain_ones(method, keys, effort):
    plain = slab("1c", method=method, thickness=2, histories_per_realization=1, **keys)
    general = {"variance_reduction": {"implicit_capture": True}, "seed": 2}
    assert_agree(results(effort, plain), results(effort, plain, general))


@pytest.mark.parametrize("beam_cosine", [None, 0.4, 1])
@pytest.mark.parametrize(("law", "g"), [("linear", -0.3), ("henyey-greenstein", 0.7)])
@pytest.mark.parametrize("keys", [{**SLAB, "method": "cls"}, {**BOX, "method": "realizations"}])
def test_anisotropic_scattering(keys, law, g, beam_cosine, effort):
    source = {"source": "beam", "beam_cosine": beam_cosine} if beam_cosine else {}
    uniform = mixture([2], [0.9], [1], 1, 1.5, scattering=[law], mean_cosine=[g])
    moments = 1.8 * g ** np.arange(2 if law == "linear" else 60)
    exact = independent.anisotropic_slab(2, moments, 1.5, beam_cosine)
    assert_consistent(deviations(results(effort, keys, uniform, source), exact))


def test_atomic_mix_mixes_the_scattering_laws(effort):
    laws = {"scattering": ["henyey-greenstein"] * 3, "mean_cosine": [0, 0.7, -0.5]}
    totals, ratios, fractions = map(np.array, THREE[:3])
    moments = (fractions * totals * ratios) @ np.array(laws["mean_cosine"])[:, None] ** np.arange(
        60
    )
    exact = independent.anisotropic_slab(fractions @ totals, moments, 2)
    halves = [mixture(*THREE, 1, **laws)] * 2
    assert_consistent(deviations(results(effort, SLAB, regions=halves, method="atomic-mix"), exact))


def test_a_rod(effort):
    laws = {
        "scattering": ["linear", "henyey-greenstein", "linear"],
        "mean_cosine": [0.3, 0.8, -0.2],
    }
    found = results(effort, SLAB, mixture(*THREE, 3, **laws), method="cls", geometry="rod")
    exact = independent.rod(*THREE[:2], laws["mean_cosine"], *THREE[2:], 3)
    assert_consistent(deviations(found, exact))


@pytest.mark.parametrize(
    ("keys", "length_along_x"),
    [
        (SLAB, 1),
        ({**BOX, "width": 1e-3, "height": 2e-3}, 1),
        ({**BOX, "width": 1e-3, "height": 2e-3, "tessellation": "box-poisson"}, 1.5),
    ],
)
@pytest.mark.parametrize("group", [2, 50])
def test_the_spread_between_realizations_is_free_of_noise(keys, length_along_x, group, effort):
    """A beam through absorbers: a realization transmits exp(-depth), whose square is exp(-2 depth).
    The box is so narrow that all of a realization's histories follow one line."""
    totals, fractions = np.array([0.1, 2, 0.7]), THREE[2]
    medium = mixture(totals.tolist(), [0] * 3, fractions, 1, 2)
    found = results(
        effort, keys, medium, method="realizations", source="beam", histories_per_realization=group
    )
    mean, square = (
        independent.uncollided(n * totals, fractions, length_along_x, 2) for n in (1, 2)
    )
    exact = {
        "transmission": mean,
        "transmission_ensemble_variance": square - mean**2,
        "transmission_ensemble_sd": np.sqrt(square - mean**2),
        "transmission_noise_variance": (mean - square) / group,
    }
    assert_consistent(deviations(found, exact))
    assert found["reflection_ensemble_sd"]["mean"] == 0


def test_the_distribution_of_leakage(effort):
    """Layers far thicker than the slab leave three kinds of realization."""
    transmitted = np.array([0.15, 0.55, 1])
    medium = mixture((-np.log(transmitted)).tolist(), [0] * 3, THREE[2], 1e9, 1)
    keys = {
        "method": "realizations",
        "source": "beam",
        "histories_per_realization": 4000,
        "leakage_bins": 10,
    }
    found = results(effort, SLAB, medium, keys, histories=4_000_000)["transmission_distribution"]
    exact = np.bincount([1, 5, 9], THREE[2])
    assert_consistent([z_scores(found, exact)])
    assert sum(found["mean"]) == pytest.approx(1, abs=1e-14)
    keys["leakage_bins"] = [0.2, 0.3, 0.9, 0.95]
    listed = results(effort, SLAB, medium, keys, histories=4_000_000)["transmission_distribution"]
    assert listed["mean"] == [found["mean"][i] for i in (1, 5, 9)]


def test_cops_keeps_every_point_however_many(effort):
    """The few histories born in the scattering region sample far more points than the first guess
    at their store holds, and forgetting any would change the digest."""
    regions = [mixture([5, 30], [1, 1], [0.5, 0.5], 0.1, 5), mixture([30], [0], [1], 1, 500)]
    problem = {**SLAB, "regions": regions, "source": "interior", "left": "reflecting"}
    problem |= {"method": "cops", "histories": 10_000 * min(effort, 20), "zones": 1}
    everything = run(problem)
    some, ample = (run({**problem, "cops_memory": n})["digest"] for n in (6000, 1e6))
    assert some != ample == everything["digest"]
    exact = run({**problem, "method": "realizations", "histories_per_realization": 1, "seed": 2})
    assert_agree(everything["results"], exact["results"], ["flux"])
