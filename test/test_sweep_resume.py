"""Snapshots, interruptions and the journal of a sweep."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
import xarray as xr
from support import CASE_1A, PROGRAM, at_length, convoy, refusal

QUICK = ["sweep", CASE_1A, "--vary", "histories=100,200,300", "-o", "out.h5"]
ENDLESS = ["sweep", CASE_1A, "--vary", "histories=100,200,300,1e13", "--threads", "2"]
TIMINGS = ["point_setup_seconds", "point_transport_seconds", "point_histories_per_second"]
TIMINGS += [f"{name}_figure_of_merit" for name in ("reflection", "transmission", "absorption")]


@contextlib.contextmanager
def running(arguments, until):
    """A sweep in progress, from the moment that `until` holds."""
    command = [PROGRAM, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        try:
            deadline = time.monotonic() + 120
            while not until():
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.005)
            yield process
        finally:
            process.kill()


def interrupted(arguments, output):
    """Press Ctrl-C after the first snapshot, and load the file that is left."""
    Path(output).unlink(missing_ok=True)
    with running(arguments, Path(output).exists) as process:
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 3
        assert b"run the same sweep again" in process.stderr.read()
    return xr.load_dataset(output)


def test_a_running_sweep_can_be_read_and_not_joined():
    with running([*ENDLESS, "-o", "out.h5"], Path("out.h5").exists):
        snapshot = xr.load_dataset("out.h5")
        assert "another sweep is writing it" in refusal(*ENDLESS, "-o", "out.h5")
    assert snapshot.point_status.values.tolist() == ["complete"] * 3 + ["pending"]
    assert snapshot.reflection.isnull().values.tolist() == [False] * 3 + [True]
    assert snapshot.attrs["status"] == "partial"


def test_with_no_point_finished_the_results_are_there_as_nan():
    arguments = ["sweep", CASE_1A, "-n", "1e13", "--vary", "seed=1,2", "-o", "out.h5"]
    left = interrupted(arguments, "out.h5")
    assert left.flux.shape == (2, 100) and left.flux.isnull().all()
    assert left.point_status.values.tolist() == ["pending"] * 2


@pytest.mark.uninstrumented
def test_a_killed_sweep_resumes_to_the_file_of_a_whole_one():
    arguments = ["sweep", CASE_1A, "-n", "3e4", "--vary", "zones=1:40:40", "--vary", "seed=1:9:9"]
    journal = Path("case1a-sweep.h5.journal")
    with running(arguments, lambda: journal.exists() and journal.stat().st_size > 50_000):
        pass
    assert journal.exists()
    assert "came from the journal" in convoy(*arguments).stdout
    assert "came from the journal" not in convoy(*arguments).stdout
    assert sorted(Path().glob("case1a*")) == [Path("case1a-sweep-2.h5"), Path("case1a-sweep.h5")]
    resumed, whole = (xr.load_dataset(path).drop_vars(TIMINGS) for path in Path().glob("*.h5"))
    del resumed.attrs["wall_seconds"], whole.attrs["wall_seconds"]
    xr.testing.assert_identical(resumed, whole)


@pytest.mark.parametrize(
    ("damage", "kept"),
    [
        at_length(lambda journal: journal + b"\0" * 100, 3),
        at_length(lambda journal: journal[:-1], 2),
        (lambda journal: journal[:-99] + b"?" + journal[-98:], 2),
        at_length(lambda journal: journal[:10], 0),
    ],
)
def test_only_a_torn_record_is_run_again(damage, kept):
    arguments = [*ENDLESS, "-o", "out.h5"]
    first = interrupted(arguments, "out.h5")
    journal = Path("out.h5.journal")
    journal.write_bytes(damage(journal.read_bytes()))
    second, third = interrupted(arguments, "out.h5"), interrupted(arguments, "out.h5")
    assert (second.point_transport_seconds == first.point_transport_seconds).sum() == kept
    assert (third.point_transport_seconds == second.point_transport_seconds).sum() == 3
    assert second.point_digest.equals(first.point_digest)


def test_another_sweep_leaves_an_unfinished_one_alone():
    interrupted(ENDLESS, "case1a-sweep.h5")
    before = {name: Path(name).read_bytes() for name in os.listdir()}
    for other in (QUICK[:4], [*ENDLESS, "--seed", 2], [*ENDLESS, "--independent-seeds"]):
        assert "journal of a different sweep" in refusal(*other, "-o", "case1a-sweep.h5")
    assert "Saved case1a-sweep-2.h5" in convoy(*QUICK[:4]).stdout
    assert all(Path(name).read_bytes() == content for name, content in before.items())


def test_a_file_that_only_has_a_journal_s_name_is_kept():
    Path("out.h5.journal").write_text("my notes")
    assert "journal of a different sweep" in refusal(*QUICK)
    assert Path("out.h5.journal").read_text() == "my notes"
