"""The HDF5 file: what it holds, who can read it, and where it goes."""

import json
import os
import resource
import signal
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray as xr
from support import CASE_1A, PROGRAM, ROOT, convoy, refusal, run

SMALL = ("run", CASE_1A, "-n", 1051)


@pytest.fixture
def output():
    return json.loads(convoy(*SMALL, "--json", "--set", "title=Ünï", "-o", "out.h5").stdout)


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_xarray_sees_named_dimensions(output, engine):
    with xr.open_dataset("out.h5", engine=engine) as data:
        assert data.material_flux.dims == data.material_flux_stderr.dims == ("material", "x")
        assert data.flux.values.tolist() == output["results"]["flux"]["mean"]
        assert (data.flux.units, data.x.units, data.title) == ("cm-2", "cm", "Ünï")
        assert data.x.values == pytest.approx(data.x_edges.values[1:] - 0.05)
        assert data.event_count.sel(event="birth") == 1051


def test_h5py_sees_the_run_and_its_batches(output):
    with h5py.File("out.h5") as file:
        for name in ("format_version", "seed", "digest", "scheduler", "transport_seconds"):
            assert file.attrs[name] == output[name]
        assert json.loads(file.attrs["input"])["batches"] == 100
        assert file["flux"].dims[0][0].name == "/x"
        sizes, means = file["batch_histories"][:], file["reflection_batches"][:]
        mean = np.average(means, weights=sizes)
        variance = np.sum(sizes * (means - mean) ** 2) / (99 * 1051)
        assert file["reflection"][()] == pytest.approx(mean, rel=1e-14)
        assert file["reflection_stderr"][()] == pytest.approx(np.sqrt(variance), rel=1e-12)


def test_show_prints_what_the_run_did_and_its_input_runs_again(output):
    del output["output"]
    assert json.loads(convoy("show", "out.h5", "--json").stdout) == output
    Path("again.yaml").write_text(convoy("show", "out.h5", "--input").stdout)
    assert run("again.yaml")["digest"] == output["digest"]


def test_show_passes_over_what_a_user_added(output):
    with h5py.File("out.h5", "a") as file:
        file["notes/mine"], file["table"], file.attrs["list"] = 1, np.eye(2), [1, 2]
    assert json.loads(convoy("show", "out.h5", "--json").stdout)["results"] == output["results"]


@pytest.mark.parametrize("stored", sorted((ROOT / "test/formats").glob("*.h5")), ids=str)
def test_every_released_format_opens_whole(stored):
    shown = json.loads(convoy("show", stored, "--json").stdout)
    with h5py.File(stored) as file:
        assert all(shown[name] == value for name, value in file.attrs.items())
        names = [name for name in file if name + "_stderr" in file]
        assert names == list(shown["results"])
        for name in names:
            np.testing.assert_array_equal(
                np.array(shown["results"][name]["mean"], float), file[name][()]
            )


def test_show_refuses_other_files(output):
    Path("cut.h5").write_bytes(Path("out.h5").read_bytes()[:3000])
    assert "cut short" in refusal("show", "cut.h5")
    assert "not an HDF5 file" in refusal("show", CASE_1A)
    h5py.File("other.h5", "w").close()
    assert "not a Convoy result" in refusal("show", "other.h5")
    with h5py.File("out.h5", "a") as file:
        file.attrs["format_version"] = 99
    assert "upgrade Convoy" in refusal("show", "out.h5")


def test_runs_that_start_together_keep_every_result():
    command = [PROGRAM, *map(str, SMALL)]
    children = [
        subprocess.Popen([*command, "--seed", str(seed)], stdout=subprocess.DEVNULL)
        for seed in range(8)
    ]
    assert [child.wait() for child in children] == [0] * 8
    assert sorted(os.listdir()) == sorted(["case1a.h5"] + [f"case1a-{n}.h5" for n in range(2, 9)])
    assert {json.loads(convoy("show", f, "--json").stdout)["seed"] for f in os.listdir()} == {
        *range(8)
    }


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("absent/out.h5", "create the folder"),
        (".", "is a folder"),
        ("/proc/out.h5", "cannot write it"),
        ("/dev/zero", "a device"),
        (CASE_1A, "this is the input"),
    ],
)
def test_an_unwritable_output_is_refused_before_transport(path, words):
    message = refusal("run", CASE_1A, "-n", "1e15", "-o", path)
    assert f"{path}: " in message and words in message


def test_a_failed_write_leaves_the_old_file_and_still_prints(output):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    before = Path("out.h5").read_bytes()
    done = convoy(*SMALL, "-o", "out.h5", status=1, preexec_fn=limit_file_size)
    assert "out.h5: cannot write it" in done.stderr and "reflection" in done.stdout
    assert os.listdir() == ["out.h5"] and Path("out.h5").read_bytes() == before


def test_a_symbolic_link_is_written_through(output):
    os.symlink("out.h5", "link.h5")
    convoy(*SMALL, "--seed", 5, "-o", "link.h5")
    assert os.path.islink("link.h5") and "seed 5" in convoy("show", "out.h5").stdout


def test_a_damaged_file_gets_one_line(output, monkeypatch):
    monkeypatch.setenv("ASAN_OPTIONS", "detect_leaks=0")  # HDF5 itself leaks on such a file
    convoy(*SMALL, "--checkpoint", "never", "-o", "bare.h5")
    for command, path in ("show", Path("bare.h5")), ("resume", Path("out.h5")):
        image = bytearray(path.read_bytes())
        image[image.rindex(b"OHDR") + 8] ^= 0xFF
        path.write_bytes(image)
        assert "is damaged" in refusal(command, path)


def test_so_is_a_chain_of_links_to_no_file_yet():
    os.mkdir("folder")
    os.symlink("folder/next.h5", "link.h5")
    os.symlink("new.h5", "folder/next.h5")
    convoy(*SMALL, "-o", "link.h5")
    assert os.path.islink("link.h5") and os.path.islink("folder/next.h5")
    convoy("show", "folder/new.h5")
    os.symlink("absent/out.h5", "astray.h5")
    assert "create the folder" in refusal(*SMALL, "-o", "astray.h5")


@pytest.mark.parametrize(
    "odd",
    [b"\xe9", b"\x80", b"\xc0\xaf", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xf8\x90\x80\x80"],
)
def test_json_is_valid_whatever_the_files_name(odd):
    name = "é€🚚" + os.fsdecode(odd) + ".h5"
    printed = json.loads(convoy(*SMALL, "--json", "-o", name).stdout)
    assert printed["output"] == "é€🚚" + "\ufffd" * len(odd) + ".h5" and os.listdir() == [name]
