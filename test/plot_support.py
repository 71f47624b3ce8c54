"""Drawing a result without a window, and reading the numbers back from the picture."""

import subprocess
import sys

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.collections import QuadMesh
from python_support import ENVIRONMENT


@pytest.fixture(autouse=True)
def without_windows():
    pyplot.switch_backend("agg")
    yield
    pyplot.close("all")


def panels(result, *names, **choices):
    figure = result.plot(*names, **choices)
    figure.draw_without_rendering()
    return [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]


def curves(axes):
    return {bars.get_label(): bars.lines[0].get_xydata() for bars in axes.containers}


def cells(axes):
    (mesh,) = axes.findobj(QuadMesh)
    return np.asarray(mesh.get_array()).reshape(len(mesh.get_coordinates()) - 1, -1)


def convoy_plot(*arguments, status=0):
    command = [sys.executable, "-m", "convoy.plot_command", *arguments]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr
