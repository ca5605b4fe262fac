"""Every form of the instructions that compute on registers alone, from `add` to `cvt.pack`."""

import re
from collections.abc import Iterator

import columns
import forms
import statements
from forms import Form, Variant
from statements import Statement
from values import FLOATS, Random, from_float, width

# The errors that the PTX manual allows, doubled since both GPUs err.
TOLERANCES = {
    "f32": {"ulp": 4},
    "f16": {"ulp": 2},
    "bf16": {"ulp": 2},
    "f64": {"ulp": 4},
    "tanh.approx.f32": {"ulp": 1 << 14},
    "lg2": {"ulp": 4, "absolute": 2**-21},
    "sin": {"absolute": 2**-19.5},
    "cos": {"absolute": 2**-19.5},
    "rcp.approx.ftz.f64": {"ulp": 2 << 32},
    "rsqrt.approx.ftz.f64": {"ulp": 2 << 32},
}
# These bring inputs into the range where the manual defines the result.
ANGLE = """.reg .f32 x; .reg .pred far; abs.f32 x, $0; setp.gt.f32 far, x, 3.14;
testp.finite.f32 finite, x; and.pred far, far, finite;
lop3.b32 x, $0, 0x807fffff, 0x3f800000, 0xea; selp.f32 x, x, $0, far;"""
# Whether a flushed result just under the least normal number reaches it: see docs/differences.md.
LEAST_NORMAL = """.reg .pred least; and.b32 word, #0, 0x7fffffff; setp.eq.u32 least, word, 1 << 23;
@least and.b32 #0, #0, 1 << 31;"""
FNS = """.reg .b32 base, offset; and.b32 base, $1, 31; rem.s32 offset, $2, 12;
fns.b32 #0, $0, base, offset;"""


def constant(kind: str, source: Random) -> str:
    if kind not in FLOATS:
        bits = width(kind)
        edge, other = source.pick(columns.integer_edges(bits)), columns.random_integer(source, bits)
        return hex(source.pick([edge, other]) % (1 << bits))
    usual = from_float(kind, source.pick([1, -1, 2, 0.25, 3, -0.0, 0]))
    bits = source.pick([usual, source.pick(columns.float_edges(kind))])
    return f"0f{bits:08x}" if kind == "f32" else f"0d{bits:016x}"


def statement(variant: Variant, source: Random | None = None, wider: bool = False) -> Statement:
    """With a source of chance, some operands become constants, negated or absent."""
    inputs, outputs, operands, before, after = [], [], "", "", ""
    sources = [slot for slot in variant.slots if "=" not in slot.marks and slot.kind != "cc"]
    kept = source and source.pick([slot for slot in sources if "#" not in slot.marks])
    for slot in variant.slots:
        kind = slot.kind
        if wider and kind[0] in "us":
            kind = "u64"
        if kind == "cc" and "=" in slot.marks:
            after = f"addc.{variant.types[0]} #{len(outputs)}, 0, 0;"
            outputs.append(variant.types[0])
            continue
        if kind == "cc":
            before = f"selp.b32 word, 1, 0, ${len(inputs)}; add.cc.u32 word, word, -1;"
            inputs.append("pred")
            continue
        if "=" in slot.marks:
            text = f"#{len(outputs)}"
            outputs.append(kind)
        elif "#" in slot.marks:
            text = str(source.bits(8) if source else 0xE8)
        elif source and slot is not kept and takes_constants(kind) and source.chance(80):
            is_position = variant.op in ("bfe", "bfi") and kind == "u32" and slot is not sources[0]
            is_amount = variant.op in ("shl", "shr") and slot is not sources[0]
            text = str(source.below(72)) if is_position or is_amount else constant(kind, source)
        else:
            text = f"{'!' * bool(source and '!' in slot.marks)}${len(inputs)}"
            inputs.append(kind)
        operands += f"{'|' if '|' in slot.marks else ',' if operands else ' '}{text}"
    if variant.types in (["u8", "bf16"], ["s8", "bf16"]):  # these take no wider register
        before, operands, after = ".reg .b8 byte;", " byte,$0", "cvt.u16.u8 #0, byte;"
    if variant.types in (["bf16", "u8"], ["bf16", "s8"]):
        before, operands = ".reg .b8 byte; cvt.u8.u16 byte, $0;", " #0,byte"
    if re.fullmatch(r"(mul|mad|fma|div)(\.r.)?\.ftz(\.sat)?\.f32", variant.mnemonic):
        after = LEAST_NORMAL
    name = variant.mnemonic + (operands if source else " wide" if wider else "")
    return Statement(name, f"{before} {variant.mnemonic}{operands}; {after}", inputs, outputs)


def takes_constants(kind: str) -> bool:
    return kind in ("f32", "f64") or kind[0] in "usb" and kind[1:].isdigit()


def approximate(variant: Variant) -> Statement:
    result = statement(variant)
    keys = variant.mnemonic, variant.op, variant.types[0].removesuffix("x2")
    result.tolerance = next(TOLERANCES[key] for key in keys if key in TOLERANCES)
    result.rows = slice(0, None, 3) if variant.op == "div" else slice(160)
    if variant.op in ("sin", "cos"):
        result.text = f".reg .pred finite; {ANGLE} {variant.mnemonic} #0, x;"
    return result


def of_form(form: Form) -> Iterator[Statement]:
    if form.op == "fns":
        yield Statement("fns.b32", FNS, ["b32"] * 3, ["b32"])
        return
    variants = form.sample(24) if form.op == "set" else form.variants()
    exact = [variant for variant in variants if not {"approx", "full"} & set(variant.words)]
    yield from (approximate(variant) for variant in variants if variant not in exact)
    yield from map(statement, exact)
    if form.op == "cvt":
        integral = [v for v in form.sample(24) if any(kind[0] in "us" for kind in v.types)]
        yield from (statement(v, wider=True) for v in integral if "bf16" not in v.types)
    elif len(form.operands) > 2:
        chosen = [variant for variant in form.sample(1) if variant in exact]
        for variant in chosen[: 2 if form.op in ("set", "setp") else None]:
            source = Random(variant.mnemonic)
            count = 1 if len(variants) > 10 else 24 if len(chosen) == 1 else 6
            yield from (statement(variant, source) for _ in range(count))


def ballast(modifier: str, count: int = 64) -> str:
    """A kernel flushes subnormals if most of its instructions do, and each way has its own code."""
    return ".reg .f32 unused;\n" + f"add{modifier}.f32 unused, 1.0, 1.0;\n" * count


def cases():
    chosen = [form for form in forms.between("add", "cvt.pack") if form.op != "mov"]
    every = [statement for form in chosen for statement in of_form(form)]
    yield from statements.cases(every, prologue=ballast(""))
    affected = [s for s in every if any(kind in s.name for kind in (".f32", ".bf16", ".e4", ".e5"))]
    yield from statements.cases(affected, ".flushing", ballast(".ftz"))
