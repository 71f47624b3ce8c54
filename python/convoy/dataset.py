"""An array over named dimensions."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Dataset(NamedTuple):
    """An array as the HDF5 file has it. Labels that do not apply are empty."""

    values: NDArray[Any]
    dims: tuple[str, ...] = ()
    units: str = ""
    description: str = ""
    normalisation: str = ""
    coordinates: tuple[str, ...] = ()

    @property
    def sizes(self) -> dict[str, int]:
        return dict(zip(self.dims, self.values.shape, strict=True))

    def take(self, positions: Mapping[str, int]) -> "Dataset":
        """Fix some dimensions, each at one position. Those that it lacks are passed over."""
        index: tuple[Any, ...] = (*(positions.get(dim, slice(None)) for dim in self.dims), ...)
        kept = tuple(dim for dim in self.dims if dim not in positions)
        return self._replace(values=self.values[index], dims=kept)

    def along(self, dims: Sequence[str]) -> NDArray[Any]:
        """The values with their axes in this order, and of length 1 where it lacks one."""
        order = [self.dims.index(dim) for dim in dims if dim in self.dims]
        sizes = self.sizes
        return np.transpose(self.values, order).reshape([sizes.get(dim, 1) for dim in dims])
