#!/usr/bin/env python3
"""Checks the simulator without our compiler: clang compiles the corpus's CUDA sources straight to
AMDGPU, and these native builds must give the outputs that an NVIDIA GPU gave."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import corpus

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
HIP = Path(os.environ.get("PTX2GCN_TEST_HIP") or CACHE / "ptx2gcn-tools" / "hip")


def origin(case: Path) -> list[str]:
    return json.loads(case.read_text())["origin"].split()


def is_portable(case: Path) -> bool:
    """Whether the source needs neither inline PTX nor a header that we have no version of. Debug
    builds repeat another case's source, and execution/ relies on what only CUDA promises."""
    if case.parent.name != "nvcc" or "-G" in origin(case):
        return False
    source = case.with_suffix(".cu").read_text()
    headers = re.findall(r"#include <(.*)>", source)
    return not re.search(r"\basm\b", source) and all(
        (HERE / "include" / header).exists() for header in headers
    )


def cases(patterns: list[str]) -> list[Path]:
    return [case for case in corpus.cases(patterns) if is_portable(case)]


def build(case: Path, gpu: str, folder: Path, source: Path | None = None) -> Path:
    output = folder / f"{case.stem}.hsaco"
    # With version 5 on gfx8, LLVM 22 has callees read the apertures through a null pointer.
    version = 4 if gpu.startswith("gfx8") else 5
    command = ["clang-22", "-x", "hip", "-O3", "-std=c++17", f"--offload-arch={gpu}"]
    command += ["--cuda-device-only", "--no-gpu-bundle-output", f"-mcode-object-version={version}"]
    command += ["-nogpuinc", "-nostdinc", "-I", HERE / "include", "-include", "cuda_runtime.h"]
    command += [f"--rocm-device-lib-path={HIP / 'lib' / 'amdgcn' / 'bitcode'}"]
    if "--use_fast_math" in origin(case):
        command += ["-ffast-math", "-fgpu-flush-denormals-to-zero"]
    subprocess.run([*command, source or case.with_suffix(".cu"), "-o", output], check=True)
    return output


def replay(gpu: str, todo: list[Path], folder: Path, stats: Path | None = None) -> dict[Path, str]:
    replayer = [sys.executable, HERE / "replay_hip.py", folder]
    return corpus.replay(corpus.simulator(gpu, stats) + replayer, todo)


def check(gpu: str, todo: list[Path]) -> dict[Path, str]:
    with tempfile.TemporaryDirectory() as folder:
        for case in todo:
            build(case, gpu, Path(folder))
        return replay(gpu, todo, Path(folder))


if __name__ == "__main__":
    options = corpus.parse_options(__doc__, "gfx803,gfx90a,gfx1030,gfx1201")
    sys.exit(corpus.check_each_gpu(check, cases(options.patterns), options))
