"""Shapes that lowering rewrites: unrolled index ladders, and parameters copied to local memory.
Beside each is a near miss, which must be left alone."""

import struct
from collections.abc import Iterator
from functools import partial

import values
from driver import Case, Gpu
from values import Output

RUNGS, THREADS = 20, 48
HEAD = """.version 8.0
.target sm_80
.address_size 64
.entry shape(.param .u64 output, .param .u32 count, .param .align 8 .b8 table[256])
{
.reg .pred p<32>; .reg .b32 t, n, sum, a<32>, b<32>, x<32>, y<32>; .reg .b64 out, at;
ld.param.u64 out, [output]; ld.param.u32 n, [count]; mov.u32 t, %tid.x; mov.u32 sum, 0;
"""
TAIL = "mad.wide.u32 out, t, 4, out; st.global.u32 [out], sum;\n}\n"


def ladder(per_lane=False, odd_rung=-1, reused_rung=RUNGS) -> str:
    text = "add.u32 n, n, t; and.b32 n, n, 31;\n" * per_lane + "mad.lo.u32 x0, t, 7919, 99991;\n"
    for i in range(RUNGS):
        text += (
            f"ld.param.v2.u32 {{a{i}, b{i}}}, [table+{8 * i}];"
            if i % 2
            else f"ld.param.u32 b{i}, [table+{8 * i + 4}]; ld.param.u32 a{i}, [table+{8 * i}];"
        )
        text += f"""
            mul.hi.u32 y{i}, x{i}, a{i}; add.u32 x{i + 1}, y{i}, {3 * i + (i == odd_rung)};
            xor.b32 y{i}, x{i + 1}, x{i}; mad.lo.u32 sum, y{i}, b{i}, sum;
            setp.eq.u32 p{i}, n, {i + 1}; @p{i} bra DONE;\n"""
    return text + f"sub.u32 sum, sum, x{reused_rung};\nDONE:\n"


def mirror(source=lambda i: 8 * i, then="") -> str:
    text = ".local .align 8 .b8 copy[64]; mov.u64 at, copy;\n"
    for i in range(8):
        text += f"ld.param.v2.u32 {{a{i}, b{i}}}, [table+{16 + source(i)}];"
        text += f"st.local.v2.u32 [at+{8 * i}], {{a{i}, b{i}}};\n"
    text += ".reg .b64 own; add.u32 x0, t, n; and.b32 x0, x0, 31; mad.wide.u32 own, x0, 2, at;"
    return f"{text} {then} ld.local.s16 sum, [own];\n"


SHAPES = {
    "ladder": ladder(),
    "ladder.per_lane": ladder(per_lane=True),
    "ladder.odd_rung": ladder(odd_rung=14),
    "ladder.reused_rung": ladder(reused_rung=15),
    "mirror": mirror(),
    "mirror.reordered": mirror(source=lambda i: 8 * (i ^ 1)),
    "mirror.overwritten": mirror(then="st.local.u32 [at+12], t;"),
}


def run(name: str, gpu: Gpu) -> Iterator[Output]:
    source = values.Random(name)
    table = struct.pack("<64I", *(source.below(1 << 32) | 1 << 31 for _ in range(64)))
    data = b""
    for count in range(RUNGS + 2):
        output = gpu.buffer(bytes(4 * THREADS))
        gpu.launch("shape", output, count, table, block=THREADS)
        data += gpu.read(output)
    yield Output(name, "u32", data)


def cases() -> Iterator[Case]:
    for name, body in SHAPES.items():
        yield Case(name, [HEAD + body + TAIL], partial(run, name))
