"""Measures the simulator's interpreter on one core, in lane-instructions a second."""

import os
import resource
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PTX2GCN_BUILD", ROOT / "build"))
INPUTS = ROOT / "test/sim/gpu/Inputs"
LANES = {"gfx90a": 64, "gfx1100": 32}
WORKGROUPS = {"arithmetic": 128, "saxpy": 65536, "tiles": 64, "softmax": 64, "matrix": 64}
# Scalar instructions take time, but do not count.
VECTOR_CLASSES = {"valu", "matrix", "lds", "vmem", "scratch"}


def gpu(stem, *arguments):
    command = ["sh", INPUTS / "gpu.sh", BUILD / "test/sim/gpu/gpu-probe", stem, *arguments]
    path = os.pathsep.join(["/usr/lib/llvm-22/bin", os.environ["PATH"]])
    return subprocess.run(command, env={"PATH": path}, check=True, capture_output=True).stderr


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def rate(stem, kernel, lanes):
    start = cpu_seconds()
    counts = gpu(stem, "run", kernel, str(WORKGROUPS[kernel]), "256", str(1 << 20))
    seconds = cpu_seconds() - start
    rows = (line.split() for line in counts.decode().splitlines())
    return lanes * sum(int(count) for name, count in rows if name in VECTOR_CLASSES) / seconds


def main():
    print("| Million lane-instructions/s | " + " | ".join(WORKGROUPS) + " |")
    print("| --- |" + " ---: |" * len(WORKGROUPS))
    with tempfile.TemporaryDirectory() as folder:
        for name, lanes in LANES.items():
            stem = Path(folder, name)
            gpu(stem, "compile", name, INPUTS / "workloads.c")
            rates = (max(rate(stem, kernel, lanes) for _ in range(3)) for kernel in WORKGROUPS)
            print(f"| {name} | " + " | ".join(f"{value / 1e6:,.0f}" for value in rates) + " |")


if __name__ == "__main__":
    main()
