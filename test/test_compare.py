"""The cases of a comparison, their arithmetic and their profiles. Nothing here tests a speed."""

import csv
import json
import os
import re
import shlex

import numpy as np
import pytest
import xarray as xr
from support import CASE_1A, ROOT, SCHEDULERS, convoy, refusal, run


def compare(*arguments, engine="h5netcdf"):
    convoy("compare", CASE_1A, "-n", 2000, "--backend", "cpu", "-o", "out.h5", *arguments)
    return xr.load_dataset("out.h5", engine=engine)


def case(study, **wanted):
    (index,) = np.flatnonzero(np.all([study[key] == wanted[key] for key in wanted], axis=0))
    return study.isel(case=index)


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_every_combination_is_timed_and_has_the_digest_of_a_plain_run(engine):
    study = compare("--threads", "1,2", "-n", "1e2:1e3:2:log", "--repeats", 3, engine=engine)
    assert study.transport_seconds.shape == (16, 3) and study.attrs["digests_equal"] == 1
    for histories in (100, 1000):
        digest = run(CASE_1A, "-n", histories)["digest"]
        for scheduler in SCHEDULERS:
            assert case(study, scheduler=scheduler, threads=2, histories=histories).digest == digest
    rates = study.histories / study.transport_seconds
    np.testing.assert_allclose(study.rate, rates.median("repeat"))
    np.testing.assert_allclose(study.rate_spread, rates.std("repeat", ddof=1) / study.rate)


def test_a_baseline_follows_the_case_in_all_that_it_leaves_open():
    baselines = ["--baseline", "history", "--baseline", "event,threads=1,bank_size=32"]
    study = compare("--scheduler", "hybrid", "--threads", 2, "--bank-size", "64,128", *baselines)
    hybrid = case(study, scheduler="hybrid", bank_size=128)
    history = case(study, scheduler="history", bank_size=128, threads=2)
    event = case(study, scheduler="event", bank_size=32, threads=1)
    assert hybrid.speedup.values.tolist() == [hybrid.rate / history.rate, hybrid.rate / event.rate]
    assert hybrid.speedup_spread[0] == pytest.approx(
        np.hypot(hybrid.rate_spread, history.rate_spread)
    )


def test_the_instrumented_pass_shows_each_scheduler_s_own_stages():
    study = compare("--threads", 1, "--repeats", 1)
    classic, history = case(study, scheduler="event-classic"), case(study, scheduler="history")
    for primitive in ("stencil", "reduce", "scan", "scatter"):
        assert classic.stage_kind.sel(stage=primitive) == "primitive"
        assert classic.stage_calls.sel(stage=primitive) > 0
        assert history.stage_seconds.sel(stage=primitive).isnull()
    assert (study.event_count == history.event_count).all()
    assert 0 < classic.event_occupancy.min() <= classic.event_occupancy.max() <= 1
    population = classic.population.dropna("step_index")
    assert population[0] == 2000 and (population.diff("step_index") <= 0).all()
    assert "step" in population.coords
    assert "stage_seconds" not in compare("--no-profile")


def test_the_table_the_json_and_the_csv_agree():
    printed = convoy("compare", CASE_1A, "-n", 500, "--backend", "cpu", "--csv", "out.csv").stdout
    assert printed.startswith(convoy("show", "case1a-compare.h5").stdout)
    speedups = json.loads(convoy("show", "case1a-compare.h5", "--json").stdout)["arrays"]["speedup"]
    with open("out.csv", newline="") as file:
        assert [float(row["speedup over history"]) for row in csv.DictReader(file)] == speedups[0]
    assert re.search(rf"hybrid +cpu .* {speedups[0][3]:.2f}x\n", printed)
    assert "the digests are equal" in printed and "stencil" in printed


def test_the_manual_s_alpsmc_command_runs():
    manual = (ROOT / "docs/compare.md").read_text().split("## The ALPSMC study")[1]
    words = shlex.split(manual.split("```")[1].replace("\\\n", ""))[4:]
    study = compare(*words, "-n", 300, "--repeats", 1)
    assert json.loads(study.attrs["input"])["cells"] == 100
    assert case(study, scheduler="history", threads=1).speedup[0] == 1
    assert case(study, scheduler="event-classic", threads=1).speedup[1] == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--scheduler", "history,evnt"], "did you mean 'event'"),
        (["--baseline", "histroy"], "did you mean 'history'"),
        (["--baseline", "history,threads=0"], "threads is '0'"),
        (["--baseline", "event", "--baseline", "event"], "given twice"),
        (["--threads", "1,2.5"], "threads is '2.5'"),
        (["-n", "1e4,0"], "histories is '0'"),
        (["--repeats", "0"], "from 1 to 1000"),
        (["--threads", "1:100:100", "--bank-size", "1:100:100"], "limit of 10000"),
    ],
)
def test_a_bad_comparison_is_refused_before_anything_runs(arguments, words):
    assert words in refusal("compare", CASE_1A, "-n", "1e13", *arguments)
    assert os.listdir() == []
