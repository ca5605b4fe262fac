"""Prints the forms of the instruction table that no PTX file in a folder uses."""

import re
import sys
from pathlib import Path

import forms


def fits(form: forms.Form, words: list[str]) -> bool:
    left = list(words)
    for choices in form.choices():
        word = next((word for word in left if word in choices), "")
        if word not in choices:
            return False
        if word:
            left.remove(word)
    return not left


def main() -> None:
    text = "".join(path.read_text() for path in Path(sys.argv[1]).glob("*.ptx"))
    used = {
        re.sub(r"^bar\.(?!warp)", "barrier.", name) for name in re.findall(r"[a-z][\w.:]*", text)
    }
    for op, rows in forms.table().items():
        modifiers = [
            name.split(".")[op.count(".") + 1 :] for name in used if f"{name}.".startswith(f"{op}.")
        ]
        for form in rows:
            if not any(fits(form, words) for words in modifiers):
                print("unused:", op, *form.modifiers)


main()
