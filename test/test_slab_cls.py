"""Chord length sampling against exact solutions of the Levermore-Pomraning equations."""

import numpy as np
import pytest
from reference.lp_exact import CASES, lp_exact
from scipy import special, stats
from support import (
    CASE_1A,
    SCALARS,
    assert_consistent,
    deviations,
    peak_megabytes,
    reference_rows,
    run,
    slab,
    tabulated,
    z_scores,
)

pytestmark = pytest.mark.statistical


@pytest.mark.parametrize("source", ["incident", "interior"])
def test_the_benchmark_suite(source, effort):
    rows = reference_rows("exact.csv", model="lp", dim=1, source=source)
    assert len(rows) == 27
    z, leakage_z = [], []
    for seed, row in enumerate(rows):
        problem = slab(row["case"], thickness=row["thickness"], source=source, seed=seed)
        found = deviations(run(problem, "-n", 300_000 * effort)["results"], tabulated(row))
        z += found
        leakage_z += list(found[0])
    everything = np.concatenate(z)
    print(f"\n{source}: {everything.size} values, rms deviation", end=" ")
    print(f"{np.sqrt(np.mean(everything**2)):.2f} sigma, largest {np.abs(everything).max():.2f}")
    assert_consistent(z)
    # The runs are independent, so a small bias in all of them would show here.
    assert_consistent([np.sum(leakage_z) / np.sqrt(len(leakage_z))])


@pytest.mark.parametrize("seed", range(12))
def test_random_slabs_with_any_cells_and_zones(seed, effort):
    rng = np.random.default_rng(seed)
    total = rng.choice([0, 1, 1, 1], 2) * 10 ** rng.uniform(-1, 0.7, 2)
    ratio = [rng.choice([0, 1, rng.uniform(), rng.uniform()]) for _ in range(2)]
    numbers = [float(value) for value in (*total, *ratio, *10 ** rng.uniform(-1, 0.5, 2))]
    cells, zones = [(1, 1), (1, 7), (12, 4), (5, 3), (3, 9), (40, 1)][seed % 6]
    # Born inside a void, a particle has a track length of infinite mean.
    source = "interior" if seed % 2 and all(total) else "incident"
    thickness = rng.uniform(0.2, 2)
    problem = slab(numbers, thickness=thickness, cells=cells, zones=zones, source=source)
    results = run(problem, "-n", 200_000 * effort, "--seed", seed)["results"]
    assert_consistent(deviations(results, lp_exact(*numbers, thickness, zones, source=source)))
    assert sum(results[name]["mean"] for name in SCALARS) == pytest.approx(1, abs=1e-14)


def test_two_sigma_intervals_cover_95_percent(effort):
    exact = tabulated(
        reference_rows("exact.csv", model="lp", dim=1, source="incident", case="1a", thickness=10)[
            0
        ]
    )
    problem = slab("1a", thickness=10, histories=20_000 * effort)
    runs = [deviations(run(problem, "--seed", seed)["results"], exact) for seed in range(200)]
    covered = np.abs([np.concatenate(z) for z in runs]) < 2
    print(f"\ncovered: reflection {covered[:, 0].mean():.3f},", end=" ")
    print(f"transmission {covered[:, 1].mean():.3f}, all {covered.mean():.3f}")
    expected = 1 - 2 * stats.t.sf(2, 99)
    low, high = stats.binom.interval(1 - 1e-3 / covered.shape[1], 200, expected)
    assert low <= covered.sum(0).min() and covered.sum(0).max() <= high
    # Within one run the values are correlated, so take the error of the average from the runs.
    assert abs(covered.mean() - expected) < 4 * stats.sem(covered.mean(1))


@pytest.mark.parametrize("mirror", ["left", "right"])
def test_a_mirror_gives_half_of_a_symmetric_slab(mirror, effort):
    exact = lp_exact(*CASES["1c"], 4, 8, source="interior")
    problem = slab("1c", thickness=2, zones=4, cells=3, source="interior", **{mirror: "reflecting"})
    results = run(problem, "-n", 300_000 * effort)["results"]
    closed, leaking = SCALARS[:2] if mirror == "left" else SCALARS[1::-1]
    half = exact["flux"][4:] if mirror == "left" else exact["flux"][:4]
    assert results[closed]["mean"] == results[closed]["stderr"] == 0
    assert_consistent(
        [
            z_scores(results[leaking], 2 * exact["reflection"]),
            z_scores(results["flux"], 2 * np.array(half)),
        ]
    )


def test_two_mirrors_make_an_infinite_medium(effort):
    problem = slab((2, 2, 0.75, 0.75, 0.3, 1), thickness=5, source="interior")
    problem |= {"left": "reflecting", "right": "reflecting"}
    results = run(problem, "-n", 200_000 * effort)["results"]
    assert (results["absorption"]["mean"], results["absorption"]["stderr"]) == (1, 0)
    assert_consistent([z_scores(results["material_flux"], [1 / (0.5 * 5)] * 20)])


def test_a_void_transmits_everything_with_no_variance(effort):
    results = run(slab((0, 0, 0, 0, 1, 2), thickness=3), "-n", 100_000 * effort)["results"]
    assert [(results[n]["mean"], results[n]["stderr"]) for n in SCALARS] == [(0, 0), (1, 0), (0, 0)]
    assert_consistent([z_scores(results["flux"], [2] * 10)])


def test_a_pure_absorber_transmits_2_e3(effort):
    results = run(slab((1, 1, 0, 0, 1, 1), thickness=2), "-n", 500_000 * effort)["results"]
    assert_consistent([z_scores(results["transmission"], 2 * special.expn(3, 2))])


def test_flights_far_shorter_than_a_zone_keep_their_digits(effort):
    """Absorption is sigma_a times track length, in a slab 1e15 mean free paths thick."""
    problem = slab((1e10, 1e10, 0.5, 0.5, 1, 1), thickness=1e5, zones=7, source="interior")
    results = run(problem, "-n", 100_000 * effort)["results"]
    assert_consistent([z_scores(results["flux"], [1 / (0.5e10 * 1e5)] * 7)])


@pytest.mark.long
def test_counts_past_32_bits():
    arguments = ["--set", "thickness=0.1", "--set", "zones=1", "-n", "5e9", "--batches", "20"]
    output = run(CASE_1A, *arguments)
    counts = dict(zip(output["arrays"]["event"], output["arrays"]["event_count"], strict=True))
    assert output["histories"] == counts["birth"] == counts["loss"] == 5_000_000_000
    exact = lp_exact(*CASES["1a"], 0.1, 1)
    z = deviations(output["results"], exact)
    print("\n5e9 histories: deviations", np.round(np.concatenate(z), 2))
    assert_consistent(z, batches=20)


@pytest.mark.uninstrumented
def test_memory_stays_under_100_mb(effort):
    options = ["-n", 3_000_000 * effort, "--batches", 100_000, "--threads", 2]
    assert peak_megabytes(slab("1a", thickness=10, zones=100), *options) < 100
