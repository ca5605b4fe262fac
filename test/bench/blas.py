"""Counts the instructions that our cuBLAS executes for a matrix product, on the simulator."""

import ctypes
import itertools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from common.measure import BUILD, PTX2GCN, heading, row

SIZE, TERMS, BATCH = 256, 1024, 32
TYPES = {"f16": (2, 68), "f32": (0, 68)}  # cudaDataType, cublasComputeType_t


def multiply(element, compute):
    blas, cuda = ctypes.CDLL("libcublas.so.12"), ctypes.CDLL("libcudart.so.12")
    handle, source, result = (ctypes.c_void_p() for _ in range(3))
    for each in source, result:
        cuda.cudaMalloc(ctypes.byref(each), ctypes.c_size_t(8 * SIZE * SIZE * BATCH))
    one = ctypes.c_float(1)
    operand = source, element, TERMS, ctypes.c_int64(0)
    return (
        blas.cublasCreate_v2(ctypes.byref(handle))
        or blas.cublasGemmStridedBatchedEx(
            handle,
            1,
            0,
            SIZE,
            SIZE,
            TERMS,
            ctypes.byref(one),
            *operand,
            *operand,
            bytes(8),
            result,
            element,
            SIZE,
            ctypes.c_int64(SIZE * SIZE),
            BATCH,
            compute,
            -1,
        )
        or cuda.cudaDeviceSynchronize()
    )


if sys.argv[1:2] == ["--multiply"]:
    sys.exit(multiply(*TYPES[sys.argv[2]]))

heading("GPU", "Type", "Kernel", "Matrix", "Vector", "LDS", "Memory")
for gpu, name in itertools.product(("gfx803", "gfx942", "gfx1100"), TYPES):
    with tempfile.TemporaryDirectory() as folder:
        simulator = [
            BUILD / "bin" / "ptx2gcn-sim",
            "--gpu",
            gpu,
            "--stats",
            f"{folder}/stats",
            "--",
        ]
        command = [*simulator, PTX2GCN, "run", "--", sys.executable, __file__, "--multiply", name]
        subprocess.run(
            command,
            env={**os.environ, "PTX2GCN_STORE": folder},
            stderr=subprocess.DEVNULL,
            check=True,
        )
        [(kernel, counts)] = json.loads(Path(folder, "stats").read_text())["kernels"].items()
    per_hundred = (32 if gpu == "gfx1100" else 64) * 100 / (SIZE * SIZE * TERMS * BATCH)
    classes = (counts["classes"][each] for each in ("matrix", "valu", "lds", "vmem"))
    row(gpu, name, f"`{kernel}`", *(f"{count * per_hundred:.1f}" for count in classes))
