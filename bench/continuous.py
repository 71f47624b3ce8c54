"""Time the continuous-energy models on one thread: continuous.py BUILD [--openmc PATH] [NAME...].

A NAME is a folder of examples/continuous; with none, all are run. OPENMC_CROSS_SECTIONS names the
library. OpenMC runs in history mode. Rates count transport alone, with the models' tallies; time to
equal error is as in neutronics.py.
"""

import os
from pathlib import Path

from neutronics import edited, read_command_line, size_run, speed_up, time_convoy, time_openmc
from timing import ROOT

EXAMPLES = ROOT / "examples/continuous"
# Generations in a batch (0 for a fixed source), our particles in one, OpenMC's, and the least ratio
# of the rates that we accept.
MODELS = {
    "godiva": (1, 20_000, 8000, 3),
    "jezebel": (1, 20_000, 8000, 3),
    "pincell": (1, 10_000, 1000, 4),
    "iron_sphere": (0, 10_000, 2000, 3),
}


def side_by_side(build: Path, openmc: Path | None, name: str) -> str:
    generations, our_particles, their_particles, target = MODELS[name]
    with edited(EXAMPLES / name) as (model, folder):
        ours = time_convoy(build, folder, size_run(model, folder, generations, our_particles))
        rate = ours.histories / ours.seconds
        if openmc is None:
            return f"{rate / 1e3:10.0f}"
        theirs = time_openmc(openmc, folder, size_run(model, folder, generations, their_particles))
    their_rate = theirs.histories / theirs.seconds
    gains = ", ".join(f"{key} {speed_up(ours, theirs, key):.1f}" for key in theirs.variances)
    verdict = "" if rate >= target * their_rate else "  missed"
    rates = f"{rate / 1e3:10.0f}{their_rate / 1e3:13.1f}{rate / their_rate:7.1f}"
    return f"{rates}{target:8}  {gains}{verdict}"


def main() -> None:
    build, openmc, names = read_command_line(__doc__, list(MODELS))
    if not (library := os.environ.get("OPENMC_CROSS_SECTIONS")):
        raise SystemExit("set OPENMC_CROSS_SECTIONS to a library's cross_sections.xml")
    os.environ["OPENMC_CROSS_SECTIONS"] = os.path.abspath(library)
    others = f"{'OpenMC, k/s':>13}{'ratio':>7}{'target':>8}  to equal error"
    print(f"\n{'Histories':<14}{'ours, k/s':>10}{others if openmc else ''}")
    for name in names:
        figures = side_by_side(build, openmc, name)
        print(f"  {name:<12}{figures}", flush=True)


if __name__ == "__main__":
    main()
