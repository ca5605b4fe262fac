"""Short chains of instructions on edge values. LLVM fuses and folds neighbours, which no test of a
single instruction shows. The bits of a NaN, which PTX leaves open, never reach an integer."""

import os
import re

import statements
from driver import UNOPTIMISED
from statements import Statement
from values import Random, from_float, width

from . import arithmetic

COUNT = int(os.environ.get("PTX2GCN_TEST_CHAINS", "480"))
KINDS = {"f": "f32", "g": "f64", "h": "f16", "H": "f16x2", "b": "bf16", "p": "pred"}
KINDS |= {"s": "u16", "r": "u32", "d": "u64"}
REALS = [0, 0, 0, -0.0, 1, 1, -1, -1, 2, -2, 0.5, 4, 0.1, 255, 65504, float("inf"), -float("inf")]

# <a|b> is a choice. The first operand is the result, and ?f may be a constant.
FLOATS = """
<add|sub|mul>.<rn|rn|rn|rz><||.sat>.f32 %f, ?f, ?f
<add|sub>.rn.ftz.f32 %f, ?f, ?f
fma.rn<||.sat>.f32 %f, ?f, ?f, ?f
<min|max><||.ftz|.NaN>.f32 %f, ?f, ?f
<neg|abs|neg|abs|neg.ftz|abs.ftz>.f32 %f, %f
<sqrt.rn|rcp.rn|cvt.rni.f32|cvt.rzi.f32|cvt.rmi.f32|cvt.rpi.f32|cvt.sat.f32>.f32 %f, %f
div.rn.f32 %f, ?f, ?f
<add|sub|mul|div>.rn.f64 %g, ?g, ?g
fma.rn.f64 %g, ?g, ?g, ?g
<min|max>.f64 %g, ?g, ?g
<neg|abs|cvt.rni.f64|cvt.rmi.f64|cvt.sat.f64>.f64 %g, %g
<add|sub|mul>.rn<||.sat>.<f16 %h, ?h, ?h|f16x2 %H, ?H, ?H>
fma.rn<||.sat|.relu>.<f16 %h, ?h, ?h, ?h|f16x2 %H, ?H, ?H, ?H>
<min|max><||.NaN>.<f16 %h, ?h, ?h|f16x2 %H, ?H, ?H|bf16 %b, ?b, ?b>
<neg|abs>.<f16 %h, %h|f16x2 %H, %H|bf16 %b, %b>
<add|mul>.rn.bf16 %b, ?b, ?b
cvt.<rn|rn|rn|rz|rn.relu>.<f16.f32 %h, %f|f16.f32 %h, %f|bf16.f32 %b, %f|f16x2.f32 %H, %f, %f>
cvt.f32.<f16 %f, %h|f16 %f, %h|bf16 %f, %b>
cvt.<f64.f32 %g, %f|rn.f32.f64 %f, %g|rn.f16.f64 %h, %g|f64.f16 %g, %h>
cvt.rn.<f32|f32>.<s32 %f, %r|u32 %f, %r|s16 %f, %s|u8 %f, %s|s8 %f, %s|u64 %f, %d|s64 %f, %d>
cvt.rn.<f16.s16 %h, %s|f16.u16 %h, %s|f16.s32 %h, %r|f64.s32 %g, %r|f64.u32 %g, %r|f64.s64 %g, %d>
cvt.<rzi|rni|rmi>.<s32.f32 %r, %f|u32.f32 %r, %f|s16.f32 %s, %f|u16.f16 %s, %h|s32.f64 %r, %g>
mov.b32 %H, {%h, %h}
mov.b32 <{%h, _}|{_, %h}>, %H
setp.<lt|le|gt|ge|eq|ne|ltu|geu|neu|nan|num>.<f32 %p, ?f, ?f|f32 %p, ?f, ?f\
|f64 %p, ?g, ?g|f16 %p, ?h, ?h>
selp.<f32 %f, ?f, ?f|f32 %f, ?f, ?f|f64 %g, ?g, ?g|b16 %h, ?h, ?h>, %p
"""
INTEGERS = """
<add|sub|mul.lo|mul.hi|min|max|div|rem>.<s32 %r, ?r, ?r|u32 %r, ?r, ?r>
<add|sub|mul.lo|mul.hi|min|max>.<s64 %d, ?d, ?d|u64 %d, ?d, ?d|s16 %s, ?s, ?s|u16 %s, ?s, ?s>
<and|or|xor>.<b32 %r, ?r, ?r|b32 %r, ?r, ?r|b64 %d, ?d, ?d|b16 %s, ?s, ?s>
<mad.lo|mad24.lo|sad>.<s32|u32> %r, ?r, ?r, ?r
<mul24.lo|mul24.hi>.<s32|u32> %r, ?r, ?r
mad.wide.<s32|u32> %d, ?r, ?r, ?d
mul.wide.<s32 %d, ?r, ?r|u32 %d, ?r, ?r|s16 %r, ?s, ?s|u16 %r, ?s, ?s>
<shl.b32|shr.u32|shr.s32> %r, ?r, <%r|1|8|16|24|31>
<shl.b64|shr.u64|shr.s64> %d, ?d, <%r|1|16|31|32|40|63>
<shl.b16|shr.u16|shr.s16> %s, ?s, <%r|1|8|15>
<not.b32|neg.s32|abs.s32|popc.b32|clz.b32|brev.b32|bfind.u32|bfind.s32> %r, %r
<not.b64|neg.s64|abs.s64> %d, %d
<not.b16|neg.s16|abs.s16> %s, %s
<shf.l.wrap|shf.r.wrap|shf.r.clamp>.b32 %r, ?r, ?r, <%r|8|16|31>
prmt.b32 %r, ?r, ?r, <0x5410|0x7531|0x3210|0xba98|0x8880|0x9910|0x4c07|0x0123|%r>
<dp4a.s32.s32|dp4a.u32.u32|dp4a.u32.s32> %r, ?r, ?r, ?r
bfe.<u32|s32> %r, %r, <0|4|8|16|24|31>, <1|4|8|16|24>
bfi.b32 %r, ?r, ?r, <0|8|16|24>, <1|8|16>
cvt.<s32.s16|u32.u16|s32.s8|u32.u8> %r, %s
cvt.<u16.u32|sat.s16.s32|sat.u8.s32|sat.s8.s32> %s, %r
cvt.<s64.s32 %d, %r|u64.u32 %d, %r|u32.u64 %r, %d|sat.s32.s64 %r, %d>
mov.<b64 %d, {?r, ?r}|b32 %r, {?s, ?s}|b64 {_, %r}, %d|b32 {_, %s}, %r>
setp.<eq|ne|lt|le|gt|ge>.<s32 %p, ?r, ?r|u32 %p, ?r, ?r|s64 %p, ?d, ?d\
|u64 %p, ?d, ?d|s16 %p, ?s, ?s>
selp.<b32 %r, ?r, ?r|b32 %r, ?r, ?r|b64 %d, ?d, ?d|b16 %s, ?s, ?s>, %p
"""
MIXED = """
mov.b32 <%f, %r|%H, %r>
mov.b16 <%h|%b>, %s
mov.b64 %g, %d
mul.rn.ftz.f32 %f, %f, <1.0|-1.0|2.0|4.0>
fma.rn.ftz.f32 %f, %f, <1.0|-1.0|2.0>, ?f
<and|or|xor>.pred %p, %p, %p
not.pred %p, %p
"""
LANES = """
shfl.sync.<bfly|down>.b32 <%r, %r|%f, %f|%H, %H>, <1|2|4|8|16>, <31|31|0x101f>, -1
shfl.sync.up.b32 <%r, %r|%f, %f>, <1|2|4|8|16>, <0|0x1000>, -1
"""
FAMILIES = {"floats": FLOATS, "integers": INTEGERS, "mixed": FLOATS + INTEGERS + 3 * MIXED}
FAMILIES["lanes"] = FAMILIES["mixed"] + 12 * LANES
LOADS = {"u16": ["u8", "s8", "u16"], "u32": ["u8", "s8", "u16", "s16", "u32"], "f16": ["b16"]}
# Chains that once failed: the family, the text, the inputs and the result.
TWO, THREE = ["f32"] * 2, ["f32"] * 3
FOUND = [
    ("fused", "mul.rn.f32 t, $0, $1; cvt.rn.f16.f32 #0, t", TWO, "f16"),
    ("fused", "fma.rn.f32 t, $0, $1, 0.0; cvt.rn.f16.f32 #0, t", TWO, "f16"),
    ("fused", "sub.rn.f32 t, 0.0, $0; mul.rn.f32 #0, t, $1", TWO, "f32"),
    ("fused", "neg.f32 t, $0; add.rn.f32 t, t, 0.0; mul.rn.f32 #0, t, $1", TWO, "f32"),
    ("fused", "fma.rn.f32 t, $0, -1.0, 0.0; mul.rn.f32 #0, t, $1", TWO, "f32"),
    ("fused", "mov.b16 h, 0; sub.rn.f16 h, h, $0; cvt.f32.f16 #0, h", ["f16"], "f32"),
    ("fused", "max.f32 t, $0, $1; max.f32 #0, t, $2", THREE, "f32"),
    ("fused", "min.ftz.f32 #0, $0, $0", ["f32"], "f32"),
    ("fused", "fma.rn.ftz.f32 #0, $0, 1.0, 0f80000000", ["f32"], "f32"),
    ("fused", "cvt.rzi.u32.f32 t, $0; cvt.rn.f32.u32 #0, t", ["f32"], "f32"),
    (
        "fused",
        ".reg .b16 high; mad.wide.u32 at, row, 2, from; ld.global.b16 high, [at]; "
        "sub.rn.sat.f16 h, $0, $1; mov.b32 #0, {h, high}",
        ["f16"] * 2,
        "f16x2",
    ),
    (
        "lanes_fused",
        "shfl.sync.bfly.b32 t, $0, 2, 31, -1; shl.b64 #0, $1, t",
        ["u32", "u64"],
        "u64",
    ),
]
OPERAND = re.compile(r"([%?])(\w)\b")


class Chain:
    def __init__(self, source: Random, templates: list[str]):
        self.source, self.templates = source, templates
        self.lines: list[str] = []
        self.inputs: list[str] = []
        self.known: list[tuple[str, str]] = []  # kinds and registers

    def declare(self, kind: str) -> str:
        name = f"t{len(self.lines)}"
        self.lines.append(statements.declare(kind, name))
        return name

    def constant(self, kind: str) -> str:
        """In a register, since halves have no literals."""
        if kind[0] == "u":
            masks = [0xFF, 0xFFFF, 0xFF00, 0xFFFFFF, 0xFFFF0000, 1 << 23, 3, 10]
            mask = hex(self.source.pick(masks) % (1 << width(kind)))
            return self.source.pick([mask, arithmetic.constant(kind, self.source)])
        bits = from_float(kind.removesuffix("x2"), self.source.pick(REALS))
        name, size = self.declare(kind), statements.register_bits(kind)
        self.lines.append(f"mov.b{size} {name}, {bits * (0x10001 if kind == 'f16x2' else 1)};")
        return name

    def load(self, kind: str) -> str:
        """An input with one use, which LLVM may fold into it."""
        name, size = self.declare(kind), self.source.pick([2, 4]) if width(kind) == 16 else 4
        self.lines.append(f"mad.wide.u32 at, row, {size}, from;")
        self.lines.append(f"ld.global.{self.source.pick(LOADS[kind])} {name}, [at];")
        return name

    def operand(self, mark: str, kind: str) -> str:
        if mark == "?" and self.source.chance(45):
            return self.constant(kind)
        if kind in LOADS and self.source.chance(20):
            return self.load(kind)
        earlier = [name for other, name in self.known if other == kind]
        if earlier and (len(self.inputs) >= 3 or self.source.chance(40)):
            return self.source.pick(earlier)
        self.inputs.append(kind)
        self.known.append((kind, f"${len(self.inputs) - 1}"))
        return self.known[-1][1]

    def extend(self, last: tuple[str, str] | None) -> tuple[str, str]:
        """Adds an instruction that reads the last result, and returns its own."""
        fits: list[re.Match] = []
        while not fits:
            text = self.source.pick(self.templates)
            text = re.sub(r"<(.*?)>", lambda found: self.source.pick(found[1].split("|")), text)
            result, *sources = OPERAND.finditer(text)
            fits = [found for found in sources if not last or KINDS[found[2]] == last[0]]
        chosen = self.source.pick(fits)
        names = {result.start(): self.declare(KINDS[result[2]])}
        for found in sources:
            if found is chosen and last:
                names[found.start()] = last[1]
            else:
                mark = "%" if found is chosen else found[1]
                names[found.start()] = self.operand(mark, KINDS[found[2]])
        self.lines.append(OPERAND.sub(lambda found: names[found.start()], text) + ";")
        self.known.append((KINDS[result[2]], names[result.start()]))
        return self.known[-1]


def statement(family: str, number: int) -> Statement:
    source, templates = Random((family, number)), FAMILIES[family]
    chain, last = Chain(source, list(filter(None, templates.splitlines()))), None
    for _ in range(source.pick([2, 2, 3, 3, 4, 6])):
        last = chain.extend(last)
    kind, name = last
    move = "pred" if kind == "pred" else f"b{statements.register_bits(kind)}"
    text = f"{' '.join(chain.lines)} mov.{move} #0, {name};"
    return Statement(f"{family} {number}", text, chain.inputs, [kind])


def cases():
    every = [
        Statement(
            f"{family} found {number}", f".reg .b32 t; .reg .b16 h; {text};", inputs, [result]
        )
        for number, (family, text, inputs, result) in enumerate(FOUND)
    ]
    every += [statement(family, number) for family in FAMILIES for number in range(COUNT)]
    floats = [chain for chain in every if not chain.name.startswith("integers")]
    alone = [chain for chain in every if not chain.name.startswith("lanes")]
    # NVIDIA's optimiser takes liberties, such as that negating a 16-bit number never overflows.
    keeping, flushing = (UNOPTIMISED + "\n" + arithmetic.ballast(ftz, 320) for ftz in ("", ".ftz"))
    yield from statements.cases(every, prologue=keeping)
    yield from statements.cases(floats, ".flushing", flushing)
    yield from statements.cases(alone, ".scalar", keeping, threads=1)
