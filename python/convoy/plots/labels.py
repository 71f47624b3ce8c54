"""Text and scales, alike in every picture."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

Panel = Callable[[Axes], None]

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def literal(value: object) -> str:
    """Text that matplotlib will not take for mathematics."""
    return (f"{value:.4g}" if isinstance(value, float) else str(value)).replace("$", r"\$")


def with_units(name: str, units: str) -> str:
    raised = re.sub(r"(?<=[a-zA-Z])-?\d+", lambda power: power[0].translate(SUPERSCRIPTS), units)
    return literal(name if units in ("", "1") else f"{name} [{raised}]")


def is_logarithmic(axis: NDArray[Any]) -> bool:
    """Whether an axis is wide, and more evenly spaced in its logarithm."""
    values = np.unique(axis[np.isfinite(axis)])
    if len(values) < 3 or values[0] <= 0 or values[-1] < 20 * values[0]:
        return False
    steps, ratios = np.diff(values), np.diff(np.log(values))
    return bool(ratios.std() / ratios.mean() < steps.std() / steps.mean())


def spans_decades(values: NDArray[Any]) -> bool:
    positive = values[values > 0]
    return bool(positive.size and not (values < 0).any() and positive.max() > 300 * positive.min())


def finish(axes: Axes, title: str, x_label: str, y_label: str) -> None:
    axes.set(title=title, xlabel=x_label, ylabel=y_label, axisbelow=True)
    if not axes.get_legend() and axes.get_legend_handles_labels()[0]:
        axes.legend()
    axes.grid(alpha=0.25)
