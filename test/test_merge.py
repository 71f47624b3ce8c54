"""Independent runs combine as their batches would have, and shards as the whole sweep."""

import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray as xr
from neutronics_support import EXAMPLES
from resume_support import (
    assert_same_datasets,
    c5g7,
    controlled_slab,
    ensemble,
    saved,
    split_slab,
    windowed_slab,
)
from support import CASE_1A, ROOT, convoy, refusal

LENGTHS = {3: (6000, 12), 1: (2003, 20), 2: (15000, 30)}  # by seed
PROBLEMS = {
    "splitting": split_slab,
    "control": controlled_slab,
    "ensemble": ensemble,
    "windows": lambda: windowed_slab(2),
}


def run_each(arguments_by_seed):
    for seed, arguments in arguments_by_seed.items():
        convoy("run", *arguments, "--seed", seed, "-o", f"{seed}.h5")
    return [xr.load_dataset(f"{seed}.h5") for seed in sorted(arguments_by_seed)]


def merged_every_way():
    """The order changes no bit, and merging in stages only the last few."""
    convoy("merge", "3.h5", "1.h5", "2.h5")
    convoy("merge", "2.h5", "3.h5", "1.h5")
    assert_same_datasets("merged.h5", "merged-2.h5")
    convoy("merge", "3.h5", "1.h5", "-o", "outer.h5")
    convoy("merge", "2.h5", "outer.h5", "-o", "staged.h5")
    merged, staged = xr.load_dataset("merged.h5"), xr.load_dataset("staged.h5")
    names = [name for name in merged.variables if not name.endswith("_factor")]
    xr.testing.assert_allclose(merged[names], staged[names], rtol=1e-10, atol=1e-14)
    assert merged.run_seed.values.tolist() == [1, 2, 3] and merged.attrs["merged_runs"] == 3
    return merged


def results_of(dataset):
    return [name for name in dataset.variables if f"{name}_stderr" in dataset]


@pytest.mark.parametrize("name", PROBLEMS)
def test_batches_are_pooled(name):
    problem = PROBLEMS[name]()
    runs = run_each({s: [problem, "-n", n, "--batches", b] for s, (n, b) in LENGTHS.items()})
    merged = merged_every_way()
    sizes = np.concatenate([run.batch_histories for run in runs])
    assert merged.batch_histories.values.tolist() == sizes.tolist()
    assert merged.attrs["histories"] == sizes.sum() and merged.attrs["batches"] == 62
    assert results_of(merged) == results_of(runs[0])
    assert (merged.event_count == sum(run.event_count for run in runs)).all()
    for result in results_of(merged):
        if result.endswith("_sd"):
            variance = merged[result.replace("_sd", "_variance")]
            assert merged[result] == np.sqrt(max(variance, 0))
        else:
            total = sum(run[result] * run.attrs["histories"] for run in runs)
            np.testing.assert_allclose(merged[result], total / sizes.sum(), rtol=1e-12)
        if merged[result].ndim == 0:
            values = merged[f"{result}_batches"].values
            squares = np.sum(sizes * (values - float(merged[result])) ** 2)
            error = np.sqrt(squares / (61 * sizes.sum()))
            assert float(merged[f"{result}_stderr"]) == pytest.approx(error, rel=1e-9)
    joined = np.concatenate([run.reflection_batches for run in runs])
    np.testing.assert_array_equal(merged.reflection_batches, joined)


def test_runs_of_one_batch_give_the_errors_of_arrays():
    runs = run_each({seed: [CASE_1A, "-n", 500, "--batches", 1] for seed in (1, 2, 3)})
    scatter = np.std([run.flux for run in runs], axis=0, ddof=1)
    np.testing.assert_allclose(merged_every_way().flux_stderr, scatter / 3**0.5, rtol=1e-10)


def test_eigenvalue_runs_keep_their_allowance_for_correlation():
    runs = run_each({1: c5g7(300, 45, 5), 2: c5g7(500, 23, 3), 3: c5g7(300, 70, 6)})
    merged = merged_every_way()
    shares = np.array([300 * 40, 500 * 20, 300 * 64]) / merged.attrs["histories"]
    for name in results_of(merged):
        means = np.array([run[name] for run in runs])
        errors = np.array([run[f"{name}_stderr"] for run in runs])
        np.testing.assert_allclose(merged[name], shares @ means, rtol=1e-12)
        np.testing.assert_allclose(merged[f"{name}_stderr"] ** 2, shares**2 @ errors**2, rtol=1e-12)
    series = [runs[0].k_generation, runs[1].k_generation[3:], runs[2].k_generation[6:]]
    np.testing.assert_array_equal(merged.k_generation, np.concatenate(series))
    assert "merged from 3 runs" in convoy("show", "merged.h5", "--statepoint").stdout
    assert Path("statepoint.129.h5").exists()


def test_an_eigenvalue_run_of_one_batch_spoils_no_error():
    runs = run_each({1: c5g7(300, 2, 1), 2: c5g7(300, 16, 1), 3: c5g7(300, 2, 1)})
    k = saved("merge", "1.h5", "2.h5")["results"]["k"]
    assert k["stderr"] == pytest.approx(float(runs[1].k_stderr) * (15 / 16) ** 0.5)
    k = saved("merge", "1.h5", "3.h5")["results"]["k"]
    assert k["stderr"] == pytest.approx(abs(float(runs[0].k - runs[2].k)) / 2)


def test_runs_that_do_not_belong_together():
    small = [CASE_1A, "-n", 1000]
    run_each({1: small, 2: small, 3: [*small, "--set", "materials.1.total=3"]})
    shutil.copy("1.h5", "copy.h5")
    assert "1.h5 and copy.h5 share the seed 1" in refusal("merge", "1.h5", "2.h5", "copy.h5")
    assert "1.h5 and 3.h5 are different problems" in refusal("merge", "1.h5", "2.h5", "3.h5")
    assert "'materials.1.total'" in refusal("merge", "1.h5", "3.h5")
    assert "this is the input" in refusal("merge", "1.h5", "2.h5", "-o", "2.h5")
    convoy("merge", "1.h5", "2.h5")
    assert "merged.h5 and 2.h5 share the seed 2" in refusal("merge", "merged.h5", "2.h5")
    assert "cannot be resumed" in refusal("resume", "merged.h5")
    assert "of one kind" in refusal("merge", "1.h5", ROOT / "test/formats/1-sweep.h5")
    assert "only runs" in refusal("merge", ROOT / "test/formats/1-compare.h5")
    with h5py.File("2.h5", "r+") as file:
        file.move("flux", "mine")
    assert "2.h5: its 'flux' is missing" in refusal("merge", "1.h5", "2.h5")


def test_data_are_compared_by_content():
    for folder in "abc":
        shutil.copytree(EXAMPLES / "c5g7-pin", folder)
    with h5py.File("c/mgxs.h5", "r+") as library:
        next(iter(library.values()))["294K/absorption"][0] *= 1.0001
    sizes = ["-n", 100, "--batches", 3, "--inactive", 1]
    run_each({seed: [folder, *sizes] for seed, folder in enumerate("abc")})
    assert saved("merge", "0.h5", "1.h5")["histories"] == 400
    assert "c/mgxs.h5" in refusal("merge", "0.h5", "2.h5")


def test_a_file_with_no_state_can_be_added_to_by_merging():
    old = ROOT / "test/formats/1-run.h5"
    Path("again.yaml").write_text(convoy("show", old, "--input").stdout)
    new = saved("run", "again.yaml", "--seed", 99)
    assert saved("merge", old, "again.h5")["histories"] == 2 * new["histories"]


SWEEP = ["sweep", CASE_1A, "-n", 500, "--batches", 10, "--threads", 1]
POINTS = {
    "grid": ["--vary", "thickness=1,30", "--vary", "zones=2,3,5", "--independent-seeds"],
    "zipped": ["--vary", "method=cls,realizations", "--vary", "batches=5,7", "--zip"],
}


@pytest.mark.parametrize(("name", "numbers"), [("grid", [2, 3, 1, 4]), ("zipped", [0, 1, 2])])
def test_shards_join_into_the_whole_sweep(name, numbers):
    convoy(*SWEEP, *POINTS[name], "-o", "whole.h5", "--csv", "whole.csv")
    shards = [saved(*SWEEP, *POINTS[name], "--shard", f"{i}/{len(numbers)}") for i in numbers]
    assert all(shard["status"] == "complete" for shard in shards)
    convoy("merge", *(shard["output"] for shard in shards), "--csv", "merged.csv")
    assert_same_datasets("whole.h5", "merged.h5")
    whole, merged = xr.load_dataset("whole.h5").attrs, xr.load_dataset("merged.h5").attrs
    assert whole | {"wall_seconds": 0} == merged | {"wall_seconds": 0}
    assert sum(shard["complete_points"] for shard in shards) == whole["points"]
    assert not [file for file in os.listdir() if file.endswith(".journal")]


def test_shards_that_do_not_make_a_sweep():
    def shard(text, *more, status=0):
        return saved(*SWEEP, *POINTS["grid"], "--shard", text, *more, status=status)["output"]

    first, third = shard("1/4"), shard("3/4")
    assert first == "case1a-sweep-1of4.h5"
    assert xr.load_dataset(first).point_status.values[0].tolist() == [
        "complete",
        *["elsewhere"] * 2,
    ]
    assert "missing: 2/4, 4/4" in refusal("merge", first, third)
    assert "both shard 1/4" in refusal("merge", first, third, shard("1/4"))
    assert "the same N" in refusal("merge", first, shard("2/3"))
    assert "different sweeps" in refusal("merge", first, shard("2/4", "--seed", 5))
    assert "whole sweep" in refusal("merge", first, ROOT / "test/formats/1-sweep.h5")
    stopped = shard("1/1", "-n", 1e12, "--max-time", 0.001, status=3)
    assert "shard 1/1 has not finished" in refusal("merge", stopped)
    for text in ("5/4", "1", "1/0", "-1/4", "a/b", "1/2/3"):
        assert "must be I/N" in refusal(*SWEEP, *POINTS["grid"], f"--shard={text}")


def test_a_sweep_is_not_made_of_two_versions_of_its_data():
    shutil.copytree(EXAMPLES / "c5g7-pin", "pin")
    small = ["sweep", "pin", "--batches", 3, "--inactive", 1, "--threads", 1]
    shard = [*small, "-n", 100, "--vary", "seed=1,2", "--shard"]
    endless = [*small, "--vary", "batches=3,1e6", "-n", 1000, "--max-time", 0.2, "-o", "out.h5"]
    convoy(*shard, "1/2", "-o", "1.h5")
    convoy(*endless, status=3)
    with h5py.File("pin/mgxs.h5", "r+") as library:
        next(iter(library.values()))["294K/absorption"][0] *= 1.0001
    convoy(*shard, "2/2", "-o", "2.h5")
    assert "different sweeps" in refusal("merge", "1.h5", "2.h5")
    assert "other data" in refusal(*endless)
