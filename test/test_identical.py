"""One input and one seed give one digest, however the run is made."""

import json
import os
from pathlib import Path

import pytest
from support import CASE_1A, SCHEDULERS, convoy, mixture, run, slab

PROBLEMS = {
    "tracks": slab("1a", thickness=10, zones=100, histories=20_011),
    "cells": slab("2c", thickness=3, cells=20, zones=5, source="interior", histories=12_345),
    "mirror": slab("3b", thickness=1, cells=3, zones=7, right="reflecting", histories=9_000),
    "splitting": slab(
        "1c",
        thickness=15,
        histories=300,
        batches=10,
        variance_reduction={"importances": [1, 3, 9, 20, 70, 50]},
    ),
    "automatic windows": slab(
        "3a",
        method="algorithm-c",
        thickness=1,
        histories=2000,
        variance_reduction={
            "weight_windows": "auto",
            "implicit_capture": True,
            "source_sampling": "stratified",
        },
    ),
    "lrp": slab("1a", method="lrp", thickness=3, source="interior", histories=5000),
    "realizations": slab("2c", method="realizations", thickness=10, histories=7700, batches=10),
    "control": slab(
        "1a",
        method="realizations",
        thickness=2,
        histories=3000,
        histories_per_realization=6,
        batches=12,
        variance_reduction={"control": "lrp", "source_sampling": "antithetic"},
    ),
    "cops": slab("1c", method="cops", thickness=2, histories=3000, cops_memory=20),
    "regions": {
        "problem": "stochastic-slab",
        "method": "cops",
        "histories": 2000,
        "cops_memory": 30,
        "regions": [
            mixture([1, 0, 3], [0.9, 0, 1], [0.2, 0.3, 0.5], 0.2, 1),
            mixture([2], [0.5], [1], 1, 0.5, scattering=["henyey-greenstein"], mean_cosine=[0.7]),
        ],
    },
    "box": slab(
        "2c",
        problem="stochastic-box",
        method="realizations",
        thickness=4,
        histories=1500,
        histories_per_realization=10,
        variance_reduction={"weight_windows": [0.5, 0.1, 0.02]},
    ),
    "long batches": slab("1b", thickness=0.1, histories=300_001, batches=3),
}


def machine():
    info = json.loads(convoy("info", "--json").stdout)
    vectors = ["portable", "avx2", "avx512"]
    return vectors[: vectors.index(info["vector"]) + 1], info["cuda_devices"] > 0


def ways_to_run():
    vectors, has_gpu = machine()
    for scheduler in SCHEDULERS:
        options = [["--threads", threads] for threads in (1, 2, 7)]
        options += [["--vector", vector] for vector in vectors]
        options += [["--bank-size", size] for size in (13, 100, 20_000)]
        options += [["--bank-size", 20_000, "--threads", 7], ["--profile"]]
        options += [["--backend", "cuda"], ["--backend", "cuda", "--bank-size", 999]] * has_gpu
        yield from (["--scheduler", scheduler, *option] for option in options)


def fingerprint(output):
    return output["digest"], output["results"], output["arrays"]["event_count"]


@pytest.mark.parametrize("name", PROBLEMS)
def test_every_way_of_running(name):
    expected = fingerprint(run(PROBLEMS[name]))
    for options in ways_to_run():
        assert fingerprint(run(PROBLEMS[name], *options)) == expected, options


def test_a_bank_of_one():
    outputs = [run(CASE_1A, "-n", 500, "--bank-size", 1, "--scheduler", s) for s in SCHEDULERS]
    assert {output["digest"] for output in outputs} == {run(CASE_1A, "-n", 500)["digest"]}


def test_threads_sharing_one_large_tally():
    """So many zones that threads add to the same words, with atomics."""
    problem = slab("1a", thickness=10, zones=40_000, histories=20_000, batches=2)
    expected = run(problem, "--threads", 1)["digest"]
    for scheduler in SCHEDULERS:
        assert run(problem, "--threads", 60, "--scheduler", scheduler)["digest"] == expected


def test_the_digest_follows_the_seed_and_the_input():
    changes = [[], ["--seed", 2], ["--seed", 2**32 + 1], ["--set", "thickness=10.000000001"]]
    assert len({run(CASE_1A, "-n", 1000, *change)["digest"] for change in changes}) == len(changes)


@pytest.mark.uninstrumented
def test_this_machine_agrees_with_all_others():
    """The digest that the README quotes. It changes only when the sampling or the rounding does."""
    readme = (CASE_1A.parent.parent / "README.md").read_text()
    assert f"digest {run(CASE_1A)['digest']}" in readme


@pytest.mark.skipif("CONVOY_OTHER_BUILD" not in os.environ, reason="needs a second build")
@pytest.mark.parametrize("name", PROBLEMS)
def test_the_other_compiler(name):
    other = Path(os.environ["CONVOY_OTHER_BUILD"]) / "convoy"
    expected = fingerprint(run(PROBLEMS[name]))
    for scheduler in SCHEDULERS:
        for vector in machine()[0]:
            output = run(
                PROBLEMS[name], "--scheduler", scheduler, "--vector", vector, program=other
            )
            assert fingerprint(output) == expected, (scheduler, vector)
