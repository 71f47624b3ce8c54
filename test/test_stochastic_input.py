"""Keys of stochastic media that do not go together get one message, with the fix."""

import json
from pathlib import Path

import pytest
from support import ROOT, convoy, mixture, refusal, run, slab

BOX = {"problem": "stochastic-box"}
THREE = mixture([1, 2, 3], [0, 0, 0], [0.2, 0.3, 0.5], 1, 1)


def material(**keys):
    return {"materials": [{"total": 1, "scattering_ratio": 0.5, **keys}]}


def reduction(**keys):
    return {"variance_reduction": keys}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"method": "algorithm-b"}, "did you mean 'algorithm-c'"),
        ({**BOX, "method": "cops"}, "for a slab only"),
        ({**BOX, "geometry": "rod"}, "unknown key 'geometry'"),
        ({"tessellation": "poisson"}, "unknown key 'tessellation'"),
        (
            {"method": "lrp", "left": "reflecting", "right": "reflecting", "thickness": 1},
            "would never end",
        ),
        ({"leakage_bins": [0, 0.5, 0.2]}, "must rise"),
        ({"histories_per_realization": 5}, "1 or even"),
        ({"beam_cosine": 0.5}, "only with 'source: beam'"),
        ({"beam_cosine": 0.5, "source": "beam", "geometry": "rod"}, "runs along a rod"),
        (material(mean_cosine=0.5), "has no 'scattering'"),
        (material(mean_cosine=0.5, scattering="linear"), "turns negative"),
        (material(mean_cosine=0.5, scattering="isotropic"), "has no mean_cosine"),
        (material(fraction=1), "a correlation_length beside"),
        ({**THREE, "materials": THREE["materials"][:2]}, "add up to 0.5"),
        ({"materials": [{"total": 0, "mean_chord": c} for c in (1, 9, 9)]}, "no Markov mixture"),
        ({"regions": [THREE]}, "belongs inside each region"),
        ({"materials": [{"total": 0, "mean_chord": 1}] * 1001}, "1 to 1000 entries"),
        ({"method": "realizations", "thickness": 1e8}, "layers"),
        ({**BOX, "method": "realizations", "thickness": 1e4}, "planes"),
        (reduction(importances=[1, 0]), "variance_reduction.importances.1 is '0'"),
        (reduction(importances=[1, 1e-9]), "times the first"),
        (reduction(importances=[1], weight_windows="auto"), "not both"),
        ({**reduction(weight_windows=[1, 1]), "cells": 3}, "make them agree"),
        ({**reduction(weight_windows="auto"), "method": "cops"}, "cannot split"),
        (reduction(control="lrp"), "must be a cheaper method"),
        (reduction(implicit_capture="maybe"), "use false, true"),
        (reduction(windows="auto"), "did you mean 'weight_windows'"),
        ({"variance_reduction": "auto"}, "must be a mapping"),
    ],
)
def test_refused(keys, words):
    Path("in.json").write_text(json.dumps({**slab("1a", thickness=10), **keys}, indent=1))
    message = refusal("check", "in.json")
    assert "in.json:" in message and words in message


@pytest.mark.parametrize(
    "example", sorted((ROOT / "examples").glob("*.yaml")), ids=lambda p: p.stem
)
@pytest.mark.uninstrumented
def test_each_example_runs_and_so_does_its_resolved_input(example):
    few = ["-n", 3000] + ["--precision", 1, "--max-histories", 3000] * (
        "precision:" in example.read_text()
    )
    if "problem: moc-kernel" in example.read_text():
        few = ["--set", "segments=3000"]
    Path("resolved.yaml").write_text(convoy("check", example, *few).stdout)
    assert run(example, *few)["digest"] == run("resolved.yaml")["digest"]


def test_histories_are_rounded_up_to_whole_realizations():
    output = run(slab("1a", thickness=1, method="realizations", histories=1050))
    assert (output["histories"], output["batches"]) == (1100, 11)


def test_one_sweep_can_vary_the_method():
    methods = "atomic-mix,cls,lrp,algorithm-c,cops,realizations"
    arguments = ["-n", 1e4, "--set", "histories_per_realization=10", "--json", "--no-output"]
    case = ROOT / "examples/case1a.yaml"
    swept = json.loads(convoy("sweep", case, "--vary", f"method={methods}", *arguments).stdout)
    spreads = swept["results"]["reflection_ensemble_sd"]["mean"]
    assert spreads[:5] == [None] * 5
    assert (
        spreads[5]
        == run(case, "--set", "method=realizations", *arguments)["results"][
            "reflection_ensemble_sd"
        ]["mean"]
    )
