"""Currents through surfaces, by the cell that is left and the cell that is entered."""

import numpy as np
from neutronics_support import Model, point, region
from support import refusal


def test_partial_currents_balance_each_cell():
    model = Model()
    near, far = (model.surface("x-plane", x, boundary="vacuum") for x in (-2, 2))
    middle, floor = model.surface("x-plane", 0), model.surface("y-plane", 0)
    first, second = (model.material(total=[1], scatter=[[c]]) for c in (0.9, 0.7))
    cells = [
        model.cell(region(near, -middle), first),
        model.cell(region(middle, -far, -floor), second),
        model.cell(region(middle, -far, floor), second),
    ]
    model.source(point(-0.5, 0.3, 0))
    surfaces = model.filter("surface", near, far, middle, floor)
    model.tally("current", model.filter("cellfrom", *cells), surfaces, model.filter("cell", *cells))
    model.tally("absorption", model.filter("cell", *cells), estimator="analog")
    model.tally("current", surfaces)
    model.tally("current", model.filter("surface", middle), model.filter("material", first, second))
    results = model.run("-n", 4000)["results"]
    partial, absorbed, net, by_material = (
        np.array(results[f"tally_{tally}"]["mean"]) for tally in range(1, 5)
    )
    partial = partial.reshape(3, 4, 3)
    moved = np.abs(partial).sum(axis=1)  # its diagonal has leaked
    assert moved.all()
    entered = moved.sum(axis=0) - np.diag(moved) + [1, 0, 0]
    np.testing.assert_allclose(entered - moved.sum(axis=1), absorbed, rtol=1e-5)
    np.testing.assert_allclose(partial.sum(axis=(0, 2)), net, atol=1e-6)
    np.testing.assert_allclose(by_material, [-moved[1:, 0].sum(), moved[0, 1:].sum()], rtol=1e-5)


def test_cellfrom_needs_a_surface_and_a_score_is_given_once():
    model = Model()
    cell = model.cell(model.planes([-1], [1], "vacuum"))
    model.tally("current", model.filter("cellfrom", cell))
    assert "only beside a surface filter" in refusal("run", model.write())
    twice = "tallies.1={scores: flux total Flux}"
    assert "'flux' is given twice" in refusal("run", model.write(), "--set", twice)


def test_a_negative_current_is_as_trusted_as_a_positive_one():
    model = Model()
    model.cell(model.planes([-1], [1], "vacuum"), model.material(total=[1], scatter=[[0.5]]))
    model.source(point(0, 0, 0))
    model.tally("current", model.filter("surface", 1, 2))
    output = model.run()
    assert output["results"]["tally_1"]["mean"][0] < 0
    assert not output.get("warnings")
