import codecs
import os
import subprocess
from pathlib import Path

from kernels import module

TEXT = module(["a=1", "b=2"])
COMMENTED = "// café, ½\n" + TEXT
VARIANTS = {
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "bom": codecs.BOM_UTF8 + TEXT.encode(),
    "nuls": TEXT.encode() + bytes(7),
    "no-newline": TEXT.rstrip().encode(),
    "latin-1": COMMENTED.encode("latin-1"),
    "utf-8": COMMENTED.encode(),
    "powershell": codecs.BOM_UTF16_LE + COMMENTED.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16-be": codecs.BOM_UTF16_BE + COMMENTED.encode("utf-16-be"),
}
ODD_NAMES = ["a b", "é", "-dash", "%s%n", "$(touch x)'\";`y`", "new\nline", os.fsdecode(b"\xe9")]


def compile_(path, **options):
    command = ["ptx2gcn", "-t", "gfx1100", "--emit=hsaco", "-o", "-", "--", path]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout


def compile_saved(name, data):
    Path(name).write_bytes(data)
    return compile_(name)


expected = compile_saved("clean.ptx", TEXT.encode())
assert expected.startswith(b"\x7fELF")
for name, data in VARIANTS.items():
    assert compile_saved(f"{name}.ptx", data) == expected, name
    assert compile_("-", input=data) == expected, f"{name} on standard input"
for name in ODD_NAMES:
    assert compile_saved(name, TEXT.encode()) == expected, name
assert compile_("/dev/stdin", input=TEXT.encode()) == expected

made = {"clean.ptx", *ODD_NAMES, *(f"{name}.ptx" for name in VARIANTS)}
assert set(os.listdir()) == made

summary = subprocess.check_output(["ptx2gcn", "precompile", "-t", "gfx1100", "."], text=True)
assert summary.startswith(f"{2 * len(made)} kernels compiled"), summary
