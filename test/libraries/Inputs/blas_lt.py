"""usage: blas_lt.py CUDA_MAJOR"""

import ctypes
import math
from ctypes import byref, c_int, c_int64, c_size_t, c_void_p

from matrices import (
    BF16,
    F16,
    F32,
    F64,
    MAJOR,
    Batch,
    N,
    T,
    call,
    combine,
    expect,
    multiply,
    operate,
    transpose,
)

lt = ctypes.CDLL(f"libcublasLt.so.{MAJOR}")
RELU, BIAS, GELU = 2, 4, 32
ACTIVATIONS = {
    0: lambda x: x,
    RELU: lambda x: max(x, 0),
    GELU: lambda x: x / 2 * (1 + math.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))),
}


def create(kind, *arguments):
    descriptor = c_void_p()
    call(getattr(lt, f"cublasLt{kind}Create"), byref(descriptor), *arguments)
    return descriptor


def set_attributes(kind, descriptor, attributes):
    for number, value in attributes.items():
        size = c_size_t(ctypes.sizeof(value))
        call(getattr(lt, f"cublasLt{kind}SetAttribute"), descriptor, number, byref(value), size)
    return descriptor


def layout(batch, by_rows=False):
    shape = (batch.width, batch.height) if by_rows else (batch.height, batch.width)
    made = create("MatrixLayout", batch.type.code, *map(c_int64, (*shape, batch.leading)))
    attributes = {1: c_int(by_rows), 5: c_int(len(batch.matrices)), 6: batch.stride}
    return set_attributes("MatrixLayout", made, attributes)


def matmul(type, m, n, activation, operation, by_rows):
    scale, compute = (F64, 70) if type == F64 else (F32, 68)
    a, b = Batch.random(type, m, 21, 2, operation), Batch.random(type, 21, n, 2)
    c, d = Batch.random(type, m, n, 2), Batch.random(type, m, n, 2, by_rows)
    bias = Batch.random(type, m, 1)
    attributes = {3: c_int(operation), 7: c_int(BIAS | activation), 8: bias.address}
    description = set_attributes(
        "MatmulDesc", create("MatmulDesc", compute, scale.code), attributes
    )
    layouts = [layout(a), layout(b), layout(c), layout(d, by_rows)]
    preference = set_attributes("MatmulPreference", create("MatmulPreference"), {1: c_size_t(1024)})
    choice, found = ctypes.create_string_buffer(96), c_int()
    call(
        lt.cublasLtMatmulAlgoGetHeuristic,
        handle,
        description,
        *layouts,
        preference,
        1,
        choice,
        byref(found),
    )
    assert found.value == 1
    call(
        lt.cublasLtMatmul,
        handle,
        description,
        scale.pack([0.5]),
        a.address,
        layouts[0],
        b.address,
        layouts[1],
        scale.pack([2]),
        c.address,
        layouts[2],
        d.address,
        layouts[3],
        choice,
        None,
        c_size_t(0),
        None,
    )

    wanted = []
    for x, y, z in zip(a.matrices, b.matrices, c.matrices, strict=True):
        sums = combine(0.5, multiply(operate(x, operation), y), 2, z)
        rows = zip(sums, bias.matrices[0], strict=True)
        wanted.append([[ACTIVATIONS[activation](v + add) for v in row] for row, [add] in rows])
    got = list(map(transpose, d.read())) if by_rows else d.read()
    expect((type, m, n, activation), got, wanted, 4 * type.precision)
    for each in layouts:
        call(lt.cublasLtMatrixLayoutDestroy, each)
    call(lt.cublasLtMatmulDescDestroy, description)


handle = create("")
matmul(F32, 70, 9, 0, T, False)
matmul(F32, 7, 9, GELU, N, True)
matmul(F16, 7, 1, GELU, T, False)
matmul(BF16, 1, 9, RELU, N, False)
matmul(F64, 7, 9, RELU, T, True)

description = create("MatmulDesc", 68, F32.code)
assert lt.cublasLtMatmulDescSetAttribute(description, 17, byref(c_void_p()), c_size_t(8)) == 15
assert lt.cublasLtMatmulDescSetAttribute(description, 3, byref(c_void_p()), c_size_t(8)) == 7
