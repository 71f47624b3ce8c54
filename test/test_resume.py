"""A run that is stopped, killed or made longer ends with the bits of one that never paused."""

import itertools
import os
import random
import resource
import shutil
import signal
import time
from pathlib import Path

import h5py
import pytest
import xarray as xr
from neutronics_support import EXAMPLES
from resume_support import (
    assert_same_datasets,
    c5g7,
    continuous,
    controlled_slab,
    ensemble,
    saved,
    split_slab,
    started,
    windowed_slab,
)
from support import CASE_1A, ROOT, at_length, convoy, refusal, run

WAYS = [
    ["--threads", 1],
    ["--threads", 2, "--scheduler", "event"],
    ["--threads", 1, "--bank-size", 20000],
    ["--threads", 3, "--scheduler", "history"],
]
AT_ONCE = ["--max-time", "0.001"]  # which is after a tenth of a second's work
ENDLESS = [CASE_1A, "-n", "1e11", "--batches", "1e6", "--threads", 1]

# At a scale of 1, each takes about a fifth of a second, and is stopped where its name says.
STOPPABLE = {
    "splitting": lambda x: [split_slab(histories=250_003 * x)],
    "within a batch": lambda x: [split_slab(histories=300_000 * x, batches=1)],
    "within a batch of an ensemble": lambda x: [ensemble(histories=2e6 * x, batches=1)],
    "control": lambda x: [controlled_slab(histories=240_000 * x, batches=12)],
    "pilots": lambda x: [windowed_slab(16 + 4 * x, histories=1000)],
    "precision": lambda x: [CASE_1A, "--precision", 0.0035 / x**0.5],
    "inactive": lambda x: c5g7(4000 * x, 130, 120),
    "generations": lambda x: c5g7(2000 * x, 240, 3),
    "within a batch of generations": lambda x: c5g7(
        2000 * x, 2, 0, "--set", "generations_per_batch=120"
    ),
    "continuous": lambda x: [continuous(particles=1000 * x, batches=80, inactive=5)],
}


def attributes(path):
    with h5py.File(path) as file:
        return dict(file.attrs)


def ending(process):
    errors = process.communicate()[1]
    assert process.returncode in (0, 3), errors
    return process.returncode


SANITIZED = {"pilots", "continuous"}  # the others take minutes that way


def stopped(name, path):
    """Stop a problem that is large enough for this machine, and return its arguments."""
    for scale in (1, 2, 4, 8, 16, 32):
        problem = STOPPABLE[name](scale)
        if ending(started("run", *problem, "-o", path, *WAYS[0], *AT_ONCE)) == 3:
            break
    assert attributes(path)["status"] == "partial"
    return problem


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=() if name in SANITIZED else pytest.mark.uninstrumented)
        for name in STOPPABLE
    ],
)
def test_stopped_twice(name):
    convoy("run", *stopped(name, "parts.h5"), "-o", "whole.h5", *WAYS[0])
    ending(started("resume", "parts.h5", *random.Random(name).choice(WAYS[1:]), *AT_ONCE))
    os.mkdir("elsewhere")
    convoy("resume", "../parts.h5", *WAYS[0], cwd="elsewhere")
    assert_same_datasets("whole.h5", "parts.h5")


def wait_for_checkpoint(process, path, earlier=None):
    """Each checkpoint is a new file, renamed into place."""
    while process.poll() is None:
        if Path(path).exists() and (changed := os.stat(path).st_mtime_ns) != earlier:
            return changed
        time.sleep(0.001)
    return None


def survive_kills(problem, kills, interval, longest_wait):
    """Kills fall in set-up, transport and saving. A run that ends first is started again."""
    convoy("run", *problem, "-o", "whole.h5", *WAYS[0])
    chance, ways = random.Random(kills), itertools.cycle(WAYS)
    while kills:
        is_new = not Path("killed.h5").exists()
        is_rerun = is_new or chance.random() < 0.3
        command = ["run", *problem, "-o", "killed.h5"] if is_rerun else ["resume", "killed.h5"]
        earlier = None if is_new else os.stat("killed.h5").st_mtime_ns
        process = started(*command, "--checkpoint", interval, *next(ways))
        if is_new or chance.random() < 0.8:
            wait_for_checkpoint(process, "killed.h5", earlier)
        time.sleep(chance.uniform(0, longest_wait))
        process.kill()
        errors = process.communicate()[1]
        assert process.returncode in (0, -signal.SIGKILL), errors
        kills -= process.returncode != 0
        if attributes("killed.h5")["status"] == "complete" and kills:
            assert_same_datasets("whole.h5", "killed.h5")
            os.remove("killed.h5")
    convoy("resume", "killed.h5", *WAYS[0])
    assert_same_datasets("whole.h5", "killed.h5")
    assert not list(Path().glob(".convoy-*"))


@pytest.mark.uninstrumented
@pytest.mark.parametrize("name", ["splitting", "generations", at_length("continuous")])
def test_killed(name):
    survive_kills(STOPPABLE[name](1), 3, 0.005, 0.03)


@pytest.mark.long
@pytest.mark.parametrize("name", ["splitting", "c5g7", "pin cell"])
def test_killed_fifty_times(name, request, monkeypatch):
    if name == "pin cell":
        if not (data := request.config.getoption("--data")):
            pytest.skip("needs DATA, a folder with nuclear-data/cross_sections.xml")
        monkeypatch.setenv("OPENMC_CROSS_SECTIONS", f"{data}/nuclear-data/cross_sections.xml")
    pin_cell = [ROOT / "examples/continuous/pincell", "-n", 4000, "--batches", 300]
    problems = {"splitting": [split_slab(histories=6e6)], "c5g7": c5g7(20000, 300, 50)}
    survive_kills(problems.get(name, pin_cell), 50, 0.02, 0.1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_one_file_and_spares_an_earlier_one(number):
    Path("case1a.h5").write_text("earlier")
    process = started("run", *ENDLESS, "--checkpoint", 0.01)
    wait_for_checkpoint(process, "case1a-2.h5", wait_for_checkpoint(process, "case1a-2.h5"))
    process.send_signal(number)
    assert "convoy resume case1a-2.h5" in process.communicate()[1] and process.returncode == 3
    assert sorted(os.listdir()) == ["case1a-2.h5", "case1a.h5"]
    assert Path("case1a.h5").read_text() == "earlier"


@pytest.mark.parametrize("command", ["run", "resume"])
def test_the_same_command_again_goes_on_from_its_checkpoint(command):
    convoy("run", *c5g7(500, 2, 1), "-o", "short.h5")
    source = c5g7(500, 10**5, 1) if command == "run" else ["short.h5", "--batches", 10**5]
    words = [command, *source, "-o", "out.h5", *WAYS[0]]
    convoy(*words, "--max-time", 0.4, status=3)
    before = attributes("out.h5")["batches"]
    again = saved(*words, *AT_ONCE, status=3)
    assert again["batches"] > again["resumed_batches"] == before
    assert again["digest"] == run(*c5g7(500, again["batches"] + 1, 1))["digest"]


def test_a_finished_run_and_another_problem_are_replaced():
    convoy("run", *ENDLESS, *AT_ONCE, "-o", "out.h5", status=3)
    for _ in range(2):
        assert "resumed_batches" not in saved("run", CASE_1A, "-n", 1000, "-o", "out.h5")


def test_a_stopped_run_keeps_the_state_that_it_came_with():
    convoy("run", *ENDLESS, *AT_ONCE, "-o", "out.h5", status=3)
    convoy("resume", "out.h5", *AT_ONCE, "--checkpoint", "never", status=3)
    convoy("resume", "out.h5", *AT_ONCE, status=3)


@pytest.mark.parametrize("output", [[], ["-o", "case1a.h5"]])
def test_one_job_at_a_time_writes_a_file(output):
    process = started("run", *ENDLESS, "--checkpoint", 0.01, *output)
    try:
        wait_for_checkpoint(process, "case1a.h5", wait_for_checkpoint(process, "case1a.h5"))
        assert "another run is writing it" in refusal("resume", "case1a.h5", *AT_ONCE)
        assert "another run is writing it" in refusal("run", CASE_1A, "-o", "case1a.h5")
        convoy("resume", "case1a.h5", *AT_ONCE, "-o", "copy.h5", status=3)
    finally:
        process.kill()
        process.communicate()
    (lock,) = Path().glob(".convoy-*.lock")
    Path(f"{lock.stem}-1-0.tmp").write_text("half a checkpoint")
    os.remove("case1a.h5")
    convoy("run", CASE_1A, "-n", 1000, "-o", "case1a.h5")
    assert sorted(os.listdir()) == ["case1a.h5", "copy.h5"]


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_a_run_with_no_batch_finished_can_be_read(engine):
    done = convoy(
        "run", *c5g7(1000, 10**5 + 1, 10**5), *AT_ONCE, "-o", "out.h5", "--statepoint", status=3
    )
    assert "No batch has finished" in done.stdout
    result = xr.load_dataset("out.h5", engine=engine)
    assert result.k.isnull() and result.sizes["batch"] == 0 and result.k_generation.size > 0
    assert xr.load_dataset("out.h5", engine=engine, group="state").sizes["parents"] == 5000
    assert "before any batch" in refusal("merge", "out.h5")


@pytest.mark.uninstrumented
def test_a_full_disk_leaves_the_last_checkpoint():
    problem = stopped("generations", "out.h5")
    before = Path("out.h5").read_bytes()

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2,) * 2)

    for interval in (0.001, 1000):
        options = ["--checkpoint", interval, *WAYS[0], *AT_ONCE]
        done = convoy("resume", "out.h5", *options, preexec_fn=limit, status=1)
        assert "out.h5: cannot write it" in done.stderr and "checkpoint is whole" in done.stderr
        assert os.listdir() == ["out.h5"] and Path("out.h5").read_bytes() == before
    assert saved("resume", "out.h5", *WAYS[0])["digest"] == run(*problem, *WAYS[0])["digest"]


# A problem, what is added to it, and the same length for a run from the start.
LONGER = {
    "histories": (lambda: [split_slab(histories=2000, batches=20)], ["-n", 3450], (3500, 35)),
    "uneven": (lambda: [split_slab(histories=2007, batches=20)], ["--batches", 30], (3007, 30)),
    "control": (lambda: [controlled_slab(histories=900, batches=9)], ["-n", 2000], (2000, 20)),
    "ensemble": (lambda: [ensemble(histories=2060, batches=10)], ["-n", 4000], (4060, 20)),
    "windows": (lambda: [windowed_slab(2, histories=1000, batches=1)], ["-n", 4000], (4000, 4)),
    "a new band": (lambda: c5g7(200, 22, 2), ["--batches", 72], (200, 72)),
    "active histories": (lambda: c5g7(200, 3, 2), ["-n", 1000], (200, 7)),
    "particles": (
        lambda: [EXAMPLES / "kobayashi-3ii", "--set", "particles=50", "--batches", 4],
        ["--batches", 6],
        (300, 6),
    ),
}


@pytest.mark.parametrize("name", LONGER)
def test_added_histories(name):
    make, more, (histories, batches) = LONGER[name]
    problem = make()
    convoy("run", *problem, "-o", "short.h5")
    before = Path("short.h5").read_bytes()
    convoy("resume", "short.h5", *more, "-o", "longer.h5")
    same_keys = problem[:1] if name == "particles" else problem
    convoy("run", *same_keys, "-n", histories, "--batches", batches, "-o", "whole.h5")
    assert_same_datasets("whole.h5", "longer.h5")
    assert Path("short.h5").read_bytes() == before


@pytest.mark.parametrize("histories", [4000, 4003, 400_000])
def test_on_to_a_precision_and_past_it(histories):
    def assert_as_from_start(result):
        length = ["-n", result["histories"], "--batches", result["batches"]]
        assert run(CASE_1A, *length)["digest"] == result["digest"]
        assert result["histories"] == result["batches"] * (histories // 40) + histories % 40

    convoy("run", CASE_1A, "-n", histories, "--batches", 40, "-o", "out.h5")
    assert "must be at least" in refusal(
        "resume", "out.h5", "--precision", 0.1, "--max-histories", 900
    )
    precision = 4 / histories**0.5
    result = saved("resume", "out.h5", "--precision", precision)
    transmission = result["results"]["transmission"]
    assert result["batches"] > 40 and transmission["stderr"] <= precision * transmission["mean"]
    assert_as_from_start(result)
    assert saved("resume", "out.h5")["digest"] == result["digest"]
    assert_as_from_start(saved("resume", "out.h5", "--batches", result["batches"] + 3))


def test_changed_data_are_refused_and_moved_data_are_not():
    shutil.copytree(EXAMPLES / "c5g7-pin", "pin")
    sizes = ["-n", 200, "--inactive", 1]
    convoy("run", "pin", *sizes, "--batches", 3, "-o", "out.h5")
    assert "data that the run reads" in refusal("resume", "out.h5", "-o", "pin/mgxs.h5")
    shutil.copy("pin/mgxs.h5", "copy.h5")
    os.remove("pin/model.xml")
    with h5py.File("pin/mgxs.h5", "r+") as library:
        next(iter(library.values()))["294K/absorption"][0] *= 1.0001
    assert "pin/mgxs.h5 has changed" in refusal("resume", "out.h5", "--batches", 5)
    os.remove("pin/mgxs.h5")
    assert "pin/mgxs.h5" in refusal("resume", "out.h5")
    result = saved("resume", "out.h5", "--batches", 5, "--cross-sections", "copy.h5")
    assert result["digest"] == run(EXAMPLES / "c5g7-pin", *sizes, "--batches", 5)["digest"]


def test_a_changed_nuclide_is_named():
    folder = continuous(inactive=1)
    convoy("run", folder, "-o", "out.h5")
    (nuclide,) = Path().rglob("O16.h5")
    with h5py.File(nuclide, "r+") as file:
        file.attrs["note"] = 1
    assert "O16.h5 has changed" in refusal("resume", "out.h5")


@pytest.fixture
def finished():
    convoy("run", CASE_1A, "-n", 1000, "--batches", 10, "-o", "out.h5")
    return "out.h5"


def test_what_cannot_be_resumed(finished):
    formats = ROOT / "test/formats"
    assert "holds no state" in refusal("resume", formats / "1-run.h5")
    assert "run the same sweep again" in refusal("resume", formats / "1-sweep.h5")
    assert "not the result of a run" in refusal("resume", formats / "1-compare.h5")
    assert "cannot read it" in refusal("resume", "absent.h5")
    os.mkfifo("pipe")
    assert "a pipe" in refusal("resume", "pipe")
    convoy("run", CASE_1A, "-n", 1000, "--checkpoint", "never", "-o", "bare.h5")
    assert "holds no state" in refusal("resume", "bare.h5")
    for count in ("900", "0", "many", "1e18"):
        assert "from 1000 to 100000000" in refusal("resume", finished, "-n", count)
    assert "just one of" in refusal("resume", finished, "-n", 2000, "--batches", 20)
    assert "only with 'precision'" in refusal("resume", finished, "--max-histories", 1e6)
    assert "no option '--seed'" in refusal("resume", finished, "--seed", 2)


def test_resuming_a_finished_run_leaves_its_file_alone(finished):
    before = Path(finished).read_bytes()
    assert saved("resume", finished, "--threads", 3)["output"] == finished
    assert Path(finished).read_bytes() == before


def test_a_stored_checkpoint_goes_on_unless_its_version_is_past():
    """If this fails, the state's layout has changed, and STATE_VERSION must be raised."""
    stored, data = ROOT / "test/formats/1-checkpoint.h5", EXAMPLES / "sood-U-2-0-SP/mgxs.h5"
    process = started("resume", stored, "--batches", 14, "--cross-sections", data, "-o", "out.h5")
    errors = process.communicate()[1]
    if "another release" not in errors:
        assert process.returncode == 0, errors
        before, after = (xr.load_dataset(name).k_generation for name in (stored, "out.h5"))
        assert after.size == 14 and after.values[:12].tolist() == before.values.tolist()


@pytest.mark.parametrize("what", ["state", "input"])
def test_an_edited_file_is_refused(finished, what):
    with h5py.File(finished, "r+") as file:
        if what == "state":
            file["state/totals"][0] += 1
        else:
            file.attrs["input"] = file.attrs["input"].replace('"seed": 1', '"seed": 2')
    assert "has been edited" in refusal("resume", finished)


def test_notes_in_a_file_are_not_overwritten(finished):
    with h5py.File(finished, "r+") as file:
        file["mine"] = [1, 2]
    assert "name another output file" in refusal("resume", finished, "-n", 2000)
    assert saved("resume", finished, "-n", 2000, "-o", "new.h5")["histories"] == 2000


def test_times():
    small = ["run", CASE_1A, "-n", 100, "--no-output", "--max-time"]
    for text in ("90", "1.5h", "30 min", "2D", "11:55:00", "1-00:00:00", "never"):
        convoy(*small, text)
    for text in ("0", "-1", "soon", "10:30", "5y", "nan", "1:2:3:4", ""):
        assert "must be a time" in refusal(*small, text)
    convoy("run", *ENDLESS, "--no-output", "--max-time", "0.0001m", status=3)
    convoy("sweep", *ENDLESS, "--vary", "seed=1,2", *AT_ONCE, status=3)


def test_a_long_point_of_a_sweep_goes_on_where_it_stopped():
    sweep = ["sweep", *ENDLESS, "--vary", "seed=1,2", *AT_ONCE, "-o", "out.h5"]
    convoy(*sweep, status=3)
    convoy("resume", "out.h5.point-0", "--max-time", 0.3, status=3)
    before = attributes("out.h5.point-0")["histories"]
    convoy(*sweep, status=3)
    assert attributes("out.h5.point-0")["histories"] >= before > 0


@pytest.mark.long
def test_a_sweep_of_points_longer_than_its_time_limit():
    sweep = ["sweep", CASE_1A, "-n", 1e8, "--vary", "seed=1,2"]
    convoy(*sweep, "-o", "whole.h5")
    assert any(
        ending(started(*sweep, "-o", "parts.h5", "--max-time", 0.5)) == 0 for _ in range(500)
    )
    assert_same_datasets("whole.h5", "parts.h5")
    assert sorted(os.listdir()) == ["parts.h5", "whole.h5"]
