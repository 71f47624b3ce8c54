"""Put libconvoy and the program in the wheel. The Makefile builds them, and reads its usual
variables, such as CC and CUDA, from the environment."""

import os
import shutil
import subprocess
import sysconfig
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class MakeHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("make"):
            raise SystemExit("Convoy needs GNU make: on Debian and Ubuntu, build-essential.")
        # An editable package loads the checkout's own library, which `make` keeps up to date.
        editable = version == "editable"
        build = "build" if editable else "build/wheel"
        program, library = f"{build}/convoy", f"{build}/libconvoy.so"
        environment = {**({} if editable else {"CFLAGS": "-O2"}), **os.environ}
        command = ["make", f"BUILD={build}", program, library]
        if subprocess.run(command, cwd=self.root, env=environment).returncode != 0:
            raise SystemExit("Convoy's C did not build: see above, and docs/installation.md.")

        # ctypes ties the wheel to a platform, but to no version of Python.
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
        build_data["pure_python"] = False
        build_data["shared_scripts"][program] = "convoy"
        if not editable:
            build_data["force_include"][library] = "convoy/libconvoy.so"
