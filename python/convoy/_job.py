"""What a run, a sweep and a comparison share: options, watching, saving, and how they end."""

import os
import warnings
from collections.abc import Callable
from ctypes import byref, c_void_p

from ._input import plain
from ._library import Options, PathLike, attempt, call, encode, encode_path, library
from ._native import NativeResult
from ._watch import Progress, Watch
from .errors import ConvoyError, ConvoyWarning, InputError, StoppedError
from .result import Result


def options_of(profile: bool = False, **named: object) -> Options:
    options = Options(profile=profile)
    for name, value in named.items():
        if value is not None:
            call(library.convoy_options_set, options, encode(name), encode(str(plain(value))))
    return options


def check_output(output: PathLike | None, *inputs: object) -> None:
    """Refuse before the work a path that could not be saved to after it."""
    if output is None:
        return
    call(library.convoy_check_output, encode_path(output))
    for file in (given for given in inputs if isinstance(given, str | os.PathLike)):
        paths = [encode_path(file), encode_path(output)]
        if all(map(os.path.exists, paths)) and os.path.samefile(*paths):
            raise InputError(f"{output}: this is the input; name another output file")


def lost_only_points(result: Result, output: PathLike | None) -> bool:
    return bool(result.attrs.get("failed_points")) and (output is None or "output" in result.attrs)


def perform(
    function: Callable[..., int],
    arguments: tuple[object, ...],
    options: Options,
    progress: Progress,
    output: PathLike | None,
) -> Result:
    """Work that is partly done is returned with a warning, or else rides on the exception."""
    watch, handle = Watch(progress), c_void_p()
    with watch.callback() as options.progress:
        failure = attempt(function, *arguments, options, byref(handle))
        result = Result(NativeResult(handle)) if handle else None
    notes = result.attrs.get("warnings", "").splitlines() if result else []
    if result and (isinstance(failure, StoppedError) or lost_only_points(result, output)):
        notes, failure = [*notes, str(failure)], None
    if (
        result and output is not None and result.attrs["kind"] == "compare"
    ):  # others save themselves
        try:
            result.save(output)
        except ConvoyError as error:
            failure = error
    if raised := watch.raised or failure:
        vars(raised)["result"] = result
        raise raised
    assert result
    for note in notes:
        warnings.warn(note, ConvoyWarning, stacklevel=3)
    return result
