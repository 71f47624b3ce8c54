"""Running OpenMC on a model, and reading its statepoint in the form of Convoy's results.

openmc_results.py OPENMC SEED...    store the results of these random models, for CI
"""

import hashlib
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import numpy as np
from random_models import random_model
from support import ROOT

STORED = ROOT / "test/reference/neutronics/random"
GLOBAL_TALLIES = ["k_collision", "k_absorption", "k_track_length", "leakage"]


def estimate(sums, count):
    """From the sums of batch values and of their squares, on the last axis."""
    mean = sums[..., -2] / count
    variance = np.maximum(sums[..., -1] / count - mean**2, 0) / (count - 1)
    return {"mean": np.ravel(mean), "stderr": np.sqrt(np.ravel(variance))}


def read_statepoint(path):
    with h5py.File(path) as file:
        count = file["n_realizations"][()]
        rows = zip(GLOBAL_TALLIES, file["global_tallies"][()], strict=True)
        results = {name: estimate(row, count) for name, row in rows}
        if "k_combined" in file:
            results["k"] = {"mean": file["k_combined"][:1], "stderr": file["k_combined"][1:]}
        else:
            results = {"leakage": results["leakage"]}
        for tally in file["tallies"].attrs.get("ids", []):
            results[f"tally_{tally}"] = estimate(file[f"tallies/tally {tally}/results"][()], count)
    return results


def fingerprint(model):
    """It changes with the model, but not with the last bits of its numbers."""
    data = [np.ravel(value).tolist() for one in model.library.values() for value in one.values()]
    text = re.sub(
        r"\d+\.\d+", lambda number: f"{float(number[0]):.5f}"[:-1], f"{model.xml()}{data}"
    )
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def run_openmc(program, model):
    """A lost particle would bias the results, so a warning about one is a failure."""
    with tempfile.TemporaryDirectory() as folder:
        model.write(folder)
        command = [Path(program).resolve(), "-s", "1"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0 and not re.search("[Pp]article \\d", done.stderr), done.stderr
        results = read_statepoint(next(Path(folder).glob("statepoint.*.h5")))
    digits = {"mean": 6, "stderr": 3}
    return {
        name: {
            key: [float(f"{x:.{digits[key]}g}") for x in values] for key, values in result.items()
        }
        for name, result in results.items()
    }


def store(program, seed):
    model = random_model(seed)
    entries = {"fingerprint": fingerprint(model), **run_openmc(program, model)}
    lines = [
        f'"{key}":{json.dumps(value, separators=(",", ":"))}' for key, value in entries.items()
    ]
    (STORED / f"{seed}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    for word in sys.argv[2:]:
        store(sys.argv[1], int(word))
