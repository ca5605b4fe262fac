"""What a case is, and the part of the CUDA driver API that cases use."""

import ctypes as c
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from values import Output

GUARD = b"\xa5" * 64  # follows every buffer, to catch writes past its end
MAX_DYNAMIC_SHARED_SIZE_BYTES = 8
JIT_INPUT_PTX = 1
JIT_OPTIMIZATION_LEVEL = 7
# In a module whose results the optimiser of NVIDIA's driver (release 580) changes.
UNOPTIMISED = "// UNOPTIMISED"


class CudaError(Exception):
    pass


@dataclass
class Buffer:
    address: int
    size: int


def dimensions(size: int | tuple[int, ...]) -> tuple[int, ...]:
    return (*(size if isinstance(size, tuple) else (size,)), 1, 1)[:3]


class Gpu:
    """`gpu("cuName", ...)` calls any function of the driver, and raises if that fails."""

    def __init__(self) -> None:
        self.library = c.CDLL("libcuda.so.1")
        self.module = c.c_void_p()
        self.buffers: list[Buffer] = []
        self.spoiled = False  # by a kernel that failed
        device, context = c.c_int(), c.c_void_p()
        self("cuInit", 0)
        self("cuDeviceGet", c.byref(device), 0)
        self("cuDevicePrimaryCtxRetain", c.byref(context), device)
        self("cuCtxSetCurrent", context)

    def __call__(self, name: str, *arguments: object) -> None:
        if status := getattr(self.library, name)(*arguments):
            raise CudaError(f"{name} returned {status}")

    def load(self, sources: list[str]) -> None:
        if len(sources) == 1:
            option, level = c.byref(c.c_int(JIT_OPTIMIZATION_LEVEL)), c.byref(c.c_void_p(0))
            options = int(UNOPTIMISED in sources[0]), option, level
            self("cuModuleLoadDataEx", c.byref(self.module), sources[0].encode(), *options)
            return
        link, image = c.c_void_p(), c.c_void_p()
        self("cuLinkCreate_v2", 0, None, None, c.byref(link))
        for text in map(str.encode, sources):
            size = c.c_size_t(len(text) + 1)
            self("cuLinkAddData_v2", link, JIT_INPUT_PTX, text, size, b"part", 0, None, None)
        self("cuLinkComplete", link, c.byref(image), c.byref(c.c_size_t()))
        self("cuModuleLoadData", c.byref(self.module), image)
        self("cuLinkDestroy", link)

    def unload(self) -> None:
        while self.buffers:
            self("cuMemFree_v2", c.c_uint64(self.buffers.pop().address))
        self("cuModuleUnload", self.module)

    def buffer(self, contents: bytes | int) -> Buffer:
        """Holds these bytes, or this many zeros, until the case ends."""
        data, address = bytes(contents) + GUARD, c.c_uint64()
        self("cuMemAlloc_v2", c.byref(address), c.c_size_t(len(data)))
        self("cuMemcpyHtoD_v2", address, data, c.c_size_t(len(data)))
        self.buffers.append(Buffer(address.value, len(data) - len(GUARD)))
        return self.buffers[-1]

    def read(self, buffer: Buffer) -> bytes:
        host = c.create_string_buffer(buffer.size + len(GUARD))
        self("cuCtxSynchronize")
        self("cuMemcpyDtoH_v2", host, c.c_uint64(buffer.address), c.c_size_t(len(host)))
        if host.raw[buffer.size :] != GUARD:
            raise CudaError("a buffer was written past its end")
        return host.raw[: buffer.size]

    def launch(self, kernel: str, *parameters: Buffer | bytes | int, grid=1, block=32, shared=0):
        """An integer serves for a parameter of any size up to 64 bits."""
        function = c.c_void_p()
        self("cuModuleGetFunction", c.byref(function), self.module, kernel.encode())
        if shared > 48 << 10:
            self("cuFuncSetAttribute", function, MAX_DYNAMIC_SHARED_SIZE_BYTES, shared)
        held = [
            c.create_string_buffer(p) if isinstance(p, bytes) else c.c_uint64(p)
            for p in (p.address if isinstance(p, Buffer) else p for p in parameters)
        ]
        pointers = (c.c_void_p * len(held))(*map(c.addressof, held))
        shape = *dimensions(grid), *dimensions(block)
        self("cuLaunchKernel", function, *shape, shared, None, pointers, None)

    def status(self) -> int:
        """Waits for a kernel that is meant to fail."""
        self.spoiled = True
        return self.library.cuCtxSynchronize()


@dataclass
class Case:
    name: str
    sources: list[str]  # PTX modules, which are linked if there are several
    run: Callable[[Gpu], Iterable[Output]]
