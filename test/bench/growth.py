"""Shows how time and memory grow when a kernel, or with --module a module, grows tenfold."""

import argparse
import re
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from common.measure import PTX2GCN, best, heading, megabytes, row

HEAD = """.version 8.0
.target sm_80
.address_size 64
.visible .entry grown(.param .u64 data)
{{
.reg .pred %p<{count}>;
.reg .b32 %t, %r<{count}>;
.reg .b64 %base, %own;
ld.param.u64 %base, [data];
mov.u32 %t, %tid.x;
mad.wide.u32 %own, %t, 4, %base;
ld.global.u32 %r0, [%own];
"""


def statements(count: int) -> Iterator[str]:
    """One block of arithmetic, loads and stores."""
    for i in range(1, count):
        yield f"ld.global.u32 %r{i}, [%own+{4096 * i}];"
        yield f"mad.lo.u32 %r{i}, %r{i}, %r{i - 1}, {i};"
        yield f"xor.b32 %r{i}, %r{i}, %t;"
        yield f"st.global.u32 [%own+{4096 * i + 2048}], %r{i};"


def branches(count: int) -> Iterator[str]:
    """Divergent branches in a row."""
    for i in range(1, count):
        yield f"setp.lt.u32 %p{i}, %r{i - 1}, {i * 7919}; @%p{i} bra ELSE{i};"
        yield f"mad.lo.u32 %r{i}, %r{i - 1}, {i}, 3;"
        yield f"st.global.u32 [%own+{4096 * i}], %r{i}; bra JOIN{i};"
        yield f"ELSE{i}: xor.b32 %r{i}, %r{i - 1}, {31 * i};"
        yield f"JOIN{i}:"


def loops(count: int) -> Iterator[str]:
    """Divergent loops in a row."""
    for i in range(1, count):
        yield "mov.u32 %t, 0;"
        yield f"LOOP{i}: mad.lo.u32 %r0, %r0, {i}, %t; add.u32 %t, %t, 1;"
        yield f"setp.lt.u32 %p{i}, %t, %r0; @%p{i} bra LOOP{i};"
    yield "st.global.u32 [%own], %r0;"


def exits(count: int) -> Iterator[str]:
    """Divergent branches, each nested in the one before."""
    for i in range(1, count):
        yield f"mad.lo.u32 %r0, %r0, {i * i}, %t; st.global.u32 [%own+{4096 * i}], %r0;"
        yield f"setp.eq.u32 %p{i}, %r0, {i}; @%p{i} bra END;"
    yield "END: st.global.u32 [%own], %r0;"


def registers(count: int) -> Iterator[str]:
    """Values that are all live at once."""
    for i in range(1, count):
        yield f"ld.volatile.global.u32 %r{i}, [%own+{4096 * i}];"
    for i in range(1, count):
        yield f"mad.lo.u32 %r0, %r0, %r{count - i}, %r{i};"
    yield "st.global.u32 [%own], %r0;"


def kernel(body, count: int, factor: int) -> str:
    return HEAD.format(count=factor * count) + "\n".join(body(factor * count)) + "\nret;\n}\n"


def multiplied(module: Path, factor: int) -> str:
    """Each copy of a kernel has a statement of its own, so that none is compiled only once."""

    def copies(found: re.Match) -> str:
        head, rest, body = found.groups()
        return "\n".join(
            f"{head}_{n}{rest} .reg .b32 %copy; mov.u32 %copy, {n};{body}" for n in range(factor)
        )

    entry = r"^((?:\.\w+ )?\.entry \w+)(.*?^\{)(.*?\n\n\}\n)"
    return re.sub(entry, copies, module.read_text(), flags=re.DOTALL | re.MULTILINE)


def write(path: Path, make, factor: int) -> int:
    return path.write_text(make(factor))


def compare(name: str, make, target: str, runs: int) -> None:
    """Another process makes the texts, since a child's peak memory starts from its parent's."""
    costs, lengths = [], []
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as writer:
        ptx, output = Path(folder, "grown.ptx"), Path(folder, "grown.fatbin")
        for factor in (1, 10):
            lengths.append(writer.submit(write, ptx, make, factor).result())
            costs.append(best(runs, [PTX2GCN, "-q", "-t", target, "-j1", "-o", output, ptx]))
    small, large = costs
    times = f"{small.cpu:.2f}", f"{large.cpu:.2f}", f"{large.cpu / small.cpu:.1f}x"
    sizes = megabytes(small.memory), megabytes(large.memory)
    row(name, f"{lengths[1] / lengths[0]:.1f}x", *times, *sizes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", default="gfx1100")
    parser.add_argument("--count", type=int, default=1000, help="the smaller kernel's size")
    parser.add_argument("--module", type=Path, help="a PTX file as nvcc writes it")
    args = parser.parse_args()
    heading("What grows", "Text", "Small, s", "Large, s", "Time", "Small, MB", "Large, MB")
    if args.module:
        compare("kernels", partial(multiplied, args.module), args.target, runs=1)
        return
    for body in (statements, branches, loops, exits, registers):
        compare(body.__name__, partial(kernel, body, args.count), args.target, runs=2)


if __name__ == "__main__":
    main()
