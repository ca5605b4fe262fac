"""Shows how compile time grows when one kernel's statements, blocks or registers grow tenfold."""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from common.measure import PTX2GCN, heading, measure, row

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
        yield f"ld.global.u32 %r{i}, [%own+{4 * i}];"
        yield f"mad.lo.u32 %r{i}, %r{i}, %r{i - 1}, {i};"
        yield f"xor.b32 %r{i}, %r{i}, %t;"
        yield f"st.global.u32 [%own+{8 * i}], %r{i};"


def blocks(count: int) -> Iterator[str]:
    """Divergent branches in a row."""
    for i in range(1, count):
        yield f"mov.u32 %r{i}, %r{i - 1};"
        yield f"setp.lt.u32 %p{i}, %r{i}, {i * 7919};"
        yield f"@%p{i} bra SKIP{i};"
        yield f"ld.global.u32 %r{i}, [%own+{4 * i}];"
        yield f"st.global.u32 [%own+{8 * i}], %r{i - 1};"
        yield f"SKIP{i}:"


def registers(count: int) -> Iterator[str]:
    """Values that are all live across a barrier."""
    for i in range(1, count):
        yield f"ld.global.u32 %r{i}, [%own+{4 * i}];"
    yield "bar.sync 0;"
    for i in range(1, count):
        yield f"st.global.u32 [%own+{8 * i}], %r{count - i};"


def cpu_seconds(body: Callable[[int], Iterator[str]], count: int, target: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        ptx = Path(folder, "grown.ptx")
        ptx.write_text(HEAD.format(count=count) + "\n".join(body(count)) + "\nret;\n}\n")
        output = ptx.with_suffix(".fatbin")
        return measure([PTX2GCN, "-t", target, "-j1", "-o", output, ptx]).cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", default="gfx1100")
    parser.add_argument("--count", type=int, default=500, help="the smaller size")
    args = parser.parse_args()
    heading("grows", f"{args.count}, s", f"{10 * args.count}, s", "factor")
    for body in (statements, blocks, registers):
        small, large = (cpu_seconds(body, n * args.count, args.target) for n in (1, 10))
        row(body.__name__, f"{small:.2f}", f"{large:.2f}", f"{large / small:.1f}")


if __name__ == "__main__":
    main()
