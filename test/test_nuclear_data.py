"""Reading a library of continuous-energy data: cross sections, media, scores and refusals."""

from pathlib import Path

import h5py
import numpy as np
import pytest
import synthetic_nuclides as sn
from synthetic_nuclides import table

MEV = 1e6
VOID = -1  # as a medium of the probe


def plain(xs=1.0, **keys):
    return sn.nuclide(sn.reaction(2, xs), **keys)


def refusal(model, damage=None):
    folder = model.write()
    if damage:
        damage(folder)
    _, done = sn.start_probe(folder, 1.0)
    assert done.returncode == 2 and done.stderr.count(b"\n") == 1, done.stderr
    return done.stderr.decode()


@pytest.mark.parametrize("seed", range(4))
def test_any_grid_is_searched_and_interpolated(seed):
    random = np.random.default_rng(seed)
    spread = 10 ** random.uniform(-30 if seed == 0 else -5, 7, 3**seed * 10)
    grid = np.sort([*spread, *random.uniform(6, 6.01, 500), 0.5, 0.75, 4, 4, 2e7, 2e7])
    xs = random.uniform(1, 2, grid.size)
    points = grid[:-2]
    energies = [
        *points,
        *np.nextafter(points, 0),
        *random.uniform(grid[:-1], grid[1:])[:-1],
        1e-40,
        3e7,
    ]
    out = sn.probe(sn.filled({"X": plain(xs, grid=grid)}), energies)
    np.testing.assert_allclose(out["total"], np.interp(energies, grid, xs), rtol=1e-12)


def test_every_interpolation_law_and_type_of_function():
    x, y = 2.0 ** np.arange(0, 12, 2), [1, 2, 4, 8, 32, 8]
    nu = sn.summed(sn.tabulated(x, y, [1, 2, 3, 4, 5], [2, 3, 4, 5, 6]), sn.polynomial(1, 0, 1e-6))
    fuel = sn.nuclide(
        sn.reaction(2, 1), sn.fission(18, 1, nu=sn.summed(nu, sn.tabulated([5], [3])))
    )
    model = sn.filled({"X": fuel})
    model.tally("prompt-nu-fission")
    energies = np.array([0.5, 3, 10, 32, 160, 512, 2000])
    expected = np.array([1, 1, 3, 6, 16, 16, 8]) + 4 + 1e-6 * energies**2
    np.testing.assert_allclose(sn.probe(model, energies)["by_flux"][0], expected, rtol=1e-10)


GRAM = 0.602214076 / 1.00866491595  # atoms per barn cm of mass 1, at 1 g/cm3


@pytest.mark.parametrize(
    ("material", "cell", "expected"),
    [
        ({}, {}, [1, 3]),
        ({"density": 2, "units": "atom/b-cm"}, {}, [0.5, 1.5]),
        ({"density": 14, "units": "g/cm3"}, {}, [GRAM, 3 * GRAM]),
        ({"density": 8000, "units": "kg/m3", "by": "wo"}, {}, [GRAM, 1.5 * GRAM]),
        ({"density": 5, "units": "atom/b-cm", "by": "wo"}, {}, [2, 3]),
        ({"by": "wo"}, {}, [GRAM / 2, 0.75 * GRAM]),
        ({}, {"density": 28}, [2 * GRAM, 6 * GRAM]),
    ],
)
def test_densities(material, cell, expected):
    model = sn.ContinuousModel({"X": plain(mass=2), "Y": plain(mass=4)})
    model.cell(material=model.substance({"X": 1, "Y": 3}, **material), **cell)
    model.tally("total", nuclides=["X", "Y"])
    np.testing.assert_allclose(sn.probe(model, 1.0)["by_flux"][:, 0], expected, rtol=1e-12)


def test_a_nuclide_that_is_listed_twice_is_summed():
    model = sn.filled({"X": plain()})
    model.parts["materials"]["material"][0]["nuclide"].append({"name": "X", "ao": 2})
    model.tally("total", nuclides="X")
    assert sn.probe(model, 1.0)["by_flux"][0] == 3


def test_a_score_per_atom_needs_no_atoms():
    model = sn.filled(
        {"X": plain(), "Y": plain({294: 2, 600: 3}, temperatures=[294, 600])},
        {"X": 1},
        temperature_tolerance=400,
    )
    model.cell(material=model.substance({"X": 1}, temperature=500))
    model.tally("total", nuclides="Y")
    model.tally("total", nuclides="Y", multiply_density=False)
    assert sn.probe(model, 1.0, [0, 1, VOID])["by_flux"].tolist() == [[0, 0, 0], [2, 3, 2]]


def test_nearest_temperatures_the_common_range_and_fissile_media():
    library = {
        "X": plain({294: 1, 600: 2, 1200: 3}, temperatures=[294, 600, 1200], grid=[1e-5, 1e7]),
        "Y": sn.nuclide(sn.reaction(2, 4), sn.fission(18, 1), grid=[1e-3, 2e7]),
        "Unused": {},
    }
    model = sn.ContinuousModel(library, temperature_tolerance=200)
    for name, kelvin in (("X", 440), ("X", 450), ("X", 1390), ("Y", 294)):
        model.cell(material=model.substance({name: 1}, temperature=kelvin))
    out = sn.probe(model, 1.0, range(4))
    assert list(out["total"]) == [1, 2, 3, 5] and list(out["is_fissile"]) == [0, 0, 0, 1]
    assert (out["lowest"][0], out["highest"][0]) == (1e-3, 1e7)


def rich_library():
    """Every law and table of the format, in one nuclide and two thermal tables."""
    cosines = dict.fromkeys([1, 2e7], table([-1, 0, 1], [1, 2, 0]))
    energies = {1: table([0, 1e5], [1, 1]), 2e7: table([0, 1e6, 3e7], [0, 1, 1], lines=[(5, 0.5)])}
    sloped = dict.fromkeys([1, 2e7], table([0, 1e6], [1, 0], rows=[[0, 1], [0, 9]]))
    laws = {
        5: sn.kalbach_mann(sloped),
        16: sn.n_body(3, 3, 2, -1e6),
        22: sn.correlated(energies, [table([-1, 1], [1, 2])] * 6),
        28: sn.uncorrelated(sn.spectrum("evaporation", u=1e6, theta=1e5)),
        51: sn.uncorrelated(sn.level(-1e6, 2), cosines),
        91: sn.uncorrelated(sn.continuous(energies)),
    }
    delayed = [
        sn.neutrons(laws[91], count=nu, decay_rate=rate) for nu, rate in ((0.1, 2), (0.3, 4))
    ]
    parts = "fragments betas prompt_photons delayed_photons q_prompt q_recoverable"
    releases = f"{parts} prompt_neutrons delayed_neutrons neutrinos".split()
    fuel = sn.nuclide(
        sn.reaction(2, 1, sn.neutrons(sn.uncorrelated(cosines=cosines))),
        *(
            sn.reaction(
                mt, mt / 100, sn.neutrons(law, count=1 + (mt == 16)), is_centre_of_mass=mt < 60
            )
            for mt, law in laws.items()
        ),
        sn.fission(19, 0.5, *delayed, nu=2, energy=sn.spectrum("watt", a=1e6, b=2e-6), q=100),
        sn.fission(20, 0.25, *delayed, nu=2),
        *(sn.reaction(mt, xs) for mt, xs in ((102, 0.3), (600, 0.2), (649, 0.4), (182, 0.07))),
        *(
            sn.reaction(mt, xs, is_redundant=True)
            for mt, xs in ((207, 9), (301, 50), (444, 6), (901, 70))
        ),
        mass=2,
        grid=[1e-5, 1, 2e7],
        urr=sn.probability_tables([10, 100], [0.5, 0.5], np.ones((2, 3, 2)), inelastic=51),
        total_nu={"yield": sn.function(2.4)},
        fission_energy_release={name: sn.polynomial(i + 1) for i, name in enumerate(releases)},
    )
    xs = sn.tabulated([1e-5, 4], [1, 2])
    discrete = sn.inelastic_discrete(xs, np.ones((2, 4)), np.zeros((2, 4, 2)), is_skewed=True)
    spread = sn.inelastic_continuous(
        xs, dict.fromkeys([1e-5, 4], table([0, 1], [1, 1])), [[-0.5, 0.5]] * 4
    )
    elastic = sn.mixed(sn.coherent([0.01, 0.1], [1, 2]), sn.incoherent_discrete(xs, [[0, 0.5]] * 2))
    return {
        "U235": fuel,
        "H1": plain(5, mass=1),
        "c_a": sn.thermal_table(["U235"], discrete, elastic),
        "c_b": sn.thermal_table(["H1"], spread, sn.incoherent(3, 2.0)),
    }


def rich_model(**settings):
    tables = [{"name": "c_a", "fraction": 0.5}, {"name": "c_b"}]
    return sn.filled(rich_library(), {"U235": 0.5, "H1": 0.25}, tables, **settings)


INELASTIC = 2.13
PER_ATOM = {
    "total": 1 + INELASTIC + 1.72,
    "scatter": 1 + INELASTIC,
    "elastic": 1,
    "absorption": 1.72,
    "fission": 0.75,
    "nu-fission": 1.8,
    "prompt-nu-fission": 1.5,
    "delayed-nu-fission": 0.3,
    "decay-rate": 0.75 * 1.4,
    "kappa-fission": 75,
    "fission-q-prompt": 0.75 * 5,
    "fission-q-recoverable": 0.75 * 6,
    "heating": sn.PROBE_K * (50 - 0.75 * 3) + 0.75 * 3,
    "heating-local": sn.PROBE_K * (70 - 0.75 * 10) + 0.75 * 10,
    "damage-energy": 6,
    "(n,gamma)": 0.3,
    "(n,2n)": 0.16,
    "(N,NA)": 0.22,
    "(n,n1)": 0.51,
    "(n,nc)": 0.91,
    "(n,level)": 1.42,
    "(n,p)": 0.6,
    "(n,p0)": 0.2,
    "(n,dt)": 0.07,
    "(n,fission)": 0.75,
    "(n,nf)": 0.25,
    "(n,disappear)": 0.97,
    "(n,nonelastic)": INELASTIC + 1.72,
    "He4-production": 9,
    "5": 0.05,
    "(n,3n)": 0,
}


def test_scores_by_nuclide_by_material_and_per_atom():
    model = rich_model()
    model.cell(material=model.substance({"H1": 1}))
    model.tally(" ".join(PER_ATOM), nuclides=["U235", "total"])
    model.tally(" ".join(PER_ATOM), nuclides="U235", multiply_density=False)
    model.tally("flux inverse-velocity")
    out = sn.probe(model, [5 * MEV, 5 * MEV, 0.0253], [0, 1, 1])
    fuel, hydrogen = (
        np.array(list(PER_ATOM.values())),
        np.array([5] * 3 + [0] * (len(PER_ATOM) - 3)),
    )
    expected = [[fuel / 2, fuel / 2 + hydrogen / 4, fuel], [0 * fuel, hydrogen, fuel]]
    np.testing.assert_allclose(out["by_flux"][:-2, :2].T, np.reshape(expected, (2, -1)), rtol=1e-12)
    np.testing.assert_allclose(out["by_flux"][-2:, 2], [1, 1 / 220005], rtol=1e-5)
    for score in ("heating", "heating-local", "damage-energy"):
        assert f"'{score}' leaves out H1," in out["warning"]


@pytest.mark.parametrize(
    ("score", "lacking"),
    [("He4-production", "Fe56"), ("fission-q-prompt", "Pu241"), ("heating", "Fe56 Pu241")],
)
def test_a_score_that_would_be_zero_for_want_of_data(score, lacking):
    """U235 has the data, but helps only if it is in a medium."""
    library = {
        "U235": rich_library()["U235"],
        "Fe56": sn.nuclide(sn.reaction(2, 1), sn.reaction(800, 1)),
        "Pu241": sn.nuclide(sn.reaction(2, 1), sn.reaction(107, 1), sn.fission(18, 1)),
    }
    model = sn.filled(library, {"Fe56": 1, "Pu241": 1})
    model.tally("total", nuclides="U235", multiply_density=False)
    model.tally(f"H3-production {score}")
    assert f"no data for the score '{score}' of {lacking}" in refusal(model)
    model.cell(material=model.substance({"U235": 1}))
    (warning,) = sn.probe(model, MEV)["warning"].splitlines()
    assert f"'{score}' leaves out {lacking}" in warning


@pytest.mark.statistical
@pytest.mark.parametrize("is_biased", [False, True])
def test_analog_scores_have_the_same_means(is_biased):
    model = rich_model()
    model.tally(" ".join([*PER_ATOM, "nu-scatter"]), nuclides=["total", "U235"])
    out = sn.probe(model, np.full(30000, 5 * MEV), is_biased=is_biased)
    expected = out["by_flux"][:, 0].copy()
    expected[len(PER_ATOM) :: len(PER_ATOM) + 1] += 0.5 * 0.16
    error = out["analog"].std(axis=1) / 30000**0.5
    assert np.all(
        abs(out["analog"].mean(axis=1) - expected / out["total"][0]) <= 4.5 * error + 1e-9
    )


ANYWHERE = np.geomspace(sn.LOWEST, sn.HIGHEST, 3000)


def assert_sound(out):
    assert all(np.isfinite(out[name]).all() for name in sn.PROBE_COLUMNS.split())
    np.testing.assert_allclose(out["cosine"] ** 2 + out["y"] ** 2 + out["z"] ** 2, 1, rtol=1e-12)
    for energies in (
        out["energy"][out["count"] > 0],
        out["fission_energy"][out["fission_energy"] > 0],
    ):
        assert np.all((out["lowest"][0] <= energies) & (energies <= out["highest"][0]))


def test_every_law_gives_a_sound_neutron_at_any_energy():
    out = sn.probe(rich_model(), ANYWHERE, is_biased=True)
    assert set(out["mt"]) == {2, 5, 16, 22, 28, 51, 91}
    assert_sound(out)


def test_probability_tables_can_be_turned_off():
    totals = [sn.probe(rich_model(ptables=is_on), 50.0)["total"][0] for is_on in (True, False)]
    np.testing.assert_allclose(totals, 1.25 + 0.5 * np.array([3.51, PER_ATOM["total"]]))


def damage_at_random(file, random):
    """Change one dataset or attribute: drop it, cut it short, or put a wild value in it."""
    objects = []
    file.visititems(lambda _, item: objects.append(item))
    places = [(item.attrs, key) for item in objects for key in item.attrs]
    places += [(file, item.name) for item in objects if isinstance(item, h5py.Dataset)]
    places = [(home, key) for home, key in places if np.array(home[key]).dtype.kind in "if"]
    home, key = places[random.integers(len(places))]
    values, attributes = np.array(home[key], float), dict(getattr(home[key], "attrs", {}))
    del home[key]
    if values.ndim and random.random() < 0.3:
        values = np.delete(values, -1, axis=random.integers(values.ndim))
    else:
        values.flat[random.integers(values.size)] = random.choice([-1, 0, 1, 3, 1e9, 1e50, np.nan])
    if random.random() < 0.9:
        home[key] = values
        getattr(home[key], "attrs", {}).update(attributes)


def test_damaged_data_are_refused_or_harmless(effort):
    random, model = np.random.default_rng(6), rich_model()
    model.tally("total heating (n,level) decay-rate", nuclides="U235")
    folder, statuses = model.write(), set()
    for _ in range(30 * effort):
        path = folder / random.choice(["U235.h5", "c_a.h5", "c_b.h5"], p=[0.6, 0.2, 0.2])
        whole = path.read_bytes()
        with h5py.File(path, "r+") as file:
            damage_at_random(file, random)
        _, done = sn.start_probe(folder, ANYWHERE[::4], is_biased=True)
        statuses.add(done.returncode)
        assert done.returncode in (0, 2), done.stderr.decode()
        assert np.isfinite(np.frombuffer(done.stdout)).all()
        path.write_bytes(whole)
    assert statuses == {0, 2}


LAW = "U235/reactions/reaction_091/product_0/distribution_0"
XS = "U235/reactions/reaction_102/294K/xs"


@pytest.mark.parametrize(
    ("path", "attribute", "value", "message"),
    [
        ("/", "version", [2, 0], "the file is not in version 3"),
        (
            f"{LAW}/energy",
            "type",
            "madland-nix",
            "energy law 'madland-nix', which is not supported",
        ),
        (LAW, "type", "laboratory", "angle-energy law 'laboratory'"),
        (f"{LAW}/energy/distribution", "offsets", [0, 70], "has 70 in its offsets"),
        (f"{LAW}/energy/distribution", "offsets", [2, 0], "too few points for distribution 0"),
        (f"{LAW}/energy/distribution", "interpolation", [2, 5], "interpolation law 5"),
        (XS, "threshold_idx", 1, "has 3 values for the 2 energies"),
        (XS, None, [1, -1, 1], "negative cross section -1"),
        (XS, None, [1, np.nan, 1], "impossible value nan"),
        ("U235/energy/294K", None, [1, 3, 2], "energy 2 eV out of order"),
        ("U235/urr/294K", "inelastic", 52, "inelastic reaction 52, which is missing"),
        ("U235/reactions/reaction_301", "redundant", 0, "neither scatters nor absorbs"),
    ],
)
def test_a_malformed_file_is_named_with_its_fault(path, attribute, value, message):
    def damage(folder):
        with h5py.File(folder / "U235.h5", "r+") as file:
            if attribute:
                file[path].attrs[attribute] = value
            else:
                file[path][:] = value

    said = refusal(rich_model(), damage)
    assert message in said and "U235.h5" in said and path.strip("/") in said


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (
            lambda f: (f / "X.h5").write_bytes((f / "X.h5").read_bytes()[:-100]),
            "X.h5 is not an HDF5 file, or it is cut short",
        ),
        (lambda f: (f / "X.h5").unlink(), "X.h5: No such file"),
        (lambda f: (f / "Y.h5").replace(f / "X.h5"), "holds no data for X"),
        (lambda f: (f / "Y.h5").replace(f / "cross_sections.xml"), "cross_sections.xml is not XML"),
        (lambda f: (f / "cross_sections.xml").write_text("<a><library"), "cross_sections.xml:1"),
        (lambda f: (f / "cross_sections.xml").write_text("<a/>"), "no neutron data are listed"),
        (lambda f: (f / "cross_sections.xml").unlink(), "cross_sections.xml"),
    ],
)
def test_a_broken_library_is_named(damage, message):
    assert message in refusal(sn.filled({"X": plain(), "Y": plain()}), damage)


@pytest.mark.parametrize(
    ("amounts", "material", "tally", "message"),
    [
        ({"U236": 1}, {}, {}, "the nuclide 'U236' is not in"),
        ({"u235": 1}, {}, {}, "did you mean 'U235'?"),
        (
            {"H1": 1},
            {"temperature": 600},
            {},
            "H1 has no data within 10 K of the temperature 600 K, but only at 294 K",
        ),
        ({"H1": 1}, {"sab": {"name": "c_c"}}, {}, "thermal scattering table 'c_c' is not in"),
        ({"H1": 1}, {"sab": {"name": "c_a"}}, {}, "c_a is for no nuclide"),
        ({"H1": 1}, {}, {"nuclides": "O16"}, "the nuclide 'O16' is not in"),
        ({"H1": 1}, {}, {"scores": "absorbtion"}, "did you mean 'absorption'?"),
        ({"H1": 1}, {}, {"scores": "(n,gamma)x"}, "'(n,gamma)x' is not supported"),
        ({"H1": 1}, {}, {"scores": "heating"}, "no data for the score 'heating' of H1"),
        ({"H1": 1}, {}, {"scores": "flux", "nuclides": "H1"}, "belongs to no nuclide"),
        (
            {"H1": 1},
            {},
            {"nuclides": "H1", "estimator": "analog", "multiply_density": False},
            "cannot score per atom",
        ),
    ],
)
def test_what_the_library_lacks_is_named(amounts, material, tally, message):
    library = {"H1": plain(), "U235": plain(), "c_a": rich_library()["c_a"]}
    model = sn.ContinuousModel(library)
    model.cell(material=model.substance(amounts, **material))
    model.tally(**{"scores": "total", **tally})
    said = refusal(model)
    assert message in said and "model.xml:" in said


def test_a_list_may_name_a_directory_and_hold_other_data():
    Path("data").mkdir()
    sn.write_library(Path("data"), {"X": plain(3)})
    Path("list.xml").write_text(
        "\ufeff<cross_sections>\r\n<directory>data</directory><depletion_chain path='chain.xml'/>"
        "<library materials='X' path='absent.h5' type='wmp'/>"
        "<library materials='W X' path='X.h5' type='neutron'/>"
        "<library materials='X' path='later.h5' type='neutron'/></cross_sections>"
    )
    assert sn.probe(sn.filled(Path("list.xml").resolve(), {"X": 1}), 1.0)["total"] == 3


@pytest.mark.long
@pytest.mark.statistical
@pytest.mark.skipif(not sn.REAL_LIBRARY, reason="OPENMC_CROSS_SECTIONS names no library")
@pytest.mark.parametrize("name", ["H2", "B10", "O16", "Fe56", "Zr90", "U234", "U238", "Pu241"])
def test_real_cross_sections_are_the_sums_of_their_reactions(name):
    with h5py.File(Path(sn.REAL_LIBRARY).with_name(f"{name}.h5")) as file:
        grid = file[f"{name}/energy/294K"][:]
        parts = [
            r["294K/xs"][:] for r in file[f"{name}/reactions"].values() if not r.attrs["redundant"]
        ]
    total = sum(np.pad(xs, (grid.size - xs.size, 0)) for xs in parts)
    energies = np.random.default_rng(1).uniform(grid[:-1], grid[1:])
    model = sn.filled(Path(sn.REAL_LIBRARY).resolve(), {name: 1}, ptables=False)
    out = sn.probe(model, energies, is_biased=True)
    np.testing.assert_allclose(out["total"], np.interp(energies, grid, total), rtol=1e-10)
    assert_sound(out)
