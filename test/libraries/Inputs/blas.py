"""usage: blas.py CUDA_MAJOR GROUP..."""

import ctypes
import itertools
import struct
import sys
from ctypes import byref, c_int, c_int64, c_void_p
from unittest import mock

from matrices import (
    BF16,
    C32,
    C64,
    F16,
    F32,
    F64,
    I8,
    I32,
    LETTERS,
    MAJOR,
    NAN,
    Batch,
    C,
    N,
    T,
    call,
    combine,
    cuda,
    download,
    expect,
    multiply,
    operate,
    random_rows,
    transpose,
    upload,
)

blas = ctypes.CDLL(f"libcublas.so.{MAJOR}")
handle = c_void_p()
call(blas.cublasCreate_v2, byref(handle))


def run(name, *arguments):
    call(getattr(blas, "cublas" + name), handle, *arguments)


def gemm(name, type, shape, operations=(N, N), count=1, out=None, scale=None, compute=None):
    (m, n, k), out, scale = shape, out or type, scale or type
    a, b = (
        Batch.random(type, m, k, count, operations[0]),
        Batch.random(type, k, n, count, operations[1]),
    )
    c = Batch.random(out, m, n, count)
    alpha, beta = scale.random() or 1, scale.random()
    size = c_int64 if name.endswith("_64") else c_int

    def operand(batch):
        place = batch.pointers() if "Batched" in name and "Strided" not in name else batch.address
        stride = [batch.stride] * ("Strided" in name)
        return [place, *[batch.type.code] * ("Ex" in name), size(batch.leading), *stride]

    last = [size(count)] * ("Batched" in name) + ([compute, -1] if compute else [])
    scalars = scale.pack([alpha]), scale.pack([beta])
    run(
        name,
        *operations,
        *map(size, shape),
        scalars[0],
        *operand(a),
        *operand(b),
        scalars[1],
        *operand(c),
        *last,
    )
    wanted = [
        combine(alpha, multiply(operate(x, operations[0]), operate(y, operations[1])), beta, z)
        for x, y, z in zip(a.matrices, b.matrices, c.matrices, strict=True)
    ]
    expect((name, shape, operations), c.read(), wanted, 2 * out.precision)


def products():
    for operations in itertools.product((N, T), repeat=2):
        for shape in (67, 35, 19), (1, 40, 70), (45, 1, 70), (64, 64, 32), (3, 2, 1):
            gemm("Sgemm_v2", F32, shape, operations)
    for letter, type in {**LETTERS, "H": F16}.items():
        gemm(f"{letter}gemmBatched", type, (9, 5, 20), (C, N), 3)
        gemm(f"{letter}gemmStridedBatched", type, (9, 1, 20), (N, C), 3)
    gemm("Sgemm_v2_64", F32, (9, 5, 20))
    gemm("SgemmEx", F16, (9, 5, 20), scale=F32)
    gemm("GemmEx", F16, (9, 5, 20), (T, N), compute=64)
    gemm("GemmEx", F16, (9, 5, 20), (T, N), out=F32, scale=F32, compute=68)
    gemm("GemmEx", I8, (9, 5, 20), (T, N), out=I32, scale=I32, compute=72)
    gemm("GemmBatchedEx", BF16, (9, 5, 20), (N, T), 2, scale=F32, compute=68)
    gemm("GemmStridedBatchedEx", BF16, (1, 5, 20), (N, T), 2, out=F32, scale=F32, compute=68)
    # Sums that are long enough to be split.
    gemm("Sgemm_v2", F32, (3, 2, 2100), (T, N))
    gemm("GemmEx", F16, (1, 2, 3100), scale=F32, compute=68)


def large_tiles():
    """Only a batch that fills the GPU gets them, so many products share A and B."""
    processors = c_int()
    call(cuda.cudaDeviceGetAttribute, byref(processors), 16, 0)
    m, n, k, count = 131, 70, 35, (processors.value + 1) // 2
    for type, operation in (F32, N), (F16, T), (BF16, N):
        a, b = Batch.random(type, m, k, 1, operation), Batch.random(type, k, n)
        c = upload(bytes(4 * m * n * count))
        operands = [(x.address, type.code, x.leading, c_int64(0)) for x in (a, b)]
        run(
            "GemmStridedBatchedEx",
            operation,
            N,
            m,
            n,
            k,
            F32.pack([1]),
            *operands[0],
            *operands[1],
            F32.pack([0]),
            c,
            F32.code,
            m,
            c_int64(m * n),
            count,
            68,
            -1,
        )
        wanted = transpose(multiply(operate(a.matrices[0], operation), b.matrices[0]))
        assert download(c, 4 * m * n * count) == F32.pack(sum(wanted, [])) * count


def matrix_units():
    """They take aligned matrices."""
    with mock.patch.object(Batch, "gap", 8):
        for type, operations in itertools.product((F16, BF16), itertools.product((N, T), repeat=2)):
            gemm("GemmEx", type, (136, 40, 40), operations, out=F32, scale=F32, compute=68)
        gemm("HgemmStridedBatched", F16, (3, 131, 8), (T, N), 2)
        gemm("GemmEx", F16, (65, 2, 2056), (T, N), scale=F32, compute=68)


def subnormals():
    with mock.patch.object(Batch, "gap", 8):
        a, b = Batch(F16, [[[2**-20] * 8] * 72]), Batch(F16, [[[1] * 2] * 8])
        c = Batch.random(F16, 72, 2)
    operands = [(x.address, x.leading) for x in (a, b, c)]
    run("Hgemm", N, N, 72, 2, 8, F16.pack([1]), *operands[0], *operands[1], bytes(2), *operands[2])
    expect("subnormals", c.read(), [[[2**-17] * 2] * 72], 0)


def long_batch():
    """More matrices than one grid holds."""
    count = 65540
    a, infos = upload(F32.pack([2, 0])), upload(bytes(4 * count))
    pointers = upload(struct.pack(f"{count}Q", *[a.value] * (count - 1), a.value + 4))
    run("SgetrfBatched", 1, pointers, 1, None, infos, count)
    assert download(infos, 4 * count) == I32.pack([0] * (count - 1) + [1])


def scalars():
    a, b = Batch.random(F32, 5, 4), Batch.random(F32, 4, 3)
    product = multiply(a.matrices[0], b.matrices[0])
    for on_device, place in (0, bytes), (1, upload):
        run("SetPointerMode_v2", on_device)
        zero, two = (place(F32.pack([value])) for value in (0, 2))
        c = Batch(F32, [[[NAN] * 3] * 5])
        result = c.address, c.leading
        run(
            "Sgemm_v2",
            N,
            N,
            5,
            3,
            4,
            two,
            a.address,
            a.leading,
            b.address,
            b.leading,
            zero,
            *result,
        )
        expect("beta 0", c.read(), [combine(2, product, 0, product)], 0)
        run("Sgemm_v2", N, N, 5, 3, 4, zero, None, 5, None, 4, two, *result)
        run("Sgemm_v2", N, N, 5, 3, 0, two, None, 5, None, 1, two, *result)
        run("Sgemm_v2", N, N, 0, 3, 4, two, None, 1, None, 4, two, *result)
        expect("no terms", c.read(), [combine(8, product, 0, product)], 0)
    run("SetPointerMode_v2", 0)


def vectors():
    """A matrix of one row is a vector with a step."""
    for letter, type in LETTERS.items():
        alpha, beta = type.random(), type.random()
        scale, other_scale = type.pack([alpha]), type.pack([beta])
        a, x, y = Batch.random(type, 37, 6), Batch.random(type, 1, 37), Batch.random(type, 1, 6)
        [rows], [xs], [ys] = a.matrices, x.matrices, y.matrices
        matrix, at_x, at_y = ((each.address, each.leading) for each in (a, x, y))

        run(f"{letter}gemv_v2", C, 37, 6, scale, *matrix, x.address, -x.leading, other_scale, *at_y)
        ys = combine(alpha, multiply([xs[0][::-1]], transpose(operate(rows, C))), beta, ys)
        expect("gemv", y.read(), [ys], 4 * type.precision)
        run(f"{letter}copy_v2", 6, *at_x, *at_y)
        run(f"{letter}scal_v2", 6, scale, *at_y)
        run(f"{letter}axpy_v2", 6, other_scale, *at_x, *at_y)
        ys = combine(alpha, [xs[0][:6]], beta, [xs[0][:6]])
        expect("copy, scal and axpy", y.read(), [ys], 0)

        ending = "c" * (type.parts - 1)
        result = ctypes.create_string_buffer(len(scale))
        run(f"{letter}dot{ending}_v2", 6, *at_x, *at_y, result)
        wanted = multiply(ys, operate([xs[0][:6]], C))
        expect("dot", [[type.unpack(result.raw)]], [wanted], 4 * type.precision)
        run(f"{letter}ger{ending}_v2", 37, 6, scale, *at_x, *at_y, *matrix)
        rows = combine(alpha, multiply(transpose(xs), transpose(operate(ys, C))), 1, rows)
        expect("ger", a.read(), [rows], 4 * type.precision)
        b = Batch.random(type, 6, 37)
        run(f"{letter}geam", C, N, 6, 37, scale, *matrix, other_scale, *(b.address, b.leading) * 2)
        wanted = combine(alpha, operate(rows, C), beta, b.matrices[0])
        expect("geam", b.read(), [wanted], 8 * type.precision)

    sent, received = F32.pack(range(12)), ctypes.create_string_buffer(32)
    place = upload(bytes(24))
    call(blas.cublasSetMatrix, 2, 3, 4, sent, 4, place, 2)
    call(blas.cublasGetVector, 3, 4, place, 2, received, 3)
    assert F32.unpack(received.raw) == [0, 0, 0, 4, 0, 0, 8, 0]


def triangle(type, size, upper, unit):
    """What must not be read is NaN. Gives the stored matrix and the meant one."""

    def element(i, j):
        if i == j:
            return (NAN, 1) if unit else (2 + type.random(),) * 2
        return (type.random() / 16,) * 2 if (j > i) == upper else (NAN, 0)

    pairs = [[element(i, j) for j in range(size)] for i in range(size)]
    return ([[pair[which] for pair in row] for row in pairs] for which in (0, 1))


def triangles():
    cases = [("S", 70, *case) for case in itertools.product((0, 1), (0, 1), (N, T), (0,))]
    cases += [(letter, 35, 0, 1, C, unit) for letter in LETTERS for unit in (0, 1)]
    for letter, size, right, upper, operation, unit in cases:
        type = LETTERS[letter]
        stored, meant = triangle(type, size, upper, unit)
        shape = (3, size) if right else (size, 3)
        a, b = Batch(type, [stored] * 2), Batch.random(type, *shape, 2)
        run(
            f"{letter}trsmBatched",
            right,
            upper,
            operation,
            unit,
            *shape,
            type.pack([0.5]),
            a.pointers(),
            a.leading,
            b.pointers(),
            b.leading,
            2,
        )
        meant = operate(meant, operation)
        got = [multiply(x, meant) if right else multiply(meant, x) for x in b.read()]
        wanted = [combine(0.5, rows, 0, rows) for rows in b.matrices]
        expect(("trsm", letter, right, upper, operation), got, wanted, 32 * type.precision)


def factorisations():
    info = c_int(1)
    for (letter, type), operation in zip(LETTERS.items(), (N, T, C, N), strict=True):
        size = 66 if letter == "S" else 7
        a, b = Batch.random(type, size, size, 2), Batch.random(type, size, 2, 2)
        swaps, infos = upload(bytes(8 * size)), upload(b"\xff" * 8)
        run(f"{letter}getrfBatched", size, a.pointers(), a.leading, swaps, infos, 2)
        run(
            f"{letter}getrsBatched",
            operation,
            size,
            2,
            a.pointers(),
            a.leading,
            swaps,
            b.pointers(),
            b.leading,
            byref(info),
            2,
        )
        assert info.value == 0 and download(infos, 8) == bytes(8)
        got = [
            multiply(operate(rows, operation), x)
            for rows, x in zip(a.matrices, b.read(), strict=True)
        ]
        expect("LU", got, b.matrices, 4 * size * size * type.precision)

        rows, x = random_rows(type, 9, 4), random_rows(type, 4, 2)
        a, b = Batch(type, [rows]), Batch(type, [multiply(rows, x)])
        run(
            f"{letter}gelsBatched",
            N,
            9,
            4,
            2,
            a.pointers(),
            a.leading,
            b.pointers(),
            b.leading,
            byref(info),
            infos,
            1,
        )
        expect("least squares", [b.read()[0][:4]], [x], 32 * type.precision)

    a, factors = Batch(F32, [[[3, 1], [4, 2]]]), Batch(F32, [[[NAN], [NAN]]])
    run("SgeqrfBatched", 2, 2, a.pointers(), a.leading, factors.pointers(), byref(info), 1)
    expect(
        "QR", a.read() + factors.read(), [[[-5, -2.2], [0.5, 0.4]], [[1.6], [0]]], 2 * F32.precision
    )
    a = Batch(F32, [[[1, 2], [2, 4]]])
    run("SgetrfBatched", 2, a.pointers(), a.leading, swaps, infos, 1)
    assert struct.unpack("3i", download(swaps, 8) + download(infos, 4)) == (2, 2, 2)


def refusals():
    one = F64.pack([1])
    start = handle, N, N, 4, 4, 4, one
    assert blas.cublasSgemm_v2(*start, None, 3, None, 4, one, None, 4) == 7
    assert blas.cublasSgemm_v2(None, *start[1:], None, 4, None, 4, one, None, 4) == 1
    for _ in range(2):
        assert blas.cublasSsyr_v2(handle) == 15
        assert (
            blas.cublasGemmEx(*start, None, C32.code, 4, None, C64.code, 4, one, None, 0, 4, 68, -1)
            == 15
        )
    assert blas.cublasInit() == 15
    version = c_int()
    run("GetVersion_v2", byref(version))
    assert version.value // 10000 == int(MAJOR)


for group in sys.argv[2:]:
    globals()[group]()
