"""Speed-up and rate curves of a comparison."""

import copy
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter
from numpy.typing import NDArray

from ..errors import unknown
from ..quantity import matching
from ..result import Result
from .labels import Panel, finish, literal

# A scheduler has one colour in every picture.
COLOURS = {"history": "C7", "event": "C0", "event-classic": "C1", "hybrid": "C2"}
AXES = {"histories": "particles", "threads": "threads", "bank_size": "bank size"}


class Series(NamedTuple):
    """The cases of one scheduler on one back end."""

    label: str
    colour: str
    line: str
    cases: NDArray[np.intp]


def narrowed(result: Result, at: Mapping[str, Any]) -> Result:
    """A comparison in which the cases that `at` leaves out look as if they had not been timed."""
    known, rate = result.axes_of("rate"), result.datasets["rate"]
    kept = np.ones(rate.values.shape, bool)
    for name, value in at.items():
        if name not in known:
            raise KeyError(unknown("this result has no coordinate", name, known))
        kept &= matching(name, known[name].values, value)
    if not kept.any():
        raise KeyError(f"no case has all of {dict(at)}")
    result = copy.copy(result)
    result.datasets["rate"] = rate._replace(values=np.where(kept, rate.values, np.nan))
    return result


def series_of(result: Result) -> list[Series]:
    timed = np.isfinite(result["rate"])
    schedulers, backends = result["scheduler"], result["backend"]
    return [
        Series(
            literal(f"{scheduler}, {backend}" if len(set(backends)) > 1 else scheduler),
            COLOURS.get(scheduler, "C4"),
            "-" if backend == "cpu" else "--",
            np.flatnonzero(timed & (schedulers == scheduler) & (backends == backend)),
        )
        for scheduler, backend in dict.fromkeys(
            zip(schedulers[timed], backends[timed], strict=True)
        )
    ]


def pick(result: Result, cases: NDArray[np.intp]) -> int:
    """The case with the most histories, then the most threads, then the best bank."""
    merits = [result[name][cases] for name in ("rate", "threads", "histories")]
    return int(cases[np.lexsort(merits)[-1]])


def varied(result: Result) -> list[str]:
    groups = [series.cases for series in series_of(result)]

    def distinct(cases: NDArray[np.intp], *names: str) -> int:
        return len(set(zip(*(result[name][cases] for name in names), strict=True)))

    names = [name for name in list(AXES)[:2] if any(distinct(cases, name) > 1 for cases in groups)]
    # A bank chosen automatically may differ between cases, and is then no axis of the study.
    has_banks = any(distinct(cases, "histories", "threads") < len(cases) for cases in groups)
    return names + ["bank_size"] * has_banks


def conditions(result: Result, along: str = "") -> str:
    """What pick() holds fixed."""
    case = pick(result, np.concatenate([series.cases for series in series_of(result)]))
    histories, threads = result["histories"][case], result["threads"][case]
    held = {
        "histories": f"{histories:,} particles",
        "threads": f"{threads} thread{'s' * int(threads != 1)}",
        "bank_size": "best bank" * ("bank_size" in varied(result)),
    }
    return ", ".join(text for name, text in held.items() if text and name != along)


def draw_bars(result: Result, values: Any, errors: Any, label: str, axes: Axes) -> None:
    series = series_of(result)
    cases = [pick(result, one.cases) for one in series]
    names, colours = [one.label for one in series], [one.colour for one in series]
    bars = axes.barh(names, values[cases], xerr=errors[cases], color=colours)
    axes.bar_label(bars, fmt="%.3g", padding=3)
    axes.margins(x=0.2)
    axes.invert_yaxis()
    finish(axes, conditions(result), label, "")


def draw_curves(
    result: Result, along: str, values: Any, errors: Any, label: str, axes: Axes
) -> None:
    x = result[along]
    for one in series_of(result):
        cases = [pick(result, one.cases[x[one.cases] == at]) for at in np.unique(x[one.cases])]
        style: dict[str, Any] = {"color": one.colour, "label": one.label, "markersize": 4}
        axes.errorbar(x[cases], values[cases], errors[cases], fmt="o" + one.line, **style)
    axes.set_xscale("log")
    ticks = np.unique(x)
    if along != "histories" or ticks[-1] < 100 * ticks[0]:
        ticks = ticks[:: len(ticks) // 8 + 1]
        axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        axes.set_xticks([], minor=True)
    if np.nanmax(values, initial=0) > 30 * np.nanmin(values, initial=np.inf):
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.yaxis.set_minor_formatter(NullFormatter())
    else:
        axes.set_ylim(bottom=0)
    finish(axes, conditions(result, along), AXES[along], label)


def panels_of(result: Result, values: Any, spread: Any, label: str) -> list[Panel]:
    shown = (values, values * spread, label)
    curves: list[Panel] = [partial(draw_curves, result, name, *shown) for name in varied(result)]
    return curves or [partial(draw_bars, result, *shown)]


def speedup_label(baseline: str) -> str:
    parts = baseline.split(",")
    others = [part for part in parts if part != "threads=1"]
    if others and others != parts:
        return literal(f"speed-up over serial {', '.join(others)}")
    return literal(f"speed-up over {', '.join(parts)}")


def speed_panels(result: Result) -> dict[str, list[Panel]]:
    if result.attrs.get("kind") != "compare" or not series_of(result):
        return {}
    rows = zip(result["baseline"], result["speedup"], result["speedup_spread"], strict=True)
    speedups = [
        panel
        for name, values, spread in rows
        for panel in panels_of(result, values, spread, speedup_label(name))
    ]
    rates = panels_of(result, result["rate"] / 1e6, result["rate_spread"], "million histories/s")
    return {"speedup": speedups, "rate": rates}
