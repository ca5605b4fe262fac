"""Compile time on modules of llama.cpp and PyTorch, beside NVIDIA's ptxas and ZLUDA.

ZLUDA's times come from a table in which ptxas was timed too. They are scaled to this machine by
ptxas's total now over its total then, on the modules of which ZLUDA kept every kernel.
"""

import argparse
import csv
import hashlib
import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from common import plot, workloads
from common.measure import PTX2GCN, RESULTS, ROOT, Cost, best, heading, measure, megabytes, row

TABLE = ROOT.parent / "shared" / "bench" / "zluda.tsv"
PTXAS = shutil.which("ptxas") or shutil.which("ptxas", path="/usr/local/cuda/bin")
PARTS = ["peers", "jobs", "memory", "cliffs"]
CLIFF_TARGETS = ["gfx803", "gfx90a", "gfx1100", "gfx1201"]
DEFAULT_STEP = 24


@dataclass
class Module:
    path: Path
    zluda: float = 0
    recorded_ptxas: float = 0
    ptxas: float = 0
    ours: Cost | None = None

    def __str__(self):
        return f"{self.path.parent.name}/{self.path.stem}"


def table_modules():
    found = []
    for entry in csv.DictReader(TABLE.open(), delimiter="\t"):
        path = workloads.modules(entry["workload"])[int(entry["module"])]
        if (
            not hashlib.sha256(path.read_bytes().rstrip(b"\0"))
            .hexdigest()
            .startswith(entry["sha256"])
        ):
            raise SystemExit(f"error: {path} is not the module that the table timed")
        if entry["kernels"] == entry["zluda_kernels"]:
            found.append(Module(path, float(entry["zluda_cpu_s"]), float(entry["ptxas_cpu_s"])))
    return found


def choose_modules(options):
    if options.files:
        return [Module(path.resolve()) for path in options.files]
    if not options.every and TABLE.exists():
        return table_modules()
    sample = slice(options.first, None, options.every or DEFAULT_STEP)
    return [
        Module(path) for name in workloads.WORKLOADS for path in workloads.modules(name)[sample]
    ]


def compile_command(target, path, jobs=1, output=os.devnull):
    return [PTX2GCN, "-q", "-t", target, "-j", str(jobs), "-o", output, path]


def ptxas_command(path):
    if not PTXAS:
        raise SystemExit("error: the comparison needs ptxas, from NVIDIA's CUDA toolkit")
    return [PTXAS, "-w", "-arch=sm_89", "-o", os.devnull, path]


def ratios(pairs):
    mean = geometric_mean(theirs / ours for theirs, ours in pairs)
    return mean, sum(theirs for theirs, _ in pairs) / sum(ours for _, ours in pairs)


def print_ratio(peer, pairs):
    mean, total = ratios(pairs)
    print(f"{peer} takes {mean:.2f}x our time by geometric mean, and {total:.2f}x in total.")


def peers(options, modules):
    for module in modules:
        module.ours = best(options.runs, compile_command(options.target, module.path))
        module.ptxas = best(options.runs, ptxas_command(module.path), stderr=subprocess.DEVNULL).cpu
    recorded = sum(module.recorded_ptxas for module in modules)
    scale = recorded and sum(module.ptxas for module in modules) / recorded

    heading("CPU seconds", "MB of PTX", "ptx2gcn", "ptxas", "ZLUDA, scaled", "our peak MB")
    for module in modules:
        zluda = f"{module.zluda * scale:.2f}" if scale else ""
        size, peak = megabytes(module.path.stat().st_size), megabytes(module.ours.memory)
        row(module, size, f"{module.ours.cpu:.2f}", f"{module.ptxas:.2f}", zluda, peak)
    print()
    print_ratio("ptxas", [(module.ptxas, module.ours.cpu) for module in modules])
    series = {
        f"ptx2gcn -t {options.target}": [(module.ptxas, module.ours.cpu) for module in modules]
    }
    if scale:
        print_ratio("ZLUDA", [(module.zluda * scale, module.ours.cpu) for module in modules])
        series["ZLUDA, scaled"] = [(module.ptxas, module.zluda * scale) for module in modules]
    options.plot.parent.mkdir(parents=True, exist_ok=True)
    options.plot.write_text(plot.scatter("ptxas, CPU seconds", "CPU seconds", series))
    print(f"The plot is {options.plot}.")


def jobs(options, modules):
    module = max(modules, key=lambda module: module.path.stat().st_size)
    counts = sorted({1, 2, options.cores})
    walls = [
        best(options.runs, compile_command(options.target, module.path, n)).wall for n in counts
    ]
    heading(f"Jobs on {module}", "seconds", "speed-up")
    for count, wall in zip(counts, walls, strict=True):
        row(count, f"{wall:.2f}", f"{walls[0] / wall:.2f}x")


def memory(options, _):
    """Compiles both libraries whole, which takes long."""
    count = options.cores
    heading(f"-t {options.target} -j {count}", "seconds", "CPU seconds", "peak MB", "output MB")
    for library in map(workloads.library, workloads.WORKLOADS):
        cost = measure(compile_command(options.target, library, count, options.output))
        size = megabytes(options.output.stat().st_size)
        row(library.name, f"{cost.wall:.0f}", f"{cost.cpu:.0f}", megabytes(cost.memory), size)


def cliffs(options, modules):
    """Each module for several targets, beside ptxas. Modules run in parallel, each on one core."""

    def time_all(module):
        ours = [measure(compile_command(target, module.path)).cpu for target in CLIFF_TARGETS]
        theirs = measure(ptxas_command(module.path), stderr=subprocess.DEVNULL).cpu
        print(module, *(f"{cpu:.3f}" for cpu in [theirs, *ours]), file=log, flush=True)
        return [(theirs, cpu) for cpu in ours]

    modules = [module for module in modules if b".entry" in module.path.read_bytes()]
    with (RESULTS / "cliffs.txt").open("w") as log, ThreadPoolExecutor(options.cores) as pool:
        by_target = list(zip(*pool.map(time_all, modules), strict=True))
    heading(f"ptxas / ours, {len(modules)} modules", "Geometric mean", "Total", "Worst", "Which")
    for target, pairs in zip(CLIFF_TARGETS, by_target, strict=True):
        worst, name = min((p[0] / p[1], str(m)) for p, m in zip(pairs, modules, strict=True))
        row(target, *(f"{ratio:.2f}" for ratio in (*ratios(pairs), worst)), name)
    print(f"The times are in {log.name}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="PTX files, in place of the table's")
    parser.add_argument(
        "--every", type=int, metavar="N", help="every Nth module, in place of the table's"
    )
    parser.add_argument("--first", type=int, default=0, help="where --every starts")
    parser.add_argument("--parts", default="peers,jobs", help=f"any of {','.join(PARTS)}")
    parser.add_argument("--target", default="gfx1100")
    parser.add_argument("--cores", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--runs", type=int, default=1, help="take the best of this many")
    parser.add_argument("--plot", type=Path, default=RESULTS / "compile-time.svg")
    options = parser.parse_args()
    parts = dict(zip(PARTS, [peers, jobs, memory, cliffs], strict=True))
    if not set(options.parts.split(",")) <= set(parts):
        parser.error(f"--parts takes {','.join(PARTS)}")

    modules = choose_modules(options)
    RESULTS.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=RESULTS) as folder:
        options.output = Path(folder, "output")
        for name in options.parts.split(","):
            parts[name](options, modules)
            print()


main()
