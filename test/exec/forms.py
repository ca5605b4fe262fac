"""The instruction table, lib/ptx/ops.def, which also explains the notation of forms."""

import itertools
import re
import subprocess
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

LIB = Path(__file__).resolve().parents[2] / "lib"


@dataclass
class Slot:
    kind: str
    marks: str


@dataclass
class Variant:
    """One choice among a form's modifiers."""

    op: str
    words: list[str]
    slots: list[Slot]

    @property
    def mnemonic(self) -> str:
        return ".".join([self.op, *self.words])

    @property
    def types(self) -> list[str]:
        return [word for word in self.words if word in type_bits()]

    @property
    def vector(self) -> int:
        return next((int(word[1]) for word in self.words if re.fullmatch(r"v\d", word)), 1)


@dataclass
class Form:
    op: str
    lowest_sm: int
    modifiers: list[str]
    operands: list[str]

    def choices(self) -> list[list[str]]:
        return [group.rstrip("?").split("|") + [""] * ("?" in group) for group in self.modifiers]

    def variant(self, words: list[str]) -> Variant:
        variant = Variant(self.op, [word for word in words if word], [])
        named = dict(zip("TUV", variant.types, strict=False))
        if "wide" in words:
            named["W"] = f"{named['T'][0]}{2 * type_bits()[named['T']]}"
        for operand in self.operands:
            kind = re.sub(r"[\W_]", "", operand)
            variant.slots.append(Slot(named.get(kind, kind), re.sub(r"[^\W_]", "", operand)))
        return variant

    def variants(self) -> list[Variant]:
        return [self.variant(words) for words in itertools.product(*self.choices())]

    def sample(self, count: int) -> list[Variant]:
        """At least `count` variants, and each word in one. A new word leaves most as they were."""
        chosen, seen = [], set()
        for variant in sorted(self.variants(), key=lambda v: zlib.crc32(v.mnemonic.encode())):
            if len(chosen) < count or not seen.issuperset(variant.words):
                chosen.append(variant)
                seen.update(variant.words)
        return chosen


@cache
def type_bits() -> dict[str, int]:
    text = (LIB / "ptx/words.def").read_text()
    return {name: int(bits) for name, bits in re.findall(r"TYPE\((\w+), (\d+)", text)}


@cache
def table() -> dict[str, list[Form]]:
    """Each mnemonic's forms, in the table's order."""
    row = "OP(identifier, mnemonic, traits, lowering, forms)=@ mnemonic @ forms"
    command = ["cc", "-E", "-P", "-x", "c", f"-D{row}", f"-I{LIB}", LIB / "ptx/ops.def"]
    parts = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split("@")
    strings = ["".join(re.findall(r'"(.*?)"', part)) for part in parts[1:]]
    return {
        op: [
            Form(op, int(sm), modifiers.split(), operands.split())
            for sm, modifiers, operands in re.findall(r"(\d+)(.*?);(.*?)\\n", forms)
        ]
        for op, forms in zip(strings[::2], strings[1::2], strict=True)
    }


def between(first: str, last: str) -> list[Form]:
    ops = list(table())
    return [form for op in ops[ops.index(first) : ops.index(last) + 1] for form in table()[op]]
