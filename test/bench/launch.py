"""Measures the host time of a launch through each library, beside a bare hipModuleLaunchKernel."""

import os
import subprocess
import tempfile
from pathlib import Path

from common.measure import BUILD, PTX2GCN, ROOT


def main():
    cuda = BUILD / "lib/ptx2gcn/cuda"
    with tempfile.TemporaryDirectory() as folder:
        program, kernels = Path(folder, "launch"), Path(folder, "kernels.hsaco")
        here = Path(__file__).with_suffix("")
        subprocess.run(
            [PTX2GCN, "-t", "gfx1100", "--emit=hsaco", "-o", kernels, here / "kernels.ptx"],
            check=True,
        )
        libraries = [
            BUILD / "lib/libptx2gcn_rt.so",
            cuda / "libcuda.so.1",
            cuda / "libcudart.so.12",
        ]
        folders = [f"-I{ROOT / part}" for part in ("include", "runtime")]
        compile_it = [
            os.environ.get("CC", "cc"),
            "-O2",
            "-o",
            program,
            here / "main.c",
            *folders,
            *libraries,
        ]
        subprocess.run([*compile_it, f"-Wl,-rpath,{BUILD / 'lib'}:{cuda}"], check=True)
        subprocess.run(
            [BUILD / "bin/ptx2gcn-sim", "--gpu", "gfx1100", "--", program, kernels], check=True
        )


if __name__ == "__main__":
    main()
