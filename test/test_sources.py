"""Every kind of source, against scipy's distributions and against points that numpy samples."""

import numpy as np
import pytest
from neutronics_support import TRACKINGS, Model, beam, box, discrete, point, region
from scipy import stats
from support import refusal

PARTICLES, BATCHES = 1000, 20
HISTORIES = PARTICLES * BATCHES
SAMPLES = 400_000
BLACK = 1e7  # a cross section that absorbs a neutron where it starts
EDGES = np.linspace(1, 11, 21)


def law(kind, *parameters, **keys):
    return {"type": kind, "parameters": parameters, **keys}


def table(interpolation, *parameters):
    return law("tabular", *parameters, interpolation=interpolation)


def mixture(*pairs):
    return {"type": "mixture", "pair": [{"probability": p, "dist": d} for p, d in pairs]}


def absorber(model, total=BLACK, **data):
    groups = len(model.edges) - 1
    return model.material(total=[total] * groups, scatter=np.zeros((groups, groups)), **data)


def filled_cube(total=BLACK, **settings):
    model = Model(particles=PARTICLES, batches=BATCHES, **settings)
    model.cell(model.planes([-4] * 3, [4] * 3, "vacuum"), absorber(model, total))
    return model


def count_absorptions(model, *filters, arguments=()):
    model.tally("absorption", *filters, estimator="collision")
    return np.ravel(model.run(*arguments)["results"]["tally_1"]["mean"])


def assert_shares(found, expected):
    """Exact binomial tails, which a right program leaves once in 10,000 seeds; a little more often
    if numpy sampled the shares, which adds a twentieth to the variance."""
    counts = np.rint(np.multiply(found, HISTORIES))
    binomial = stats.binom(HISTORIES, np.clip(np.ravel(expected), 1e-12, 1))
    tails = np.minimum(binomial.cdf(counts), binomial.sf(counts - 1))
    assert tails.min() > 0.5e-4 / counts.size, (found, expected)


def between(low, high, density):
    return lambda x: np.where((x > low) & (x < high), density(x), 0)


def logarithmic(x, points, densities):
    return np.exp(np.interp(x, points, np.log(densities)))


def tent(x):
    return np.interp(x, [2, 4, 9], [0, 3, 1], left=0, right=0)


# Each with its density, to within a factor. Tails beyond the groups are resampled.
SPECTRA = {
    "uniform": (law("uniform", 2.2, 7), between(2.2, 7, np.ones_like)),
    "linear": (law("powerlaw", 2, 9, 1), between(2, 9, lambda x: x)),
    "rising": (law("powerlaw", 1, 11, 2.5), lambda x: x**2.5),
    "falling": (law("powerlaw", 1, 11, -2), lambda x: x**-2),
    "reciprocal": (law("powerlaw", 1, 11, -1), lambda x: 1 / x),
    "maxwell": (law("maxwell", 3), lambda x: np.sqrt(x) * np.exp(-x / 3)),
    "watt": (law("watt", 2, 1.5), lambda x: np.sinh(np.sqrt(1.5 * x)) * np.exp(-x / 2)),
    "normal": (law("normal", 6, 1.2), stats.norm(6, 1.2).pdf),
    "cut normal": (law("normal", 2, 1, 6, "inf"), between(6, 99, stats.norm(2, 1).pdf)),
    "histogram": (table("histogram", 2, 4, 9, 3, 1), between(2, 9, lambda x: 1 + 2 * (x < 4))),
    "linear-linear": (table("linear-linear", 2, 4, 9, 0, 3, 1), tent),
    "log-linear": (
        table("log-linear", 1, 4, 11, 1, 9, 2),
        lambda x: logarithmic(x, [1, 4, 11], [1, 9, 2]),
    ),
    "log-log": (
        table("log-log", 1, 4, 11, 1, 9, 2),
        lambda x: logarithmic(np.log(x), np.log([1, 4, 11]), [1, 9, 2]),
    ),
    "mixture": (
        mixture((0.1, table("linear-linear", 2, 4, 9, 0, 3, 1)), (2, law("uniform", 1, 11))),
        lambda x: 0.1 * tent(x) + 0.2,
    ),
}


def spectrum_of(energy, **keys):
    model = filled_cube(edges=EDGES)
    model.source(point(0, 0, 0), energy=energy, **keys)
    return count_absorptions(model, model.filter("energy"))


@pytest.mark.parametrize("name", SPECTRA)
def test_spectra(name):
    energy, density = SPECTRA[name]
    shares = density(1 + (np.arange(20_000) + 0.5) / 2000).reshape(20, -1).sum(axis=1)
    assert_shares(spectrum_of(energy), shares / shares.sum())


def test_lines_on_edges_and_energy_bounds():
    expected = np.zeros(20)
    expected[[0, 3, 19]] = 0.5, 0.2, 0.3
    assert_shares(spectrum_of(discrete([1, 3, 11, 50], [5, 2, 3, 0])), expected)
    found = spectrum_of(law("uniform", 0, 20), constraints={"energy_bounds": [2, 4]})
    assert_shares(found, [0, 0, *[0.25] * 4, *[0] * 14])


def test_the_default_source_is_watt():
    model = filled_cube(edges=[0, 5e5, 1e6, 2e6, 4e6, 2e7])
    energy = (np.arange(20_000) + 0.5) * 1000
    density = np.exp(-energy / 0.988e6) * np.sinh(np.sqrt(2.249e-6 * energy))
    shares = np.histogram(energy, model.edges, weights=density)[0]
    assert_shares(count_absorptions(model, model.filter("energy")), shares / shares.sum())


def around(radius, phi, z, axes=((1, 0, 0), (0, 1, 0), (0, 0, 1))):
    return np.column_stack([radius * np.cos(phi), radius * np.sin(phi), z]) @ np.array(axes)


def assert_points(model, points):
    """Where neutrons are absorbed, in 4 x 4 x 4 bins that are off the cube's centre."""
    mesh = model.mesh([-2.9] * 3, [3.1] * 3, [4, 4, 4])
    counts = np.histogramdd(points, [np.linspace(-2.9, 3.1, 5)] * 3)[0].T
    assert_shares(count_absorptions(model, model.filter("mesh", mesh)), counts / len(points))


SPACES = {
    "box that sticks out": (
        box([-2, 0, 1], [9, 3, 2]),
        lambda u, v, w: np.column_stack([6 * u - 2, 3 * v, 1 + w]),
    ),
    "cartesian": (
        {"type": "cartesian", "x": discrete([-2, 2], [1, 3]), "z": law("uniform", -3, 1)},
        lambda u, v, w: np.column_stack([np.where(u < 0.25, -2, 2), 0 * v, 4 * w - 3]),
    ),
    "cylindrical": (
        {
            "type": "cylindrical",
            "r": law("powerlaw", 0, 3, 1),
            "phi": law("uniform", 0.5, 4),
            "z": law("uniform", 0, 2),
            "origin": [0.5, 0, -1],
            "z_dir": [1, 0, 0],
            "r_dir": [0, 1, 0],
        },
        lambda u, v, w: (
            around(3 * u**0.5, 0.5 + 3.5 * v, 2 * w, np.eye(3)[[1, 2, 0]]) + np.array([0.5, 0, -1])
        ),
    ),
    "spherical": (
        {
            "type": "spherical",
            "r": law("powerlaw", 0, 3, 2),
            "cos_theta": law("uniform", 0, 1),
            "phi": law("uniform", -1, 2),
            "origin": [0, 0, -1],
        },
        lambda u, v, w: (
            3 * np.cbrt(u)[:, None] * around(np.sqrt(1 - v**2), 3 * w - 1, v) - [0, 0, 1]
        ),
    ),
    "cloud": (
        {"type": "cloud", "coords": [1, 1, 1, 9, 9, 9, -2, 2, 0], "strengths": [1, 5, 4]},
        lambda u, v, w: np.where(u[:, None] < 0.2, [1, 1, 1], [-2, 2, 0]),
    ),
}


@pytest.mark.parametrize("name", SPACES)
def test_positions(name):
    space, sample = SPACES[name]
    model = filled_cube()
    model.source(space)
    assert_points(model, sample(*np.random.default_rng(1).random((3, SAMPLES))))


@pytest.mark.parametrize("kind", ["rectilinear", "cylindrical", "spherical"])
def test_positions_on_a_mesh(kind):
    """The outer elements are twice as strong for their volume."""
    x, y, z = points = np.random.default_rng(1).uniform(-3, 3, (3, 4 * SAMPLES))
    phi, radius = np.arctan2(y, x), np.linalg.norm(points, axis=0)
    grids = {
        "rectilinear": {"x_grid": x, "y_grid": y, "z_grid": z},
        "cylindrical": {"r_grid": np.hypot(x, y), "phi_grid": phi, "z_grid": z},
        "spherical": {"r_grid": radius, "theta_grid": np.arccos(z / radius), "phi_grid": phi},
    }[kind]
    edges = dict(zip(grids, [[0, 2, 3], [0, 0.7, 3], [0, 3]], strict=True))
    inside = np.all([(values > 0) & (values < 3) for values in grids.values()], axis=0)
    outer = inside & (next(iter(grids.values())) > 2)
    model = filled_cube()
    mesh = model.mesh(
        part="settings", type=kind, origin=None if kind == "rectilinear" else [0] * 3, **edges
    )
    space = {"type": "mesh", "mesh_id": mesh, "volume_normalized": True, "strengths": [1, 2, 1, 2]}
    model.source(space)
    assert_points(model, np.concatenate([points.T[inside], points.T[outer]]))


@pytest.mark.statistical
@pytest.mark.parametrize("name", ["isotropic", "monodirectional", "mu-phi"])
def test_directions(name):
    u, v, w = np.random.default_rng(1).random((3, SAMPLES))
    cone = {"mu": law("uniform", 0, 1), "phi": law("uniform", 0, 2)}
    keys, directions = {
        "isotropic": ({}, around(2 * np.sqrt(u - u**2), 2 * np.pi * v, 2 * u - 1)),
        "monodirectional": ({"reference_uvw": [0.6, 0, -0.8]}, np.array([0.6, 0, -0.8])),
        "mu-phi": (
            {"reference_uvw": [0, -1, 0], "reference_vwu": [0, 0, 1], **cone},
            around(np.sqrt(1 - u**2), 2 * v, u, [(0, 0, 1), (-1, 0, 0), (0, -1, 0)]),
        ),
    }[name]
    model = filled_cube(total=0.5)
    model.source(point(0, 0, 0), angle={"type": name, **keys})
    assert_points(model, -2 * np.log(w)[:, None] * directions)


def four_slabs():
    """Of equal width. The last two are in a universe, and the first and the last are fissile."""
    model = Model(particles=PARTICLES, batches=BATCHES, create_fission_neutrons=False)
    fuel, other = absorber(model, nu_fission=[1]), absorber(model)
    cube = model.planes([-4] * 3, [4] * 3, "vacuum")
    left, middle, right = (model.surface("x-plane", x) for x in (-2, 0, 2))
    inner = model.universe()
    model.cell(region(cube, -left), fuel)
    model.cell(region(cube, left, -middle), other)
    model.cell(-right, other, universe=inner)
    model.cell(right, fuel, universe=inner)
    model.cell(region(cube, middle), fill=inner)
    return model


def slab_shares(model):
    return count_absorptions(model, model.filter("mesh", model.mesh([-4] * 3, [4] * 3, [4, 1, 1])))


@pytest.mark.parametrize(
    ("constraints", "expected"),
    [
        ({"fissionable": True}, [1, 0, 0, 1]),
        ({"domain_type": "cell", "domain_ids": [5, 1]}, [1, 0, 1, 1]),
        ({"domain_type": "cell", "domain_ids": [3], "rejection_strategy": "kill"}, [0, 0, 1, 0]),
        ({"domain_type": "material", "domain_ids": [2]}, [0, 1, 1, 0]),
        ({"domain_type": "universe", "domain_ids": [1]}, [0, 0, 1, 1]),
        ({"domain_type": "universe", "domain_ids": [1], "fissionable": True}, [0, 0, 0, 1]),
    ],
)
def test_constraints(constraints, expected):
    model = four_slabs()
    model.source(box([-5] * 3, [5] * 3), constraints=constraints)
    assert_shares(slab_shares(model), np.divide(expected, sum(expected)))


def test_sources_keep_their_strengths_whatever_is_rejected():
    model = four_slabs()
    model.source({**box([-9] * 3, [9] * 3), "type": "fission"}, strength=6)
    model.source(point(-1, 0, 0), strength=2, time=law("uniform", 0, 1))
    model.source(point(99, 0, 0), strength=0)
    assert_shares(slab_shares(model) / 8, [3 / 8, 1 / 4, 0, 3 / 8])


@pytest.mark.parametrize("tracking", TRACKINGS)
@pytest.mark.parametrize(
    ("faces", "angle", "absorbed"),
    [
        (["reflective"] * 3, None, 1),
        (["vacuum", "reflective", "reflective"], None, 1 / 2),
        (["vacuum"] * 3, None, 1 / 8),
        (["reflective"] * 3, beam(-1, 0, 0), 1),
    ],
)
def test_a_point_in_a_corner(faces, angle, absorbed, tracking):
    model = Model(particles=PARTICLES, batches=BATCHES)
    model.cell(model.planes([0] * 3, [50] * 3, list(np.repeat(faces, 2))), absorber(model, 1))
    model.source(point(0, 0, 0), angle=angle)
    assert_shares(count_absorptions(model, arguments=["--set", f"tracking={tracking}"]), absorbed)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"energy": discrete([5, 12], [1, 1e-9])},
            "reaches 12 eV, but the nuclear data run from 1",
        ),
        ({"energy": law("uniform", 0, 5)}, "reaches 0 eV"),
        ({"energy": law("maxwell", 1e-3)}, "next to no energies"),
        ({"energy": discrete([5], [0])}, "has no probability anywhere"),
        ({"energy": discrete([5, 6], [2, -1])}, "probabilities that are not negative"),
        ({"energy": table("histogram", 5, 2, 1, 0)}, "ascending order"),
        ({"energy": table("log-log", 2, 5, 1, 0)}, "positive numbers"),
        ({"energy": table("linear-log", 2, 5, 1, 1)}, "'linear-log'"),
        ({"energy": law("powerlaw", 0, 5, -1)}, "from above 0"),
        ({"energy": law("watt", 1)}, "needs 2 entries"),
        ({"energy": law("decay_spectrum", 1)}, "'decay_spectrum'"),
        ({"energy": law("uniform", 2, 5, bias=law("uniform", 2, 5))}, "biased sources"),
        ({"space": point(9, 0, 0)}, "next to no points that are in a cell"),
        ({"constraints": {"fissionable": True}}, "and meet its constraints"),
        ({"constraints": {"domain_type": "cell", "domain_ids": [7]}}, "names cell 7"),
        ({"angle": beam(0, 0, 0)}, "gives no direction"),
        ({"angle": {"type": "mu-phi", "mu": law("uniform", 0, 2)}}, "from -1 to 1"),
        ({"strength": 0}, "strength of 0"),
        ({"particle": "photon"}, "'photon'"),
        ({"type": "mesh"}, "type 'mesh'"),
        ({"file": "source.h5"}, "type 'file'"),
        ({"library": "source.so"}, "type 'compiled'"),
    ],
)
def test_refusals(keys, message):
    model = filled_cube(edges=EDGES)
    model.source(**{"space": point(0, 0, 0), **keys})
    said = refusal("run", model.write())
    assert "model.xml:" in said and message in said
