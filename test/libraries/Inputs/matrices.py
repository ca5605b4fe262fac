"""Matrices in device memory, and the plain arithmetic that cuBLAS's results are held against."""

import ctypes
import random
import struct
import sys
from ctypes import byref, c_size_t, c_void_p
from typing import NamedTuple

MAJOR = sys.argv[1]
cuda = ctypes.CDLL("libcudart.so." + ("11.0" if MAJOR == "11" else MAJOR))
rng = random.Random(1)
N, T, C = range(3)
NAN = float("nan")


class Type(NamedTuple):
    code: int  # cudaDataType
    format: str
    precision: float
    parts: int = 1

    def pack(self, values):
        if self.parts == 2:
            values = [part for value in values for part in (value.real, value.imag)]
        if self.format == "bf16":
            return b"".join(struct.pack("f", value)[2:] for value in values)
        return struct.pack(f"{len(values)}{self.format}", *values)

    def unpack(self, data):
        if self.format == "bf16":
            return [
                struct.unpack("f", b"\0\0" + two)[0] for (two,) in struct.iter_unpack("2s", data)
            ]
        values = [value for (value,) in struct.iter_unpack(self.format, data)]
        return list(map(complex, values[::2], values[1::2])) if self.parts == 2 else values

    def random(self):
        """Every type holds these values exactly."""
        if self.format in ("b", "i"):
            return rng.randint(-128, 127)
        real, imaginary = (rng.randint(-64, 64) / 64 for _ in range(2))
        return complex(real, imaginary) if self.parts == 2 else real


F32, F64 = Type(0, "f", 2**-23), Type(1, "d", 2**-52)
F16, BF16 = Type(2, "e", 2**-11), Type(14, "bf16", 2**-8)
C32, C64 = Type(4, "f", 2**-22, 2), Type(5, "d", 2**-51, 2)
I8, I32 = Type(3, "b", 0), Type(10, "i", 0)
LETTERS = {"S": F32, "D": F64, "C": C32, "Z": C64}


def call(function, *arguments):
    status = function(*arguments)
    assert status == 0, f"{function.__name__} returned {status}"


def upload(data):
    address = c_void_p()
    call(cuda.cudaMalloc, byref(address), c_size_t(max(len(data), 1)))
    call(cuda.cudaMemcpy, address, data, c_size_t(len(data)), 1)
    return address


def download(address, size):
    data = ctypes.create_string_buffer(size)
    call(cuda.cudaMemcpy, data, address, c_size_t(size), 2)
    return data.raw


def transpose(rows):
    return [list(column) for column in zip(*rows, strict=True)]


def operate(rows, operation):
    if operation == C:
        rows = [[value.conjugate() for value in row] for row in rows]
    return transpose(rows) if operation else rows


def multiply(a, b):
    columns = transpose(b)
    return [
        [sum(x * y for x, y in zip(row, column, strict=True)) for column in columns] for row in a
    ]


def combine(alpha, a, beta, b):
    return [
        [alpha * x + beta * y for x, y in zip(*rows, strict=True)]
        for rows in zip(a, b, strict=True)
    ]


def random_rows(type, height, width):
    return [[type.random() for _ in range(width)] for _ in range(height)]


class Batch:
    """Matrices by columns, with gaps that must be neither read nor written. The allocation ends
    with the last element, so that the simulator stops an access past it."""

    gap = 3

    def __init__(self, type, matrices):
        gap = self.gap
        self.type, self.matrices = type, matrices
        self.height, self.width = len(matrices[0]), len(matrices[0][0])
        self.leading = self.height + gap
        self.stride = ctypes.c_int64(self.leading * self.width)
        self.filler = 99 if not type.precision else NAN
        columns = [column + [self.filler] * gap for rows in matrices for column in transpose(rows)]
        values = [value for column in columns for value in column]
        self.data = type.pack(values[: len(values) - gap])
        self.address = upload(self.data)

    @classmethod
    def random(cls, type, height, width, count=1, operation=N):
        shape = (width, height) if operation else (height, width)
        return cls(type, [random_rows(type, *shape) for _ in range(count)])

    def pointers(self):
        step = self.stride.value * len(self.type.pack([0]))
        starts = [self.address.value + i * step for i in range(len(self.matrices))]
        return upload(struct.pack(f"{len(starts)}Q", *starts))

    def read(self):
        values = self.type.unpack(download(self.address, len(self.data)))
        columns = [values[i : i + self.leading] for i in range(0, len(values), self.leading)]
        gaps = [value for column in columns for value in column[self.height :]]
        assert all(value == 99 or value != value for value in gaps), "a gap was written"
        columns = [column[: self.height] for column in columns]
        return [transpose(columns[i : i + self.width]) for i in range(0, len(columns), self.width)]


def expect(what, got, wanted, precision):
    """Errors count relative to the largest element."""
    got, wanted = ([x for rows in batch for row in rows for x in row] for batch in (got, wanted))
    limit = precision * max(map(abs, wanted))
    for index, (x, y) in enumerate(zip(got, wanted, strict=True)):
        assert abs(x - y) <= limit, f"{what}: element {index} is {x}, not {y}"
