"""HIP through ctypes."""

import ctypes as c
import os
from pathlib import Path

library = c.CDLL(next(Path(os.environ["PTX2GCN_SIM_HIP"]).glob("libamdhip64.so.?")).name)

DEFAULT_DIRECTION = 4


def status(name, *arguments):
    wide = (c.c_uint64(a) if isinstance(a, int) else a for a in arguments)
    return getattr(library, "hip" + name)(*wide)


def call(name, *arguments):
    code = status(name, *arguments)
    assert code == 0, f"hip{name} returned {code}"


def get(name, *arguments):
    """For a function that returns a handle or a number through its first parameter."""
    result = c.c_uint64()
    call(name, c.byref(result), *arguments)
    return result.value


def load(path):
    return get("ModuleLoadData", Path(path).read_bytes())


def launch(module, name, threads, *arguments, stream=0):
    values = [c.c_uint64(argument) for argument in arguments]
    pointers = (c.c_void_p * len(values))(*map(c.addressof, values))
    kernel = get("ModuleGetFunction", module, name.encode())
    shape = (max(threads // 64, 1), 1, 1, min(threads, 64), 1, 1)
    call("ModuleLaunchKernel", kernel, *shape, 0, stream, pointers, 0)


def upload(numbers):
    address = get("Malloc", 4 * len(numbers))
    host = (c.c_int * len(numbers))(*numbers)
    call("Memcpy", address, host, c.sizeof(host), DEFAULT_DIRECTION)
    return address


def download(address, count):
    host = (c.c_int * count)()
    call("Memcpy", host, address, c.sizeof(host), DEFAULT_DIRECTION)
    return list(host)
