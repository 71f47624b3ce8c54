"""What Convoy raises and warns of. The messages are the C library's own."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .result import Result


class ConvoyError(Exception):
    """A failure of memory, the disk or the device; and the base of the other errors."""

    result: "Result | None" = None  # whatever had been computed by then


class InputError(ConvoyError, ValueError):
    """An input, an option or a path that cannot be used."""


class StoppedError(ConvoyError):
    """The work was stopped before it had anything to give."""


class ConvoyWarning(UserWarning):
    """Something to know before trusting a result."""


def require(package: str, purpose: str) -> ModuleType:
    """Import a package on first use, so that `import convoy` needs numpy alone."""
    try:
        return importlib.import_module(package)
    except ModuleNotFoundError as missing:
        if missing.name != package:
            raise
        raise ModuleNotFoundError(
            f"{purpose} needs {package}; install it with 'pip install {package}'", name=package
        ) from None


def unknown(complaint: str, name: str, names: Iterable[str]) -> str:
    """A message for a name that is not among `names`."""
    known = list(names)
    if near := difflib.get_close_matches(str(name), known, 1):
        return f"{complaint} '{name}'; did you mean '{near[0]}'?"
    return f"{complaint} '{name}'; it has {', '.join(known) or 'none'}"
