"""Shapes that lowering rewrites: unrolled index ladders, repeated switches, parameters copied to
local memory, and huge kernels. Most have a near miss beside them, which must be left alone."""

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


def switch(copy: int, selector: str, comparison="lt") -> str:
    """Eight cases under a tree of branches. Each has a branch of its own and gives two values."""
    text = ""
    for node in range(1, 8):
        depth = node.bit_length()
        text += f"N{copy}_{node}: and.b32 x0, {selector}, {8 >> depth}; setp.ne.u32 p0, x0, 0;"
        text += f"@p0 bra N{copy}_{2 * node + 1}; bra N{copy}_{2 * node};\n"
    for case in range(8):
        text += f"N{copy}_{8 + case}: ld.param.u32 x1, [table+{4 * case}]; mov.u32 x2, sum;"
        for i in range(6):
            text += f"mad.lo.u32 x2, x2, x1, t; shr.u32 x3, x2, {case + i + 1}; xor.b32 x2, x2, x3;"
        text += f"""
            setp.{comparison}.u32 p1, x2, x1; @p1 bra J{copy};
            mad.wide.u32 at, t, 4, out; st.global.u32 [at], x2; ld.global.u32 x3, [at];
            bra J{copy};\n"""
    return text + f"J{copy}: mad.lo.u32 sum, x3, {2 * copy + 3}, x2;\n"


def repeats(*selectors: str, odd_copy=-1) -> str:
    copies = enumerate(selectors)
    return "add.u32 y0, n, t; shr.u32 y1, n, 1; mov.u32 sum, y0;\n" + "".join(
        switch(i, selector, "gt" if i == odd_copy else "lt") for i, selector in copies
    )


def many_blocks(count=1500) -> str:
    """Branches, loops and early exits, with a value from the start that is used at the end."""
    text = f".reg .b32 v<{count + 1}>; mad.lo.u32 v0, t, 7919, n; mul.lo.u32 y0, v0, v0;\n"
    for i in range(count):
        text += f"""
            and.b32 x0, v{i}, {1 << i % 29}; setp.eq.u32 p0, x0, 0; @p0 bra ELSE{i};
            mad.wide.u32 at, t, 4, out; st.global.u32 [at], v{i};
            mad.lo.u32 v{i + 1}, v{i}, {2 * i + 69069}, t; bra JOIN{i};
            ELSE{i}: shr.u32 x0, v{i}, 7; xor.b32 v{i + 1}, v{i}, x0; JOIN{i}:"""
        if i % 20 == 0:
            text += f"""
                and.b32 x1, v{i}, 3; LOOP{i}: mad.lo.u32 sum, sum, 31, x1; sub.u32 x1, x1, 1;
                setp.ge.s32 p1, x1, 0; @p1 bra LOOP{i};
                and.b32 x0, v{i + 1}, 255; setp.eq.u32 p2, x0, {i % 251}; @p2 bra DONE;"""
    return text + f"xor.b32 sum, sum, v{count};\nDONE: add.u32 sum, sum, y0;\n"


def many_registers(count=1000) -> str:
    text = f".reg .b32 v<{count + 1}>; mad.lo.u32 v0, t, 7919, n;\n"
    text += "".join(f"mad.lo.u32 v{i + 1}, v{i}, v{i // 2}, {2 * i + 1};\n" for i in range(count))
    return text + "".join(f"mad.lo.u32 sum, sum, 31, v{count - i};\n" for i in range(count))


def warp_loop(mode: str, shape: int) -> str:
    return f"""
        setp.ge.u32 p0, t, 32; @p0 exit; mad.lo.u32 sum, t, t, n; mov.u32 x0, WARP_SZ;
        HALVE: shr.u32 x0, x0, 1; shfl.sync.{mode}.b32 x1|p1, sum, x0, {shape}, -1;
        @p1 mad.lo.u32 sum, sum, 3, x1; setp.gt.u32 p2, x0, 1; @p2 bra HALVE;\n"""


SHAPES = {
    "ladder": ladder(),
    "ladder.per_lane": ladder(per_lane=True),
    "ladder.odd_rung": ladder(odd_rung=14),
    "ladder.reused_rung": ladder(reused_rung=15),
    "repeats": repeats("n", "y1", "n", "y1"),
    "repeats.per_lane": repeats("n", "y0", "y1", "y0"),
    "repeats.odd_copy": repeats("n", "y1", "n", "y1", odd_copy=2),
    "many_blocks": many_blocks(),
    "many_registers": many_registers(),
    "warp_loop.down": warp_loop("down", 31),
    "warp_loop.up": warp_loop("up", 0),
    "warp_loop.bfly": warp_loop("bfly", 31),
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
