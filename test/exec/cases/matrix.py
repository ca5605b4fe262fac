"""Each matrix instruction on its own, with every register of its fragments on show."""

import itertools
import re

from driver import Case
from fragments import BITS, HEADER, THREADS, kernel, matrix, read, registers, scaled_matrix, write
from values import Output, Random, infinity, pack

SIZE = 64 * THREADS
SQUARES = ["m16n16k16", "m32n8k16", "m8n32k16"]
LAYOUTS = ["row.row", "row.col", "col.row", "col.col"]


def length(opcode: str, role: str, kind: str) -> int:
    m, n, k = map(int, re.search(r"m(\d+)n(\d+)k(\d+)", opcode).groups())
    if opcode.startswith("wmma") and kind == "f16" and role in "ab":
        return 8
    elements = {"a": m * k // (2 if ".sp" in opcode else 1), "b": k * n}.get(role, m * n)
    lanes = 8 if k == 4 and "f16" in opcode else 32
    return elements // lanes * min(BITS[kind], 32) // 32


def metadata(random: Random, opcode: str) -> bytes:
    places = [4, 14] if "tf32" in opcode else [4, 8, 12, 9, 13, 14]
    return bytes(random.pick(places) | random.pick(places) << 4 for _ in range(SIZE))


def with_extremes(random: Random, kind: str, data: bytes) -> bytes:
    step, changed = BITS[kind] // 8, bytearray(data)
    top = {"tf32": infinity("f32"), "e5m2": 0x7C, "e4m3": 0x7E}.get(kind) or infinity(kind)
    for thread in range(0, THREADS, 11):
        at = thread * 64 + random.below(4 // step) * step
        bits = top | random.bits(1) << 8 * step - 1 | (top >> 1 if thread % 3 == 2 else 0)
        changed[at : at + step] = bits.to_bytes(step, "little")
    return bytes(changed)


def product(opcode: str, selector: int | None = None, extremes: bool = False) -> Case:
    types = [word for word in opcode.split(".") if word in BITS]
    kinds = dict(
        zip("dabc", types if types[2:] else [types[0], "f16", "f16", types[1]], strict=True)
    )
    bits = 64 if "f64" in types else 32
    count = {role: length(opcode, role, kind) for role, kind in kinds.items()}
    operands = [registers(role, range(count[role])) for role in "dabc"]
    body = [line for role in "abc" for line in read(role, count[role], f"in_{role}", bits)]
    body += [*read("e", 1, "in_e"), f".reg .b{bits} %d<8>;"]
    operands += ["%e0", str(selector)] if selector is not None else []
    body += [f"{opcode} {', '.join(operands)};", *write("d", count["d"], "out", bits)]
    name = opcode.replace(".sync.aligned", "") + f".{selector}" * bool(selector)
    name += ".extremes" * extremes

    def run(gpu):
        random = Random(name)
        inputs = [matrix(random, kinds[role], SIZE) for role in "abc"]
        if extremes:
            inputs[:2] = [with_extremes(random, kinds[r], inputs["ab".index(r)]) for r in "ab"]
        out = gpu.buffer(SIZE)
        buffers = map(gpu.buffer, [*inputs, metadata(random, opcode)])
        gpu.launch("k", out, *buffers, block=THREADS)
        yield Output(name, kinds["d"], gpu.read(out))

    return Case(name, [HEADER + kernel("k", ["out", "in_a", "in_b", "in_c", "in_e"], body)], run)


def subnormals(shape: str, sums: str, kind: str, exponents: list[tuple[int, int, int]]) -> Case:
    """Each set of exponents scales A, some rows of A in the second warp, and B. The product runs
    in a kernel that flushes f32 and in one that does not, and under a guard. There the last warp,
    which is alone in its wavefront, goes without MFMA.
    """
    opcode = f"mma.sync.aligned.{shape}.row.col.{sums}.{kind}.{kind}.{sums}"
    name, count, source = f"subnormals.{shape}.{sums}.{kind}", length(opcode, "d", sums), HEADER
    a, b = (registers(role, range(length(opcode, role, kind))) for role in "ab")
    d, variants = registers("d", range(count)), [*itertools.product(["", ".ftz"], ["", "@%p "])]
    for i, (flush, guard) in enumerate(variants):
        body = [*read("a", 4, "in_a"), *read("b", 2, "in_b"), *read("d", 5, "out")]
        body += [".reg .pred %p;", f"setp.lt.u32 %p, %thread, {THREADS};"]
        body += [f"{guard}{opcode} {d}, {a}, {b}, {d};", f"add{flush}.f32 %d4, %d4, 0f00000001;"]
        source += kernel(f"k{i}", ["out", "in_a", "in_b"], body + write("d", 5, "out"))

    def run(gpu):
        random = Random(name)
        for most, some, columns in exponents:
            rows = [some if thread // 4 in (10, 15) else most for thread in range(THREADS)]
            inputs = [scaled_matrix(random, kind, e) for e in (rows, [columns] * THREADS)]
            for i, (flush, _) in enumerate(variants):
                out = gpu.buffer(SIZE)
                gpu.launch(f"k{i}", out, *map(gpu.buffer, inputs), block=THREADS)
                yield Output(f"{name}.{most}.{some}.{columns}{flush}", sums, gpu.read(out))

    return Case(name, [source], run)


def subnormal_products():
    """In A, in B, in both, and beside large numbers; with wider inputs, also only in the sums."""
    halves = [(-24, -24, 0), (0, 0, -24), (0, -16, 4), (-24, 5, 0), (-24, -24, 14)]
    for shape in ["m16n8k8", "m16n8k16"]:
        yield subnormals(shape, "f32", "f16", [*halves, (-24, -24, -24), (-24, 14, -24)])
        yield subnormals(shape, "f16", "f16", halves)
        yield subnormals(shape, "f32", "bf16", [(0, -133, 100), (100, 0, -128), (-70, -70, -70)])
    yield subnormals("m16n8k8", "f32", "tf32", [(0, -136, 100), (100, 0, -128), (-70, -70, -70)])
    yield subnormals("m16n8k32", "f32", "e5m2", [(-16, -16, 0), (0, 0, -16), (-16, 13, 0)])


def mma_forms():
    """Shapes and types; the sparse shapes are twice as deep."""
    for shape in ["m16n8k8", "m16n8k16"]:
        yield from [(shape, t) for t in ["f16.f16.f16.f16", "f32.f16.f16.f32", "f32.bf16.bf16.f32"]]
    yield from [(shape, "f32.tf32.tf32.f32") for shape in ["m16n8k4", "m16n8k8"]]
    for bits, shapes in [(8, "m8n8k16 m16n8k16 m16n8k32"), (4, "m8n8k32 m16n8k32 m16n8k64")]:
        for shape in shapes.split():
            yield shape, f"s32.s{bits}.s{bits}.s32"
            yield shape, f"s32.u{bits}.s{bits}.s32"
            yield shape, f"satfinite.s32.{'su'[bits == 4]}{bits}.{'su'[bits == 4]}{bits}.s32"
    yield from [("m16n8k32", "f32.e4m3.e5m2.f32"), ("m16n8k32", "f32.e5m2.e4m3.f32")]


def dense_products():
    forms = [*mma_forms(), ("m16n8k16", "f32.e4m3.e4m3.f32"), ("m16n8k32", "f16.e5m2.e4m3.f16")]
    for shape, operation in itertools.product(
        ["m8n8k128", "m16n8k128", "m16n8k256"], ["and", "xor"]
    ):
        forms.append((shape, f"s32.b1.b1.s32.{operation}.popc"))
    for shape, rounding in zip(["m8n8k4", "m16n8k4", "m16n8k8", "m16n8k16"], "mpzn", strict=True):
        forms += [(shape, "f64.f64.f64.f64"), (shape, f"r{rounding}.f64.f64.f64.f64")]
    for shape, types in forms:
        yield product(f"mma.sync.aligned.{shape}.row.col.{types}")
        if types.startswith("f32") and shape in ("m16n8k8", "m16n8k32"):
            yield product(f"mma.sync.aligned.{shape}.row.col.{types}", extremes=True)
    for layout, sums in itertools.product(LAYOUTS, ["f16.{}.f16", "f32.{}.f16", "f32.{}.f32"]):
        yield product(f"mma.sync.aligned.m8n8k4.{layout}.{sums.format('f16.f16')}")


def sparse_products():
    for shape, types in mma_forms():
        if shape.startswith("m8"):
            continue
        deeper = f"m16n8k{2 * int(shape[6:])}"
        opcode = f"mma.sp.sync.aligned.{deeper}.row.col.{types}"
        kind = types.split(".")[-3]
        choices = (8 if BITS[kind] > 8 else 4) // length(opcode, "a", kind)
        for selector in range(choices):
            ordered = opcode.replace(".sp", ".sp::ordered_metadata")
            yield product(ordered if selector % 2 else opcode, selector)
        if types.startswith("f32"):
            yield product(opcode, 0, extremes=True)


def wmma_products():
    types = ["f16.f16", "f32.f32", "f32.f16", "f16.f32", "f32.bf16.bf16.f32", "s32.s8.s8.s32"]
    forms = [*itertools.product(SQUARES, types), ("m16n16k16", "s32.u8.u8.s32.satfinite")]
    forms += [("m16n16k8", "f32.tf32.tf32.f32"), ("m8n8k4", "rz.f64.f64.f64.f64")]
    for (shape, kinds), layout in zip(forms, itertools.cycle(LAYOUTS), strict=False):
        yield product(f"wmma.mma.sync.aligned.{layout}.{shape}.{kinds}")
    yield product("wmma.mma.sync.aligned.row.col.m8n8k32.s32.s4.s4.s32")
    yield product("wmma.mma.sync.aligned.row.col.m8n8k32.s32.u4.u4.s32.satfinite")
    for operation in ["and", "xor"]:
        yield product(f"wmma.mma.{operation}.popc.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32")


def wmma_move(role: str, shape: str, kind: str, layouts: list[str]) -> Case:
    """With the default stride, and with one of 64 or 128 bytes."""
    name, bits = f"wmma.{role}.{shape}.{kind}", max(BITS[kind], 32)
    count, source = length(name, role, kind), HEADER
    variants = [*itertools.product(layouts, ["", f", {min(512 // BITS[kind] * 2, 1024)}"])]
    for i, (layout, stride) in enumerate(variants):
        suffix, held = f"{role}.sync.aligned.{layout}.{shape}.{kind}", registers("r", range(count))
        if role == "d":
            body = [*read("r", count, "in", bits), f"wmma.store.{suffix} [%out], {held}{stride};"]
        else:
            body = [f".reg .b{bits} %r<8>;", f"wmma.load.{suffix} {held}, [%in]{stride};"]
            body += write("r", count, "out", bits)
        source += kernel(f"k{i}", ["out", "in"], body)

    def run(gpu):
        counting = gpu.buffer(pack("u16", range(SIZE // 2)))
        random = gpu.buffer(matrix(Random(name), "u8", SIZE))
        for i, (layout, stride) in enumerate(variants):
            out = gpu.buffer(SIZE)
            gpu.launch(f"k{i}", out, random if BITS[kind] <= 8 else counting)
            yield Output(f"{name}.{layout}{'.strided' * bool(stride)}", "u16", gpu.read(out))

    return Case(name, [source], run)


def wmma_moves():
    both = ["row", "col"]
    inputs = [*itertools.product(SQUARES, ["f16", "bf16", "s8"]), ("m16n16k8", "tf32")]
    for role, (shape, kind) in itertools.product("ab", [*inputs, ("m8n8k4", "f64")]):
        yield wmma_move(role, shape, kind, both)
    for role, (shape, kind) in itertools.product("ab", [("m8n8k32", "s4"), ("m8n8k128", "b1")]):
        yield wmma_move(role, shape, kind, [both[role == "b"]])
    sums = [*itertools.product(SQUARES, ["f16", "f32"]), ("m8n32k16", "s32"), ("m16n16k8", "f32")]
    for role, (shape, kind) in itertools.product(
        "cd", [*sums, ("m8n8k32", "s32"), ("m8n8k4", "f64")]
    ):
        yield wmma_move(role, shape, kind, both)


def shared_move(count: int, trans: str, stores: bool) -> Case:
    """ldmatrix or stmatrix, with the rows in a scrambled order, and then movmatrix."""
    name = f"{'st' if stores else 'ld'}matrix.x{count}{trans}"
    opcode, held = name.replace(".", ".sync.aligned.m8n8.", 1), registers("r", range(count))
    body = [f".shared .align 16 .b8 rows[{16 * THREADS}];", ".reg .b32 %own, %row, %base;"]
    body += [".reg .b64 %generic;", *read("r", 8, "in"), "mov.u32 %base, rows;"]
    body += ["mad.lo.u32 %own, %thread, 16, %base;", "mul.lo.u32 %row, %thread, 37;"]
    body += [f"rem.u32 %row, %row, {THREADS};", "mad.lo.u32 %row, %row, 16, %base;"]
    body += ["st.shared.v4.b32 [%own], {%r4, %r5, %r6, %r7};", "bar.sync 0;"]
    body += ["cvt.u64.u32 %generic, %row;", "cvta.shared.u64 %generic, %generic;"]
    space, address = ("", "[%generic]") if count == 2 else (".shared", "[%row]")
    operands = f"{address}, {held}" if stores else f"{held}, {address}"
    body += [f"{opcode}{space}.b16 {operands};", "bar.sync 0;"]
    body += ["ld.shared.v4.b32 {%r4, %r5, %r6, %r7}, [%own];"]
    body += ["movmatrix.sync.aligned.m8n8.trans.b16 %r7, %r7;", *write("r", 8, "out")]

    def run(gpu):
        out = gpu.buffer(SIZE)
        gpu.launch("k", out, gpu.buffer(pack("u16", range(SIZE // 2))), block=THREADS)
        yield Output(name, "u16", gpu.read(out))

    return Case(name, [HEADER + kernel("k", ["out", "in"], body)], run)


def cases():
    yield from dense_products()
    yield from subnormal_products()
    yield from sparse_products()
    yield from wmma_products()
    yield from wmma_moves()
    for form in itertools.product([1, 2, 4], ["", ".trans"], [False, True]):
        yield shared_move(*form)
