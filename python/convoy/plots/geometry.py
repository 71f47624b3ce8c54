"""A slice through a geometry, coloured by material or by cell."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch

from ..result import Result
from .labels import literal, with_units

MOST_NAMED = 16
OUTSIDE, VOID = -2, -1
SPECIAL = {OUTSIDE: ("no cell", "white"), VOID: ("void", "0.88")}
# The strong colours first, and no greys.
PALETTE = [colormaps["tab20"](i)[:3] for i in (*range(0, 20, 2), *range(1, 20, 2)) if i // 2 != 7]


def legend_names(piece: Result, by: str) -> dict[int, str]:
    if by != "material" or "material_id" not in piece.datasets:
        return {}
    return dict(zip(piece["material_id"].tolist(), piece["material_name"], strict=True))


def draw_slice(piece: Result, by: str, axes: Axes) -> None:
    data = piece.datasets[by]
    up, across = data.dims
    identities, pixels = np.unique(data.values, return_inverse=True)
    # A material keeps its colour from slice to slice.
    names = legend_names(piece, by)
    ranks = {identity: rank for rank, identity in enumerate(names or identities[identities >= 0])}
    colours = [
        to_rgb(SPECIAL[i][1]) if i in SPECIAL else PALETTE[ranks[i] % len(PALETTE)]
        for i in identities
    ]
    extent = [piece[f"{dim}_edges"][end] for dim in (across, up) for end in (0, -1)]
    shape = (extent[1] - extent[0]) / (extent[3] - extent[2])
    image = np.array(colours)[pixels.reshape(data.values.shape)]
    axes.imshow(image, origin="lower", extent=tuple(extent), aspect="auto")
    if 1 / 8 < shape < 8:
        axes.set_aspect("equal", adjustable="datalim")
    axes.set(xlabel=with_units(across, "cm"), ylabel=with_units(up, "cm"))
    axes.set_title(f"{by} at {piece['axis']} = {piece['position']:.6g} cm")
    if len(identities) <= MOST_NAMED:
        texts = [SPECIAL[i][0] if i in SPECIAL else f"{i} {names.get(i, '')}" for i in identities]
        patches = [Patch(facecolor=colour, edgecolor="0.5") for colour in colours]
        labels = [literal(text[:24].strip()) for text in texts]
        axes.legend(patches, labels, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
