"""The commands of the command line, as functions. docs/python.md is their manual."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from ctypes import byref, c_void_p
from typing import Any

from ._input import Problem, opened
from ._job import check_output, options_of, perform
from ._library import PathLike, call, encode_path, library, take_text
from ._native import NativeResult, merged, read
from ._plans import compare_plan, resume_plan, slice_plan, sweep_plan
from ._watch import Progress
from .errors import ConvoyWarning
from .result import Result

Names = str | Iterable[str] | None
Time = float | str | None
Numbers = float | str | Iterable[float | str] | None


def run(
    problem: Problem,
    *,
    set: Mapping[str, Any] | None = None,
    scheduler: str | None = None,
    backend: str | None = None,
    vector: str | None = None,
    threads: int | None = None,
    bank_size: int | None = None,
    profile: bool = False,
    progress: Progress = None,
    output: PathLike | None = None,
    max_time: Time = None,
    checkpoint: Time = None,
    **keys: Any,
) -> Result:
    """Run a problem, given as a dict or the path of an input file.

    Further keywords override the input's keys, as in histories=1e6, and `set` does so by dotted
    path. `progress` is True or False for a bar, or a function of the fraction done and the seconds
    gone that may return False to stop. No file is written unless `output` names one; it is
    then also saved every `checkpoint`. That and `max_time` are seconds, or text such as "12h".
    """
    named = {"scheduler": scheduler, "backend": backend, "vector": vector}
    times = {"max_time": max_time, "checkpoint": checkpoint}
    options = options_of(profile, threads=threads, bank_size=bank_size, **named, **times)
    options.output = None if output is None else encode_path(output)
    check_output(output, problem)
    with opened(problem, keys, set) as handle:
        return perform(library.convoy_run, (handle,), options, progress, output)


def resume(
    path: PathLike,
    *,
    histories: float | None = None,
    batches: int | None = None,
    precision: float | None = None,
    max_histories: float | None = None,
    cross_sections: PathLike | None = None,
    output: PathLike | None = None,
    max_time: Time = None,
    checkpoint: Time = None,
    progress: Progress = None,
    profile: bool = False,
    **how: str | int | None,
) -> Result:
    """Go on with a saved run, and save it again: in the same file, unless `output` names another.

    `histories`, `batches` or `precision` gives a new end, for the whole run. `cross_sections` is
    for data that have moved. Further keywords are run()'s, from `scheduler` to `bank_size`.
    """
    lengths = {"histories": histories, "batches": batches, "max_histories": max_histories}
    plan = resume_plan(cross_sections, precision=precision, **lengths)
    options = options_of(profile, max_time=max_time, checkpoint=checkpoint, **how)
    options.output = encode_path(path if output is None else output)
    return perform(library.convoy_resume, (encode_path(path), plan), options, progress, output)


def merge(
    *parts: Result | PathLike | Iterable[Result | PathLike], output: PathLike | None = None
) -> Result:
    """Combine independent runs of one problem, or join all the shards of a sweep.

    Give results, files or lists of them. No file is written unless `output` names one.
    """
    single = (Result, str, os.PathLike)
    given = [each for part in parts for each in ([part] if isinstance(part, single) else part)]
    check_output(output, *given)
    natives = [part._native if isinstance(part, Result) else read(part) for part in given]
    names = [None if isinstance(part, Result) else encode_path(part) for part in given]
    result = Result(merged(natives, names))
    if output is not None:
        result.save(output)
    for note in result.attrs.get("warnings", "").splitlines():
        warnings.warn(note, ConvoyWarning, stacklevel=2)
    return result


def sweep(
    problem: Problem,
    vary: Mapping[str, Any] | None = None,
    *,
    zip: bool = False,
    points: Any = None,
    independent_seeds: bool = False,
    shard: str | tuple[int, int] | None = None,
    max_time: Time = None,
    checkpoint: Time = None,
    set: Mapping[str, Any] | None = None,
    scheduler: str | None = None,
    backend: str | None = None,
    vector: str | None = None,
    threads: int | None = None,
    bank_size: int | None = None,
    profile: bool = False,
    progress: Progress = None,
    output: PathLike | None = None,
    **keys: Any,
) -> Result:
    """Run a problem at many values of its keys.

    `vary` maps each dotted path to its values, or to text such as "0.1:2:20". They make a grid, or
    with `zip` step together. `points` is a table: a CSV file, a DataFrame, a dict of columns or a
    list of dicts. With `output`, the file can be read meanwhile, and the same call resumes.
    `shard`, as in "3/10", runs a part for merge() to join. The rest is as for run().
    """
    named = {"scheduler": scheduler, "backend": backend, "vector": vector}
    times = {"max_time": max_time, "checkpoint": checkpoint}
    options = options_of(profile, threads=threads, bank_size=bank_size, **named, **times)
    plan = sweep_plan({} if vary is None else vary, zip, points, independent_seeds, output, shard)
    check_output(output, problem, points)
    with opened(problem, keys, set) as handle:
        return perform(library.convoy_sweep, (handle, plan), options, progress, output)


def compare(
    problem: Problem,
    *,
    scheduler: Names = None,
    backend: Names = None,
    threads: Numbers = None,
    histories: Numbers = None,
    bank_size: Numbers = None,
    baseline: Names = None,
    repeats: int | None = None,
    profile: bool = True,
    vector: str | None = None,
    set: Mapping[str, Any] | None = None,
    progress: Progress = None,
    output: PathLike | None = None,
    **keys: Any,
) -> Result:
    """Time a problem under each scheduler on each back end, and check that the digests agree.

    The first six keywords take one value or several, and a baseline is as in "history,threads=1".
    profile=False leaves out the instrumented pass. The rest is as for run().
    """
    counts = {"threads": threads, "histories": histories, "bank_sizes": bank_size}
    plan = compare_plan(
        baseline, repeats, profile, schedulers=scheduler, backends=backend, **counts
    )
    options = options_of(vector=vector)
    check_output(output, problem)
    with opened(problem, keys, set) as handle:
        return perform(library.convoy_compare, (handle, plan), options, progress, output)


def geometry(
    problem: Problem,
    *,
    x: float | None = None,
    y: float | None = None,
    z: float | None = None,
    extent: Sequence[float] | None = None,
    pixels: int = 800,
    set: Mapping[str, Any] | None = None,
) -> Result:
    """The `material` and `cell` at each pixel of a plane through an OpenMC model, ready to plot().

    Give one of x, y and z, or none for the middle. `extent` is (left, right, bottom, top) in cm,
    and `pixels` counts those of the longer side.
    """
    plan = slice_plan({"x": x, "y": y, "z": z}, extent, pixels)
    result = c_void_p()
    with opened(problem, set) as handle:
        call(library.convoy_slice, handle, plan, byref(result))
    return Result(NativeResult(result))


def load(path: PathLike) -> Result:
    """Read the HDF5 file of a run, a sweep or a comparison."""
    return Result(read(path))


def check(problem: Problem, *, set: Mapping[str, Any] | None = None, **keys: Any) -> dict[str, Any]:
    """Validate a problem without running it, and return it with its defaults filled in."""
    text = c_void_p()
    with opened(problem, keys, set) as handle:
        call(library.convoy_check, handle, byref(text))
    resolved: dict[str, Any] = json.loads(take_text(text))
    return resolved


def info() -> dict[str, Any]:
    """What was built in, and what this machine offers."""
    handle = c_void_p()
    call(library.convoy_info, byref(handle))
    return NativeResult(handle).attributes()
