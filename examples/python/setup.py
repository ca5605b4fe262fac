"""Compiles the kernels when the wheel is built, so that its users need only HIP."""

import os
import shutil
import subprocess
from pathlib import Path

import setuptools
from setuptools.command.build_py import build_py


class BuildWithKernels(build_py):
    def run(self) -> None:
        super().run()
        compiler = shutil.which("ptx2gcn")
        if not compiler:
            raise SystemExit("building this wheel needs ptx2gcn on PATH")
        package = Path(self.build_lib, "saxpy")
        targets = os.environ.get("PTX2GCN_TARGETS", "all")
        command = [compiler, "-t", targets, "-o", f"{package}/kernels.fatbin", "kernels.ptx"]
        subprocess.run(command, check=True)
        shutil.copy(Path(compiler).resolve().parents[1] / "lib/libptx2gcn_rt.so", package)


class ForThisPlatform(setuptools.Distribution):
    def has_ext_modules(self) -> bool:
        return True


setuptools.setup(cmdclass={"build_py": BuildWithKernels}, distclass=ForThisPlatform)
