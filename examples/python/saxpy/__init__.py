"""a * x + y on an AMD GPU, through libptx2gcn_rt."""

import contextlib
import ctypes
import functools
from collections.abc import Iterator, Sequence
from ctypes import byref, c_float, c_size_t, c_uint32, c_void_p
from pathlib import Path

BLOCK = 256
HERE = Path(__file__).parent

runtime = ctypes.CDLL(str(HERE / "libptx2gcn_rt.so"))
runtime.ptx2gcn_error_message.restype = ctypes.c_char_p


class Dim(ctypes.Structure):
    _fields_ = (("x", c_uint32), ("y", c_uint32), ("z", c_uint32))


def call(name: str, *arguments: object) -> None:
    if getattr(runtime, f"ptx2gcn_{name}")(*arguments):
        raise RuntimeError(runtime.ptx2gcn_error_message().decode(errors="replace"))


@functools.cache
def kernel() -> c_void_p:
    module, found = c_void_p(), c_void_p()
    call("module_open_file", bytes(HERE / "kernels.fatbin"), byref(module))
    call("module_kernel", module, b"saxpy", byref(found))
    return found


@contextlib.contextmanager
def on_device(values: Sequence[float]) -> Iterator[c_void_p]:
    host, device = (c_float * len(values))(*values), c_void_p()
    size = c_size_t(ctypes.sizeof(host))
    call("alloc", size, byref(device))
    try:
        call("copy", device, host, size)
        yield device
    finally:
        call("free", device)


def saxpy(a: float, x: Sequence[float], y: Sequence[float]) -> list[float]:
    if len(x) != len(y):
        raise ValueError("x and y differ in length")
    if not x:
        return []
    result = (c_float * len(x))()
    with on_device(x) as device_x, on_device(y) as device_y:
        count, factor = c_uint32(len(x)), c_float(a)
        arguments = (c_void_p * 4)(
            ctypes.addressof(count),
            ctypes.addressof(factor),
            ctypes.addressof(device_x),
            ctypes.addressof(device_y),
        )
        grid = Dim((len(x) + BLOCK - 1) // BLOCK, 1, 1)
        call("launch", kernel(), grid, Dim(BLOCK, 1, 1), c_size_t(0), None, arguments)
        call("copy", result, device_y, c_size_t(ctypes.sizeof(result)))
    return list(result)
