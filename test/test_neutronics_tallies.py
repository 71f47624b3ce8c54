"""Identities between tallies that hold history by history, and so need no statistics."""

import numpy as np
import pytest
from neutronics_support import TRACKINGS, Model, beam, box, point, region

pytestmark = pytest.mark.parametrize("tracking", TRACKINGS)


def means(model, tracking):
    results = model.run("-n", 4000, "--set", f"tracking={tracking}")["results"]
    return {
        name.removeprefix("tally_"): np.array(result["mean"]) for name, result in results.items()
    }


def assert_equal(first, second):
    assert np.any(second)
    np.testing.assert_allclose(first, second, rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize("far_side", ["vacuum", "reflective", "white"])
def test_what_enters_a_mesh_bin_leaves_or_is_absorbed(tracking, far_side):
    model = Model()
    walls = model.planes([-3] * 3, [3] * 3, ["vacuum", far_side] * 3)
    ball = model.surface("sphere", 0.5, 0, 0, 1.5)
    inner = model.cell(-ball, model.material(total=[1], scatter=[[0.7]]))
    model.cell(region(walls, ball), model.material(total=[0.3], scatter=[[0.2]]))
    model.source(point(0.5, 0.3, 0.2))
    mesh = model.mesh([-2] * 3, [2.5, 2, 4], [3, 2, 2])
    model.tally("current", model.filter("meshsurface", mesh))
    model.tally("absorption", model.filter("mesh", mesh), estimator="analog")
    model.tally("current", model.filter("surface", ball, 1, 3, 5))
    model.tally("absorption", model.filter("cell", inner, inner + 1), estimator="analog")
    found = means(model, tracking)

    leaving, entering = found["1"].reshape(12, 6, 2).sum(axis=1).T
    kept = entering - leaving + np.eye(12)[4]
    inside = slice(None if far_side != "vacuum" else 6)  # the top layer holds a wall
    assert_equal(kept[inside], found["2"][inside])
    assert_equal(found["3"][0] + found["4"][0], 1)
    assert_equal(found["leakage"] + found["4"].sum(), 1)
    if far_side != "vacuum":
        assert_equal(-found["3"][1:].sum(), found["leakage"])


@pytest.mark.parametrize("turn", [[0, 1, 4, 2 * np.pi], [0.5, 2, 5.5]])
@pytest.mark.parametrize("kind", ["cylindrical", "spherical"])
def test_currents_balance_on_a_round_mesh(tracking, kind, turn):
    """The source is a beam from the origin, into the first bin."""
    model = Model()
    model.cell(
        model.planes([-3] * 3, [3] * 3, "vacuum"), model.material(total=[1], scatter=[[0.8]])
    )
    model.source(point(0, 0, 0), angle=beam(0.48, 0.36, 0.8))
    third = {"z_grid": [-1, 1, 2]} if kind == "cylindrical" else {"theta_grid": [0, 1, np.pi]}
    mesh = model.mesh(type=kind, r_grid=[0, 1, 2.5], phi_grid=turn, **third)
    model.tally("current", model.filter("meshsurface", mesh))
    model.tally("absorption", model.filter("mesh", mesh), estimator="analog")
    found = means(model, tracking)
    leaving, entering = found["1"].reshape(-1, 6, 2).sum(axis=1).T
    assert_equal(entering - leaving + np.eye(len(leaving))[0], found["2"])


def test_a_named_collision_estimator_sees_nothing_in_a_void(tracking):
    """As in OpenMC. Left to choose, a model this finely divided would take delta tracking."""
    model = Model(inactive=1, batches=3, particles=200)
    pin, side = model.universe(), model.surface("z-cylinder", 0, 0, 0.02)
    model.cell(-side, universe=pin)
    model.cell(side, model.material(total=[1], scatter=[[0.5]], nu_fission=[0.6]), universe=pin)
    lattice = model.lattice([[pin] * 10] * 10, [0, 0], [0.1, 0.1])
    model.cell(model.planes([0, 0], [1, 1], "reflective"), fill=lattice)
    model.source(box([0, 0, 0], [1, 1, 1]))
    estimator = "collision" if tracking == "surface" else None
    model.tally("flux", model.filter("cell", 1), estimator=estimator)
    results = model.run()["results"]
    assert ("k_track_length" in results) == (tracking == "surface")
    assert np.any(results["tally_1"]["mean"]) == (tracking == "delta")


def nested_lattices():
    """Two by two by two assemblies, each of 3 by 2 pins, with a source that favours one corner."""
    model = Model()
    fuel, water = (model.material(total=[total], scatter=[[0.8 * total]]) for total in (0.6, 0.3))
    pin, assembly, side = model.universe(), model.universe(), model.surface("z-cylinder", 0, 0, 0.4)
    model.cell(-side, fuel, universe=pin)
    model.cell(side, water, universe=pin)
    model.cell(fill=model.lattice([[pin] * 3] * 2, [-1.5, -1], [1, 1]), universe=assembly)
    core = model.lattice(np.full((2, 2, 2), assembly), [0, 0, 0], [3, 2, 2])
    model.cell(model.planes([0, 0, 0], [6, 4, 4], ["reflective", "vacuum"] * 3), fill=core)
    model.source(box([0, 0, 0], [4, 3, 3]))
    return model, pin, assembly


def test_a_filter_sees_every_level(tracking):
    model, pin, assembly = nested_lattices()
    model.tally("flux", model.filter("cell", 4, 1, 3, 2))
    model.tally("flux", model.filter("universe", pin, 0, assembly))
    model.tally("flux", model.filter("material", 2, 1), model.filter("cell", 3, 1))
    found = means(model, tracking)
    everywhere, fuel, _, water = found["1"]
    assert_equal(found["1"], [fuel + water, fuel, everywhere, water])
    assert_equal(found["2"], [everywhere] * 3)
    assert_equal(found["3"], [water, 0, fuel, fuel])


def test_instances_are_numbered_depth_first_with_x_fastest(tracking):
    model, _, _ = nested_lattices()
    pins = model.filter("mesh", model.mesh([0, 0, 0], [6, 4, 4], [6, 4, 2]))
    model.tally("total", pins, model.filter("cell", 1, 3))
    model.tally("total", model.filter("distribcell", 1))
    model.tally("total", model.filter("distribcell", 3))
    found = means(model, tracking)
    by_assembly = found["1"].reshape(2, 2, 2, 2, 3, 2).transpose(0, 1, 3, 2, 4, 5).reshape(8, 6, 2)
    assert_equal(found["2"], by_assembly[:, :, 0].ravel())
    assert_equal(found["3"], by_assembly[:, :, 1].sum(axis=1))


@pytest.mark.parametrize("estimator", [None, "analog"])
def test_a_tally_for_each_cell_equals_one_for_all(tracking, estimator):
    """Like tallies share a scorer, unless their cells overlap, as 3 does with 1 and 2."""
    model, _, _ = nested_lattices()
    cells, groups = [2, 3, 1, 2], model.filter("energy")
    for cell in cells:
        for scores in ("flux absorption", "scatter"):
            model.tally(scores, model.filter("cell", cell), groups, estimator=estimator)
    model.tally("flux absorption scatter", model.filter("cell", 1, 2, 3), estimator=estimator)
    found = means(model, tracking)
    apart = np.concatenate([found[str(tally)] for tally in range(1, 9)]).reshape(4, 3)
    assert_equal(apart, found["9"].reshape(3, 3)[np.subtract(cells, 1)])


@pytest.mark.parametrize("estimator", ["collision", None])
def test_a_beam_along_a_mesh_plane_is_in_the_bin_below(tracking, estimator):
    """As in OpenMC, which also counts both of a mesh's outer faces as inside."""
    model = Model()
    model.cell(model.planes([0], [4], "vacuum"), model.material(total=[1], scatter=[[0]]))
    edges = np.linspace(-0.6, 0.9, 6).round(1)
    for y in edges:
        model.source(point(0, y, 0), angle=beam(1, 0, 0))
    regular = model.mesh([0, -0.6, -1], [4, 0.9, 1], [1, 5, 1])
    uneven = model.mesh(type="rectilinear", x_grid=[0, 4], y_grid=edges, z_grid=[-1, 1])
    for mesh in (regular, uneven):
        model.tally("flux", model.filter("mesh", mesh), estimator=estimator)
    found = means(model, tracking)
    for name in "12":
        np.testing.assert_allclose(found[name], [2, 1, 1, 1, 1], rtol=0.25)
