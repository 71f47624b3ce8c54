"""k and the entropy of the fission source, generation by generation."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from ..result import Result
from .labels import Panel, finish, with_units


def draw_series(result: Result, name: str, axes: Axes) -> None:
    data = result.datasets[name]
    numbers = np.arange(1, len(data.values) + 1)
    inactive = result["inactive"] * result["generations_per_batch"]
    active = data.values[inactive:]
    axes.plot(numbers, data.values, lw=0.7, color="C0", label="each generation")
    so_far = active.cumsum() / np.arange(1, len(active) + 1)
    axes.plot(numbers[inactive:], so_far, color="C1", label="mean so far")
    if inactive:
        axes.axvspan(0.5, inactive + 0.5, color="0.5", alpha=0.15, lw=0, label="inactive")
    axes.ticklabel_format(axis="y", useOffset=False)
    if name == "entropy":
        finish(axes, data.description, "generation", with_units(name, data.units))
    else:
        finish(axes, f"k = {result['k'].mean:.5f} ± {result['k'].stderr:.5f}", "generation", "k")


def generation_panels(result: Result) -> dict[str, list[Panel]]:
    names = ("k_generation", "entropy") if "inactive" in result.attrs else ()
    return {name: [partial(draw_series, result, name)] for name in names}
