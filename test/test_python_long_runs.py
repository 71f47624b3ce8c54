"""Stopping, resuming and merging from Python."""

import pickle

import h5py
import pytest
from python_support import convoy, small_run, small_sweep
from support import CASE_1A, ROOT

pytestmark = pytest.mark.filterwarnings("ignore::convoy.ConvoyWarning")


def test_a_stopped_run_is_resumed():
    endless = {"histories": 1e10, "batches": 1e6, "threads": 1}
    with pytest.warns(convoy.ConvoyWarning, match="stopped after"):
        part = convoy.run(CASE_1A, **endless, max_time=0.001, checkpoint="1h", output="out.h5")
    assert part.status == "partial" and part.output == "out.h5"
    whole = convoy.resume("out.h5", batches=part.batches + 3, threads=2, scheduler="event")
    alone = convoy.run(CASE_1A, histories=whole.histories, batches=part.batches + 3)
    assert whole.digest == convoy.load("out.h5").digest == alone.digest


def test_a_result_keeps_its_state_until_it_is_saved():
    pickle.loads(pickle.dumps(small_run())).save("short.h5")
    longer = convoy.resume("short.h5", histories=3e3, output="longer.h5")
    assert longer.digest == small_run(histories=3000, batches=150).digest
    assert convoy.load("short.h5").histories == 2000
    with pytest.raises(convoy.InputError, match="total for the whole run"):
        convoy.resume("short.h5", batches=5)


def test_a_stored_checkpoint_opens_whole():
    stored = ROOT / "test/formats/1-checkpoint.h5"
    convoy.load(stored).save("copy.h5")
    with h5py.File(stored) as first, h5py.File("copy.h5") as second:
        states = [
            {name: a[()].tobytes() for name, a in f["state"].items()} for f in (first, second)
        ]
        assert "parents" in states[0] and states[0] == states[1]
        assert first["state"].attrs["checksum"] == second["state"].attrs["checksum"]


def test_results_and_files_merge_alike():
    runs = [small_run(seed=seed, output=f"{seed}.h5") for seed in (1, 2, 3)]
    merged = convoy.merge(runs, output="all.h5")
    assert merged.histories == 6000 and merged.reflection.stderr < runs[0].reflection.stderr
    assert merged.digest == convoy.merge("3.h5", runs[:2]).digest == convoy.load("all.h5").digest
    with pytest.raises(convoy.InputError, match=r"result 1 and 1\.h5 share the seed"):
        convoy.merge(runs[0], "1.h5")
    with pytest.raises(convoy.InputError, match="nothing to merge"):
        convoy.merge([])


def test_shards():
    vary = {"thickness": [1, 2, 3]}
    joined = convoy.merge(small_sweep(vary, shard="1/2"), small_sweep(vary, shard=(2, 2)))
    assert list(joined.point_digest) == list(small_sweep(vary).point_digest)
