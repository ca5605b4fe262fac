"""same_as_lld.py OURS THEIRS: checks that two links of one object mean the same.

Addresses differ between the two, so each is compared as a symbol and an offset.
"""

import json
import re
import subprocess
import sys


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


class Linked:
    def __init__(self, path, kernel):
        self.path = path
        options = ["--elf-output-style=JSON", "-hlSrs", "--expand-relocs"]
        (self.elf,) = json.loads(run("llvm-readobj", *options, path))
        self.symbols = {
            s["Name"]["Name"].replace(kernel, "kernel"): (s["Value"], s["Size"])
            for s in (entry["Symbol"] for entry in self.elf["Symbols"])
        }

    def name(self, address):
        for name in ["kernel", "helper", "table", "addresses", "ptx2gcn.imports", "counter"]:
            start, size = self.symbols[name]
            if start <= address < start + size:
                return f"{name}+{address - start}"
        return None

    def read(self, address, size):
        for section in (entry["Section"] for entry in self.elf["Sections"]):
            if 0 <= address - section["Address"] < section["Size"] and section["Address"]:
                with open(self.path, "rb") as file:
                    file.seek(section["Offset"] + address - section["Address"])
                    return file.read(size)
        raise LookupError(address)

    def header(self):
        header = self.elf["ElfHeader"]
        return [header[key] for key in ["Ident", "Type", "Machine", "Flags"]]

    def descriptor(self, name="kernel.kd"):
        address = self.symbols[name][0]
        raw = self.read(address, 64)
        entry = address + int.from_bytes(raw[16:24], "little", signed=True)
        return address % 64, raw[:16], self.name(entry), entry % 256, raw[24:]

    def code(self):
        """Instructions, with each 64-bit offset from s_getpc_b64 turned into what it reaches."""
        lines = []
        for name in ["helper", "kernel"]:
            start, size = self.symbols[name]
            limits = [f"--start-address={start}", f"--stop-address={start + size}"]
            lines += re.findall(
                r"\t(.*?) *// (\w+):", run("llvm-objdump", "-d", *limits, self.path)
            )
        result, base, low = [], None, None
        for text, address in lines:
            if text.startswith("s_getpc_b64"):
                base = int(address, 16) + 4
            elif base and re.match(r"s_add\w*_u32", text):
                literal = int.from_bytes(self.read(int(address, 16) + 4, 4), "little")
                if low is None:
                    low = literal
                    continue
                text = self.name((base + low + (literal << 32)) % 2**64)
                assert text, "an offset reaches no symbol"
                base = low = None
            result.append(text)
        assert "ptx2gcn.imports+0" in result and "helper+0" in result
        return result

    def relocations(self):
        entries = [
            r["Relocation"] for section in self.elf["Relocations"] for r in section["Relocs"]
        ]
        named = [(self.name(r["Offset"]), r["Type"], self.name(r["Addend"])) for r in entries]
        return sorted((entry for entry in named if entry[0]), key=str)

    def permissions(self):
        loads = [entry["ProgramHeader"] for entry in self.elf["ProgramHeaders"]]
        return {
            name: [
                (load["Flags"]["Value"], (load["VirtualAddress"] - load["Offset"]) % 4096)
                for load in loads
                if load["Type"]["Name"] == "PT_LOAD"
                and 0 <= self.symbols[name][0] - load["VirtualAddress"] < load["MemSize"]
            ]
            for name in ["kernel", "kernel.kd", "table", "counter", "zeros"]
        }


ours, theirs = Linked(sys.argv[1], "gamma"), Linked(sys.argv[2], "kernel")
for view in [Linked.header, Linked.descriptor, Linked.code, Linked.relocations, Linked.permissions]:
    if view(ours) != view(theirs):
        sys.exit(f"{view.__name__} differs:\n{view(ours)}\n{view(theirs)}")
assert ours.descriptor("alpha.kd") == theirs.descriptor(), "a kernel that shares the code differs"
