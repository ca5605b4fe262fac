"""incremental.py PREFIX FOLDER GENERATOR FILE_COUNT"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

prefix, folder, generator, count = sys.argv[1], Path(sys.argv[2]), sys.argv[3], int(sys.argv[4])

PROJECT = """cmake_minimum_required(VERSION 3.25)
project(many C)
find_package(ptx2gcn REQUIRED)
add_executable(many main.c)
file(GLOB sources *.cu)
ptx2gcn_add_kernels(many SOURCES ${sources} TARGETS gfx1100)
"""


def cmake(*arguments):
    result = subprocess.run(["cmake", *arguments], cwd=folder, capture_output=True, check=False)
    assert result.returncode == 0, (result.stdout + result.stderr).decode()
    return result.stdout.decode()


def build():
    """Returns the names of the kernel files and of the host files that were compiled."""
    log = cmake("--build", "build", "-j", "2")
    assert ("Linking" in log) == ("Compiling" in log), log
    to_ptx = sorted(re.findall(r"Compiling (\w+).cu to PTX", log))
    assert to_ptx == sorted(re.findall(r"Compiling (\w+) for AMD", log)), log
    return to_ptx, re.findall(r"Building C object \S*/(main)\.c", log)


def write_kernel(i, parameter="int"):
    body = f"__global__ void k{i}({parameter} *out) {{ *out = VALUE; }}"
    (folder / f"k{i}.cu").write_text(f'#include "value{i // 2}.h"\n{body}\n')


shutil.rmtree(folder, ignore_errors=True)
folder.mkdir(parents=True)
(folder / "CMakeLists.txt").write_text(PROJECT)
(folder / "main.c").write_text('#include "k1_kernels.h"\nint main(void) { return 0; }\n')
for i in range(count):
    write_kernel(i)
    (folder / f"value{i // 2}.h").write_text(f"#define VALUE {i}\n")

clang = ["-DPTX2GCN_CUDA_COMPILER=clang-22", "-DPTX2GCN_CLANG_HAS_TOOLKIT=OFF"]
cmake("-B", "build", "-G", generator, f"-DCMAKE_PREFIX_PATH={prefix}", *clang)
assert len(build()[0]) == count
assert build() == ([], [])
(folder / "k1.cu").touch()
assert build() == (["k1"], [])
(folder / "value1.h").write_text("#define VALUE -1\n")
assert build() == (["k2", "k3"], [])
write_kernel(1, "float")
assert build() == (["k1"], ["main"])
assert build() == ([], [])
