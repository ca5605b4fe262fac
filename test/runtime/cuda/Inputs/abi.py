"""usage: abi.py ROOT INCLUDE_FOLDER

Compares our declarations of CUDA's APIs with NVIDIA's headers of CUDA 11, 12 or 13: constants, the
offsets and sizes of fields, and how each function's parameters are passed.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

ROOT, THEIRS = map(Path, sys.argv[1:])
VERSION = re.search(r"define CUDA_VERSION +(\d+)", (THEIRS / "cuda.h").read_text())[1]
MAJOR = int(VERSION) // 1000
OUR_FLAGS = [f"-I{ROOT / part}" for part in ("runtime", "lib", "include")] + [
    f"-DCUDART_MAJOR={MAJOR}"
]
OUR_HEADERS = '#include "cuda/api.h"\n#include "cudart/types.h"\n'
THEIR_HEADERS = "#include <cuda.h>\n#include <cuda_runtime_api.h>\n"
# We read and write only the start of these.
SHORTER = {"struct cudaPointerAttributes", "struct cudaResourceDesc", "struct cudaTextureDesc"}


def clang(source, *flags):
    command = ["clang", "-x", "c", "-w", "-", "-o", "-", *flags]
    return subprocess.run(command, input=source, text=True, capture_output=True, check=True).stdout


def fields(record, prefix=""):
    nested = None
    for node in record.get("inner", []):
        if node["kind"] == "RecordDecl":
            nested = node
        elif node["kind"] == "FieldDecl":
            if not re.search("padding|reserved", node["name"]) and not nested:
                yield prefix + node["name"]
            yield from fields(nested or {}, f"{prefix}{node['name']}.")
            nested = None


def expressions(text):
    """Those about our declarations whose names occur in `text`."""
    tree = json.loads(clang(OUR_HEADERS, *OUR_FLAGS, "-fsyntax-only", "-Xclang", "-ast-dump=json"))
    known = set(re.findall(r"\w+", text))
    for node, following in zip(tree["inner"], [*tree["inner"][1:], {}], strict=True):
        if node["kind"] == "EnumDecl":
            names = (item["name"] for item in node["inner"] if "name" in item)
            yield from (name for name in names if re.match("CU|cuda", name) and name in known)
        elif node["kind"] == "RecordDecl" and node.get("completeDefinition"):
            name = f"struct {node['name']}" if "name" in node else following.get("name", "")
            if re.match("CU|cuda|struct cuda", name) and name.split()[-1] in known:
                yield from [f"sizeof({name})"] * (name not in SHORTER)
                for field in fields(node):
                    yield f"__builtin_offsetof({name}, {field})"
                    yield f"sizeof((({name} *)0)->{field})"


def evaluate(headers, flags, asked):
    source = headers + "".join(f"long v{i} = {text};\n" for i, text in enumerate(asked))
    return re.findall(r"global i64 (-?\d+)", clang(source, *flags, "-S", "-emit-llvm"))


def signatures(ir):
    """A pointer is passed as a 64-bit integer is."""
    found = re.findall(r"^(?:declare|define) .*?@(cu\w+)\((.*)\)", ir, re.MULTILINE)
    kind = r"byval|\bptr\b|\bi\d+\b|float"
    return {name: [k.replace("ptr", "i64") for k in re.findall(kind, text)] for name, text in found}


def referring_to(text):
    names = set(
        re.findall(r"^(?:extern )?(?:CUresult|cudaError_t) (cu\w+) ?\(", text, re.MULTILINE)
    )
    return f"void *all[] = {{{', '.join(sorted(names))}}};"


def main():
    their_flags = [f"-I{THEIRS}"]
    text = re.sub(r"__attribute__\(\(.*?\)\)| +(?= )", "", clang(THEIR_HEADERS, *their_flags, "-E"))
    text = re.sub(" +", " ", text)
    asked = list(expressions(text))
    ours, theirs = (
        evaluate(OUR_HEADERS, OUR_FLAGS, asked),
        evaluate(THEIR_HEADERS, their_flags, asked),
    )
    wrong = [f"{a} is {b}, not {c}" for a, b, c in zip(asked, ours, theirs, strict=True) if b != c]

    sources = "".join(f'#include "{path}"\n' for path in [ROOT / "runtime/cuda/api.h"])
    our_functions = signatures(
        clang(
            sources + referring_to(clang(sources, *OUR_FLAGS, "-E")), *OUR_FLAGS, "-S", "-emit-llvm"
        )
    )
    for path in (ROOT / "runtime/cudart").glob("*.c"):
        our_functions |= signatures(clang(path.read_text(), *OUR_FLAGS, "-S", "-emit-llvm"))
    their_functions = signatures(
        clang(THEIR_HEADERS + referring_to(text), *their_flags, "-S", "-emit-llvm")
    )
    for exports in ROOT.glob("runtime/cuda*/exports.txt"):
        words = re.sub("#.*", "", exports.read_text()).split()
        for new, _, old in (word.partition("=") for word in words):
            our_functions.setdefault(new, our_functions.get(old, []))
    # Ours may leave out parameters at the end.
    for name, kinds in their_functions.items():
        if name not in our_functions or kinds[: len(our_functions[name])] != our_functions[name]:
            wrong.append(f"{name} takes {our_functions.get(name)}, not {kinds}")

    print(*wrong, f"CUDA {MAJOR}: {len(asked)} values, {len(their_functions)} functions", sep="\n")
    return bool(wrong)


sys.exit(main())
