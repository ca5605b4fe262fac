"""Reads past the end of a surface's rows in `trap` mode."""

from cases.surface import surface
from driver import CudaError, Gpu
from images import as_cases

gpu = Gpu()
(case,) = as_cases([surface("outside", "2d", "suld.b.2d.b32.trap {%r0}, AT", 4)])
gpu.load(case.sources)
try:
    list(case.run(gpu))
except CudaError as error:
    print(error)
