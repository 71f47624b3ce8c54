"""Usage, exit statuses, batches, stopping rules, signals and the progress bar."""

import json
import os
import pty
import signal
import subprocess
import time

import pytest
from support import CASE_1A, PROGRAM, convoy, refusal, run, slab


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "give a command"),
        (["rnu"], "did you mean 'run'"),
        (["run"], "a file is needed"),
        (["run", "absent.yaml"], "absent.yaml: cannot read it"),
        (["run", "."], "has no settings.xml"),
        (["run", "/dev/zero"], "limit of 256 MiB"),
        (["run", CASE_1A, "thickness=1"], "needs --set"),
        (["run", CASE_1A, "--schedular", "event"], "did you mean '--scheduler'"),
        (["run", CASE_1A, "--scheduler", "evnt"], "did you mean 'event'"),
        (["run", CASE_1A, "--threads", "0"], "from 1 to"),
        (["run", CASE_1A, "--threads"], "needs a value"),
        (["run", CASE_1A, "-n", "0"], "histories is '0'"),
        (["run", CASE_1A, "--inactive", "5"], "unknown key 'inactive'"),
        (["run", CASE_1A, "--json=yes"], "takes no value"),
    ],
)
def test_bad_usage_exits_with_2(arguments, words):
    assert words in refusal(*arguments)


def test_help_lists_commands_and_options():
    assert "convoy show" in convoy("--help").stdout
    assert "--bank-size" in convoy("run", "--help").stdout


def test_the_summary_has_errors_and_units():
    done = convoy("run", CASE_1A, "-n", "1e4")
    assert "reflection " in done.stdout and " +- " in done.stdout and "flux [cm-2]" in done.stdout
    assert done.stderr == ""


def test_with_no_gpu_auto_uses_the_cpu_and_cuda_is_an_error():
    if json.loads(convoy("info", "--json").stdout)["cuda_devices"]:
        pytest.skip("this machine has a GPU")
    assert run(CASE_1A, "-n", 100)["backend"] == "cpu"
    assert "cuda back end cannot run here" in refusal("run", CASE_1A, "--backend", "cuda", status=1)


def test_threads_follow_the_affinity():
    one = {min(os.sched_getaffinity(0))}
    environment = {k: v for k, v in os.environ.items() if k != "OMP_NUM_THREADS"}
    pinned = {"preexec_fn": lambda: os.sched_setaffinity(0, one), "env": environment}
    assert run(CASE_1A, "-n", 100, **pinned)["threads"] == 1


@pytest.mark.parametrize(("histories", "batches"), [(1, 1), (7, 7), (150, 100), (1051, 100)])
def test_any_history_count_is_run_exactly(histories, batches):
    output = run(CASE_1A, "-n", histories)
    assert (output["histories"], output["batches"]) == (histories, batches)
    assert output["arrays"]["event_count"][0] == histories
    assert (output["results"]["reflection"]["stderr"] is None) == (batches == 1)


def test_precision_is_reached_and_not_much_passed():
    outputs = [run(CASE_1A, "-n", 100, "--precision", 5e-3, "--threads", t) for t in (1, 3)]
    output = outputs[0]
    transmission = output["results"]["transmission"]
    assert 4e-3 < transmission["stderr"] / transmission["mean"] <= 5e-3
    plain = run(CASE_1A, "-n", output["histories"], "--batches", output["batches"])
    assert output["digest"] == outputs[1]["digest"] == plain["digest"]


def test_precision_ignores_results_that_are_zero_by_construction():
    output = run(slab((1, 0, 0, 0, 1, 1), thickness=1), "--precision", 1e-2)
    assert output["status"] == "complete" and output["results"]["reflection"]["mean"] == 0


def test_precision_out_of_reach_exits_with_3():
    problem = slab("1b", thickness=100, precision=0.1, max_histories=500_000)
    output = run(problem, status=3)
    assert (output["status"], output["histories"]) == ("partial", 500_000)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_terminal_gets_a_bar_and_a_signal_keeps_finished_batches(stop):
    ours, theirs = pty.openpty()
    command = [PROGRAM, "run", CASE_1A, "-n", "1e10", "--batches", "1e6", "--json", "-o", "out.h5"]
    child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs)
    os.close(theirs)
    shown = b""
    while shown.count(b" left") < 10:
        shown += os.read(ours, 1000)
    for _ in range(5):  # as from `timeout`, which signals the process and then its group
        child.send_signal(stop)
        time.sleep(0.001)
    output = json.loads(child.communicate()[0])
    os.close(ours)
    assert (child.returncode, output["status"]) == (3, "partial")
    assert output["histories"] == 10_000 * output["batches"] == output["arrays"]["event_count"][0]
    whole = run(CASE_1A, "-n", output["histories"], "--batches", output["batches"])
    assert whole["digest"] == output["digest"]
    assert "partial" in convoy("show", "out.h5").stdout
