"""Sweeps and comparisons from Python."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from python_support import convoy, output_of, small_run, small_sweep
from support import CASE_1A, SCHEDULERS

pytestmark = pytest.mark.uninstrumented

TOTAL = "materials.0.total"
COLUMNS = {"thickness": [1, 2, 1], "source": ["incident", "incident", "interior"]}


def test_a_grid_holds_the_runs_made_alone_and_writes_nothing():
    sweep = small_sweep({"thickness": np.array([1.0, 10]), TOTAL: "0.1:0.3:3"})
    alone = small_run(thickness=10, set={TOTAL: 0.3})
    assert sweep.dims == ("thickness", TOTAL) and sweep.point_digest[1, 2] == alone.digest
    flux = sweep.flux.sel({TOTAL: 0.1 + 0.2}, thickness=10)
    assert (flux.stderr == alone.flux.stderr).all() and (flux.coords["x"] == alone.x).all()
    row = sweep.to_pandas().iloc[5]
    assert (row.thickness, row[TOTAL], row.reflection) == (10, 0.3, alone.reflection.mean)
    assert os.listdir() == []
    with pytest.raises(KeyError, match="thickness is never 3"):
        sweep.flux.sel(thickness=3)


def test_every_form_of_table_gives_the_same_points():
    frame = pd.DataFrame(COLUMNS)
    frame.to_csv("points.csv", index=False)
    zipped = small_sweep(COLUMNS, zip=True)
    for points in (COLUMNS, frame, frame.to_dict("records"), Path("points.csv")):
        assert small_sweep(points=points).point_digest.tolist() == zipped.point_digest.tolist()
    found = zipped.reflection.sel(thickness=1, source="interior")
    assert found.mean == small_run(thickness=1, source="interior").reflection.mean
    with pytest.raises(KeyError, match="matches 2 places"):
        zipped.reflection.sel(thickness=1)
    with pytest.raises(convoy.InputError, match="point 1 is"):
        small_sweep(points=[{"thickness": 1}, {"zones": 2}])


def test_a_wrong_path_suggests_the_nearest_key():
    with pytest.raises(convoy.InputError, match="'thickness'"):
        small_sweep({"thicknes": range(1, 3)})


@pytest.mark.parametrize("zipped", [False, True])
def test_the_xarray_view_of_a_sweep_is_its_file(zipped):
    sweep = small_sweep({"zones": (2, 3), "thickness": (1, 2)}, zip=zipped, output="out.h5")
    with xr.open_dataset("out.h5") as stored:
        xr.testing.assert_equal(sweep.to_xarray(), stored)
    sweep.save_csv("out.csv")
    assert pd.read_csv("out.csv").reflection.tolist() == pytest.approx(
        sweep.reflection.mean.ravel()
    )


def test_differences_of_points_are_those_of_the_runs():
    vary = {"thickness": [1, 1.1], "batches": [20, 30]}
    swept = small_sweep(vary).transmission
    found = convoy.difference(swept, swept.sel(thickness=1, batches=20))
    runs = [small_run(thickness=t, batches=20).transmission for t in (1.1, 1)]
    assert found.paired.tolist() == [[True, False], [True, False]]
    assert found.stderr[1, 0] == pytest.approx(convoy.difference(*runs).stderr, rel=1e-12)
    apart = small_sweep(vary, independent_seeds=True).transmission
    assert not convoy.difference(apart.isel(thickness=0), apart.isel(thickness=1)).paired.any()


def test_a_failed_point_is_a_warning():
    script = """
        import resource, warnings
        pages = int(open("/proc/self/statm").read().split()[0])
        resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + (150 << 20), -1))
        with warnings.catch_warnings(record=True) as caught:
            sweep = convoy.sweep(CASE, {"zones": [1, 1e6]}, histories=10, batches=2, threads=1)
        print(*sweep.point_status, "memory" in str(caught[-1].message))
    """
    assert output_of(script) == "complete failed True\n"


def test_a_comparison_takes_lists_and_baselines():
    baselines = ["history,threads=1", "event"]
    study = convoy.compare(
        CASE_1A, histories=np.array([1e3, 2e3]), threads=1, baseline=baselines, repeats=2
    )
    assert os.listdir() == [] and study.digests_equal and "stage_seconds" in study
    table = study.to_pandas().query("backend == 'cpu' and histories == 2000").set_index("scheduler")
    assert sorted(table.index) == sorted(SCHEDULERS)
    assert set(table.digest) == {small_run().digest}
    assert table["speedup over event"].hybrid == pytest.approx(table.rate.hybrid / table.rate.event)
    assert study.transport_seconds.shape[1] == 2


def test_a_comparison_is_saved_when_asked():
    keys = {"scheduler": "history", "backend": "cpu", "histories": 100, "profile": False}
    study = convoy.compare(CASE_1A, output="out.h5", **keys)
    assert convoy.load("out.h5").rate == study.rate and "stage_seconds" not in study


def test_none_removes_a_key():
    stored = small_run(precision=0.5).input
    again = convoy.run(stored, precision=None)
    assert again.digest == small_run().digest
    swept = small_sweep({"precision": [None, 0.5]})
    assert swept.precision.tolist() == ["null", "0.5"] and swept.point_digest[0] == again.digest


def test_the_output_may_not_be_the_table_of_points():
    Path("points.csv").write_text("thickness\n1\n")
    with pytest.raises(convoy.InputError, match="this is the input"):
        convoy.sweep(CASE_1A, points="points.csv", histories=10, output="./points.csv")


@pytest.mark.parametrize("other", [[2, 1], [1], [1, 3]])
def test_points_at_different_values_are_not_subtracted(other):
    first, second = (small_sweep({"thickness": values}).reflection for values in ([1, 2], other))
    with pytest.raises(ValueError, match="values of 'thickness'"):
        convoy.difference(first, second)


@pytest.mark.parametrize("several", [slice(0, 2), [1, 0]])
def test_a_selection_is_of_one_place(several):
    flux = small_sweep({"thickness": [1, 2]}).flux
    for select in (flux.sel, flux.isel):
        with pytest.raises(TypeError, match="one place along 'thickness'"):
            select(thickness=several)
