"""Problems of every shape that a checkpoint must keep, and ways to interrupt them."""

import json
import subprocess
from pathlib import Path

import numpy as np
import xarray as xr
from neutronics_support import EXAMPLES
from support import PROGRAM, convoy, slab
from test_continuous_runs import reactor

TIMINGS = ("_figure_of_merit", "_seconds", "_per_second")


def written(problem, name="problem.json"):
    Path(name).write_text(json.dumps(problem))
    return name


def split_slab(**keys):
    splitting = {"importances": [2**cell for cell in range(5)], "implicit_capture": True}
    return written(slab("1c", thickness=10, zones=5, variance_reduction=splitting, **keys))


def controlled_slab(**keys):
    control = {"control": "cls", "control_histories": 2}
    problem = slab("1a", thickness=10, zones=4, variance_reduction=control, **keys)
    return written(problem | {"method": "realizations"})


def ensemble(**keys):
    problem = slab("1a", thickness=10, zones=4, histories_per_realization=20, **keys)
    return written(problem | {"method": "realizations"})


def windowed_slab(thickness=10, **keys):
    automatic = {"weight_windows": "auto"}
    return written(slab("1c", thickness=thickness, zones=8, variance_reduction=automatic, **keys))


def c5g7(particles, batches, inactive, *more):
    sizes = ["-n", particles, "--batches", batches, "--inactive", inactive]
    return [EXAMPLES / "c5g7-2d", *sizes, *more]


def continuous(**settings):
    return reactor(**settings).write()


def saved(*arguments, **options):
    """The JSON output of a command that saves a file."""
    return json.loads(convoy(*arguments, "--json", **options).stdout)


def started(*arguments):
    words = [PROGRAM, *map(str, arguments)]
    return subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def assert_same_datasets(first, second):
    """All of two files but for timings, and what depends on how each was run."""
    a, b = xr.load_dataset(first), xr.load_dataset(second)
    assert list(a.variables) == list(b.variables)
    for name in a.variables:
        if not name.endswith(TIMINGS):
            assert a[name].dims == b[name].dims and a[name].attrs == b[name].attrs, name
            np.testing.assert_array_equal(a[name], b[name], name)
    for name in ("digest", "status", "histories", "batches", "warnings", "complete_points"):
        assert a.attrs.get(name) == b.attrs.get(name), name
