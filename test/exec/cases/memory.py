"""Loads, stores and atomics of every type in every space. Each thread has 16 bytes of its own."""

import re

import forms
import statements
from cases.arithmetic import ballast
from forms import Form, Variant, type_bits
from statements import BLOCK, Statement, register_bits
from values import Random

# Each space's cell, by its own address and by its generic one.
PROLOGUE = f""".shared .align 16 .b8 shared_cells[{16 * BLOCK}];
.local .align 16 .b8 local_cells[32];
.reg .b64 global_cell, shared_cell, local_cell, global_generic, shared_generic, local_generic, hint;
mov.u64 global_cell, global_cells; mad.wide.u32 global_cell, row, 16, global_cell;
mov.u64 shared_cell, shared_cells; mad.wide.u32 shared_cell, thread, 16, shared_cell;
and.b32 word, thread, 1; mov.u64 local_cell, local_cells;
mad.wide.u32 local_cell, word, 16, local_cell;
cvta.global.u64 global_generic, global_cell;
cvta.shared.u64 shared_generic, shared_cell;
cvta.local.u64 local_generic, local_cell;
createpolicy.fractional.L2::evict_last.b64 hint, 0.5;
"""
CELLS = f".global .align 16 .b8 global_cells[{16 * statements.ROWS}];\n"


def named_space(variant: Variant) -> str | None:
    match = re.search(r"\.(global|shared|local|const|param)", variant.mnemonic)
    return match and match[1]


def places(variant: Variant) -> list[tuple[str, str]]:
    """The spaces that the instruction can reach, each with the register that addresses it."""
    if space := named_space(variant):
        return [(space, f"{space}_cell")]
    is_atomic = variant.op in ("atom", "red")
    if re.search("mmio|L[12]::", variant.mnemonic) or is_atomic and variant.vector > 1:
        spaces = ["global"]
    elif is_atomic or re.search("relaxed|acquire|release|volatile", variant.mnemonic):
        spaces = ["global", "shared"]
    else:
        spaces = ["global", "shared", "local"]
    return [(space, f"{space}_generic") for space in spaces]


def listed(registers: list[str]) -> str:
    return f"{{{', '.join(registers)}}}" if len(registers) > 1 else registers[0]


def numbered(sign: str, first: int, count: int) -> list[str]:
    return [f"{sign}{first + i}" for i in range(count)]


def hint(variant: Variant) -> str:
    return ", hint" * ("L2::cache_hint" in variant.words)


def transfer(variant: Variant, space: str, address: str) -> Statement:
    """Narrow values go to and from wider registers, at the end of the cell."""
    kind, count = variant.types[0], variant.vector
    size, source = count * type_bits()[kind] // 8, Random(variant.mnemonic)
    if kind[0] != "f" and type_bits()[kind] < 64:
        kind = f"b{source.pick([bits for bits in (16, 32, 64) if bits >= type_bits()[kind]])}"
    name, at = f"{variant.mnemonic} {space}", f"[{address} + {16 - size}]"
    fill = f"st.{space}.v2.b64 [{space}_cell], {{$0, $1}};"
    check = f"ld.{space}.v2.b64 {{#0, #1}}, [{space}_cell];"
    if kind == "b128" and variant.op == "st":
        text = f".reg .b128 q; mov.b128 q, {{$1, $0}}; {variant.mnemonic} {at}, q{hint(variant)};"
        return Statement(name, fill + text + check, ["u64"] * 2, ["u64"] * 2)
    if kind == "b128":
        text = f".reg .b128 q; {variant.mnemonic} q, {at}{hint(variant)}; mov.b128 {{#0, #1}}, q;"
        return Statement(name, fill + text, ["u64"] * 2, ["u64"] * 2)
    bits = [f"b{register_bits(kind)}"] * count
    if variant.op == "st":
        text = f"{variant.mnemonic} {at}, {listed(numbered('$', 2, count))}{hint(variant)};"
        return Statement(name, fill + text + check, ["u64", "u64", *bits], ["u64"] * 2)
    text = f"{variant.mnemonic} {listed(numbered('#', 0, count))}, {at}{hint(variant)};"
    return Statement(name, fill + text, ["u64"] * 2, bits)


def read_only(variant: Variant) -> Statement:
    """These may not see the kernel's own stores, so they read its inputs."""
    result = transfer(variant, "global", "at")
    step = "0" if variant.op == "ldu" else "row"
    start = f"and.b32 word, {step}, 511; mad.wide.u32 at, word, 16, from;"
    result.text = start + result.text.split(";", 1)[1]
    return result


def atomic(variant: Variant, space: str, address: str) -> Statement:
    """Gives what the cell holds afterwards, then what it held before."""
    kind, count, cell = variant.types[0], variant.vector, f"[{space}_cell]"
    name, bits = f"{variant.mnemonic} {space}", type_bits()[kind]
    if bits == 128:
        operands = "q, r" if "cas" in variant.words else "r"
        text = f""".reg .b128 q, r; st.{space}.v2.b64 {cell}, {{$0, $0}}; mov.b128 q, {{$0, $1}};
            mov.b128 r, {{$2, $1}}; {variant.mnemonic} q, [{address}], {operands}{hint(variant)};
            mov.b128 {{#2, #3}}, q; ld.{space}.v2.b64 {{#0, #1}}, {cell};"""
        return Statement(name, text, ["u64"] * 3, ["u64"] * 4)
    elements = [f"[{space}_cell + {bits // 8 * i}]" for i in range(count)]
    operands = (
        "$1, $2" if "cas" in variant.words else listed([f"${1 + i % 2}" for i in range(count)])
    )
    old = f"{listed(numbered('#', count, count))}, " * (variant.op == "atom")
    lines = [f"st.{space}.b{bits} {at}, ${2 * (i // 2 % 2)};" for i, at in enumerate(elements)]
    lines += [f"{variant.mnemonic} {old}[{address}], {operands}{hint(variant)};"]
    lines += [f"ld.{space}.b{bits} #{i}, {at};" for i, at in enumerate(elements)]
    return Statement(name, " ".join(lines), [kind] * 3, [kind] * count * (2 if old else 1))


def is_valid(variant: Variant) -> bool:
    fits = variant.vector * type_bits()[variant.types[0]] <= 128
    is_later = ".volatile.local" in variant.mnemonic  # came with PTX 9.1
    return fits and not is_later and named_space(variant) not in ("const", "param")


def chosen_variants(form: Form) -> list[Variant]:
    """Each type, operation and space, with the other modifiers at random; few with a hint."""
    kinds = {}
    for variant in filter(is_valid, form.sample(1500)):
        operation = re.findall(r"\.(and|x?or|inc|dec|add|min|max|exch|cas)\b", variant.mnemonic)
        kinds.setdefault(
            (*operation, variant.vector, *variant.types, named_space(variant)), variant
        )
    is_main = form.op in ("atom", "red") or form is forms.table()[form.op][0]
    return list(kinds.values())[: None if is_main and "L2::cache_hint" not in form.modifiers else 6]


def of_variant(variant: Variant) -> list[Statement]:
    if variant.op == "ldu" or "nc" in variant.words:
        return [read_only(variant)]
    make = atomic if variant.op in ("atom", "red") else transfer
    return [make(variant, *place) for place in places(variant)]


def cases():
    variants = [v for form in forms.between("ld", "red") for v in chosen_variants(form)]
    every = [statement for variant in variants for statement in of_variant(variant)]
    singles = [s for s in every if re.match(r"(atom|red).*\.(f32|bf16)", s.name)]
    for case in [
        *statements.cases(every, "", PROLOGUE + ballast("")),
        *statements.cases(singles, ".flushing", PROLOGUE + ballast(".ftz")),
    ]:
        case.sources = [case.sources[0].replace(".entry", CELLS + ".entry")]
        yield case
