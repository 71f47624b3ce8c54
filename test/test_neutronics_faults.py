"""A lost particle is an error that says where it was lost, and how to replay it alone."""

import re
import shlex

import numpy as np
import pytest
from neutronics_support import TRACKINGS, Model, box, point, region
from support import SCHEDULERS, convoy

GAP = np.array([2, 1, -1])


def model_with_a_gap(**settings):
    """The gap is far from the source, so that few histories reach it."""
    model = Model(**settings)
    gap = model.surface("sphere", *GAP, 0.15)
    fuel = model.material(total=[2], scatter=[[1]], nu_fission=[1.2 if settings else 0.5])
    model.cell(region(model.planes([-3] * 3, [3] * 3, "vacuum"), gap), fuel)
    model.source(box([-3] * 3, [-2] * 3) if settings else box([0] * 3, [0.5] * 3))
    return model.write()


def message(folder, *options):
    return convoy("run", folder, "--no-output", "--threads", 1, *options, status=2).stderr


@pytest.mark.parametrize("tracking", TRACKINGS)
@pytest.mark.parametrize("settings", [{}, {"inactive": 10, "batches": 60}], ids=["source", "k"])
def test_a_lost_particle_can_be_replayed(settings, tracking):
    arguments = [model_with_a_gap(**settings), "--set", f"tracking={tracking}"]
    first = message(*arguments)
    position = re.search(r"lost in no cell at \((.*?)\), after cell 1,", first)[1]
    assert np.linalg.norm(np.array(position.split(","), float) - GAP) < 0.15001
    replay = shlex.split(first.partition("To replay it alone, add ")[2])
    assert replay[1].count(",") == (5 if settings else 0), "a site follows the history's number"
    for scheduler in SCHEDULERS:
        assert message(*arguments, *replay, "--scheduler", scheduler) == first


def test_a_replay_runs_no_other_history():
    convoy("run", model_with_a_gap(), "--no-output", "--set", "replay=[0]")


@pytest.mark.parametrize("scheduler", ["hybrid", "history"])
@pytest.mark.parametrize("k", [1.2, 2.5])
def test_a_supercritical_fixed_source_is_refused(k, scheduler):
    model = Model(particles=100)
    fuel = model.material(total=[2], scatter=[[1]], nu_fission=[k])
    model.cell(model.planes([-1], [1], "reflective"), fuel)
    model.source(point(0, 0, 0))
    assert "run it as an eigenvalue problem" in message(model.write(), "--scheduler", scheduler)
