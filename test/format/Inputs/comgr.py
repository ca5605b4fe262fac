"""comgr.py HIP_PREFIX FILE...: prints what comgr, and so HIP, reads from each code object."""

import ctypes
import sys
from pathlib import Path

EXECUTABLE = 8  # amd_comgr_data_kind_t
comgr = ctypes.CDLL(f"{sys.argv[1]}/lib/libamd_comgr.so")


def call(name, *args):
    status = getattr(comgr, f"amd_comgr_{name}")(*args)
    if status:
        sys.exit(f"amd_comgr_{name} returned {status}")


def get(name, *args):
    handle = ctypes.c_uint64()
    call(name, *args, ctypes.byref(handle))
    return handle


def string(name, handle):
    text = ctypes.create_string_buffer(4096)
    size = ctypes.c_size_t()
    call(name, handle, ctypes.byref(size), None)
    call(name, handle, ctypes.byref(size), text)
    return text.value.decode()


def field(node, key):
    return string("get_metadata_string", get("metadata_lookup", node, key))


def describe(path):
    image = Path(path).read_bytes()
    data = get("create_data", EXECUTABLE)
    call("set_data", data, ctypes.c_size_t(len(image)), image)
    kernels = get("metadata_lookup", get("get_data_metadata", data), b"amdhsa.kernels")
    words = [string("get_data_isa_name", data)]
    for i in range(get("get_metadata_list_size", kernels).value):
        symbol = field(get("index_list_metadata", kernels, ctypes.c_size_t(i)), b".symbol")
        get("symbol_lookup", data, symbol.encode())
        words.append(symbol)
    print(*words)


for argument in sys.argv[2:]:
    describe(argument)
