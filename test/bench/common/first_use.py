"""first_use.py IMAGE KERNEL IMAGE KERNEL: prints the CPU seconds that libcuda takes to load the
second module, and then its kernel. The first bears the cost of HIP's own start."""

import json
import resource
import sys
import time
from ctypes import CDLL, byref, c_void_p
from pathlib import Path

cuda = CDLL("libcuda.so.1")
context, module, kernel = c_void_p(), c_void_p(), c_void_p()


def cpu_time():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.thread_time() + children.ru_utime + children.ru_stime


def call(function, *arguments):
    start = cpu_time()
    if function(*arguments):
        raise SystemExit(f"error: {function.__name__} failed")
    return cpu_time() - start


call(cuda.cuInit, 0)
call(cuda.cuDevicePrimaryCtxRetain, byref(context), 0)
call(cuda.cuCtxSetCurrent, context)
for image, name in (sys.argv[1:3], sys.argv[3:5]):
    times = [
        call(cuda.cuModuleLoadData, byref(module), Path(image).read_bytes()),
        call(cuda.cuModuleGetFunction, byref(kernel), module, name.encode()),
    ]
print(json.dumps(times))
