"""Convoy, an event-based Monte Carlo particle transport engine.

    result = convoy.run("case1a.yaml", histories=1e6)
    print(result.reflection, result.flux.mean, result.flux.stderr)

This package is a thin view of libconvoy, which does all the reading, transport and writing.
"""

from . import _library
from .commands import check, compare, geometry, info, load, merge, resume, run, sweep
from .dataset import Dataset
from .errors import ConvoyError, ConvoyWarning, InputError, StoppedError
from .quantity import Difference, Quantity, difference
from .result import Result

__version__ = _library.decode(_library.library.convoy_version())

__all__ = [
    "ConvoyError",
    "ConvoyWarning",
    "Dataset",
    "Difference",
    "InputError",
    "Quantity",
    "Result",
    "StoppedError",
    "check",
    "compare",
    "difference",
    "geometry",
    "info",
    "load",
    "merge",
    "resume",
    "run",
    "sweep",
]
