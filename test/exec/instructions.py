#!/usr/bin/env python3
"""Prints docs/instructions.md, from the instruction table and the list of special registers."""

import re
import textwrap

import forms

INTRODUCTION = """# Instructions

<!-- Written by test/exec/instructions.py from lib/ptx/ops.def. -->

The forms below are translated for every supported GPU. `a|b` is a choice, `{}` marks what is
optional, and the number is the lowest `.target` that has the form. `bar` stands for
`barrier.aligned`. [Differences](differences.md) lists where results can differ from NVIDIA's.

| Instruction | Modifiers and types | sm |
| --- | --- | --- |"""

NUMBERED = {"envreg": "`%envregN`", "pm": "`%pmN`", "pm_64": "`%pmN_64`"}

REFUSED = """
## Refused

These get an error that names them. An instruction that came after sm_90 is reported as unknown; a
module for a later `.target` compiles if it has none.

| Feature | Mnemonics that contain |
| --- | --- |"""

ALSO_REFUSED = """
So do device-side launch, cluster directives and registers, `.texref`, `.samplerref` and `.surfref`
variables, vector registers as parameters, and 32-bit addressing. Cubemap, mipmapped and
multisampled textures are refused too."""


def spell(group: str) -> str:
    words = "\\|".join(f".{word}" for word in group.rstrip("?").split("|"))
    return f"{{{words}}}" if group.endswith("?") else words


def main() -> None:
    print(INTRODUCTION)
    for op, rows in forms.table().items():
        for index, form in enumerate(rows):
            name, modifiers = f"`{op}`" * (not index), " ".join(map(spell, form.modifiers))
            print(f"| {name} | {modifiers and f'`{modifiers}`'} | {max(form.lowest_sm, 20)} |")
    specials = re.findall(r"SPECIAL\((\w+), \d", (forms.LIB / "ptx/specials.def").read_text())
    print("\n## Special registers\n")
    names = (NUMBERED.get(name, f"`%{name}`") for name in specials)
    print(textwrap.fill(", ".join(names), 100))
    print(REFUSED)
    features = {}
    for part, feature in re.findall(
        r'\{"(.+)", "(.+)"\},', (forms.LIB / "ptx/opcode.c").read_text()
    ):
        features.setdefault(feature, []).append(f"`{part}`")
    for feature, parts in features.items():
        print(f"| {feature.capitalize()} | {', '.join(parts)} |")
    print(ALSO_REFUSED)


if __name__ == "__main__":
    main()
