"""A flat tally, given the axes that the result's tables of filters and meshes describe."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from .dataset import Dataset
from .errors import unknown
from .quantity import Quantity

if TYPE_CHECKING:
    from .result import Result

MESH_AXES = {"cylindrical": ("r", "phi", "z"), "spherical": ("r", "theta", "phi")}
FACES = ("min out", "min in", "max out", "max in")

# A dimension, and its coordinates: each is named by what it adds to the dimension's name.
Axis = tuple[str, dict[str, Dataset]]


class Tables:
    """The tables of a run; or of a sweep, as long as all its points have the same."""

    def __init__(self, result: "Result") -> None:
        self.result = result
        done = np.argwhere(result["point_status"] == "complete") if result.dims else [()]
        self.points = [dict(zip(result.dims, point, strict=True)) for point in done]

    def __getitem__(self, name: str) -> Dataset:
        whole = self.result.datasets[name]
        first, *others = (whole.take(point) for point in self.points)
        if any(not np.array_equal(first.values, other.values) for other in others):
            raise ValueError(f"the points of this sweep differ in {name}; use the flat tally")
        return first

    def cell(self, table: str, identity: int, column: str) -> Any:
        return self[f"{table}_{column}"].values[list(self[table].values).index(identity)]


def labels(name: str, values: Any) -> Axis:
    array = np.asarray(values)
    return name, {"": Dataset(array.astype(object if array.dtype.kind in "UO" else int))}


def bins(name: str, edges: Dataset, shift: float = 0) -> Axis:
    values = edges.values + shift
    centres = Dataset((values[1:] + values[:-1]) / 2, units=edges.units)
    return name, {"": centres, "_edges": Dataset(values, units=edges.units)}


def mesh_axes(tables: Tables, identity: int, has_faces: bool) -> Iterator[Axis]:
    mesh = int(tables[f"filter_{identity}_bins"].values[0])
    kind = tables.cell("mesh", mesh, "type")
    shift = tables.cell("mesh", mesh, "origin") + tables.cell("filter", identity, "translation")
    shifts = {} if kind in MESH_AXES else dict(zip("xyz", shift, strict=True))
    names = [n for n in MESH_AXES.get(kind, "xyz") if f"mesh_{mesh}_{n}" in tables.result.datasets]
    for name in reversed(names):
        yield bins(name, tables[f"mesh_{mesh}_{name}"], shifts.get(name, 0))
    if has_faces:
        yield labels("face", [f"{name}-{face}" for name in names for face in FACES])


def filter_axes(tables: Tables, identity: int) -> Iterator[Axis]:
    kind, members = tables.cell("filter", identity, "type"), tables[f"filter_{identity}_bins"]
    if kind in ("mesh", "meshsurface"):
        yield from mesh_axes(tables, identity, kind == "meshsurface")
    elif kind in ("energy", "energyout"):
        yield bins(kind, members)
    elif kind == "distribcell":
        yield labels(kind, np.arange(tables.cell("filter", identity, "size")))
    else:
        yield labels(kind, members.values)


def tally_axes(tables: Tables, identity: int) -> dict[str, dict[str, Dataset]]:
    axes: dict[str, dict[str, Dataset]] = {}
    for member in tables.cell("tally", identity, "filters").split():
        for name, coordinates in filter_axes(tables, int(member)):
            axes[f"{name}_{member}" if name in axes else name] = coordinates
    nuclides = tables.cell("tally", identity, "nuclides").split()
    if nuclides != ["total"]:
        axes.update([labels("nuclide", nuclides)])
    axes.update([labels("score", tables.cell("tally", identity, "scores").split())])
    axes["score"]["_units"] = labels("", tables.cell("tally", identity, "units").split(","))[1][""]
    return axes


def find_tally(tables: Tables, key: int | str) -> int:
    if "tally" not in tables.result.datasets:
        raise KeyError("this result has no tallies")
    identities = [int(identity) for identity in tables["tally"].values]
    for identity in identities:
        if str(key) in (str(identity), f"tally_{identity}"):
            return identity
    names = list(tables["tally_name"].values)
    if names.count(key) > 1:
        raise KeyError(f"{names.count(key)} tallies are named {key!r}; give the ID of one")
    if key not in names:
        known = [*filter(None, names), *map(str, identities)]
        raise KeyError(unknown("this result has no tally", str(key), known))
    return identities[names.index(key)]


def shaped_tally(result: "Result", key: int | str) -> Quantity:
    tables = Tables(result)
    identity = find_tally(tables, key)
    flat, own = result.results[f"tally_{identity}"], tally_axes(tables, identity)
    sizes = {name: len(coordinates[""].values) for name, coordinates in own.items()}
    axes = {name: axis for name, axis in flat.axes.items() if set(axis.dims) <= set(result.dims)}
    for name, coordinates in own.items():
        for suffix, data in coordinates.items():
            dim = name + suffix if suffix == "_edges" else name
            axes[name + suffix] = data._replace(dims=(dim,))

    def shaped(data: Dataset) -> Dataset:
        values = data.values[..., : math.prod(sizes.values())]
        values = values.reshape(*values.shape[:-1], *sizes.values())
        return data._replace(values=values, dims=(*result.dims, *sizes))

    return Quantity(flat.name, shaped(flat.means), shaped(flat.errors), axes, None)
