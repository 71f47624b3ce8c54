"""Tallies with named axes, and the pictures of an OpenMC model, hold the right numbers."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from neutronics_support import Model, beam, point
from plot_support import cells, convoy_plot, panels, without_windows  # noqa: F401
from python_support import convoy

pytestmark = [
    pytest.mark.uninstrumented,
    pytest.mark.filterwarnings("ignore::convoy.ConvoyWarning"),
]

EDGES = [0, 1, 1e7]
FUEL = {"total": [1, 1], "scatter": [[0.5, 0.3], [0, 0.6]], "nu_fission": [0.1, 0.7]}


def ray():
    """A beam in a void, through the mesh's cells at y = 1.5 and z = 0.5, from x = 1.25 on."""
    model = Model(groups=2, edges=EDGES, particles=10)
    model.cell(model.planes([0, 0, 0], [4, 3, 2], "vacuum"))
    model.source(point(1.25, 1.5, 0.5), angle=beam(1, 0, 0))
    model.grid = model.mesh([0, 0, 0], [4, 3, 2], [4, 3, 2])
    model.tally("flux total", model.filter("energy"), model.filter("mesh", model.grid), name="ray")
    return model


def pin():
    """Fuel off the centre of a void box, in a model with room around it."""
    model = Model(groups=2, edges=EDGES, particles=200, inactive=5)
    fuel = model.material(**FUEL)
    rod = model.surface("z-cylinder", 2, -1, 1)
    walls = model.planes([-4, -3, 0], [4, 3, 10], "reflective")
    model.cell(f"{walls} {-rod}", material=fuel)
    model.cell(f"{walls} {rod}")
    model.source(point(2, -1, 5))
    model.tally("flux", model.filter("cell", 1, 2), model.filter("energy"))
    return model


def test_a_tally_gets_its_axes_in_openmcs_order():
    result = convoy.run(ray().write())
    tally = result.tally("ray")
    assert tally.dims == ("energy", "z", "y", "x", "score")
    assert result.tally(1).mean.sum() == pytest.approx(2.75)
    row = tally.sel(energy=2e6, z=0.9, y=1.1, score="flux")
    assert (list(row.mean), row.units) == (pytest.approx([0, 0.75, 1, 1]), "cm")
    with pytest.raises(KeyError, match="runs from 0 to 2"):
        tally.sel(z=3)
    with pytest.raises(KeyError, match="ray"):
        result.tally("rays")


def test_currents_are_labelled_by_face():
    model = ray()
    model.tally("current", model.filter("meshsurface", model.grid))
    faces = convoy.run(model.write()).tally(2).sel(x=2.5, y=1.5, z=0.5, score="current")
    assert list(faces.coords["face"][faces.mean > 0]) == ["x-min in", "x-max out"]


def test_a_map_shows_the_layer_group_and_score_asked_for():
    result = convoy.run(ray().write())
    flux, errors = panels(result, "ray", at={"z": 0.5, "group": 1, "score": "flux"})
    assert cells(flux) == pytest.approx(np.array([[0] * 4, [0, 0.75, 1, 1], [0] * 4]))
    assert (flux.get_xlabel(), errors.get_ylabel()) == ("x [cm]", "y [cm]")
    assert "z = 0 to 1" in flux.get_title().replace("\n", " ")
    assert not cells(panels(result, "ray", at={"z": 0.5, "group": 2})[0]).any()
    with pytest.raises(KeyError, match="no coordinate"):
        result.plot("ray", at={"layer": 1})


def test_a_run_shows_k_entropy_and_a_spectrum_per_unit_lethargy():
    result = convoy.run(pin().write())
    k, entropy, spectrum = panels(result)
    assert list(k.lines[0].get_ydata()) == list(result.k_generation)
    assert entropy.lines[1].get_ydata()[-1] == pytest.approx(result.entropy[5:].mean())
    fast = result.tally(1).sel(cell=1, energy=1e6, score="flux").mean
    assert spectrum.lines[0].get_ydata()[-1] == pytest.approx(fast / np.log(1e7))


def test_a_slice_needs_no_data_and_lies_the_right_way_round():
    folder = pin().write()
    (folder / "mgxs.h5").unlink()
    piece = convoy.geometry(folder, z=5, extent=(-5, 5, -3, 3), pixels=100)
    x, y = np.meshgrid(piece.x, piece.y)
    expected = np.where(abs(x) > 4, -2, np.where(np.hypot(x - 2, y + 1) < 1, 1, -1))
    assert np.array_equal(piece.material, expected)
    side = convoy.geometry(folder, x=2)
    assert side.datasets["cell"].dims == ("z", "y")
    assert np.array_equal(side.cell[0], np.where(abs(side.y + 1) < 1, 1, 2))
    with pytest.raises(convoy.InputError, match="left < right"):
        convoy.geometry(folder, extent=(1, 0, 0, 1))


def test_the_command_draws_the_geometry_of_a_model_or_of_a_result():
    assert "model-geometry.png" in convoy_plot(pin().write(), "cell", "--at", "y=-1")
    result = convoy.run("model", output="pin.h5")
    (picture,) = panels(convoy.load("pin.h5"), "material", at={"x": 2})
    assert picture.get_title() == "material at x = 2 cm"
    assert result.save_statepoint() == Path("statepoint.20.h5")
    with h5py.File("statepoint.20.h5") as file:
        assert file["k_combined"][0] == result.k.mean


def test_a_sweep_keeps_its_tallies_axes_and_is_never_paired():
    folder = pin().write()
    sweep = convoy.sweep(folder, {"surfaces.1.r": [0.5, 0.8]})
    alone = convoy.run(folder, set={"surfaces.1.r": 0.8})
    assert np.array_equal(sweep.tally(1).mean[1], alone.tally(1).mean)
    assert [axes.get_ylabel() for axes in panels(sweep)] == ["k", "leakage"]
    assert not convoy.difference(sweep.k, alone.k).paired.any()
