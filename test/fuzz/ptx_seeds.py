#!/usr/bin/env python3
"""usage: ptx_seeds.py FOLDER DICTIONARY

Writes small inputs for the PTX fuzzer: a kernel for each form of the instruction table, and each
kernel of the tests on its own. The dictionary holds the table's words.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(TESTS / "exec"))

import forms  # noqa: E402
from cases import matrix, rewrites, surface, texture  # noqa: E402

LARGEST = 2500
FUNCTION = re.compile(
    r"^(?:\.\w+ )?\.(entry|func)\s+(?:\(.*?\)\s*)?(\w+)[^;]*?\{.*?^\}\n", re.M | re.S
)
REGISTERS = {1: "p", 8: "h", 16: "h", 32: "r", 64: "d", 128: "q"}
# All forms share these names, so the lines of one seed are valid in any other.
FRAME = """.version 9.0
.target sm_90
.address_size 64
.global .u32 g[4] = {1, 2};
.entry k(.param .u64 a)
{
.reg .pred p<4>; .reg .b16 h<8>; .reg .b32 r<8>; .reg .b64 d<8>; .reg .b128 q<4>;
.shared .align 16 .b8 s[64]; .local .u32 l[4];
ld.param.u64 d0, [a];
mov.u32 r2, %tid.x;
L0:
STATEMENT
L1:
st.u32 [d0], r1;
}
"""
OTHER_STATEMENTS = [
    "setp.lt.u32 p1, r1, r2;\n@p1 bra L0;",
    "setp.eq.u32 p1, r2, 0;\n@!p1 bra L1;",
    "T: .branchtargets L0, L1;\nbrx.idx r2, T;",
    "ld.volatile.u32 r1, [d0+4];\nsetp.ne.u32 p1, r1, 0;\n@p1 bra L0;",
    "mov.b64 {r1, r2}, d0;\nmov.b64 d1, {r2, r1};",
    "mov.u64 d1, g;\nmov.u32 r3, s;\ncvta.local.u64 d2, l;",
    "ld.shared.u32 r1, [s+8];\nst.local.u32 [l+4], r1;\nld.global.u32 r3, [g];",
    "{ .reg .v2 .b32 v;\nmov.b32 v.x, (1 ? 2 << 3 : ~(.u64) 4 % 5);\nst.v2.b32 [d0], v; }",
]


def operand(slot: forms.Slot, variant: forms.Variant, place: int) -> str:
    if "[" in slot.marks:
        return "[d0]"
    if slot.kind == "label":
        return "L1"
    if "#" in slot.marks:
        return "4"
    letter = REGISTERS.get(forms.type_bits().get(slot.kind, 32), "r")
    if "*" in slot.marks and variant.vector > 1:
        return "{" + ", ".join(f"{letter}{i}" for i in range(variant.vector)) + "}"
    return f"{letter}{(place + 1) % 4}"


def table_statements() -> Iterator[str]:
    for rows in forms.table().values():
        for form in rows:
            variant = form.sample(1)[0]
            slots = [s for s in variant.slots if s.kind != "cc" and "|" not in s.marks]
            if not any("{" in slot.marks for slot in slots):
                operands = (operand(slot, variant, place) for place, slot in enumerate(slots))
                yield f"{variant.mnemonic} {', '.join(operands)};"


def single_kernels(text: str) -> Iterator[str]:
    """The module once for each kernel, with only the functions that it names."""
    text = re.sub(r"\n\s+", "\n", re.sub(r"//.*", "", text))
    functions = {match[2]: match for match in FUNCTION.finditer(text)}
    for kernel in (name for name, match in functions.items() if match[1] == "entry"):
        kept = [kernel]
        for name in kept:
            kept += sorted((functions.keys() & re.findall(r"\w+", functions[name][0])) - {*kept})
        yield FUNCTION.sub(lambda match, kept=kept: match[0] * (match[2] in kept), text)


def seeds() -> Iterator[str]:
    for statement in [*table_statements(), *OTHER_STATEMENTS]:
        yield FRAME.replace("STATEMENT", statement)
    for group in (matrix, rewrites, surface, texture):
        yield from (case.sources[0] for case in list(group.cases())[::2])
    for path in sorted(TESTS.rglob("*.ptx")):
        yield from single_kernels(path.read_text())


def words() -> set[str]:
    modifiers = {
        f".{word}"
        for rows in forms.table().values()
        for form in rows
        for choices in form.choices()
        for word in choices
    }
    named = re.findall(r"\bWORD\((\w+)", (forms.LIB / "ptx/words.def").read_text())
    specials = re.findall(r"SPECIAL\((\w+)", (forms.LIB / "ptx/specials.def").read_text())
    constants = ["0f7FC00000", "0d3FF0000000000000", "0xffffffff", "-1", "1.5e3", "WARP_SZ"]
    return {*forms.table(), *modifiers, *constants, *(f".{word}" for word in named)} | {
        f"%{name}" for name in specials
    }


def main() -> None:
    folder, dictionary = map(Path, sys.argv[1:])
    for number, text in enumerate(text for text in seeds() if len(text) <= LARGEST):
        (folder / f"{number}.ptx").write_text(text)
    dictionary.write_text("".join(f'"{word}"\n' for word in sorted(words())))


if __name__ == "__main__":
    main()
