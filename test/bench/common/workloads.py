"""The two applications that benchmarks use, and their PTX.

PTX2GCN_TEST_LLAMA and PTX2GCN_TEST_TORCH name conda prefixes that hold them; otherwise they are
installed in the user's cache folder. PTX2GCN_TEST_PTX names a folder for llama/NNN.ptx and
torch/NNN.ptx, which are extracted unless they are there.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from .measure import PTX2GCN, RESULTS

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "ptx2gcn-tools"

# The library with the kernels, the CUDA version, and conda-forge's packages
WORKLOADS = {
    "llama": ("libggml-cuda.so", "12.9", ["llama.cpp=7880=cuda129*"]),
    "torch": ("libtorch_cuda.so", "11.8", ["pytorch=2.3.1=cuda118*", "python=3.11", "numpy<2"]),
}


def library(name: str) -> Path:
    file, cuda, packages = WORKLOADS[name]
    chosen = os.environ.get(f"PTX2GCN_TEST_{name.upper()}")
    prefix = Path(chosen or CACHE / name)
    if not chosen and not (prefix / "lib" / file).exists():
        client = next(filter(shutil.which, ["micromamba", "mamba"]), "conda")
        print(f"Installing {packages[0]} into {prefix}", file=sys.stderr)
        command = [
            client,
            "create",
            "-qy",
            "-p",
            prefix,
            "--override-channels",
            "-c",
            "conda-forge",
        ]
        environment = {**os.environ, "CONDA_OVERRIDE_CUDA": cuda}
        subprocess.run([*command, *packages], env=environment, stdout=sys.stderr, check=True)
    return prefix / "lib" / file


def modules(name: str) -> list[Path]:
    folder = Path(os.environ.get("PTX2GCN_TEST_PTX", RESULTS / "ptx")) / name
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        subprocess.run(
            [PTX2GCN, "extract", "-o", draft, library(name)], stdout=sys.stderr, check=True
        )
        for path in list(draft.iterdir()):
            path.rename(draft / "".join(path.suffixes[-2:])[1:])
        draft.rename(folder)
    return sorted(folder.glob("*.ptx"))
