"""The pictures of an OpenMC model. Only those that are wanted are made: tallies may be many."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from ..commands import geometry
from ..errors import unknown
from ..result import Result
from .generations import generation_panels
from .geometry import draw_slice
from .labels import Panel
from .quantities import draw_quantity
from .stages import stage_panels
from .tallies import tally_panels

SLICES = ("material", "cell")
MOST_TALLIES = 6


def fitting_names(result: Result) -> list[str]:
    if result.attrs["kind"] == "slice":
        return ["material"]
    tallies = [name for name in result.results if name.startswith("tally_")][:MOST_TALLIES]
    if result.dims:
        return ["k", "leakage"] if "k" in result.results else ["leakage", *tallies]
    return [*generation_panels(result), *tallies, *stage_panels(result)] or ["leakage"]


def slice_of(result: Result, at: Mapping[str, Any]) -> Result:
    if result.attrs["kind"] == "slice":
        return result
    return geometry(result.input, **{axis: at[axis] for axis in "xyz" if axis in at})


def neutronics_panels(
    result: Result, names: Sequence[str], at: Mapping[str, Any], style: str | None
) -> list[Panel]:
    ready = generation_panels(result) | stage_panels(result)
    titles = result.datasets["tally_name"].values.ravel() if "tally_name" in result.datasets else ()
    panels: list[Panel] = []
    coordinates: list[str] = []
    for name in names or fitting_names(result):
        if name in ready:
            panels += ready[name]
        elif name in SLICES:
            panels.append(partial(draw_slice, slice_of(result, at), name))
            coordinates += "xyz"
        elif name in result.results and not name.startswith("tally_"):
            panels.append(partial(draw_quantity, result, result.results[name], at, style))
            coordinates += result.results[name].axes
        elif name in result.results or name in titles:
            tally = result.tally(name)
            panels += tally_panels(result, tally, at, style)
            coordinates += [*tally.axes, *(["group"] if "energy" in tally.dims else [])]
        else:
            known = [*ready, *SLICES, *result.results, *filter(None, titles)]
            raise KeyError(unknown("this result has no picture", name, known))
    for key in at.keys() - coordinates:
        raise KeyError(
            unknown("these pictures have no coordinate", key, dict.fromkeys(coordinates))
        )
    return panels
