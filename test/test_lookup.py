"""The four searches, sorted lookups, and `problem: xs-lookup`."""

import json

import numpy as np
import pytest
import synthetic_nuclides as sn
from neutronics_support import point
from support import ROOT, SCHEDULERS, convoy, refusal, run

SEARCHES = ["binary", "hash", "union", "cascade"]
# Each material's first nuclide, how many it holds, and its chance in a thousand.
FIRSTS = [34, 0, 5, 5, 9, 5, 5, 5, 5, 5, 0, 0]
COUNTS = [None, 5, 4, 4, 27, 21, 21, 21, 21, 21, 9, 9]
CHANCES = [139, 52, 275, 134, 154, 64, 66, 55, 8, 15, 25, 13]
PARTICLES, ENERGIES, CROSS_SECTIONS, DENSITIES = 0, 3, 4, 5  # streams


def workload(**keys):
    return {"problem": "xs-lookup", "size": "small", "grid_points": 200, "lookups": 30000, **keys}


def uniforms(seed, stream, identity, draw):
    """Threefry2x64 with 14 rounds (Salmon et al., 2011), as two numbers on (0, 1)."""
    keys = np.array([seed, stream, 0x1BD11BDAA9FC1A22 ^ seed ^ stream], np.uint64)
    a, b = (np.array(x, np.uint64) for x in np.broadcast_arrays(identity, draw))
    a, b = a + keys[0], b + keys[1]
    for done, turn in enumerate([16, 42, 12, 31, 16, 32, 24, 21, 16, 42, 12, 31, 16, 32], 1):
        a = a + b
        b = (b << np.uint64(turn) | b >> np.uint64(64 - turn)) ^ a
        if done % 4 == 0:
            n = done // 4
            a, b = a + keys[n % 3], b + keys[(n + 1) % 3] + np.uint64(n)
    return [((x >> np.uint64(12)) + 0.5) / 2**52 for x in (a, b)]


def interpolated(seed, nuclide, points, energies):
    grid = np.sort(uniforms(seed, ENERGIES, nuclide, np.arange(points))[0])
    draws = np.column_stack(uniforms(seed, CROSS_SECTIONS, nuclide, np.arange(3 * points)))
    xs = draws.reshape(points, 6)[:, :5]
    i = np.searchsorted(grid[1:-1], energies, side="right")
    fraction = np.clip((energies - grid[i]) / (grid[i + 1] - grid[i]), 0, 1)
    return xs[i] + fraction[:, None] * (xs[i + 1] - xs[i])


def independent(nuclides, grid_points, lookups, seed):
    """The checksum, and the mean total cross section."""
    energies, picks = uniforms(seed, PARTICLES, np.arange(lookups), 0)
    materials = np.searchsorted(np.cumsum(CHANCES) / 1000, picks, side="right")
    sums = np.zeros((lookups, 5))
    for material, (first, count) in enumerate(zip(FIRSTS, COUNTS, strict=True)):
        here = materials == material
        densities = uniforms(seed, DENSITIES, material, np.arange(count or nuclides - first))[0]
        for nuclide, density in enumerate(densities, first):
            sums[here] += density * interpolated(seed, nuclide, grid_points, energies[here])
    hashes = np.zeros(lookups, np.uint64)
    for column in sums.view(np.uint64).T:
        hashes = (hashes ^ column) * np.uint64(0x9E3779B97F4A7C15)
    return int((hashes >> np.uint64(44)).sum()), sums[:, 0].mean()


@pytest.mark.parametrize(
    ("nuclides", "grid_points", "lookups"),
    [(68, 200, 30000), (36, 2, 2000), (41, 3, 7), (355, 41, 5000), (50, 3000, 3000)],
)
def test_every_search_and_scheduler_gives_the_checksum_of_numpy(nuclides, grid_points, lookups):
    keys = {"nuclides": nuclides, "grid_points": grid_points, "lookups": lookups, "seed": nuclides}
    checksum, total = independent(**keys)
    for search in SEARCHES:
        for scheduler in ("history", "hybrid"):
            out = run(workload(search=search, **keys), "--scheduler", scheduler, "--threads", 1)
            assert (out["search"], out["checksum"]) == (search, checksum), scheduler
            assert out["results"]["total"]["mean"] == pytest.approx(total, rel=1e-10)


def test_one_digest_however_the_lookups_are_ordered():
    ways = [["--scheduler", name, "--threads", n] for name in SCHEDULERS for n in (1, 3)]
    ways += [["--bank-size", size, "--threads", 2] for size in (1, 63, 1000, 20000)]
    ways += [["--vector", "portable"]]
    outs = [run(workload(), *way) for way in ways]
    assert len({(out["digest"], out["checksum"]) for out in outs}) == 1


@pytest.mark.parametrize("scheduler", SCHEDULERS)
def test_event_schedulers_sort_a_bank_that_fits_the_tables(scheduler):
    options = ["--no-output", "--profile", "--threads", 1, "--scheduler", scheduler]
    printed = convoy("run", "/dev/stdin", *options, input=json.dumps(workload())).stdout
    assert ("\n  sort " in printed) == (scheduler != "history")


def test_the_bank_grows_with_the_tables():
    sizes = [run(workload(grid_points=n), "--threads", 1)["bank_size"] for n in (2, 50, 200)]
    assert sizes[0] == 1024 and sizes[2] == 4 * sizes[1] > 4096


def test_a_sweep_compares_the_searches():
    example, vary = ROOT / "examples/xs-lookup-small.yaml", f"search={','.join(SEARCHES)}"
    options = ["--set", "grid_points=100", "-n", 1000, "--vary", vary, "-o", "searches.h5"]
    lines = convoy("sweep", example, *options).stdout.splitlines()
    heading = next(line for line in lines if "point_checksum" in line)
    assert "per_second" in heading and "megabytes" in heading and "setup_seconds" in heading
    rows = [line.split() for line in lines if line.split() and line.split()[0] in SEARCHES]
    assert len({row[-1] for row in rows}) == 1
    assert [float(row[-3]) > 0 for row in rows] == [False, True, True, True]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"search": "hashed"}, "hash"),
        ({"nuclides": 35}, "all but 34"),
        ({"nuclides": 100000, "grid_points": 1e7}, "cross sections would take 48000.0 GB"),
        ({"nuclides": 100000, "grid_points": 32, "search": "union"}, "grid would take 60.0 GB"),
    ],
)
def test_refusals(keys, message):
    with open("input.json", "w") as file:
        json.dump(workload(**keys), file)
    assert message in refusal("run", "input.json")


def awkward_library(count):
    """Grids of every size, with shared and repeated points, bound atoms and probability tables."""
    random, library = np.random.default_rng(count), {}
    for i in range(count):
        own = 10 ** random.uniform(-5, 7.3, [0, 1, 40, 2000][i % 4])
        grid = np.sort([sn.LOWEST, *own, *[1, 1, 1e3, 2e6][: i % 5], sn.HIGHEST])
        bands = [[[1, 9], [0, 0], [0.1, 0.3]]] * 2
        urr = sn.probability_tables([1e3, 1e5], [0.5, 0.5], bands) if i % 7 == 3 else None
        elastic, capture = random.uniform([[1], [0]], [[5], [0.1]], (2, grid.size))
        reactions = sn.reaction(2, elastic), sn.reaction(102, capture)
        library[f"N{i}"] = sn.nuclide(*reactions, mass=1.0 + i % 3, grid=grid, urr=urr)
    xs = sn.tabulated([sn.LOWEST, 4], [9, 3])
    inelastic = sn.inelastic_discrete(xs, [[0.02, 0.1]] * 2, [[[-0.5, 0.5]] * 2] * 2)
    return library, {"c_N0": sn.thermal_table(["N0"], inelastic)}


def test_searches_agree_on_grid_points_and_past_both_ends():
    library, _ = awkward_library(9)
    points = np.concatenate([nuclide["energy"]["294K"] for nuclide in library.values()])
    energies = np.concatenate([points, np.nextafter(points, 0), [1e-300, 1e300]])
    amounts = {name: 1 + i % 4 for i, name in enumerate(library)}
    totals = [sn.probe(sn.filled(library, amounts, search=s), energies)["total"] for s in SEARCHES]
    assert all(np.array_equal(total, totals[0]) for total in totals)


@pytest.mark.parametrize("count", [5, 13, 30])
def test_transport_has_one_digest(count):
    library, thermal = awkward_library(count)
    model = sn.ContinuousModel(library | thermal, particles=1500, batches=2)
    spheres = [model.surface("sphere", 0, 0, 0, r) for r in (2, 4, 5, 8)]
    spheres.append(model.surface("sphere", 0, 0, 0, 12, boundary="vacuum"))
    amounts = {name: (1 + i % 4) / (8 * count) for i, name in enumerate(library)}
    twice = {name: 2 * amount for name, amount in amounts.items()}
    bound = model.substance(amounts, sab={"name": "c_N0"})
    materials = [bound, model.substance({"N3": 0.2}), None, model.substance(twice), bound]
    for inner, outer, material in zip([None, *spheres], spheres, materials, strict=False):
        model.cell(f"{inner or ''} {-outer}", material)
    model.source(point(0, 0, 0), energy={"type": "discrete", "parameters": "1 1e3 2e6 1 1 1"})
    model.tally("flux total absorption elastic")
    folder = model.write()
    ways = [("hash", name) for name in SCHEDULERS] + [(name, "hybrid") for name in SEARCHES]
    ways += [("union", "history"), ("cascade", "history")]
    outs = [
        run(folder, "--set", f"search={search}", "--scheduler", scheduler, "--threads", 1 + i % 2)
        for i, (search, scheduler) in enumerate(ways)
    ]
    assert [out["search"] for out in outs] == [search for search, _ in ways]
    assert len({out["digest"] for out in outs}) == 1
