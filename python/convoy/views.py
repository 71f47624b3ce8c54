"""A result as xarray and as pandas. Both get copies, which the user may change."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .dataset import Dataset
from .errors import require, unknown

if TYPE_CHECKING:
    from .result import Result


def as_xarray(result: "Result") -> Any:
    xarray = require("xarray", "to_xarray()")
    variables = {}
    for name, data in result.datasets.items():
        labels = {"units": data.units, "long_name": data.description}
        labels["normalisation"] = data.normalisation
        attrs = {key: text for key, text in labels.items() if text}
        variables[name] = (data.dims, data.values.copy(), attrs)
    coordinates = {axis for name in result.datasets for axis in result.axes_of(name)}
    return xarray.Dataset(variables, attrs=result.attrs).set_coords(coordinates)


def scalar_columns(result: "Result") -> dict[str, Dataset]:
    """Whatever has one value for each point or case, the parameters first."""
    names = [*result.attrs.get("parameters", "").split(), *result.datasets]
    columns = {}
    for name in names:
        data = result.datasets[name]
        if set(data.dims) <= set(result.dims):
            columns[name] = data
        elif data.dims == ("baseline", *result.dims):
            for index, baseline in enumerate(result.datasets["baseline"].values):
                columns[f"{name} over {baseline}"] = data.take({"baseline": index})
    return columns


def named_columns(result: "Result", names: Sequence[str]) -> dict[str, Dataset]:
    axes, columns = {}, {}
    for name in names:
        if name not in result.datasets:
            raise KeyError(unknown("this result has no dataset", name, result.datasets))
        axes.update(result.axes_of(name))
        present = result.datasets.keys() & {name, f"{name}_stderr"}
        columns.update({column: result.datasets[column] for column in sorted(present)})
    return axes | columns


def as_pandas(result: "Result", names: Sequence[str]) -> Any:
    pandas = require("pandas", "to_pandas()")
    columns = named_columns(result, names) if names else scalar_columns(result)
    widest_first = sorted(columns.values(), key=lambda data: -len(data.dims))
    dims = list(dict.fromkeys(dim for data in widest_first for dim in data.dims))
    spread = np.broadcast_arrays(*(data.along(dims) for data in columns.values()))
    frame = pandas.DataFrame(dict(zip(columns, map(np.ravel, spread), strict=True)), copy=True)
    frame.attrs["units"] = {name: data.units for name, data in columns.items() if data.units}
    return frame
