"""Hand a file or a dict to the C reader, which alone judges it."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from ctypes import byref, c_void_p
from typing import Any

import numpy as np

from ._library import PathLike, call, encode, encode_path, library
from .errors import InputError

Problem = PathLike | Mapping[str, Any]

# What the reader is to call a dict. It has no lines to cite, so that prefix is then removed.
DICT_NAME = "<dict>"


def plain(value: Any) -> Any:
    """The value in the types that JSON has. A key set to None counts as absent."""
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return [plain(item) for item in value]
    if hasattr(value, "__array__") and np.asarray(value).dtype.kind in "biufUO":
        array = np.asarray(value)
        return plain((array.astype(float) if array.dtype.kind == "f" else array).tolist())
    raise TypeError(
        f"an input cannot hold {value!r}; use numbers, text, paths, lists, arrays and dicts"
    )


def as_yaml(value: Any) -> bytes:
    # YAML lacks the surrogate pairs with which JSON would escape some characters.
    return encode(json.dumps(plain(value), ensure_ascii=False))


@contextmanager
def opened(problem: Problem, *overrides: Mapping[str, Any] | None) -> Iterator[c_void_p]:
    """A convoy_input, with overrides by dotted path. One that is None removes its key."""
    handle = c_void_p()
    try:
        if isinstance(problem, Mapping):
            call(library.convoy_input_parse, as_yaml(problem), encode(DICT_NAME), byref(handle))
        elif isinstance(problem, str | os.PathLike):
            call(library.convoy_input_read, encode_path(problem), byref(handle))
        else:
            raise TypeError(f"a problem is a dict or a path, not {type(problem).__name__}")
        for group in overrides:
            for path, value in (group or {}).items():
                call(library.convoy_input_set, handle, encode(str(path)), as_yaml(value))
        yield handle
    except InputError as error:
        error.args = (re.sub(rf"{DICT_NAME}(:\d+|, as overridden)?: ", "", str(error)),)
        raise
    finally:
        library.convoy_input_free(handle)
