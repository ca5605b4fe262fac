"""Measures the host time of a launch and of loading a module through each library, beside HIP's."""

import os
import subprocess
import tempfile
from pathlib import Path

from common.measure import BUILD, PTX2GCN, ROOT, heading, row

HERE = Path(__file__).with_suffix("")
CUDA = BUILD / "lib/ptx2gcn/cuda"
SIMULATOR = [BUILD / "bin/ptx2gcn-sim", "--gpu", "gfx1100", "--"]
# Mangled names are long, and differ late.
KERNEL_NAME = "_ZN2at6native29vectorized_elementwise_kernelILi4E" * 4


def run(*command, **options):
    return subprocess.run(command, check=True, text=True, **options)


def build(source, folder):
    program = Path(folder, source).with_suffix("")
    libraries = BUILD / "lib/libptx2gcn_rt.so", CUDA / "libcuda.so.1", CUDA / "libcudart.so.12"
    options = ["-O2", f"-Wl,-rpath,{BUILD / 'lib'}:{CUDA}"]
    options += [f"-I{ROOT / part}" for part in ("include", "runtime")]
    run(os.environ.get("CC", "cc"), *options, "-o", program, HERE / source, *libraries)
    return program


def compile_object(ptx, folder):
    code = Path(folder, "kernels.hsaco")
    run(PTX2GCN, "-q", "-t", "gfx1100", "--emit=hsaco", "-o", code, ptx)
    return code


def time_loading(program, folder, kernels, padding):
    ptx = Path(folder, "module.ptx")
    entries = (
        f".entry {KERNEL_NAME}{i}(.param .u64 a) {{ ret; }}\n// {'x' * padding}\n"
        for i in range(kernels)
    )
    ptx.write_text(".version 7.0\n.target sm_75\n.address_size 64\n" + "".join(entries))
    run(PTX2GCN, "precompile", "-t", "gfx1100", ptx, capture_output=True)
    command = *SIMULATOR, program, compile_object(ptx, folder), ptx, KERNEL_NAME, str(kernels)
    return dict(
        line.split("\t") for line in run(*command, stdout=subprocess.PIPE).stdout.splitlines()
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PTX2GCN_STORE"] = f"{folder}/store"
        run(*SIMULATOR, build("main.c", folder), compile_object(HERE / "kernels.ptx", folder))
        program = build("loading.c", folder)
        small = time_loading(program, folder, 1, 0)
        large = time_loading(program, folder, 2000, 17000)
    print()
    heading("CPU milliseconds to the first kernel", "1 kernel", "2,000 kernels, 34 MB of PTX")
    for way in small:
        row(way, small[way], large[way])


if __name__ == "__main__":
    main()
