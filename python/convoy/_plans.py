"""The C plans of sweeps, comparisons and slices, from Python. ctypes keeps their parts alive."""

import operator
import os
from collections.abc import Iterable, Mapping, Sequence
from ctypes import c_char_p, c_double
from typing import Any

from ._input import as_yaml, plain
from ._library import (
    ComparePlan,
    Parameter,
    PathLike,
    ResumePlan,
    SlicePlan,
    SweepPlan,
    encode,
    encode_path,
)
from .errors import InputError


def listed(values: Any) -> list[Any]:
    """A single value counts as a list of one."""
    is_many = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
    items = plain(list(values) if is_many and not hasattr(values, "__array__") else values)
    return items if isinstance(items, list) else [items]


def texts(items: Sequence[bytes]) -> Any:
    return (c_char_p * len(items))(*items)


def parameter(path: str, values: Any, zipped: bool) -> Parameter:
    if isinstance(values, str):
        return Parameter(encode(path), text=encode(values), zipped=zipped)
    items = [as_yaml(value) for value in listed(values)]
    return Parameter(encode(path), values=texts(items), count=len(items), zipped=zipped)


def columns_of(points: Any) -> dict[str, Any]:
    if hasattr(points, "items"):
        return {str(name): column for name, column in points.items()}
    rows = list(points)
    for index, row in enumerate(rows):
        if not isinstance(row, Mapping) or row.keys() != rows[0].keys():
            raise InputError(f"point {index} is {row!r}; each must be a dict of the same keys")
    if not rows:
        raise InputError("the list of points is empty")
    return {name: [row[name] for row in rows] for name in rows[0]}


def sweep_plan(
    vary: Mapping[str, Any],
    zipped: bool,
    points: Any,
    independent_seeds: bool,
    output: PathLike | None,
    shard: str | tuple[int, int] | None,
) -> SweepPlan:
    if not isinstance(vary, Mapping):
        raise TypeError("vary is a dict from dotted path to values, as in {'thickness': [1, 10]}")
    is_file = isinstance(points, str | os.PathLike)
    table = {} if points is None or is_file else columns_of(points)
    parameters = [parameter(path, column, True) for path, column in table.items()]
    parameters += [parameter(path, values, zipped) for path, values in vary.items()]
    return SweepPlan(
        parameters=(Parameter * len(parameters))(*parameters),
        parameter_count=len(parameters),
        points_file=encode_path(points) if is_file else None,
        independent_seeds=independent_seeds,
        output=None if output is None else encode_path(output),
        shard=None if shard is None else encode("/".join(map(str, listed(shard)))),
    )


def resume_plan(cross_sections: PathLike | None, **numbers: float | None) -> ResumePlan:
    return ResumePlan(
        cross_sections=None if cross_sections is None else encode_path(cross_sections),
        **{name: encode(str(plain(n))) for name, n in numbers.items() if n is not None},
    )


def compare_plan(baseline: Any, repeats: int | None, profile: bool, **lists: Any) -> ComparePlan:
    if repeats is not None and not 0 < operator.index(repeats) < 2**31:
        raise InputError(f"repeats is {repeats}, but must be a positive count")
    baselines = [] if baseline is None else [encode(name) for name in listed(baseline)]
    return ComparePlan(
        baselines=texts(baselines),
        baseline_count=len(baselines),
        repeats=repeats or 0,
        skip_profile=not profile,
        **{
            name: encode(",".join(map(str, listed(values))))
            for name, values in lists.items()
            if values is not None
        },
    )


def slice_plan(
    positions: Mapping[str, float | None], extent: Sequence[float] | None, pixels: int
) -> SlicePlan:
    given = {axis: position for axis, position in positions.items() if position is not None}
    if len(given) > 1 or any(isinstance(position, str) for position in given.values()):
        raise InputError("a slice takes a number for just one of x, y and z")
    if extent is not None and len(extent) != 4:
        raise InputError("an extent is four numbers: left, right, bottom and top")
    if pixels < 1:
        raise InputError("a slice needs at least one pixel")
    plan = SlicePlan(pixels=min(pixels, 2**32 - 1))
    for axis, position in given.items():
        plan.axis, plan.position = encode(axis), (c_double * 1)(position)
    if extent is not None:
        plan.extent = (c_double * 4)(*extent)
    return plan
