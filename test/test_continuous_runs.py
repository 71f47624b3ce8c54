"""A continuous-energy model has one digest, or else is refused with the cause."""

import itertools
import os
from pathlib import Path

import h5py
import numpy as np
import pytest
import synthetic_nuclides as s
from neutronics_support import box, discrete, region
from openmc_results import read_statepoint
from support import refusal, run
from test_identical import fingerprint
from test_lookup import SEARCHES
from test_neutronics_identical import ways_to_run


def reactor(**settings):
    """Fuel with resonances, resolved and not, in a bound moderator, with every kind of tally."""
    grid = np.geomspace(s.LOWEST, s.HIGHEST, 300)
    spread = {energy: s.table([0, energy / 2], [1, 2]) for energy in (s.LOWEST, s.HIGHEST)}
    delayed = s.neutrons(s.uncorrelated(s.spectrum("maxwell", theta=4e5)), count=0.1, decay_rate=1)
    fuel = s.nuclide(
        s.reaction(2, 4.0),
        s.reaction(16, 0.3, s.neutrons(s.uncorrelated(s.continuous(spread)), count=2)),
        s.fission(18, 1.0, delayed),
        s.reaction(102, 2 + np.sin(np.arange(len(grid)))),
        grid=grid,
        urr=s.probability_tables([1e3, 1e5], [0.5, 0.5], [[[3, 5], [0.5, 1.5], [1, 3]]] * 2),
    )
    bound = s.inelastic_discrete(
        s.tabulated([s.LOWEST, 4], [9, 5]), [[0.02, 0.2]] * 2, [[[-0.5, 0.7]] * 2] * 2
    )
    library = {
        "U235": fuel,
        "H1": s.nuclide(s.reaction(2, 8.0), s.reaction(102, 0.3), mass=0.999),
        "O16": s.nuclide(s.reaction(2, 3.0), mass=16),
        "c_H": s.thermal_table(["H1"], bound, s.coherent([0.002, 0.01], [0.01, 0.03])),
    }
    model = s.ContinuousModel(library, **{"particles": 301, "batches": 3, **settings})
    walls = model.planes([-4] * 3, [4] * 3, ["reflective", "vacuum"] * 3)
    rod = model.surface("z-cylinder", 0, 0, 2)
    water = model.substance({"H1": 0.2, "O16": 0.1}, sab={"name": "c_H"})
    fuel = model.substance({"U235": 0.1, "O16": 0.2})
    cells = model.cell(region(walls, -rod), fuel), model.cell(region(walls, rod), water)
    model.source(box([-1] * 3, [1] * 3), energy=discrete([1.0, 2e6]))
    edges = [0, 0.1, 1, 1e3, 1e5, 2e7]
    model.tally("flux (n,2n) fission", model.filter("cell", *cells), model.filter("energy", *edges))
    grid = model.filter("mesh", model.mesh([-4] * 3, [4] * 3, [2, 3, 1]))
    model.tally("absorption (n,gamma)", grid, nuclides=["U235 H1"])
    model.tally("elastic nu-fission", model.filter("energyout", *edges))
    return model


def with_windows():
    model = reactor(survival_biasing=True)
    mesh = model.mesh([-4] * 3, [4] * 3, [3, 1, 1], part="settings")
    model.windows(mesh, [0.1, 0.5, 0.03], energy_bounds=[0, 2e7])
    return model


MODELS = {"eigenvalue": lambda: reactor(inactive=1), "chains": reactor, "windows": with_windows}


@pytest.mark.parametrize("name", MODELS)
def test_every_way_of_running(name):
    folder = MODELS[name]().write()
    expected = fingerprint(run(folder))
    for options, search in zip(ways_to_run(), itertools.cycle([*SEARCHES, "hash"])):
        other = run(folder, *options, "--set", f"search={search}")
        assert fingerprint(other) == expected, (options, search)
    assert fingerprint(run(folder, "--seed", 2))[0] != expected[0]
    if build := os.environ.get("CONVOY_OTHER_BUILD"):
        assert fingerprint(run(folder, program=Path(build) / "convoy")) == expected


def test_a_statepoint_holds_the_tallies():
    results = reactor(inactive=1, batches=6).run("--statepoint")["results"]
    written = read_statepoint("statepoint.6.h5")
    for name in ("k", "tally_1", "tally_2", "tally_3"):
        assert written[name]["mean"] == pytest.approx(np.ravel(results[name]["mean"]))


def test_a_statepoint_names_scores_as_openmc_does():
    model = reactor()
    given = "elastic 102 He4-production 52 n2n 5 (n,total) absorption fission (N,P)"
    usual = "(n,elastic) (n,gamma) (n,Xa) (n,n2) (n,2n) MT=5 total absorption fission (n,p)"
    tally = model.tally(given)
    model.run("--statepoint")
    with h5py.File("statepoint.3.h5") as file:
        assert list(file[f"tallies/tally {tally}/score_bins"].asstr()) == usual.split()


def assert_refused(folder, *words):
    message = refusal("run", folder, "--no-output")
    assert all(word in message for word in words), message


@pytest.mark.parametrize("name", ["O16", "c_H"])
def test_data_that_the_library_lacks(name):
    model = reactor()
    del model.library[name]
    assert_refused(model.write(), "model.xml:", name, "cross_sections.xml")


def test_a_temperature_with_no_data():
    model = reactor()
    model.parts["materials"]["material"][1]["temperature"] = 900
    assert_refused(model.write(), "model.xml:", "900", "294")


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.99, None])
def test_a_truncated_or_missing_file(share):
    path = reactor().write() / "U235.h5"
    if share is None:
        path.unlink()
    else:
        os.truncate(path, int(share * path.stat().st_size))
    assert_refused(path.parent, "U235.h5")


@pytest.mark.parametrize(("energy", "text"), [(3e7, "3e+07"), (1e-6, "1e-06")])
def test_a_source_outside_the_tables(energy, text):
    model = reactor()
    model.settings["source"][0]["energy"] = discrete(energy)
    assert_refused(model.write(), "model.xml:", text)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("photon_transport", True),
        ("temperature_method", "interpolation"),
        ("temperature_multipole", True),
        ("resonance_scattering", {"enable": [True]}),
    ],
)
def test_an_unsupported_setting(key, value):
    assert_refused(reactor(**{key: value}).write(), "model.xml:", key)


@pytest.mark.parametrize("score", ["flux", "absorption", "(n,gamma)", "decay-rate"])
def test_a_score_with_no_outgoing_energy(score):
    model = reactor()
    model.tally(score, model.filter("energyout", 0, 2e7))
    assert_refused(model.write(), "model.xml:", "energyout", score)
