"""A physical result with its error, and the difference of two."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .dataset import Dataset
from .errors import unknown


class Batches(NamedTuple):
    """What pairs one result with another. The batch is the last axis of the first two."""

    means: Dataset
    histories: Dataset
    seed: Dataset


@dataclass(frozen=True, eq=False, repr=False)
class Quantity:
    """`mean` and `stderr` are numpy arrays over `dims`, or numbers if there are none."""

    name: str
    means: Dataset
    errors: Dataset
    axes: Mapping[str, Dataset]
    batches: Batches | None

    @property
    def mean(self) -> Any:
        return self.means.values[()]

    @property
    def stderr(self) -> Any:
        return self.errors.values[()]

    @property
    def dims(self) -> tuple[str, ...]:
        return self.means.dims

    @property
    def units(self) -> str:
        by_score = self.axes.get("score_units")
        return str(by_score.values) if by_score and not by_score.dims else self.means.units

    @property
    def description(self) -> str:
        return self.means.description

    @property
    def normalisation(self) -> str:
        return self.means.normalisation

    @property
    def coords(self) -> dict[str, Any]:
        return {name: axis.values[()] for name, axis in self.axes.items()}

    def isel(self, positions: Mapping[str, int] | None = None, /, **named: int) -> "Quantity":
        """Select by position along dimensions, as in isel(x=0)."""
        at = {**(positions or {}), **named}
        for dim in at.keys() - self.dims:
            raise KeyError(unknown(f"{self.name} has no dimension", dim, self.dims))
        for dim, position in at.items():
            check_single(dim, position)
        return Quantity(
            self.name,
            self.means.take(at),
            self.errors.take(at),
            {name: axis.take(at) for name, axis in self.axes.items()},
            self.batches and Batches(*(part.take(at) for part in self.batches)),
        )

    def sel(self, values: Mapping[str, Any] | None = None, /, **named: Any) -> "Quantity":
        """Select by the values of coordinates, as in sel(thickness=10). Along a tally's mesh or
        energies, any value inside a bin selects it."""
        return self.isel(self.positions({**(values or {}), **named}))

    def positions(self, wanted: Mapping[str, Any]) -> dict[str, int]:
        """Where coordinates take these values, by dimension."""
        lines = {name: axis for name, axis in self.axes.items() if len(axis.dims) == 1}
        matches: dict[str, NDArray[np.bool_]] = {}
        for name, value in wanted.items():
            if name not in lines:
                raise KeyError(unknown(f"{self.name} has no coordinate", name, lines))
            (dim,) = lines[name].dims
            edges = lines.get(f"{name}_edges")
            test = holding if edges else matching
            matches[dim] = test(name, (edges or lines[name]).values, value) & matches.get(dim, True)
        for dim, found in matches.items():
            if found.sum() != 1:
                raise KeyError(f"{wanted} matches {found.sum()} places along '{dim}', not one")
        return {dim: int(found.argmax()) for dim, found in matches.items()}

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return (np.array if copy else np.asarray)(self.means.values, dtype)

    def __float__(self) -> float:
        return float(self.mean)

    def __format__(self, spec: str) -> str:
        return f"{self.mean:{spec}} +- {self.stderr:{spec}}" if spec else repr(self)

    def __repr__(self) -> str:
        units = "" if self.units in ("", "1") else f" {self.units}"
        if not self.dims:
            return f"{self.name} = {self.mean:.6g} +- {self.stderr:.2g}{units}"
        sizes = ", ".join(f"{dim}: {size}" for dim, size in self.means.sizes.items())
        with np.printoptions(precision=5, threshold=20):
            return f"{self.name} ({sizes}){units}\nmean   {self.mean}\nstderr {self.stderr}"


def check_single(name: str, choice: Any) -> None:
    if isinstance(choice, slice) or np.ndim(choice) > 0:
        raise TypeError(f"give one place along '{name}', not {choice!r}; to_xarray() takes several")


def matching(name: str, axis: NDArray[Any], value: Any) -> NDArray[np.bool_]:
    check_single(name, value)
    is_real = axis.dtype.kind == "f" and not isinstance(value, str)
    found = np.isclose(axis, value, rtol=1e-12, atol=0) if is_real else np.asarray(axis == value)
    if not found.any():
        raise KeyError(f"{name} is never {value!r}; it is {np.array2string(axis, threshold=20)}")
    return found


def holding(name: str, edges: NDArray[Any], value: Any) -> NDArray[np.bool_]:
    check_single(name, value)
    if isinstance(value, str) or not edges[0] <= value <= edges[-1]:
        raise KeyError(f"{name} is never {value!r}; it runs from {edges[0]:g} to {edges[-1]:g}")
    return np.asarray(np.arange(len(edges) - 1) == np.searchsorted(edges[1:-1], value, "right"))


class Difference(NamedTuple):
    mean: Any
    stderr: Any
    paired: Any  # where False, the two errors were added in quadrature


def difference(first: Quantity, second: Quantity) -> Difference:
    """first - second, with its standard error. Dimensions are matched by name, so one point may
    be taken from a whole sweep. One that both have must hold the same values in the same order.

    Where the two have one seed and the same batches, the error comes from the differences of their
    batches, in which shared noise cancels. Only scalar results keep their batches.
    """
    if not (isinstance(first, Quantity) and isinstance(second, Quantity)):
        raise TypeError("give two quantities, as in difference(a.reflection, b.reflection)")
    if first.units != second.units:
        raise ValueError(f"cannot subtract units of '{second.units}' from '{first.units}'")
    for dim in set(first.dims) & set(second.dims):
        if not np.array_equal(first.axes[dim].values, second.axes[dim].values):
            raise ValueError(f"the two differ in their values of '{dim}'; pick one with sel()")
    dims = tuple(dict.fromkeys(first.dims + second.dims))
    mean = first.means.along(dims) - second.means.along(dims)
    error = np.hypot(first.errors.along(dims), second.errors.along(dims))
    paired = np.zeros(np.shape(mean), bool)
    if first.batches and second.batches:
        can_pair, paired_error = pair(first.batches, second.batches, dims, mean)
        paired |= can_pair
        error = np.where(paired, paired_error, error)
    return Difference(*(part if dims else part.item() for part in (mean, error, paired)))


def pair(first: Batches, second: Batches, dims: tuple[str, ...], mean: Any) -> tuple[Any, Any]:
    """Where the two are paired, and the error there, by the formula of docs/output.md."""
    length = max(batches.means.values.shape[-1] for batches in (first, second))

    def padded(part: Dataset) -> NDArray[Any]:
        values = np.nan_to_num(part.along((*dims, part.dims[-1])))
        return np.pad(values, [(0, 0)] * len(dims) + [(0, length - values.shape[-1])])

    sizes = padded(first.histories)
    paired = (sizes == padded(second.histories)).all(-1)
    paired = paired & (first.seed.along(dims) == second.seed.along(dims))
    deviations = padded(first.means) - padded(second.means) - np.expand_dims(mean, -1)
    freedom = (sizes > 0).sum(-1) - 1
    with np.errstate(invalid="ignore", divide="ignore"):
        variance = (sizes * deviations**2).sum(-1) / (freedom * sizes.sum(-1))
    return paired, np.where(freedom > 0, np.sqrt(variance), np.nan)
