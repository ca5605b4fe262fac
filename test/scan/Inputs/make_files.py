"""make_files.py DIR: writes small files of every kind that holds PTX. Needs LLVM's tools."""

import os
import struct
import subprocess
import sys
from pathlib import Path

LZ4, ZSTD, ARCH_SPECIFIC = 0x2000, 0x8000, 0x100000


def ptx(target, name="k"):
    return f".version 7.8\n.target sm_{target}\n.address_size 64\n.entry {name}()\n{{\nret;\n}}\n"


def lz4(data):
    """One run of literals."""
    full, rest = divmod(len(data) - 15, 255)
    return b"\xf0" + b"\xff" * full + bytes([rest]) + data


def zstd(data):
    """One raw block."""
    block = (len(data) << 3 | 1).to_bytes(3, "little")
    return b"\x28\xb5\x2f\xfd\x20" + bytes([len(data)]) + block + data


def entry(sm, flags=0, name="k", kind=1, claimed=None):
    text = ptx(f"{sm}a" if flags & ARCH_SPECIFIC else sm, name).encode() + b"\0"
    stored = lz4(text) if flags & LZ4 else zstd(text) if flags & ZSTD else text
    sizes = (len(stored), claimed or len(text)) if stored != text else (0, 0)
    stored += bytes(-len(stored) % 8)
    fields = (kind, 0x101, 64, len(stored), sizes[0], 8, 7, sm, flags | 0x11, sizes[1])
    return struct.pack("<HHIQI4xHHI8xQ8xQ", *fields) + stored


def container(*entries):
    payload = b"".join(entries)
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(payload)) + payload


def overlapping_sections(count, contents):
    """A COFF object whose sections all lie in one place."""
    section = struct.pack("<8s8xII16x", b".nv_fatb", len(contents), 20 + 40 * count)
    return struct.pack("<HH16x", 0x8664, count) + section * count + contents


def run(command, source=None):
    subprocess.run(command.split(), input=source, text=True, check=True)


def assemble(triple, section, included, output):
    flags = "dr" if "windows" in triple else "a"
    source = f'.section {section},"{flags}"\n.p2align 3\n.incbin "{included}"\n'
    run(f"llvm-mc -filetype=obj -triple={triple} -o {output}", source)


os.makedirs(sys.argv[1], exist_ok=True)
os.chdir(sys.argv[1])
text = "// café\n" + ptx(80)
cubin = entry(80, kind=2)
files = {
    "plain.ptx": text.encode(),
    "bom.ptx": text.encode("utf-8-sig"),
    "nuls.ptx": text.encode() + bytes(5),
    "latin1.ptx": text.encode("latin-1"),
    "utf16.ptx": text.encode("utf-16"),
    "utf16be.ptx": ("\ufeff" + text).encode("utf-16-be"),
    "utf16-no-bom.ptx": text.encode("utf-16-le"),
    "plain.fatbin": container(cubin, entry(80, name="first")),
    "lz4.fatbin": container(entry(80, LZ4, "first")),
    "zstd.fatbin": container(entry(80, ZSTD, "second")),
    "versions.fatbin": container(entry(75), entry(120), entry(89), entry(80))
    + container(entry(90, ARCH_SPECIFIC), entry(90))
    + container(entry(90, ARCH_SPECIFIC), entry(80))
    + container(entry(120), entry(100, ARCH_SPECIFIC), entry(100))
    + container(entry(100), entry(90, ARCH_SPECIFIC)),
    "machine.fatbin": container(cubin),
    "mixed.fatbin": container(cubin) + container(entry(80)),
    "huge.fatbin": container(entry(80, ZSTD, claimed=1 << 40)),
    "inflated.fatbin": container(entry(80, LZ4, claimed=1 << 29)),
    "short.fatbin": container(entry(80, LZ4, claimed=200)),
    "truncated.fatbin": container(entry(80))[:-9],
    "overlap.obj": overlapping_sections(9, container(entry(80)) * 9),
    "binary": bytes(range(256)),
}
for name, contents in files.items():
    Path(name).write_bytes(contents)

LINUX, WINDOWS = "x86_64-linux-gnu", "x86_64-windows-msvc"
assemble(LINUX, ".nv_fatbin", "lz4.fatbin", "first.o")
assemble(LINUX, ".nv_fatbin", "zstd.fatbin", "an-object-with-a-long-name.o")
assemble(LINUX, "__nv_relfatbin", "zstd.fatbin", "rdc.o")
assemble(LINUX, ".nv_fatbin", "machine.fatbin", "machine.o")
assemble(LINUX, ".rodata", "binary", "host.o")
assemble(WINDOWS, ".nv_fatb", "lz4.fatbin", "first.obj")
assemble(WINDOWS, ".nv_fatb", "zstd.fatbin", "second.obj")
assemble(WINDOWS, "__nv_relfatbin", "zstd.fatbin", "rdc.obj")
OBJECTS = "first.o host.o an-object-with-a-long-name.o"
run(f"ld.lld -shared {OBJECTS} -o both.so")
run("ld.lld -shared first.o rdc.o machine.o -o rdc.so")
run(f"llvm-ar rc both.a {OBJECTS}")
run(f"llvm-ar rc --format=bsd bsd.a {OBJECTS}")
run(f"llvm-ar rc --thin thin.a {OBJECTS}")
run("llvm-lib /out:both.lib first.obj rdc.obj")
run("lld-link /dll /noentry /noimplib /out:both.dll first.obj second.obj")
