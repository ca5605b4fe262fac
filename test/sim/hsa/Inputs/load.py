"""usage: load.py FILE[@OFFSET=BYTE]...

Hands code objects, with a byte changed if asked, straight to the HSA loader: HIP refuses some of
them itself and lets others pass. FILE@truncated tries shorter lengths.
"""

import ctypes as c
import sys
from pathlib import Path

hsa = c.CDLL("libhsa-runtime64.so.1")
agents = []
hsa.hsa_init()
hsa.hsa_iterate_agents(c.CFUNCTYPE(c.c_int, c.c_void_p)(lambda a: agents.append(a) or 0), None)


def load(data):
    data, reader, executable = bytes(data), c.c_void_p(), c.c_void_p()
    hsa.hsa_code_object_reader_create_from_memory(data, c.c_size_t(len(data)), c.byref(reader))
    hsa.hsa_executable_create_alt(0, 0, None, c.byref(executable))
    gpu = c.c_void_p(agents[-1])
    status = hsa.hsa_executable_load_agent_code_object(executable, gpu, reader, None, None)
    hsa.hsa_executable_destroy(executable)
    hsa.hsa_code_object_reader_destroy(reader)
    return status


for argument in sys.argv[1:]:
    path, _, change = argument.partition("@")
    data = bytearray(Path(path).read_bytes())
    if change == "truncated":
        print("loaded", sum(load(data[:size]) == 0 for size in range(1, len(data), 7)), "times")
        continue
    if change:
        offset, byte = change.split("=")
        data[int(offset)] = int(byte)
    print(f"status {load(data):#x}", flush=True)
