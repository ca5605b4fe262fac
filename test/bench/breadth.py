"""CPU time of every command, on one small kernel and on llama.cpp or PyTorch.

The large store holds one kernel in --share of llama.cpp's, so that this takes about a minute. With
--store, the repeated precompile and the store commands use one that holds all of PyTorch already.
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from common import workloads
from common.measure import BUILD, PTX2GCN, RESULTS, ROOT, heading, measure, row

sys.path.insert(0, str(ROOT / "test" / "driver" / "Inputs"))
import kernels

TARGET = "gfx1100"
SIMULATOR = [BUILD / "bin" / "ptx2gcn-sim", "--gpu", TARGET, "--"]
QUIET = {"stderr": subprocess.DEVNULL}
fresh_names = (f"fresh{number}" for number in itertools.count())


def seconds(*arguments, store=None, runs=3, before=()):
    """Each run starts with an empty store, unless one is named."""

    def once():
        environment = {**os.environ, "PTX2GCN_STORE": str(store or next(fresh_names))}
        return measure([*before, PTX2GCN, *arguments], env=environment).cpu

    return min(once() for _ in range(runs))


def report(label, *times):
    row(label, *("" if time is None else f"{time * 1000:,.{int(time < 0.01)}f}" for time in times))


def time_files(large_ptx, library):
    for form in ["fatbin", "hsaco", "asm", "llvm"]:
        command = ["-t", TARGET, f"--emit={form}", "-o"]
        report(
            f"`--emit={form}`",
            seconds(*command, f"small.{form}", "small.ptx"),
            seconds(*command, f"large.{form}", large_ptx, runs=1),
        )
    report("`-t all`", seconds("small.ptx"), seconds(large_ptx, runs=1))
    report(
        "`inspect`, compiled",
        *(seconds("inspect", f"{size}.fatbin") for size in ["small", "large"]),
    )
    report("`inspect`, PTX", seconds("inspect", "small.ptx"), seconds("inspect", library))
    report(
        "`extract`", *(seconds("extract", "-o", "parts", path) for path in ["small.ptx", library])
    )
    report("`targets`", seconds("targets"), None)


def time_store(large_store, large_precompile):
    stores = ["small", large_store]
    precompiles = [["small.ptx"], large_precompile]
    for label, runs in [("`precompile`", 1), ("`precompile`, repeated", 3)]:
        times = [
            seconds("precompile", "-t", TARGET, *arguments, store=store, runs=runs)
            for store, arguments in zip(stores, precompiles, strict=True)
        ]
        report(label, *times)
    for action in ["show", "verify", "prune"]:
        report(f"`store {action}`", *(seconds("store", action, store=store) for store in stores))
    archives = {"small": "small.kernels", large_store: "large.kernels"}
    report("`store export`", *(seconds("store", "export", archives[s], store=s) for s in stores))
    report("`store import`", *(seconds("store", "import", archives[store]) for store in stores))
    report("`store merge`", *(seconds("store", "merge", store) for store in stores))
    report("`doctor`", *(seconds("doctor", store=store, before=SIMULATOR) for store in stores))


def time_run():
    report("`run -- true`", seconds("run", "--", "true", runs=20), None)
    loop = ["sh", "-c", "for i in $(seq 1000); do /bin/true; done"]
    added = seconds("run", "--", *loop) - min(measure(loop).cpu for _ in range(3))
    report("what `run` adds to 1,000 child processes", added, None)


def time_miss(text):
    """Through libcuda: loading a module, and the first use of a small kernel added to it."""
    names = [f"added{number}" for number in range(7)]
    added = "".join(kernels.kernel(name, number, 10) for number, name in enumerate(names))
    Path("module.ptx").write_text(text + ".global .u32 total;\n" + added)
    client = [sys.executable, Path(__file__).parent / "common" / "first_use.py", "module.ptx"]
    command = [*SIMULATOR, PTX2GCN, "run", "--", *client, *names]
    environment = {**os.environ, "PTX2GCN_STORE": next(fresh_names)}
    runs = [
        json.loads(subprocess.check_output(command, env=environment, **QUIET)) for _ in range(2)
    ]
    return [time for run in runs for time in (run[0], median(run[1:]))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=int, default=100)
    parser.add_argument("--store", type=Path)
    options = parser.parse_args()
    library, torch_modules = workloads.library("llama"), workloads.modules("torch")
    if options.store:
        large = options.store.resolve(), [workloads.library("torch")]
    else:
        large = "large", ["-q", "--shard", f"1/{options.share}", library]

    RESULTS.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=RESULTS) as folder:
        os.chdir(folder)
        Path("small.ptx").write_text(kernels.module(["a=1"]))
        heading("CPU milliseconds", "small", "large")
        time_files(workloads.modules("llama")[48], library)
        time_store(*large)
        time_run()
        largest = max(torch_modules, key=lambda path: path.stat().st_size)
        labels = ["module, miss", "kernel, miss", "module, hit", "kernel, hit"]
        texts = [
            ".version 7.0\n.target sm_70\n.address_size 64\n",
            largest.read_text().rstrip("\0"),
        ]
        for label, *times in zip(labels, *map(time_miss, texts), strict=True):
            report(f"first use of a {label}", *times)


main()
