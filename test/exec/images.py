"""Runs one texture or surface instruction on an object, for cases/texture.py and surface.py."""

import ctypes as c
import itertools
import math
import random
import re
import struct
from dataclasses import dataclass, field

from driver import Case
from values import Output

RESULT = "{%r0, %r1, %r2, %r3}"
# The array's size, and the coordinates in an instruction.
GEOMETRIES = {
    "1d": ((7, 0, 0), "{%c0}"),
    "2d": ((7, 5, 0), "{%c0, %c1}"),
    "3d": ((7, 5, 3), "{%c0, %c1, %c2, %c2}"),
    "a1d": ((7, 0, 3), "{%c3, %c0}"),
    "a2d": ((7, 5, 3), "{%c3, %c0, %c1, %c1}"),
}
# By struct's letters; "e" is half precision.
FORMATS = {"B": 1, "H": 2, "I": 3, "b": 8, "h": 9, "i": 10, "e": 16, "f": 32}
MODES = ["wrap", "clamp", "mirror", "border"]

# Each thread has four words of input in %c0 to %c3, and four of output in %r0 to %r3.
KERNEL = """.version 8.1
.target sm_80
.address_size 64
.visible .entry run(.param .u64 object, .param .u64 words) {
  .reg .b32 %c<4>, %r<4>, %v<4>, %i;
  .reg .b16 %h<4>;
  .reg .b64 %t, %at, %d<2>;
  .reg .pred %p;
  ld.param.u64 %t, [object];
  ld.param.u64 %at, [words];
  mov.u32 %i, %ctaid.x;
  mov.u32 %r0, %ntid.x;
  mov.u32 %r1, %tid.x;
  mad.lo.u32 %i, %i, %r0, %r1;
  mad.wide.u32 %at, %i, 16, %at;
  ld.v4.b32 {%c0, %c1, %c2, %c3}, [%at];
  mov.b32 %r0, 0; mov.b32 %r1, 0; mov.b32 %r2, 0; mov.b32 %r3, 0;
  CODE;
  st.v4.b32 [%at], {%r0, %r1, %r2, %r3};
}
"""


@dataclass
class Trial:
    name: str
    code: str
    inputs: list  # per thread, up to four ints or floats; 32 threads, or a multiple
    size: tuple = (7, 0, 0)
    texel: str = "f"
    channels: int = 1
    source: str = "array"  # or layered, linear, pitch, surface, layered-surface
    modes: tuple = ("clamp",) * 3
    flags: set = field(default_factory=set)  # linear, normalized, integer
    border: tuple = (0.0,) * 4
    texels: list | None = None


def create(gpu, name, *arguments):
    result = c.c_uint64()
    gpu(name, c.byref(result), *arguments)
    return result


def texel_data(trial):
    count = math.prod(n or 1 for n in trial.size) * trial.channels
    generator = random.Random(trial.name)
    if trial.texels is not None:
        return struct.pack(f"<{count}{trial.texel}", *trial.texels)
    if trial.texel in "ef":
        return struct.pack(
            f"<{count}{trial.texel}", *(generator.uniform(-2, 2) for _ in range(count))
        )
    return generator.randbytes(count * struct.calcsize(trial.texel))


def copy_array(gpu, trial, array, host, to_array):
    row, rows, slices = len(host) // math.prod(n or 1 for n in trial.size[1:]), *trial.size[1:]
    side = struct.Struct("<32xi4xQ8xQ8xQQ")
    sides = [side.pack(1, c.addressof(host), 0, row, rows or 1), side.pack(3, 0, array.value, 0, 0)]
    extent = struct.pack("<3Q", row, rows or 1, slices or 1)
    gpu("cuMemcpy3D_v2", b"".join(sides if to_array else sides[::-1]) + extent)


def make_resource(gpu, trial, host):
    """Returns a CUDA_RESOURCE_DESC and the array in it, if any."""
    kind = FORMATS[trial.texel], trial.channels
    if trial.source == "linear":
        return struct.pack("<QQIIQ", 2, gpu.buffer(host.raw).address, *kind, len(host)), None
    if trial.source == "pitch":
        row = len(host) // trial.size[1]
        rows = b"".join(host[at : at + row].ljust(512, b"\x7f") for at in range(0, len(host), row))
        return struct.pack(
            "<QQII3Q", 3, gpu.buffer(rows).address, *kind, *trial.size[:2], 512
        ), None
    flags = ("layered" in trial.source) | ("surface" in trial.source) << 1
    array = create(gpu, "cuArray3DCreate_v2", struct.pack("<3Q3I", *trial.size, *kind, flags))
    copy_array(gpu, trial, array, host, True)
    return struct.pack("<QQ", 0, array.value), array


def execute(gpu, trial):
    """Returns the threads' outputs, followed for a surface by its contents."""
    data = texel_data(trial)
    host = c.create_string_buffer(data, len(data))
    resource, array = make_resource(gpu, trial, host)
    resource = resource.ljust(144, b"\0")
    if "surface" in trial.source:
        handle = create(gpu, "cuSurfObjectCreate", resource)
    else:
        flags = ("integer" in trial.flags) | ("normalized" in trial.flags) << 1
        modes = map(MODES.index, trial.modes)
        sampler = struct.pack("<5I20x4f48x", *modes, "linear" in trial.flags, flags, *trial.border)
        handle = create(gpu, "cuTexObjectCreate", resource, sampler, None)

    def pack(word):
        return (
            struct.pack("<f", word) if isinstance(word, float) else struct.pack("<I", word % 2**32)
        )

    inputs = b"".join(b"".join(map(pack, words)).ljust(16, b"\0") for words in trial.inputs)
    words = gpu.buffer(inputs)
    gpu.launch("run", handle.value, words, grid=len(trial.inputs) // 32)
    outputs = gpu.read(words)
    if "surface" in trial.source:
        copy_array(gpu, trial, array, host, False)
        outputs += host.raw
    gpu("cuSurfObjectDestroy" if "surface" in trial.source else "cuTexObjectDestroy", handle)
    if array:
        gpu("cuArrayDestroy", array)
    return outputs


def as_cases(trials):
    """Trials of the same code share a module."""
    ordered = sorted((Trial(**fields) for fields in trials), key=lambda trial: trial.code)
    for code, group in itertools.groupby(ordered, lambda trial: trial.code):
        named = {"_".join(re.findall(r"[\w.]+", trial.name)): trial for trial in group}

        def run(gpu, named=named):
            for name, trial in named.items():
                yield Output(name, "u32", execute(gpu, trial))

        yield Case(next(iter(named)), [KERNEL.replace("CODE", code)], run)
