#!/usr/bin/env python3
"""Time the method of characteristics on one thread: moc.py BUILD [--3d].

The targets are a fifth of OpenMOC's times on C5G7 2D (7.4 ns an integration, and 57 s in all) and a
quarter of SimpleMOC-kernel's (7.9 ns), which were measured apart, on one thread of a Zen 4.
"""

import json
import resource
import sys
import time
from pathlib import Path
from typing import Any

from timing import ROOT, output_of

MODELS = ROOT / "examples/neutronics"
OPENMOC = [
    "source=flat",
    "azimuths=32",
    "polar_angles=6",
    "spacing=0.1",
    "rings=3",
    "sectors=8",
    "mesh=0.16",
]


def timed(build: Path, path: Path, *settings: str) -> dict[str, Any]:
    command = [build / "convoy", "run", path, "--json", "--no-output", "--backend", "cpu"]
    overrides = [word for setting in settings for word in ("--set", setting)]
    start = time.perf_counter()
    output = output_of([*command, "--threads", 1, *overrides])
    return {**output, "wall": time.perf_counter() - start}


def against(value: float, target: float | None) -> str:
    verdict = "" if target is None else f" ({'<=' if value <= target else 'missed'} {target})"
    return f"{value:.2f}{verdict}"


def pin_errors(output: dict[str, Any]) -> str:
    known = json.loads((ROOT / "test/reference/neutronics/c5g7-2d.json").read_text())["known"]
    pairs = zip(output["results"]["tally_1"]["mean"], known["pin_power"], strict=True)
    fuel = [(ours, published) for ours, published in pairs if published > 0.1]
    scale = sum(published for _, published in fuel) / sum(ours for ours, _ in fuel)
    errors = [abs(scale * ours / published - 1) for ours, published in fuel]
    rms = (sum(error**2 for error in errors) / len(errors)) ** 0.5
    return f"pin powers {rms:.2%} rms and {max(errors):.2%} at worst"


def report(
    label: str, output: dict[str, Any], ns: float | None = None, seconds: float | None = None
) -> None:
    print(f"\n{label}\n  {against(output['nanoseconds_per_integration'], ns)} ns an integration,")
    print(f"  {against(output['wall'], seconds)} s in all, {output['segments']} segments")
    if "iterations" in output:
        print(f"  {output['source_regions']} regions, {output['iterations']} iterations,")
        print(f"  k = {output['results']['k']['mean']:.6f}")


def main() -> None:
    build = Path(sys.argv[1])
    report("moc-kernel", timed(build, ROOT / "examples/moc-kernel.yaml"), 1.97)
    theirs = timed(build, MODELS / "c5g7-2d", "method=moc", *(f"moc.{key}" for key in OPENMOC))
    report("C5G7 2D at OpenMOC's settings (it gives 1.186386)", theirs, 1.48, 11)
    print(f"  {pin_errors(theirs)}")
    ours = timed(build, MODELS / "c5g7-2d", "method=moc")
    report("C5G7 2D by default (1.18655 is published)", ours)
    print(f"  {pin_errors(ours)}")
    if "--3d" in sys.argv:
        report("C5G7 3D by default (1.07777)", timed(build, MODELS / "c5g7-3d", "method=moc"))
        print(f"  {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6:.2f} GB at most")


if __name__ == "__main__":
    main()
