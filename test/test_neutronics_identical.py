"""One OpenMC model and one seed give one digest, the fission bank included."""

import itertools
import os
from pathlib import Path

import pytest
from neutronics_support import EXAMPLES, TRACKINGS
from random_models import random_model
from support import SCHEDULERS, run
from test_identical import fingerprint, machine

# Random models by seed, and the keys that each is here for.
SEEDS = {
    45: ["inactive", "survival_biasing", "meshsurface", "periodic", "hex_lattice"],
    55: ["inactive", "weight_windows", "white", "rotation", "distribcell"],
    41: ["fixed source", "white", "rotation"],
    47: ["fixed source", "survival_biasing", "weight_windows", "meshsurface", "periodic"],
}
every_model = pytest.mark.parametrize("name", ["c5g7-3d", "hex-assembly", *SEEDS])
both_trackings = pytest.mark.parametrize("tracking", TRACKINGS)


def runner(name, tracking):
    if name in SEEDS:
        model = random_model(name, names_track_length=tracking == "surface")
        assert all(key in model.xml() for key in SEEDS[name])
        folder = model.write()
    else:
        folder = EXAMPLES / name
    is_eigenvalue = "<inactive>" in (folder / "model.xml").read_text()
    size = ["-n", 301, "--inactive", 1] if is_eigenvalue else ["-n", 1003]
    common = [*size, "--batches", 3, "--set", f"tracking={tracking}"]
    return lambda *options, **keys: fingerprint(run(folder, *common, *options, **keys))


def ways_to_run():
    """Each scheduler with each size of bank. Threads and vector widths take turns."""
    vectors, has_gpu = machine()
    banks = [[], ["--bank-size", 1], ["--bank-size", 13], ["--bank-size", 20_000]]
    threads, widths = itertools.cycle([1, 2, 7, 2, 7]), itertools.cycle(vectors)
    for scheduler in SCHEDULERS:
        for bank in banks:
            cpu = ["--threads", next(threads), "--vector", next(widths)]
            yield ["--scheduler", scheduler, *bank, *cpu]
        if has_gpu:
            yield ["--scheduler", scheduler, "--backend", "cuda"]


@both_trackings
@every_model
def test_every_way_of_running(name, tracking):
    fingerprint_of = runner(name, tracking)
    expected = fingerprint_of()
    for options in ways_to_run():
        assert fingerprint_of(*options) == expected, options
    assert fingerprint_of("--seed", 2)[0] != expected[0]


@pytest.mark.skipif("CONVOY_OTHER_BUILD" not in os.environ, reason="needs a second build")
@both_trackings
@every_model
def test_the_other_compiler(name, tracking):
    other = Path(os.environ["CONVOY_OTHER_BUILD"]) / "convoy"
    fingerprint_of = runner(name, tracking)
    expected = fingerprint_of()
    for scheduler, vector in itertools.product(SCHEDULERS, machine()[0]):
        options = ["--scheduler", scheduler, "--vector", vector]
        assert fingerprint_of(*options, program=other) == expected, options
