"""Operations across a warp: on all its lanes, on some, and on several groups at once."""

from collections.abc import Iterator

import forms
import statements
from statements import Statement

PROLOGUE = """.reg .b32 lane, some, quarter, parity, few;
.reg .pred always, among_some;
mov.u32 lane, %laneid;
setp.eq.u32 always, lane, lane;
shr.u32 some, row, 5; mad.lo.u32 some, some, 0x9e3779b1, 0x7f4a7c15;
shr.u32 word, some, lane; and.b32 word, word, 1; setp.ne.u32 among_some, word, 0;
and.b32 word, lane, 24; shl.b32 quarter, 0xff, word;
and.b32 word, lane, 1; shl.b32 parity, 0x55555555, word;
"""
MEMBERS = {"0xffffffff": "always", "some": "among_some", "quarter": "always", "parity": "always"}


def statement(name: str, text: str, inputs: list[str], outputs: list[str], mask: str) -> Statement:
    clear = "".join(
        f"mov.{'pred' if kind == 'pred' else 'b32'} #{i}, 0;" for i, kind in enumerate(outputs)
    )
    before, _, last = text.rpartition(";")
    body = f"{clear} {before}{';' * bool(before)} @!{MEMBERS[mask]} bra past; {last}, {mask}; past:"
    return Statement(f"{name} {mask}", body, inputs, outputs)


def shuffle(mode: str, lane: object, clamp: object, mask: str = "0xffffffff") -> Statement:
    text = f"mad.lo.u32 word, row, 65537, $0; shfl.sync.{mode}.b32 #0|#1, word, {lane}, {clamp}"
    return statement(f"shfl.{mode} {lane},{clamp}", text, ["u32"] * 3, ["u32", "pred"], mask)


def shuffles(mode: str) -> Iterator[Statement]:
    """A lane may only read from a member, which limits what partial masks can do."""
    end = 0 if mode == "up" else 31
    for width in (32, 16, 8, 4, 2):
        clamp = 32 - width << 8 | end
        distances = range(34) if width == 32 else (0, 1, 2, 3, 4, 7, 8, 15, 16, 17, 31)
        yield from (shuffle(mode, lane, clamp) for lane in [*distances, "$1"])
    for clamp in ("$2", 5, 20, 0x0A1F, 0x1503, 0x1F1F):
        yield from (shuffle(mode, lane, clamp) for lane in (1, 6, 16, "$1"))
    yield from (shuffle(mode, lane, 0x1800 | end, "quarter") for lane in (1, 3, 6))
    if mode != "idx":
        yield from (shuffle(mode, lane, end, "parity") for lane in (2, 6, 16))


def collectives(mask: str) -> Iterator[Statement]:
    # Each warp keeps other bits of the input, so that some agree throughout.
    narrow = "shr.u32 few, row, 5; and.b32 few, few, 7; and.b32 word, $0, few;"
    for mode, kind in (("all", "pred"), ("any", "pred"), ("uni", "pred"), ("ballot", "b32")):
        for sign in ("", "!"):
            text = f"{narrow} .reg .pred p; setp.ne.u32 p, word, 0; "
            text += f"vote.sync.{mode}.{kind} #0, {sign}p"
            yield statement(f"vote.{mode}{sign}", text, ["u32"], [kind], mask)
    for kind, value in (("b32", "word"), ("b64", "wide")):
        text = f"{narrow} .reg .b64 wide; mul.wide.u32 wide, word, 0x80000000;"
        any_text, all_text = f"match.any.sync.{kind} #0", f"match.all.sync.{kind} #0|#1"
        yield statement(f"match.any.{kind}", f"{text} {any_text}, {value}", ["u32"], ["u32"], mask)
        outputs = ["u32", "pred"]
        yield statement(f"match.all.{kind}", f"{text} {all_text}, {value}", ["u32"], outputs, mask)
    for variant in (v for form in forms.table()["redux"] for v in form.variants()):
        yield statement(variant.mnemonic, f"{variant.mnemonic} #0, $0", ["u32"], ["u32"], mask)
    yield statement("elect", "elect.sync #0|#1", ["u32"], ["u32", "pred"], mask)


def cases():
    every = [s for mode in ("up", "down", "bfly", "idx") for s in shuffles(mode)]
    every += sorted((s for mask in MEMBERS for s in collectives(mask)), key=lambda s: s.name)
    return statements.cases(every, prologue=PROLOGUE)
