"""The Python package under test, here or in an interpreter of its own."""

import os
import signal
import subprocess
import sys
import textwrap
from contextlib import contextmanager, suppress

import pytest
from support import BUILD, CASE_1A, ROOT

# pytest imports a test file even to deselect it, and Python cannot load a sanitizer build.
if "-fsanitize=address" in (BUILD / "flags").read_text():
    pytest.skip("Python cannot load a sanitizer build", allow_module_level=True)

import convoy

ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT / "python"), "MPLBACKEND": "agg"}


def small_run(**keys):
    return convoy.run(CASE_1A, **{"histories": 2000, **keys})


def small_sweep(vary=None, **keys):
    return convoy.sweep(CASE_1A, vary, **{"histories": 2000, **keys})


@contextmanager
def interpreter(script):
    """A running script, in which `convoy` is imported and CASE is case 1a."""
    source = f"import convoy\nCASE = {str(CASE_1A)!r}\n{textwrap.dedent(script)}"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-u", "-c", source]
    with subprocess.Popen(command, env=ENVIRONMENT, start_new_session=True, **pipes) as child:
        try:
            yield child
        finally:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)


def output_of(script):
    with interpreter(script) as child:
        output, errors = child.communicate(timeout=120)
    assert child.returncode == 0, errors
    return output
