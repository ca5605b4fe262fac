"""driver_api.py PTX: prints 2 * 3 + 10, as saxpy computes it through libcuda.so.1."""

import ctypes
import sys
from ctypes import addressof, byref, c_float, c_size_t, c_uint32, c_void_p

cuda = ctypes.CDLL("libcuda.so.1")
context, module, kernel, x = c_void_p(), c_void_p(), c_void_p(), c_void_p()
values = (c_float * 2)(3, 10)
assert not cuda.cuInit(0)
assert not cuda.cuCtxCreate_v2(byref(context), 0, 0)
assert not cuda.cuModuleLoad(byref(module), sys.argv[1].encode())
assert not cuda.cuModuleGetFunction(byref(kernel), module, b"saxpy")
assert not cuda.cuMemAlloc_v2(byref(x), c_size_t(8))
assert not cuda.cuMemcpyHtoD_v2(x, values, c_size_t(8))
arguments = [c_uint32(1), c_float(2), x, c_void_p(x.value + 4)]
pointers = (c_void_p * 4)(*map(addressof, arguments))
assert not cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, pointers, None)
assert not cuda.cuMemcpyDtoH_v2(values, x, c_size_t(8))
print(values[1])
