"""Whole runs in continuous energy, on synthetic nuclides whose answers are known exactly."""

import numpy as np
import pytest
import synthetic_nuclides as s
from neutronics_support import BOLTZMANN, discrete, point, region
from scipy import stats
from support import assert_consistent, z_scores

pytestmark = pytest.mark.statistical

BATCHES = 50
ESTIMATORS = ["tracklength", "collision", "analog"]
every_biasing = pytest.mark.parametrize("is_biased", [False, True], ids=["analog", "biased"])


def infinite(library, energy, effort, amounts=None, sab=None, **settings):
    model = s.ContinuousModel(library, particles=400 * effort, batches=BATCHES, **settings)
    material = model.substance(amounts or dict.fromkeys(library, 1), sab=sab)
    model.cell(model.planes([-9] * 3, [9] * 3, "reflective"), material)
    model.source(point(0, 0, 0), energy=discrete(energy))
    return model


def check(model, exact):
    """`exact` is by the ID of a tally, or the name of a result."""
    results = model.run()["results"]
    names = {key: key if key in results else f"tally_{key}" for key in exact}
    assert_consistent([z_scores(results[names[key]], exact[key]) for key in exact], BATCHES // 2)


def into(low, high):
    """A law that leaves a neutron anywhere between two energies."""
    flat = s.table([low, high], [1, 1])
    return s.uncorrelated(s.continuous({s.LOWEST: flat, s.HIGHEST: flat}))


@every_biasing
def test_k_and_rates_by_nuclide_in_an_infinite_medium(is_biased, effort):
    """Per atom of fuel, a unit of flux loses 3 + 1 neutrons, and (n,2n) gives 0.5 back."""
    doubling = s.reaction(16, 0.5, s.neutrons(into(1e5, 1e6), count=2))
    fuel = s.nuclide(s.reaction(2, 3.0), doubling, s.reaction(102, 1.0), s.fission(18, 2.0))
    poison = s.nuclide(s.reaction(2, 1.0), s.reaction(107, 4.0), mass=10)
    library, amounts = {"U235": fuel, "B10": poison}, {"U235": 0.2, "B10": 0.05}
    model = infinite(library, 1e6, effort, amounts, inactive=2, survival_biasing=is_biased)
    scores = "total elastic (n,2n) (n,gamma) (n,a) absorption nu-fission"
    rates = np.array([[6.5, 3, 0.5, 1, 0, 3, 5], [1.25, 0.25, 0, 0, 1, 1, 0]]) / 3.5
    exact = {
        model.tally(scores, nuclides=["U235 B10 total"], estimator=name): [*rates, rates.sum(0)]
        for name in ESTIMATORS
    }
    check(model, exact | dict.fromkeys(["k", "k_collision", "k_track_length"], 5 / 3.5))


def test_more_nuclides_than_a_tally_remembers(effort):
    captures = np.arange(1.0, 12)
    library = {f"Zr{90 + i}": s.nuclide(s.reaction(2, 20.0), s.reaction(102, capture))
               for i, capture in enumerate(captures)}  # fmt: skip
    model = infinite(library, 1e6, effort)
    tally = model.tally("(n,gamma) 102", nuclides=[" ".join(["total", *library])])
    check(model, {tally: np.repeat([1, *captures / captures.sum()], 2)})


@every_biasing
def test_slowing_down_in_hydrogen(is_biased, effort):
    """With a chance c of scattering, collisions have the density c (E / E0)^-c / E0."""
    c, first, edges = 0.8, 1e6, np.geomspace(1e3, 0.999e6, 7)
    hydrogen = s.nuclide(s.reaction(2, c), s.reaction(102, 1 - c), mass=1 + 1e-9)
    settings = {"cutoff": {"energy_neutron": [edges[0]]}, "survival_biasing": is_biased}
    model = infinite({"H1": hydrogen}, first, effort, **settings)
    spectrum = model.filter("energy", 0, *edges)
    flux = [0, *np.diff((edges / first) ** (1 - c)) * c / (1 - c)]
    check(model, {model.tally("flux", spectrum, estimator=name): flux for name in ESTIMATORS})


def test_a_free_gas_comes_to_a_maxwellian(effort):
    """Capture as 1/v takes neutrons of every speed alike, so a Maxwellian source stays one. The
    scattering cross section is a constant one, broadened by the motion of the gas."""
    mass, kt, grid = 2.0, 600 * BOLTZMANN, np.geomspace(s.LOWEST, s.HIGHEST, 3000)
    y = np.sqrt(mass * grid / kt)
    erf = 2 * stats.norm.cdf(np.sqrt(2) * y) - 1
    elastic = (1 + 0.5 / y**2) * erf + np.exp(-(y**2)) / (np.sqrt(np.pi) * y)
    reactions = s.reaction(2, elastic), s.reaction(102, 0.1 * np.sqrt(kt / grid))
    gas = s.nuclide(*reactions, mass=mass, grid=grid, temperatures=(294, 600))
    model = infinite({"H2": gas}, 1, effort, temperature_default=600)
    model.settings["source"][0]["energy"] = {"type": "maxwell", "parameters": [kt]}
    model.settings["source"][0]["constraints"] = {"energy_bounds": [s.LOWEST, s.HIGHEST]}
    edges = kt * np.array([0, 0.2, 0.5, 1, 2, 3, 5, 30])
    captures = model.tally("absorption", model.filter("energy", *edges))
    check(model, {captures: np.diff(stats.gamma.cdf(edges / kt, 1.5))})


def test_uncollided_flux_and_current_through_shells(effort):
    grid, energies = [s.LOWEST, 1e6, s.HIGHEST], np.array([2.5e5, 1.05e7])
    absorber = s.nuclide(s.reaction(2, 0.0), s.reaction(102, [2.0, 4.0, 0.0]), grid=grid)
    model = s.ContinuousModel({"B10": absorber}, particles=1000 * effort, batches=BATCHES)
    spheres = [model.surface("sphere", 0, 0, 0, r) for r in (1, 2)]
    spheres.append(model.surface("sphere", 0, 0, 0, 3, boundary="vacuum"))
    cells = [
        model.cell(-spheres[0], model.substance({"B10": 0.1})),
        model.cell(region(spheres[0], -spheres[1])),
        model.cell(region(spheres[1], -spheres[2]), model.substance({"B10": 0.3})),
    ]
    model.source(point(0, 0, 0), energy=discrete(energies))
    lines, xs = model.filter("energy", *grid), np.interp(energies, grid, [2, 4, 0])
    inner, outer = np.exp(-0.1 * xs), np.exp(-0.4 * xs)
    flux = np.array([(1 - inner) / (0.1 * xs), inner, (inner - outer) / (0.3 * xs)])
    currents = np.array([inner, inner, outer])
    exact = {
        model.tally("flux", model.filter("cell", *cells), lines): flux / 2,
        model.tally("current", model.filter("surface", *spheres), lines): currents / 2,
    }
    check(model, exact | {"leakage": outer.mean()})


def test_probability_tables_shield_a_sphere(effort):
    """A neutron keeps its band from cell to cell, so the bands' transmissions are averaged."""
    chances, captures = np.array([0.7, 0.3]), np.array([0.2, 5])
    tables = s.probability_tables([1e3, 1e5], chances, [[[0, 0], [0, 0], captures]] * 2)
    smooth = chances @ captures
    absorber = s.nuclide(s.reaction(2, 0.0), s.reaction(102, smooth), urr=tables)
    for has_tables, leakage in [(True, chances @ np.exp(-captures)), (False, np.exp(-smooth))]:
        model = s.ContinuousModel({"U238": absorber}, batches=BATCHES, ptables=has_tables)
        model.settings["particles"] *= effort
        inner = model.surface("sphere", 0, 0, 0, 1)
        outer = model.surface("sphere", 0, 0, 0, 3, boundary="vacuum")
        model.cell(-inner, model.substance({"U238": 0.5}))
        model.cell(region(inner, -outer), model.substance({"U238": 0.25}))
        model.source(point(0, 0, 0), energy=discrete(1e4))
        check(model, {"leakage": leakage})


@every_biasing
def test_fission_chains_and_outgoing_energies(is_biased, effort):
    """Each reaction sends its neutrons to a range of its own, and the flux is 1 / (6 - 2.5 - 1)."""
    fuel = s.nuclide(
        s.reaction(2, 0.0),
        s.reaction(16, 1.0, s.neutrons(into(1e3, 2e3), count=2)),
        s.reaction(91, 3.0, s.neutrons(into(2e3, 4e3))),
        s.fission(18, 1.0, nu=2.5, energy=into(4e3, 5e3)["energy"]),
        s.reaction(102, 5.0),
    )
    model = infinite({"U235": fuel}, 1e6, effort, survival_biasing=is_biased)
    outgoing = model.filter("energyout", 1e3, 2e3, 3e3, 4e3, 5e3)
    tally = model.tally("(n,2n) (n,nc) scatter nu-scatter nu-fission", outgoing)
    rates = [[1, 0, 1, 2, 0], *[[0, 1.5, 1.5, 1.5, 0]] * 2, [0, 0, 0, 0, 2.5]]
    check(model, {tally: np.array(rates) / 2.5, model.tally("flux"): 1 / 2.5})


@every_biasing
def test_prompt_and_delayed_neutrons_by_outgoing_energy(is_biased, effort):
    """Half of all absorptions are fissions, and each sort of neutron has a range of its own."""
    delayed = [s.neutrons(into(e, e + 1e3), count=e / 1e4, decay_rate=1) for e in (2e3, 3e3)]
    prompt = into(1e3, 2e3)["energy"]
    reactions = s.reaction(2, 1.0), s.fission(18, 1.0, *delayed, nu=2.0, energy=prompt)
    fuel = s.nuclide(*reactions, s.reaction(102, 1.0), total_nu={"yield": s.function(2.5)})
    model = infinite({"U235": fuel}, 1e6, effort, inactive=1, survival_biasing=is_biased)
    scores = "nu-fission prompt-nu-fission delayed-nu-fission"
    spectra = model.tally(scores, model.filter("energyout", 1e3, 2e3, 3e3, 4e3))
    rates = np.array([[1, 1, 0], [0.1, 0, 0.1], [0.15, 0, 0.15]])
    check(model, {spectra: rates, model.tally(scores, estimator="analog"): rates.sum(0)})


def test_a_thermal_table_replaces_elastic_scattering(effort):
    """Every scattering ends at 0.1 or 0.3 eV, and there are 4 for each capture."""
    ends = [s.LOWEST, 4.0]
    bound = s.inelastic_discrete(s.tabulated(ends, [4, 4]), [[0.1, 0.3]] * 2, [[[-1, 1]] * 2] * 2)
    hydrogen = s.nuclide(s.reaction(2, 20.0), s.reaction(102, 1.0), mass=1)
    library = {"H1": hydrogen, "c_H": s.thermal_table(["H1"], bound)}
    model = infinite(library, 1.0, effort, {"H1": 1}, sab={"name": "c_H"})
    tally = model.tally("absorption elastic", model.filter("energy", 0, 0.2, 0.4, 2))
    check(model, {tally: np.outer([0.4, 0.4, 0.2], [1, 4])})
