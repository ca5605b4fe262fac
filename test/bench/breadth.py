"""CPU time of every command and CMake route, on one small kernel and on llama.cpp or PyTorch.

The large store holds one kernel in --share of llama.cpp's, so that this takes a few minutes.
"""

import argparse
import ctypes
import itertools
import json
import os
import re
import shutil
import struct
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
MEDIAN_STATEMENTS = 540  # of the two workloads' kernels
LZ4, ZSTD = 0x2000, 0x8000  # flags in NVIDIA's fat binaries
fresh_names = (f"fresh{number}" for number in itertools.count())


def with_store(store=None):
    return {**os.environ, "PTX2GCN_STORE": str(store or next(fresh_names))}


def seconds(*arguments, store=None, runs=3, before=()):
    """Each run starts with an empty store, unless one is named."""
    command = [*before, PTX2GCN, *arguments]
    return min(measure(command, env=with_store(store)).cpu for _ in range(runs))


def report(label, *times):
    row(label, *("" if time is None else f"{time * 1000:,.{int(time < 0.01)}f}" for time in times))


def time_compiling(_options):
    large = workloads.modules("llama")[48]
    heading("Compiling", "small", "large")
    for form in ["fatbin", "hsaco", "asm", "llvm"]:
        command = ["-t", TARGET, f"--emit={form}"]
        report(f"`--emit={form}`", seconds(*command, "small.ptx"), seconds(*command, large, runs=1))
    report(
        "`-t all`", seconds("-o", "small", "small.ptx"), seconds("-q", "-o", "large", large, runs=1)
    )
    for label, command in [
        ("inspect", ["inspect"]),
        ("extract", ["extract", "-o", "objects"]),
        ("embed", ["embed", "--symbol", "k", "--header", "k.h", "-o", "k.c"]),
    ]:
        report(f"`{label}` of that", *(seconds(*command, size) for size in ["small", "large"]))


def time_reading(_options):
    library = workloads.library("torch")
    heading("Reading", "small", "large")
    report("`inspect`", seconds("inspect", "small.ptx"), seconds("inspect", library, runs=2))
    extract = ["extract", "-o", "parts"]
    report("`extract`", seconds(*extract, "small.ptx"), seconds(*extract, library, runs=1))
    shutil.rmtree("parts")
    Path("folder").mkdir()
    shutil.copy("small.ptx", "folder")
    scan = ["precompile", "-t", TARGET, "--used"]  # which, with an empty store, compiles nothing
    report("scanning a folder", seconds(*scan, "folder"), seconds(*scan, library.parents[1]))
    report("`targets`", seconds("targets"), None)


def time_store(options):
    stores = {
        "small.store": ["small.ptx"],
        "large.store": ["-q", "--shard", f"1/{options.share}", workloads.library("llama")],
    }
    heading("The store", "small", "large")
    for label, runs in [("`precompile`", 1), ("`precompile`, repeated", 3)]:
        command = ["precompile", "-t", TARGET]
        report(label, *(seconds(*command, *stores[s], store=s, runs=runs) for s in stores))
    for action in ["show", "verify", "prune"]:
        report(f"`store {action}`", *(seconds("store", action, store=s) for s in stores))
    report("`store export`", *(seconds("store", "export", f"{s}.kernels", store=s) for s in stores))
    report("`store import`", *(seconds("store", "import", f"{s}.kernels") for s in stores))
    report("`store merge`", *(seconds("store", "merge", s) for s in stores))
    report("`doctor`", *(seconds("doctor", store=s, before=SIMULATOR) for s in stores))
    report("`run -- true`", seconds("run", "--", "true", runs=20), None)
    loop = ["sh", "-c", "for i in $(seq 1000); do /bin/true; done"]
    added = seconds("run", "--", *loop) - min(measure(loop).cpu for _ in range(3))
    report("what `run` adds to 1,000 child processes", added, None)


def median_kernels(count):
    """PyTorch's first kernels of about median size that use nothing else of their modules."""
    found = []
    for path in workloads.modules("torch"):
        text = path.read_text().rstrip("\0")
        outside = set(re.findall(r"^\.[^\n=]*?(\w+)(?:\[\d*\])? *[=;]", text, re.MULTILINE))
        for kernel in re.finditer(r"\.entry (\w+)\(.*?\n\n\}\n", text, re.DOTALL):
            is_median = abs(kernel[0].count(";") - MEDIAN_STATEMENTS) < 15
            if is_median and not {"call", *outside} & set(re.findall(r"\w+", kernel[0])):
                found.append(kernel)
                break
        if len(found) == count:
            return {kernel[1]: kernel[0] for kernel in found}


def container(text, flag):
    """An NVIDIA fat binary with compressed PTX. lib/scan/stored.c has the layout."""
    out = ctypes.create_string_buffer(len(text))
    if flag == LZ4:
        size = ctypes.CDLL("liblz4.so.1").LZ4_compress_default(text, out, len(text), len(text))
    else:
        size = ctypes.CDLL("libzstd.so.1").ZSTD_compress(out, len(text), text, len(text), 3)
    fields = (1, 0x101, 64, size, size, 8, 7, 89, flag | 0x11, len(text))
    entry = struct.pack("<HHIQI4xHHI8xQ8xQ", *fields) + out[:size]
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry)) + entry


def first_use(image, names):
    """Through libcuda: a module's and a kernel's seconds, with an empty and with a warm store."""
    Path("other.ptx").write_text(kernels.module(["other=2"]))
    script = Path(__file__).parent / "common" / "first_use.py"
    client = [sys.executable, script, "other.ptx", "other", image]
    times = []
    for name in names:
        command, environment = [*SIMULATOR, PTX2GCN, "run", "--", *client, name], with_store()
        miss, hit = (
            json.loads(subprocess.check_output(command, env=environment, stderr=subprocess.DEVNULL))
            for _ in range(2)
        )
        times.append([*miss, sum(miss), *hit])
        shutil.rmtree(environment["PTX2GCN_STORE"])
    return map(median, zip(*times, strict=True))


def time_first_use(_options):
    largest = max(workloads.modules("torch"), key=lambda path: path.stat().st_size).read_text()
    added = median_kernels(5)
    text = (largest.rstrip("\0") + "".join(added.values())).encode()
    images = {
        "alone": (
            largest[: largest.index("size 64\n")] + "size 64\n" + "".join(added.values())
        ).encode(),
        "in text": text,
        "in LZ4": container(text, LZ4),
        "in zstd": container(text, ZSTD),
    }
    for name, image in images.items():
        Path(name).write_bytes(image)
    columns = [first_use(image, added) for image in images]
    labels = ["module, miss", "kernel, miss", "both, miss", "module, hit", "kernel, hit"]
    heading("First use of a median kernel", *images)
    for label, *times in zip(labels, *columns, strict=True):
        report(label, *times)


ROUTES = {
    "`ptx2gcn_add_kernels`": (
        "project(app C)\nfind_package(ptx2gcn REQUIRED)\nadd_executable(app main.c)\n"
        "ptx2gcn_add_kernels(app SOURCES ${kernels})\n",
        f"-DCMAKE_PREFIX_PATH={BUILD}",
    ),
    "nvcc alone": (
        "project(app C CUDA)\nadd_executable(app main.c ${kernels})\n",
        "-DCMAKE_CUDA_ARCHITECTURES=80",
    ),
    "toolchain file": (
        "project(app C CUDA)\nadd_executable(app main.c ${kernels})\n",
        f"-DCMAKE_TOOLCHAIN_FILE={BUILD}/lib/cmake/ptx2gcn/toolchain.cmake",
    ),
}


def cmake_steps(project, option, count):
    folder = Path(next(fresh_names))
    folder.mkdir()
    head = "cmake_minimum_required(VERSION 3.25)\nfile(GLOB kernels *.cu)\n"
    (folder / "CMakeLists.txt").write_text(head + project)
    (folder / "main.c").write_text("int main(void) { return 0; }\n")
    for i in range(count):
        (folder / f"k{i}.cu").write_text(f"__global__ void k{i}(int *out) {{ *out = {i}; }}\n")
    configure = ["cmake", "-G", "Ninja", "-B", "build", f"-DPTX2GCN_TARGETS={TARGET}", option]
    build = ["cmake", "--build", "build", "-j", "1"]
    yield measure([*configure, "--no-warn-unused-cli"], cwd=folder).cpu
    yield measure(build, cwd=folder).cpu
    (folder / "k0.cu").touch()
    yield measure(build, cwd=folder).cpu
    yield measure(build, cwd=folder).cpu


def time_cmake(_options):
    if not shutil.which("nvcc"):
        print("The CMake routes are timed only where nvcc is on PATH.")
        return
    heading("CMake", "configure", "build", "one file touched", "nothing to do")
    for (route, recipe), count in itertools.product(ROUTES.items(), [1, 30]):
        report(f"{route}, {count} file{'s' * (count > 1)}", *cmake_steps(*recipe, count))


PARTS = {
    "compiling": time_compiling,
    "reading": time_reading,
    "store": time_store,
    "first-use": time_first_use,
    "cmake": time_cmake,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS)
    parser.add_argument("--share", type=int, default=100)
    options = parser.parse_args()
    RESULTS.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=RESULTS) as folder:
        os.chdir(folder)
        Path("small.ptx").write_text(kernels.module(["a=1"]))
        for part in options.only or PARTS:
            PARTS[part](options)
            print()


main()
