"""Puts compiled kernels in the wheel when HATCH_BUILD_HOOKS_ENABLE=1. See docs/installing.md."""

import os
import subprocess
import sys
import sysconfig

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PrecompiledKernels(BuildHookInterface):
    def initialize(self, version, build_data):
        # numba's settings would send the kernels elsewhere, or make ones that users do not load.
        plain = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
        command = [sys.executable, "-m", "rtree", "compile"]
        subprocess.run(command, cwd=self.root, env=plain, check=True)
        build_data["artifacts"].append("/rtree/precompiled/*.nbc")
        build_data["pure_python"] = False
        # Any Python may install it. Another than this one compiles kernels of its own.
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data["tag"] = f"py3-none-{platform}"
