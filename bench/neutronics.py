"""Time the OpenMC models on one thread: neutronics.py BUILD [--openmc PATH] [NAME...].

A NAME is a folder of examples/neutronics, `schedulers` or `core`; with none, all are run.

Time to equal error is transport time multiplied by variance. Both programs run 200 active batches,
each of so many generations that batches are nearly independent, and so either's standard error is
that of batch means. Each variance of k is then good to 10%. Ours also allow for any correlation
that is left, which can only count against us. A tally's figure is the median over its bins.
"""

import argparse
import math
import os
import shutil
import subprocess
import tempfile
import time
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray
from timing import ROOT, Measure, compare, heading, output_of

EXAMPLES = ROOT / "examples/neutronics"
ACTIVE, INACTIVE = 200, 10
# Generations in a batch (0 for a fixed source), and particles in one: ours, then OpenMC's. A
# history's share of the variance does not depend on that number, so the slower program runs fewer.
MODELS = {
    "c5g7-2d": (8, 8000, 500),
    "c5g7-3d": (8, 8000, 500),
    "c5g7-pin": (1, 8000, 1000),
    "hex-assembly": (2, 8000, 500),
    "archer-slab": (30, 5000, 400),
    "kobayashi-3ii": (0, 40_000, 8000),
    "sood-PUa-1-1-SL": (2, 20_000, 4000),
    "sood-PUb-1-0-SP": (2, 20_000, 4000),
    "sood-U-2-0-SP": (2, 20_000, 4000),
    "sood-Ua-1-0-CY": (2, 20_000, 4000),
}
PIN_PITCH, ASSEMBLY_PITCH, HEIGHT = 1.26, 21.42, 366.0  # cm
WATER = 7  # C5G7's universe of it
LOAD_TARGET_SECONDS = 2.0


@dataclass
class Timed:
    histories: float
    seconds: float
    variances: dict[str, NDArray[np.float64]]


def part(parent: ET.Element, path: str) -> ET.Element:
    return parent.findall(path)[0]


@contextmanager
def edited(example: Path) -> Iterator[tuple[ET.Element, Path]]:
    """An example's XML, and a scratch folder with its data, for `save`."""
    with tempfile.TemporaryDirectory() as folder:
        for data in example.glob("*.h5"):
            shutil.copy(data, folder)
        yield ET.parse(example / "model.xml").getroot(), Path(folder)


def save(model: ET.Element, folder: Path, **settings: int) -> None:
    home = part(model, "settings")
    for key, value in settings.items():
        (home.findall(key) or [ET.SubElement(home, key)])[0].text = str(value)
    ET.ElementTree(model).write(folder / "model.xml")


def command(build: Path, folder: Path, *options: object) -> list[object]:
    return [build / "convoy", "run", folder, "--backend", "cpu", "--threads", 1, *options]


def time_convoy(build: Path, folder: Path, histories: int) -> Timed:
    output = output_of(command(build, folder, "--json", "--no-output"))
    errors = {name: np.ravel(result["stderr"]) for name, result in output["results"].items()}
    variances = {name: error.astype(float) ** 2 for name, error in errors.items()}
    return Timed(histories, output["transport_seconds"], variances)


def time_openmc(program: Path, folder: Path, histories: int) -> Timed:
    subprocess.run([program, "-s", "1"], cwd=folder, stdout=subprocess.DEVNULL, check=True)
    with h5py.File(next(folder.glob("statepoint.*.h5"))) as file:
        variances = {"k": file["k_combined"][1:] ** 2} if "k_combined" in file else {}
        for tally in file["tallies"].attrs["ids"]:
            first, second = file[f"tallies/tally {tally}/results"][()].reshape(-1, 2).T / ACTIVE
            variances[f"tally_{tally}"] = (second - first**2) / (ACTIVE - 1)
        return Timed(histories, file["runtime/simulation"][()], variances)


def speed_up(ours: Timed, theirs: Timed, name: str) -> float:
    is_scored = (ours.variances[name] > 0) & (theirs.variances[name] > 0)
    ratios = theirs.variances[name][is_scored] / ours.variances[name][is_scored]
    return float(np.median(ratios)) * theirs.seconds / ours.seconds


def size_run(model: ET.Element, folder: Path, generations: int, particles: int) -> int:
    """Returns the histories in all."""
    if not generations:
        save(model, folder, particles=particles, batches=ACTIVE)
        return particles * ACTIVE
    batches = {"batches": ACTIVE + INACTIVE, "inactive": INACTIVE}
    save(model, folder, particles=particles, generations_per_batch=generations, **batches)
    return particles * generations * (ACTIVE + INACTIVE)


def side_by_side(build: Path, openmc: Path | None, name: str) -> None:
    generations, our_particles, their_particles = MODELS[name]
    with edited(EXAMPLES / name) as (model, folder):
        ours = time_convoy(build, folder, size_run(model, folder, generations, our_particles))
        rate = ours.histories / ours.seconds
        print(f"  {name:<18}{rate / 1e6:10.2f}", end="" if openmc else "\n", flush=True)
        if openmc is None:
            return
        theirs = time_openmc(openmc, folder, size_run(model, folder, generations, their_particles))
    their_rate = theirs.histories / theirs.seconds
    gains = {result: speed_up(ours, theirs, result) for result in theirs.variances}
    target = 20 if name in ("c5g7-2d", "c5g7-3d") else 5
    verdict = f"{target:8}" + ("" if min(gains.values()) >= target else "  missed")
    k = f"{gains.pop('k'):7.1f}" if "k" in gains else " " * 7
    tallies = " ".join(f"{gain:.1f}" for gain in gains.values())
    print(f"{their_rate / 1e6:12.3f}{rate / their_rate:8.1f}{k}{tallies:>22}{verdict}")


def schedulers(build: Path) -> None:
    def rate(name: str, scheduler: str) -> Measure:
        options = ["--json", "--no-output", "-n", 20_000, "--batches", 20, "--inactive", 5]
        words = command(build, EXAMPLES / name, *options, "--scheduler", scheduler)
        return lambda: float(output_of(words)["histories_per_second"])

    heading("Against the history scheduler")
    for name in ("c5g7-2d", "c5g7-3d"):
        compare(f"{name}, event", rate(name, "event"), rate(name, "history"), 1)


def add(parent: ET.Element, tag: str, **keys: Any) -> None:
    listed = {key: " ".join(map(str, np.ravel(value))) for key, value in keys.items()}
    ET.SubElement(parent, tag, listed)


def lay_out_core(geometry: ET.Element, assemblies: int) -> int:
    """Swap C5G7's quarter core for a round one, in 16 layers, whose assemblies are each a lattice
    of their own. Returns the assemblies across it."""
    pin_maps = [str(one.findtext("universes")).split() for one in geometry.findall("lattice")[:2]]
    for path in ("cell[@fill]", "surface[@boundary]", "lattice"):
        removed = geometry.findall(path)
        geometry[:] = [element for element in geometry if element not in removed]
    across = 2 * round(math.sqrt(assemblies / math.pi) - 0.5) + 1
    row, column = np.indices((across, across)).reshape(2, -1) - across // 2
    tiles = np.full(across**2, WATER)
    for i, tile in enumerate(np.argsort(row**2 + column**2, kind="stable")[:assemblies]):
        tiles[tile], pins = 100_000 + i, pin_maps[(row[tile] + column[tile]) % 2]
        grid = {"dimension": [17, 17], "pitch": [PIN_PITCH] * 2, "lower_left": [-10.71] * 2}
        add(geometry, "lattice", id=100 + i, universes=pins, **grid)
        add(geometry, "cell", id=100 + i, fill=100 + i, universe=tiles[tile])
    corner = [-across * ASSEMBLY_PITCH / 2] * 2
    grid = {"dimension": [across, across, 16], "lower_left": [*corner, 0]}
    grid["pitch"] = [ASSEMBLY_PITCH, ASSEMBLY_PITCH, HEIGHT / 16]
    add(geometry, "lattice", id=12, outer=WATER, universes=np.tile(tiles, 16), **grid)
    side = [0, 0, (across / 2 + 2) * ASSEMBLY_PITCH]
    add(geometry, "surface", id=2, type="z-cylinder", coeffs=side, boundary="vacuum")
    add(geometry, "surface", id=3, type="z-plane", coeffs=-20, boundary="vacuum")
    add(geometry, "surface", id=4, type="z-plane", coeffs=HEIGHT + 20, boundary="vacuum")
    add(geometry, "cell", id=16, fill=12, region="-2 3 -4", universe=13)
    return across


def write_core(model: ET.Element, folder: Path, assemblies: int, tallied_by: str) -> None:
    across = lay_out_core(part(model, "geometry"), assemblies)
    half = across * ASSEMBLY_PITCH / 2
    part(
        model, "settings/source/space/parameters"
    ).text = f"{-half} {-half} 0 {half} {half} {HEIGHT}"
    tallies = part(model, "tallies")
    tallies.clear()
    corners = {"lower_left": [-half, -half, 0], "upper_right": [half, half, HEIGHT]}
    add(tallies, "mesh", id=1, dimension=[17 * across, 17 * across, 12], **corners)
    for member in [1] if tallied_by == "mesh" else [1, 3, 5, 7]:  # the mesh, or the cells of fuel
        add(tallies, "filter", id=member, type=tallied_by, bins=member)
        add(tallies, "tally", id=member, filters=member, scores="fission")
    save(model, folder, particles=100 * assemblies, batches=15, inactive=5)


def seconds_and_megabytes(words: list[object]) -> tuple[float, float]:
    start = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, words)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def measure_core(build: Path, assemblies: int, tallied_by: str) -> None:
    """The time to load is bounded by that of a whole run of next to no histories."""
    with edited(EXAMPLES / "c5g7-2d") as (model, folder):
        write_core(model, folder, assemblies, tallied_by)
        least = ["-n", 100, "--batches", 2, "--inactive", 0, "--no-output"]
        load, _ = seconds_and_megabytes(command(build, folder, *least))
        whole, megabytes = seconds_and_megabytes(command(build, folder, "-o", folder / "out.h5"))
        with h5py.File(folder / "out.h5") as file:
            bins = sum(file[f"tally_{t.get('id')}"].size for t in model.findall("tallies/tally"))
    verdict = "  missed" if assemblies == 241 and load > LOAD_TARGET_SECONDS else ""
    figures = f"{assemblies:10}{bins:10}{load:9.2f}{whole:9.2f}{megabytes:9.0f}"
    print(f"  {tallied_by:<14}{figures}{verdict}")


def read_command_line(description: str, known: list[str]) -> tuple[Path, Path | None, list[str]]:
    """The build, OpenMC, and the names to run."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("build", type=Path)
    parser.add_argument("--openmc", type=lambda path: Path(path).resolve())
    parser.add_argument("names", nargs="*", metavar="NAME")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.names) - set(known):
        parser.error(f"{', '.join(unknown)}: choose from {', '.join(known)}")
    return arguments.build.resolve(), arguments.openmc, arguments.names or known


def main() -> None:
    build, openmc, names = read_command_line(__doc__, [*MODELS, "schedulers", "core"])
    if models := [name for name in names if name in MODELS]:
        others = f"{'OpenMC, M/s':>12}{'ratio':>8}{'k':>7}{'tallies':>22}{'target':>8}"
        print(f"\n{'Rate; equal error':<20}{'ours, M/s':>10}{others if openmc else ''}")
        for name in models:
            side_by_side(build, openmc, name)
    if "schedulers" in names:
        schedulers(build)
    if "core" in names:
        print("\nA whole core, 1500 histories an assembly")
        print(f"  {'tallied by':<14}assemblies{'bins':>10}{'load, s':>9}{'run, s':>9}{'MiB':>9}")
        for tallied_by in ("mesh", "distribcell"):
            for assemblies in (60, 241, 964):
                measure_core(build, assemblies, tallied_by)


if __name__ == "__main__":
    main()
