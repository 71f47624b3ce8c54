"""OpenMC models whose answers are known exactly, or from another model of the same thing."""

import itertools
import math

import numpy as np
import pytest
from neutronics_support import TRACKINGS, Model, beam, box, comparable_deviations, point, region
from scipy.special import expn
from support import assert_consistent, z_scores

pytestmark = pytest.mark.statistical

BATCHES = 40
TOTAL = np.array([0.5, 0.9, 1.6])
SCATTER = np.array([[0.2, 0.15, 0.05], [0, 0.5, 0.2], [0, 0.1, 1.0]])
MULTIPLICITY = np.array([[1.2], [1.0], [1.05]]) * np.ones(3)
ABSORPTION = TOTAL - SCATTER.sum(axis=1)
NU_FISSION = np.array([0.05, 0.08, 0.3])
CHI = np.array([0.7, 0.3, 0])
THREE_GROUPS = {
    "total": TOTAL,
    "absorption": ABSORPTION,
    "scatter": SCATTER * MULTIPLICITY,
    "multiplicity": MULTIPLICITY,
    "nu_fission": NU_FISSION,
    "chi": CHI,
}
REMOVAL = np.diag(TOTAL) - (SCATTER * MULTIPLICITY).T
SCORES = {
    "flux": np.ones(3),
    "total": TOTAL,
    "absorption": ABSORPTION,
    "scatter": SCATTER.sum(axis=1),
    "nu-scatter": (SCATTER * MULTIPLICITY).sum(axis=1),
    "fission": NU_FISSION / 2.5,
    "nu-fission": NU_FISSION,
}


@pytest.fixture(params=TRACKINGS)
def tracking(request):
    return request.param


@pytest.fixture
def solve(tracking, effort):
    def results(model, seed=1):
        histories = model.settings["particles"] * min(effort, 30)
        if "inactive" not in model.settings:
            histories *= BATCHES
        batches = BATCHES + model.settings.get("inactive", 0)
        options = ["-n", histories, "--batches", batches, "--seed", seed]
        return model.run("--set", f"tracking={tracking}", *options)["results"]

    return results


def assert_exact(results, expected, rounding=0.0):
    z = [z_scores(results[name], value, rounding) for name, value in expected.items()]
    assert_consistent(z, BATCHES)


def infinite_medium(technique, **settings):
    """A denser material that nothing reaches gives delta tracking its virtual collisions."""
    model = Model(groups=3, survival_biasing=technique in ("survival biasing", "both"), **settings)
    fuel, dense = model.material(**THREE_GROUPS), model.material(density=2, **THREE_GROUPS)
    walls = model.planes([-2] * 3, [2] * 3, "reflective")
    far = model.surface("sphere", 0, 0, 0, 10)
    model.cell(region(walls, -far), fuel)
    model.cell(region(walls, far), dense)
    model.source(box([-2] * 3, [2] * 3), strength=3)
    if technique in ("weight windows", "both"):
        model.windows(model.mesh([-2] * 3, [2] * 3, [3, 1, 1], part="settings"), [0.05, 0.2, 0.6])
    return model


def tally_every_score(model, tracking, flux, made):
    """Energy filters run from the slowest group, and the data from the fastest."""
    groups, outgoing = model.filter("energy"), model.filter("energyout")
    rates = (np.array(list(SCORES.values())) * flux).T[::-1]
    estimators = ["collision", "analog"] + ["tracklength"] * (tracking == "surface")
    expected = {model.tally(" ".join(SCORES), groups, estimator=e): rates for e in estimators}
    transfers = np.stack([SCATTER, SCATTER * MULTIPLICITY, np.outer(made, CHI)], axis=-1)
    transfers = (flux[:, None, None] * transfers)[::-1, ::-1]
    expected[model.tally("scatter nu-scatter nu-fission", groups, outgoing)] = transfers
    return {f"tally_{tally}": values for tally, values in expected.items()}


TECHNIQUES = ["analog", "survival biasing", "weight windows"]


@pytest.mark.parametrize("technique", TECHNIQUES)
def test_k_and_spectrum_of_an_infinite_medium(solve, tracking, technique):
    model = infinite_medium(technique, inactive=2)
    flux = np.linalg.solve(REMOVAL, CHI)
    expected = tally_every_score(model, tracking, flux, NU_FISSION)
    names = ["k", "k_collision", "k_absorption"] + ["k_track_length"] * (tracking == "surface")
    assert_exact(
        solve(model), {**expected, **dict.fromkeys(names, NU_FISSION @ flux), "leakage": 0}
    )


@pytest.mark.parametrize("technique", TECHNIQUES)
def test_subcritical_multiplication(solve, tracking, technique):
    model = infinite_medium(technique, particles=300)
    flux = np.linalg.solve(REMOVAL - np.outer(CHI, NU_FISSION), [3, 0, 0])
    expected = tally_every_score(model, tracking, flux, NU_FISSION)
    assert_exact(solve(model), expected)


@pytest.mark.parametrize("survival_biasing", [False, True])
def test_windows_carry_neutrons_through_a_thick_shield(solve, survival_biasing):
    """All scattering is straight ahead, so a beam fades by absorption alone, to 2e-9."""
    model = Model(particles=200, survival_biasing=survival_biasing)
    ahead = [[np.eye(4000)[-1] * 0.5]]
    shield = model.material(total=[1], absorption=[0.5], scatter=ahead, scatter_format="histogram")
    model.cell(model.planes([0], [40], "vacuum"), shield)
    model.source(point(0, 0, 0), angle=beam(1, 0, 0))
    model.windows(model.mesh([0], [40], [40], part="settings"), np.exp(-0.5 * np.arange(40)), 2)
    leakage = solve(model)["leakage"]
    assert leakage["mean"] == pytest.approx(math.exp(-20), rel=0.5)


def test_windows_are_scaled_at_birth_and_not_at_the_first_collision(solve):
    """The shield's windows are far below the source's, so whatever collides in it is split."""
    model = Model(particles=10)
    walls, face = model.planes([0], [3], "vacuum"), model.surface("x-plane", 1)
    model.cell(region(walls, -face))
    model.cell(region(walls, face), model.material(total=[50], scatter=[[49.5]]))
    model.source(point(0.5, 0, 0), angle=beam(1, 0, 0))
    plain = solve(model)["leakage"]
    mesh = model.mesh([0], [3], [3], part="settings")
    model.windows(mesh, [1 / 3, 5e-3, 5e-3], max_split=1000)
    split = solve(model)["leakage"]
    albedo = 1 - 2.4728 * math.sqrt(1 - 0.99)  # with Chandrasekhar's H(1)
    assert split["mean"] == pytest.approx(albedo, abs=4 * split["stderr"])
    assert split["stderr"] < 0.65 * plain["stderr"]


@pytest.mark.parametrize("is_eigenvalue", [False, True])
@pytest.mark.parametrize("technique", [*TECHNIQUES, "both"])
def test_weights_with_no_analog_tally(solve, technique, is_eigenvalue):
    """Scattering then stays in vector loops."""
    model = infinite_medium(technique, particles=300, **{"inactive": 2} if is_eigenvalue else {})
    model.tally("flux", model.filter("energy"))
    if is_eigenvalue:
        flux = np.linalg.solve(REMOVAL, CHI)
        expected = dict.fromkeys(["k_collision", "k_absorption"], NU_FISSION @ flux)
    else:
        flux, expected = np.linalg.solve(REMOVAL - np.outer(CHI, NU_FISSION), [3, 0, 0]), {}
    assert_exact(solve(model), {**expected, "tally_1": flux[::-1]})


def test_fission_that_makes_no_neutrons(solve):
    model = infinite_medium("analog", create_fission_neutrons=False)
    model.tally("flux", model.filter("energy"))
    assert_exact(solve(model), {"tally_1": np.linalg.solve(REMOVAL, [3, 0, 0])[::-1]})


def cylindrical(x, y, z):
    return np.hypot(x, y), np.arctan2(y, x) % (2 * math.pi), z


def spherical(x, y, z):
    r, phi, _ = cylindrical(x, y, z)
    return np.hypot(r, z), np.arctan2(r, z), phi


TURN = [0, 1, 2.5, 4, 2 * math.pi]
MESHES = {
    "regular": {"x": np.linspace(-3, 3, 5), "y": np.linspace(-3, 2, 4), "z": [-2, 0.5, 3]},
    "rectilinear": {"x": [-3, -2.5, 0, 3.5], "y": [-4, -1, 0.2, 2], "z": [-2, 1, 1.5]},
    "cylindrical": {"r": [0, 1, 2, 3.5], "phi": TURN, "z": [-3, 0, 2]},
    "spherical": {"r": [0.5, 1.5, 2, 4], "theta": [0, 1, math.pi / 2, 2, math.pi], "phi": TURN},
}
BEAMS = [((-3.9, -2, -1), (2, 1, 0.7)), ((3, 0.3, 2), (-1, 0, -0.6)), ((1.3, -3.5, 0.9), (0, 1, 0))]


def uncollided(kind, origin, start, direction, step=1e-4):
    """A beam's flux in each bin, by the midpoint rule. Between x = -1 and 0.5 is a void."""
    unit = np.divide(direction, np.linalg.norm(direction))
    r = start + np.arange(step / 2, 14, step)[:, None] * unit
    r = r[np.abs(r).max(axis=1) < 4]
    depth = step * np.select([r[:, 0] < -1, r[:, 0] < 0.5], [0.2, 0], 0.5)
    flux = step * np.exp(depth / 2 - np.cumsum(depth))
    convert = {"cylindrical": cylindrical, "spherical": spherical}.get(kind, lambda *xyz: xyz)
    edges = list(MESHES[kind].values())
    return np.histogramdd(convert(*(r - origin).T), edges, weights=flux)[0].T


@pytest.mark.parametrize("kind", MESHES)
def test_uncollided_flux_on_a_mesh(solve, kind):
    model = Model(particles=3000)
    walls = model.planes([-4] * 3, [4] * 3, "vacuum")
    first, second = model.surface("x-plane", -1), model.surface("x-plane", 0.5)
    model.cell(region(walls, -first), model.material(total=[0.2], scatter=[[0]]))
    model.cell(region(walls, first, -second))
    model.cell(region(walls, second), model.material(total=[0.5], scatter=[[0]]))
    for start, direction in BEAMS:
        model.source(point(*start), angle=beam(*np.divide(direction, np.linalg.norm(direction))))
    origin = [0.2, -0.1, 0.3] if kind in ("cylindrical", "spherical") else None
    if kind == "regular":
        mesh = model.mesh([-3, -3, -2], [3, 2, 3], [4, 3, 2])
    else:
        grids = {f"{axis}_grid": edges for axis, edges in MESHES[kind].items()}
        mesh = model.mesh(type=kind, origin=origin, **grids)
    model.tally("flux", model.filter("mesh", mesh))
    flux = sum(uncollided(kind, origin or 0, *ray) for ray in BEAMS)
    assert np.count_nonzero(flux) >= 6
    assert_exact(solve(model), {"tally_1": flux}, rounding=2e-4)


@pytest.mark.parametrize("condition", ["reflective", "white"])
@pytest.mark.parametrize("albedo", [None, 0.6])
def test_what_a_wall_sends_back(solve, condition, albedo):
    """A beam crosses an absorber of half a mean free path at a cosine of 0.4, and returns. As in
    OpenMC, what an albedo takes away has leaked."""
    model = Model(particles=2000)
    near = model.surface("x-plane", 0, boundary="vacuum")
    far = model.surface("x-plane", 1, boundary=condition, albedo=albedo)
    model.cell(region(near, -far), model.material(total=[0.5], scatter=[[0]]))
    model.source(point(1e-9, 0, 0), angle=beam(0.4, math.sqrt(0.84), 0))
    there = math.exp(-0.5 / 0.4)
    back = there if condition == "reflective" else 2 * expn(3, 0.5)
    assert_exact(solve(model), {"leakage": there * (1 - (albedo or 1) * (1 - back))})


def test_a_beam_wraps_round_a_periodic_slab(solve):
    model = Model()
    model.cell(model.planes([0], [2], "periodic"), model.material(total=[0.3], scatter=[[0]]))
    model.source(point(1, 0, 0), angle=beam(0.6, 0.8, 0))
    model.tally("absorption", model.filter("mesh", model.mesh([0], [2], [4])))
    shares = np.roll(np.exp(-0.3 * 0.5 / 0.6 * np.arange(4)), 2)
    assert_exact(solve(model), {"tally_1": shares / shares.sum()})


def rods_in_water(rods, lower, conditions):
    """A source in each rod. The mesh covers the first quadrant."""
    model = Model(particles=500 * len(rods))
    walls = model.planes(lower, [4, 4], conditions)
    sides = [model.surface("z-cylinder", x, y, 0.7) for x, y in rods]
    fuel = model.material(total=[1], scatter=[[0.5]], nu_fission=[0.6])
    for side, (x, y) in zip(sides, rods, strict=True):
        model.cell(region(walls, -side), fuel)
        model.source(point(x, y, 0))
    model.cell(region(walls, *sides), model.material(total=[0.5], scatter=[[[0.45, 0.15]]]))
    model.tally("flux", model.filter("mesh", model.mesh([0, 0], [4, 4], [3, 3])))
    return model


@pytest.mark.parametrize(
    ("condition", "images"),
    [
        ("reflective", [(-2.5, 1), (2.5, -1), (-2.5, -1)]),
        ("periodic", [(-1, 2.5), (-2.5, -1), (1, -2.5)]),
    ],
)
def test_a_quadrant_against_the_whole(solve, condition, images):
    quadrant = solve(rods_in_water([(2.5, 1)], [0, 0], [condition, "vacuum"] * 2))
    whole = solve(rods_in_water([(2.5, 1), *images], [-4, -4], "vacuum"), seed=2)
    assert_consistent(comparable_deviations(quadrant, whole).values(), BATCHES)


def test_a_periodic_cell_against_two_by_two(solve):
    cell = rods_in_water([(2.5, 1)], [0, 0], "periodic")
    four = rods_in_water(list(itertools.product([2.5, -1.5], [1, -3])), [-4, -4], "periodic")
    assert_consistent(comparable_deviations(solve(cell), solve(four, seed=2)).values(), BATCHES)


def test_estimators_and_trackings_agree(effort):
    def results(seed, tracking, estimator):
        model = rods_in_water([(2.5, 1), (-1, 0)], [-4, -4], ["white", "vacuum"] * 2)
        model.tally(" ".join(SCORES), model.filter("cell", 1, 2, 3), estimator=estimator)
        options = ["--seed", seed, "-n", 20_000 * effort, "--batches", BATCHES]
        return model.run("--set", f"tracking={tracking}", *options)["results"]

    first = results(1, "surface", "tracklength")
    ways = itertools.product(TRACKINGS, ["collision", "analog"])
    z = [comparable_deviations(results(i + 2, *way), first) for i, way in enumerate(ways)]
    assert_consistent([part for one in z for part in one.values()], BATCHES)


@pytest.mark.parametrize("tilt", [1e-13, -1e-12, 1e-11])
def test_a_wall_that_is_all_but_parallel_to_an_endless_axis_changes_nothing(tilt):
    fluxes = []
    for slope in (0, tilt):
        model = Model(particles=500)
        ball = model.surface("sphere", 0, 0, 0, 0.45)
        planes = [(1, 0, slope), (-1, 0, 0), (0, 1, 0), (0, -1, 0)]
        walls = [-model.surface("plane", *n, 0.7, boundary="reflective") for n in planes]
        inside = model.cell(-ball, model.material(total=[3], scatter=[[1]]))
        model.cell(region(ball, *walls), model.material(total=[1], scatter=[[0.5]]))
        model.source(point(0.3, 0.05, 0))
        model.tally("flux", model.filter("cell", inside))
        fluxes.append(model.run()["results"]["tally_1"]["mean"])
    assert fluxes[1] == pytest.approx(fluxes[0], rel=1e-6)
