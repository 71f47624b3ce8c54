"""The Python package: inputs, results, errors and views."""

import ctypes
import gc
import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest
import support
import xarray as xr
from python_support import convoy, small_run
from support import CASE_1A, ROOT

pytestmark = pytest.mark.uninstrumented


def test_the_structures_are_those_of_the_header():
    bound = convoy._library
    mirrors = {
        "error": bound.Error,
        "progress": bound.Progress,
        "options": bound.Options,
        "array": bound.Array,
        "parameter": bound.Parameter,
        "sweep_plan": bound.SweepPlan,
        "compare_plan": bound.ComparePlan,
    }
    lines = ["#include <convoy.h>"]
    for name, mirror in mirrors.items():
        facts = [f"sizeof(convoy_{name}) == {ctypes.sizeof(mirror)}"]
        for member, _ in mirror._fields_:
            field = getattr(mirror, member)
            facts.append(f"offsetof(convoy_{name}, {member}) == {field.offset}")
            facts.append(f"sizeof(((convoy_{name} *)0)->{member}) == {field.size}")
        lines += [f'_Static_assert({fact}, "{fact}");' for fact in facts]
    command = ["cc", "-fsyntax-only", f"-I{ROOT}/include", "-xc", "-"]
    subprocess.run(command, input="\n".join(lines), text=True, check=True)


def test_a_run_is_the_command_lines_and_writes_nothing():
    result = small_run(seed=7, set={"materials.0.total": 2}, scheduler="event", threads=1)
    expected = support.run(CASE_1A, "-n", 2000, "--seed", 7, "--set", "materials.0.total=2")
    assert (result.digest, result.scheduler, result.threads) == (expected["digest"], "event", 1)
    assert list(result.results) == list(expected["results"])
    for name, wanted in expected["results"].items():
        found = result[name]
        assert (found.mean.tolist(), found.stderr.tolist()) == (wanted["mean"], wanted["stderr"])
        assert (found.units, list(found.dims)) == (wanted["units"], wanted["dimensions"])
    assert result.flux.coords["x"].tolist() == expected["arrays"]["x"]
    assert os.listdir() == []


def test_a_dict_may_hold_numpy_values_tuples_and_paths():
    problem = convoy.check(CASE_1A, histories=2000)
    problem |= {"zones": np.int32(100), "thickness": np.array(10.0), "precision": None}
    problem |= {"materials": tuple(problem["materials"]), "title": Path('a: "b" 🚚')}
    result = convoy.run(problem, seed=np.uint8(1))
    assert (result.digest, result.title) == (small_run().digest, 'a: "b" 🚚')
    assert convoy.run(result.input).digest == result.digest
    with pytest.raises(TypeError, match="cannot hold 1j"):
        small_run(thickness=1j)


def test_errors_are_the_librarys_and_cite_no_line_of_a_dict():
    with pytest.raises(convoy.InputError) as raised:
        small_run(thicknes=1)
    assert str(raised.value) in support.refusal("run", CASE_1A, "--set", "thicknes=1")
    with pytest.raises(ValueError, match=r"^thickness is '-1', but must be"):
        convoy.run(convoy.check(CASE_1A) | {"thickness": -1})
    with pytest.raises(convoy.InputError, match="'hybrid'"):
        small_run(scheduler="hybird")
    with pytest.raises(convoy.InputError, match="not an HDF5 file"):
        convoy.load(CASE_1A)
    with pytest.raises(convoy.InputError, match="NUL"):
        convoy.run(f"{CASE_1A}\0.old")


def test_a_bad_output_is_refused_before_transport():
    with pytest.raises(convoy.InputError, match="create the folder"):
        small_run(histories=1e15, output="absent/out.h5")
    Path("in.yaml").write_text(CASE_1A.read_text())
    with pytest.raises(convoy.InputError, match="this is the input"):
        convoy.run("in.yaml", histories=10, output="./in.yaml")


def test_warnings_point_at_the_caller():
    with pytest.warns(convoy.ConvoyWarning, match="one batch") as caught:
        convoy.run(CASE_1A, histories=10, batches=1)
    assert caught[0].filename == __file__
    with pytest.warns(convoy.ConvoyWarning, match="raise max_histories"):
        assert small_run(precision=1e-9, max_histories=3e5).status == "partial"


def test_arrays_outlive_their_result_and_cannot_change_it():
    flux = small_run().flux.mean
    expected = flux.copy()
    gc.collect()
    small_run(seed=2)
    assert (flux == expected).all()
    with pytest.raises(ValueError, match="read-only"):
        flux[0] = 0


def test_a_result_describes_itself_and_suggests_names():
    result = small_run(output="out.h5")
    assert repr(result) == support.convoy("show", "out.h5").stdout.rstrip()
    assert repr(result.reflection).startswith("reflection = 0.3")
    assert f"{result.reflection:.1f}" == "0.4 +- 0.0"
    assert "material_flux" in dir(result) and "flux_stderr" in result
    with pytest.raises(AttributeError, match="did you mean 'reflection'"):
        result.reflexion  # noqa: B018
    assert convoy.info()["convoy_version"] == convoy.__version__ == result.convoy_version


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_the_xarray_view_is_the_file_even_after_pickling(engine):
    result = small_run(profile=True)
    pickle.loads(pickle.dumps(result)).save("out.h5")
    with xr.open_dataset("out.h5", engine=engine) as stored:
        for variable in stored.variables.values():
            variable.attrs.pop("DIMENSION_LABELS", None)  # HDF5's own copy of the dimensions
        xr.testing.assert_identical(result.to_xarray(), stored)
        xr.testing.assert_identical(convoy.load("out.h5").to_xarray(), stored)


def test_the_pandas_view():
    result = small_run()
    assert result.to_pandas().reflection_stderr.tolist() == [result.reflection.stderr]
    table = result.to_pandas("material_flux")
    assert list(table) == ["material", "x", "material_flux", "material_flux_stderr"]
    assert table.iloc[103, :3].tolist() == [1, result.x[3], result.material_flux.mean[1, 3]]
    assert table.attrs["units"]["x"] == "cm"


def test_a_paired_difference_has_the_error_that_seeds_show():
    def pair(seed):
        runs = [small_run(seed=seed, batches=30, thickness=t).transmission for t in (1.02, 1)]
        return convoy.difference(*runs), np.hypot(runs[0].stderr, runs[1].stderr)

    differences, unpaired = zip(*map(pair, range(200)), strict=True)
    means, errors, paired = np.transpose(differences)
    assert paired.all() and errors.mean() < np.mean(unpaired) / 2
    assert np.sqrt(np.mean(errors**2)) == pytest.approx(means.std(ddof=1), rel=0.2)


def test_a_paired_error_weighs_uneven_batches_as_the_library_does():
    first, nothing = small_run(histories=1051), small_run(histories=1051, left="reflecting")
    found = convoy.difference(first.reflection, nothing.reflection)
    assert found.paired and found.stderr == pytest.approx(first.reflection.stderr, rel=1e-12)


@pytest.mark.parametrize("other", [{"seed": 2}, {"batches": 50}, {"histories": 3000}])
def test_runs_that_are_not_paired_add_their_errors(other):
    a, b = small_run().reflection, small_run(**other).reflection
    assert convoy.difference(a, b) == (a.mean - b.mean, np.hypot(a.stderr, b.stderr), False)
