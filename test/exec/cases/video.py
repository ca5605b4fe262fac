"""The video instructions: every form, with random selectors, masks and negations."""

import forms
import statements
from forms import Variant
from statements import Statement
from values import Random

PARTS = ["", "", ".b0", ".b1", ".b2", ".b3", ".h0", ".h1"]


def scalar_operands(variant: Variant, source: Random) -> str:
    a, b = f"$0{source.pick(PARTS)}", f"$1{source.pick(PARTS)}"
    if variant.op == "vmad":
        negations = ["   ", "-  ", " - ", "-- ", "  -", "---"]
        signs = "   " if "po" in variant.words else source.pick(negations)
        return f"#0,{signs[0]}{a},{signs[1]}{b},{signs[2]}$2".replace(" ", "")
    if "?" not in variant.slots[3].marks:
        return f"#0,{a},{b},$2"
    part = source.pick(PARTS)
    return f"#0{part},{a},{b}{',$2' * bool(part)}"


def simd_operands(variant: Variant, source: Random) -> str:
    lanes = int(variant.op[-1])
    prefix = ".h" if lanes == 2 else ".b"
    bits = source.between(1, (1 << lanes) - 1)
    mask = "".join(str(lane) for lane in reversed(range(lanes)) if bits >> lane & 1)
    a, b = ("".join(str(source.below(2 * lanes)) for _ in range(lanes)) for _ in "ab")
    d, a, b = (prefix + digits if source.chance(60) else "" for digits in (mask, a, b))
    return f"#0{d},$0{a},$1{b},$2"


def of_variant(variant: Variant):
    source = Random(variant.mnemonic)
    choose = simd_operands if variant.op[-1] in "24" else scalar_operands
    choices = [choose(variant, source) for _ in range(3 if variant.op == "vmad" else 1)]
    if choose is scalar_operands:
        choices.append("#0,$0,$1" + ",$2" * ("?" not in variant.slots[3].marks))
    for operands in choices:
        text = f"{variant.mnemonic} {operands}"
        yield Statement(text, f"{text};", ["u32"] * 3, ["u32"])


def cases():
    variants = [variant for form in forms.between("vadd", "vavrg4") for variant in form.variants()]
    return statements.cases(s for variant in variants for s in of_variant(variant))
