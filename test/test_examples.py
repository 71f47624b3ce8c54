"""The C examples build against the shared library alone, and give what they say."""

import subprocess

import pytest
from support import BUILD, CASE_1A, ROOT, convoy

pytestmark = pytest.mark.uninstrumented


def build_and_run(name, *arguments):
    flags = ["-std=c99", "-Wall", "-Wpedantic", "-Werror", f"-I{ROOT}/include", f"-L{BUILD}"]
    source = ROOT / "examples" / f"{name}.c"
    subprocess.run(
        ["cc", *flags, source, "-lconvoy", f"-Wl,-rpath,{BUILD}", "-o", name], check=True
    )
    return convoy(*arguments, program=f"./{name}").stdout


def test_run_case1a():
    assert "10 cm: reflection 0.378" in build_and_run("run_case1a", CASE_1A, "out.h5")
    assert "event scheduler" in convoy("show", "out.h5").stdout


def test_index_map():
    assert build_and_run("index_map").split() == ["10", "13", "14", "17"]
