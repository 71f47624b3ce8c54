"""What a run of an OpenMC model reports: k, generations, the layout of tallies, and statepoints."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest
from neutronics_support import EXAMPLES, TRACKINGS, Model, box, point
from support import CASE_1A, convoy, refusal, run

FUEL = {"total": [1], "absorption": [0.4], "scatter": [[0.6]], "nu_fission": [0.5]}


def ball(**settings):
    model = Model(**{"particles": 300, "batches": 24, **settings})
    fuel = model.material(**FUEL)
    model.cell(-model.surface("sphere", 0, 0, 0, 5, boundary="vacuum"), material=fuel)
    model.source(point(0, 0, 0))
    return model


def saved(model, *arguments):
    command = ["run", model.write(), "-o", "result.h5", "--threads", 1, *arguments]
    return convoy(*command)


def moments(sums, n):
    """The mean and error that OpenMC's reader takes from sums and sums of squares."""
    mean = sums[..., 0] / n
    return mean.ravel(), np.sqrt((sums[..., 1] / n - mean**2) / (n - 1)).ravel()


@pytest.mark.parametrize("tracking", TRACKINGS)
@pytest.mark.parametrize("batches", [2, 5, 30])
def test_k_is_finite_when_its_estimators_are_degenerate(tracking, batches):
    model = Model(particles=200, batches=batches + 2, inactive=2)
    model.cell(model.planes([-1] * 3, [1] * 3, "reflective"), material=model.material(**FUEL))
    model.source(point(0, 0, 0))
    output = model.run("--set", f"tracking={tracking}")
    k = output["results"]["k"]
    assert k["mean"] == pytest.approx(1.25, abs=1e-8 if batches > 10 else 0.15)
    assert 0 <= k["stderr"] < (1e-8 if batches > 10 else 0.15)
    assert ("k_track_length" in output["results"]) == (tracking == "surface")
    assert output["tracking"] == tracking
    assert batches < 10 or "warnings" not in output


def test_every_generation_is_recorded_and_timed():
    output = ball(inactive=4, generations_per_batch=3).run()
    arrays = output["arrays"]
    assert len(arrays["k_generation"]) == len(arrays["entropy"]) == 24 * 3
    assert (output["inactive"], output["batches"]) == (4, 20)
    assert (output["particles_per_generation"], output["histories"]) == (300, 300 * 60)
    assert np.mean(arrays["k_generation"][12:]) == pytest.approx(
        output["results"]["k"]["mean"], abs=0.03
    )
    transported = output["histories_per_second"] * output["transport_seconds"]
    assert transported == pytest.approx(300 * 72)


def test_a_source_that_starts_in_one_end_is_found_unconverged():
    model = Model(particles=1000, batches=105, inactive=5)
    slab = model.planes([0, -1, -1], [30, 1, 1], ["vacuum"] * 2 + ["reflective"] * 4)
    model.cell(slab, material=model.material(**FUEL))
    model.source(point(1, 0, 0))
    assert "had not converged after 5 inactive" in model.run()["warnings"]
    assert "converged" not in model.run("--inactive", 150, "--batches", 250).get("warnings", "")


def test_a_fixed_source_has_no_k_and_scales_its_tallies_but_not_its_leakage():
    model = ball(create_fission_neutrons=False)
    model.tally("absorption", estimator="analog")
    model.settings["source"][0]["strength"] = 8
    results = model.run()["results"]
    assert list(results) == ["leakage", "tally_1"]
    assert results["tally_1"]["mean"][0] / 8 + results["leakage"]["mean"] == pytest.approx(1)


@pytest.mark.uninstrumented
def test_a_fixed_source_reaches_its_precision_in_every_scored_bin():
    model = ball(create_fission_neutrons=False)
    model.tally("flux", model.filter("mesh", model.mesh([0, -5, -5], [8, 5, 5], [4, 1, 1])))
    tally = model.run("--precision", 0.01)["results"]["tally_1"]
    assert tally["mean"][3] == 0
    assert max(np.divide(tally["stderr"][:3], tally["mean"][:3])) <= 0.01


def test_bins_that_cannot_be_scored_are_not_warned_of():
    model = ball(inactive=10)
    model.tally("flux", model.filter("mesh", model.mesh([0, -5, -5], [20, 5, 5], [4, 1, 1])))
    model.tally("fission", model.filter("mesh", model.mesh([6, 6, 6], [7, 7, 7], [1, 1, 1])))
    assert "never scored" not in model.run().get("warnings", "")


def test_hundreds_of_tallies_are_all_kept_and_only_a_few_printed():
    model = ball(inactive=4, particles=20)
    for _ in range(300):
        model.tally("flux")
    printed = saved(model, "--statepoint").stdout
    assert "290 more tallies" in printed and len(printed.splitlines()) < 70
    with h5py.File("result.h5") as file, h5py.File("statepoint.24.h5") as statepoint:
        assert file["tally_300"][0] == file["tally_1"][0] > 0
        assert list(statepoint["tallies"].attrs["ids"]) == list(range(1, 301))


def test_the_summary_names_the_peak_of_a_mesh():
    model = ball(create_fission_neutrons=False)
    mesh = model.mesh([-3, -1], [9, 11], [6, 6])
    model.tally("flux", model.filter("mesh", mesh), name="map")
    printed = saved(model).stdout
    assert "tally_1, map:" in printed and "at mesh 2,1\n" in printed
    assert printed.startswith(convoy("show", "result.h5").stdout)


def test_a_statepoint_gives_our_means_and_errors_by_openmcs_formulas():
    model = ball(inactive=4)
    mesh = model.mesh([-4, -3], [4, 3], [4, 2])
    filters = model.filter("mesh", mesh), model.filter("energy")
    model.tally("flux fission", *filters, name="map", estimator="collision")
    assert "statepoint.24.h5" in saved(model, "--statepoint").stdout
    with h5py.File("result.h5") as ours, h5py.File("statepoint.24.h5") as file:
        assert (file.attrs["filetype"], list(file.attrs["version"])) == (b"statepoint", [18, 1])
        counts = [file[name][()] for name in ("n_batches", "n_inactive", "n_particles")]
        assert (counts, file["run_mode"][()]) == ([24, 4, 300], b"eigenvalue")
        assert list(file["k_combined"]) == [ours["k"][()], ours["k_stderr"][()]]
        assert list(file["entropy"]) == list(ours["entropy"])
        means, errors = moments(file["global_tallies"][:, 1:], 20)
        assert (means[3], errors[3]) == pytest.approx(
            (ours["leakage"][()], ours["leakage_stderr"][()])
        )
        tally = file["tallies/tally 1"]
        assert (tally["name"][()], tally["estimator"][()]) == (b"map", b"collision")
        assert list(tally["score_bins"]) == [b"flux", b"fission"]
        assert (list(tally["filters"]), tally["results"].shape) == ([1, 2], (8, 2, 2))
        means, errors = moments(tally["results"][()], tally["n_realizations"][()])
        assert means == pytest.approx(ours["tally_1"][()], rel=1e-12)
        assert errors == pytest.approx(ours["tally_1_stderr"][()], rel=1e-9)
        assert file["tallies/filters/filter 1/bins"][()] == mesh
        grid = file[f"tallies/meshes/mesh {mesh}"]
        assert [list(grid[key]) for key in ("lower_left", "width")] == [[-4, -3], [2, 3]]


def test_a_statepoint_is_never_overwritten_and_can_be_made_later():
    saved(ball(inactive=4), "--statepoint")
    first = Path("statepoint.24.h5").read_bytes()
    again = convoy("show", "result.h5", "--statepoint", "--json")
    assert json.loads(again.stdout)["statepoint"] == "statepoint.24-2.h5"
    assert "statepoint.24-2.h5" in again.stderr
    assert Path("statepoint.24.h5").read_bytes() == first
    with h5py.File("statepoint.24.h5") as one, h5py.File("statepoint.24-2.h5") as other:
        assert list(one["k_generation"]) == list(other["k_generation"])


def test_only_a_run_of_an_openmc_model_has_a_statepoint():
    assert "only an OpenMC model" in refusal("run", CASE_1A, "--statepoint")
    convoy("sweep", ball(inactive=4).write(), "--vary", "seed=1,2", "-o", "sweep.h5")
    assert "only one run" in refusal("show", "sweep.h5", "--statepoint")


def test_the_points_of_a_sweep_are_the_runs_even_when_their_lengths_differ():
    model = ball(inactive=4)
    model.source(box([-1] * 3, [1] * 3))
    model.tally("flux", model.filter("cell", 1))
    varied = ["--vary", "inactive=2,6", "--vary", "batches=16,20"]
    convoy("sweep", model.write(), *varied, "-o", "sweep.h5", "--csv", "sweep.csv")
    alone = model.run("--inactive", 6, "--batches", 16)
    with h5py.File("sweep.h5") as file:
        assert file["point_digest"][1, 0].decode() == alone["digest"]
        assert list(file["entropy"][1, 0, :16]) == alone["arrays"]["entropy"]
        assert np.isnan(file["entropy"][1, 0, 16:]).all()
    assert Path("sweep.csv").read_text().startswith("inactive,batches,k,k_stderr,")


def test_a_comparison_counts_a_generation_but_times_them_all():
    folder = ball(inactive=4).write()
    choices = ["--scheduler", "history,event", "--threads", 1, "--repeats", 1, "-n", 100]
    done = convoy("compare", folder, *choices, "--json", "--no-output", "--backend", "cpu")
    arrays = json.loads(done.stdout)["arrays"]
    assert arrays["histories"] == [100, 100]
    assert arrays["rate"][0] * arrays["transport_seconds"][0][0] == pytest.approx(2400)


@pytest.mark.long
def test_errors_match_the_scatter_between_seeds_on_the_archer_slab():
    """The slabs share their noise, so 40 seeds give this ratio to about 8%."""
    tallies = [
        run(EXAMPLES / "archer-slab", "-n", 1000, "--seed", seed)["results"]["tally_1"]
        for seed in range(1, 41)
    ]
    means, errors = (np.array([tally[key] for tally in tallies]) for key in ("mean", "stderr"))
    scored = errors.min(axis=0) > 0
    z = (means - means.mean(axis=0))[:, scored] / errors[:, scored]
    assert np.sqrt(np.mean(z**2) * 40 / 39) == pytest.approx(1, abs=0.25)


def test_a_tilt_that_moves_neither_k_nor_the_entropy_is_found():
    model = Model(particles=3000, batches=102, inactive=2)
    model.cell(model.planes([0] * 3, [20] * 3, "reflective"), model.material(**FUEL))
    model.source(box([0] * 3, [20] * 3), strength=0.65)
    model.source(box([0] * 3, [20, 10, 20]), strength=0.35)
    assert "its centre along y drifts" in model.run()["warnings"]
