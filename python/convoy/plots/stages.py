"""Why a run took the time that it did: the instrumented pass of a run or a comparison."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from ..result import Result
from .labels import Panel, finish, literal
from .speeds import COLOURS, conditions, pick, series_of


class Subject(NamedTuple):
    """A profiled run, or one case of a comparison."""

    label: str
    colour: str
    at: dict[str, int]

    def values(self, result: Result, name: str) -> NDArray[Any]:
        return result.datasets[name].take(self.at).values


def subjects_of(result: Result) -> list[Subject]:
    if not result.dims:
        return [Subject(literal(result["scheduler"]), COLOURS.get(result["scheduler"], "C4"), {})]
    return [
        Subject(one.label, one.colour, {"case": pick(result, one.cases)})
        for one in series_of(result)
    ]


def title_of(result: Result, subject: str) -> str:
    return f"{subject}\n{conditions(result)}" if result.dims else subject


def draw_grouped(result: Result, name: str, scale: float, axes: Axes) -> None:
    """A group of bars for each stage or event that took place."""
    subjects = subjects_of(result)
    table = np.array([subject.values(result, name) for subject in subjects]) * scale
    present = table > 0
    # Each group is as tall as its bars, since few schedulers have every stage.
    heights = (np.maximum(present.sum(0), 2) + 0.8) * present.any(0)
    starts = np.cumsum(heights) - heights
    for subject, values, shown, rank in zip(
        subjects, table, present, np.cumsum(present, 0), strict=True
    ):
        places = (starts + rank)[shown]
        axes.barh(places, values[shown], 1, color=subject.colour, label=subject.label)
    names = result[result.datasets[name].dims[-1]][present.any(0)]
    middles = (starts + (present.sum(0) + 1) / 2)[present.any(0)]
    axes.set_yticks(middles, map(literal, names), fontsize="small")
    axes.invert_yaxis()


def draw_stages(result: Result, axes: Axes) -> None:
    draw_grouped(result, "stage_seconds", 1e3, axes)
    finish(axes, title_of(result, "time by event and primitive"), "ms, summed over banks", "")


def draw_occupancy(result: Result, axes: Axes) -> None:
    draw_grouped(result, "event_occupancy", 100, axes)
    axes.set_xlim(0, 100)
    finish(axes, title_of(result, "occupancy"), "% of SIMD or warp lanes in use", "")


def draw_population(result: Result, axes: Axes) -> None:
    for subject in subjects_of(result):
        steps, live = subject.values(result, "step"), subject.values(result, "population")
        if (live > 0).any():
            axes.plot(steps + 1, live, color=subject.colour, label=subject.label, lw=1.2)
    axes.set(xscale="log", yscale="log")
    finish(axes, title_of(result, "population of the busiest bank"), "step", "live particles")


def stage_panels(result: Result) -> dict[str, list[Panel]]:
    if result.attrs.get("kind") not in ("run", "compare"):
        return {}
    pictures = {
        "stages": ("stage_seconds", draw_stages),
        "occupancy": ("event_occupancy", draw_occupancy),
        "population": ("population", draw_population),
    }
    return {
        name: [partial(draw, result)]
        for name, (dataset, draw) in pictures.items()
        if dataset in result.datasets and (result[dataset] > 0).any()
    }
