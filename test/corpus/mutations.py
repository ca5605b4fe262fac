#!/usr/bin/env python3
"""Mutates the corpus's PTX at random, and compares our verdict on each mutant with that of ptxas.

A mutant keeps only one kernel of a small module. Verdicts of ptxas are cached in the build folder.
"""

import argparse
import dbm
import hashlib
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import corpus

LARGEST_SEED = 5000
TOKEN = re.compile(r'"[^"\n]*"|\.[A-Za-z][\w:]*|[%$A-Za-z_][\w$]*|\d[\w.]*|\S')
KERNEL = re.compile(r"^(?:\.\w+\s+)?\.entry\b.*?^\}", re.MULTILINE | re.DOTALL)
NUMBERS = ["0", "1", "3", "-1", "33", "256", "65536", "0xffffffff", "1.5", "0f3F800000"]


def seeds() -> list[list[str]]:
    """For each module, the small texts that keep one of its kernels."""
    modules = []
    for path in sorted(corpus.FOLDER.rglob("*.ptx")):
        text = re.sub(r"//.*", "", path.read_text(errors="replace"))
        kernels = KERNEL.findall(text)
        rest = KERNEL.sub("", text)
        texts = [re.sub(r"\n\s*\n", "\n", f"{rest}\n{kernel}\n") for kernel in kernels]
        modules.append([text for text in texts if len(text) <= LARGEST_SEED])
    return [texts for texts in modules if texts]


def kind(token: str) -> str:
    return "number" if token[0].isdigit() else "name" if token[0].isalpha() else token[0]


def mutate(text: str, other: str, source: random.Random) -> str:
    """Changes one line, token or character. `other` lends its lines and tokens."""
    way = source.choice(["line"] * 2 + ["token"] * 7 + ["character"])
    if way == "line":
        lines = text.splitlines(keepends=True)
        at, foreign = source.randrange(len(lines)), source.choice(other.splitlines(keepends=True))
        line = lines.pop(at)
        lines.insert(at, source.choice(["", line * 2, foreign + line]))
        if source.random() < 0.25:
            lines[at] = ""
            lines.insert(source.randrange(len(lines)), line)
        return "".join(lines)
    if way == "character":
        at = source.randrange(len(text))
        return text[:at] + source.choice(["", chr(source.randrange(32, 127))]) + text[at + 1 :]
    match = source.choice(list(TOKEN.finditer(text)))
    token, pool = match[0], TOKEN.findall(source.choice([text, other]))
    alike = NUMBERS if kind(token) == "number" else [t for t in pool if kind(t) == kind(token)]
    similar = source.choice(alike or pool)
    joined = token + ("" if similar[0] == "." else " ") + similar
    changed = source.choice([similar] * 5 + ["", joined, source.choice(pool)])
    return text[: match.start()] + changed + text[match.end() :]


def mutant(modules: list[list[str]], seed: int) -> str:
    source = random.Random(seed)
    text, other = (source.choice(source.choice(modules)) for _ in range(2))
    while (changed := mutate(text, other, source)) == text:
        pass
    return changed


def ask_ptxas(path: Path) -> str:
    """The first error, or nothing."""
    target = re.search(r"\.target\s+sm_(\d+a?)", path.read_text())
    arch = "90a" if target and target[1] == "90a" else "90"
    command = ["ptxas", "-O0", f"-arch=sm_{arch}", path, "-o", "/dev/null"]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    errors = re.findall(r"(?:error|fatal) *: (.*)", result.stderr)
    return (errors or ["it crashed"])[0] if result.returncode else ""


def judge(path: Path, theirs: str) -> tuple[str, str]:
    command = [corpus.BIN / "ptx2gcn", "-j1", "-t", "gfx1100", "--emit=llvm", "-o", "-", path]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    ours = result.stderr.partition("\n")[0]
    if result.returncode not in (0, 1) or "the compiler stopped" in ours or "LLVM" in ours:
        return "crashed", ours
    if result.returncode and not re.search(r":\d+:\d+: error: |is not PTX|no PTX", ours):
        return "unlocated", ours
    if bool(result.returncode) == bool(theirs):
        return ("both reject" if theirs else "both accept"), ""
    if "supported" in ours:
        return "unsupported", ours
    return ("only ptxas rejects", theirs) if theirs else ("only we reject", ours)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--first", type=int, default=0, help="the first mutant's seed")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write the disputed mutants here")
    parser.add_argument("-j", "--jobs", type=int, default=corpus.PROCESSORS)
    options = parser.parse_args()
    modules, totals = seeds(), Counter()
    with (
        tempfile.TemporaryDirectory() as folder,
        dbm.open(str(corpus.BIN.parent / "ptxas-verdicts"), "c") as cache,
        ThreadPoolExecutor(options.jobs) as pool,
    ):

        def check(seed: int, text: str, cached: bytes | None) -> tuple[str, str, str]:
            path = Path(folder, f"{seed}.ptx")
            path.write_text(text)
            theirs = ask_ptxas(path) if cached is None else cached.decode()
            return theirs, *judge(path, theirs)

        numbers = range(options.first, options.first + options.count)
        texts = [mutant(modules, seed) for seed in numbers]
        keys = [hashlib.sha256(text.encode()).digest() for text in texts]
        results = pool.map(check, numbers, texts, [cache.get(key) for key in keys])
        for seed, text, key, (theirs, verdict, why) in zip(
            numbers, texts, keys, results, strict=True
        ):
            cache[key] = theirs
            totals[verdict] += 1
            if not verdict.startswith("both"):
                print(f"{seed}: {verdict}: {why.replace(folder + '/', '')}", flush=True)
                if options.keep:
                    (options.keep / f"{seed}.ptx").write_text(text)
    agreed = totals["both accept"] + totals["both reject"]
    share = agreed / (options.count - totals["unsupported"])
    print(
        f"{share:.2%} agree;", ", ".join(f"{count} {name}" for name, count in totals.most_common())
    )
    return int(share < 0.99 or totals["crashed"] + totals["unlocated"] > 0)


if __name__ == "__main__":
    sys.exit(main())
