"""Packs short pieces of PTX into kernels, where each thread applies them to one row of inputs."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

import columns
from columns import ROWS
from driver import Case, Gpu
from forms import type_bits
from values import FLOATS, Output, show, unpack

BLOCK = 128
PER_KERNEL = 48
HEAD = """.version 8.7
.target sm_90
.address_size 64
.entry statements(.param .u64 inputs, .param .u64 outputs) .maxntid {threads}
{{
.reg .b64 from, to, at;
.reg .b32 row, thread, word;
ld.param.u64 from, [inputs];
ld.param.u64 to, [outputs];
cvta.to.global.u64 from, from;
cvta.to.global.u64 to, to;
mov.u32 thread, %tid.x;
mov.u32 row, %ctaid.x;
mad.lo.u32 row, row, {threads}, thread;
"""


@dataclass
class Statement:
    """The text reads the registers $0, $1... and writes #0, #1..., of the given types."""

    name: str
    text: str
    inputs: list[str]
    outputs: list[str]
    tolerance: dict = field(default_factory=dict)
    rows: slice = field(default_factory=lambda: slice(ROWS))  # those whose results count

    def columns(self) -> list[tuple[str, int, int]]:
        count = min(len(self.inputs), 3)
        return [(column_kind(kind), i, count) for i, kind in enumerate(self.inputs)]


def register_bits(kind: str) -> int:
    return 16 if kind == "pred" else max(type_bits()[kind], 16)


def column_kind(kind: str) -> str:
    return kind if kind.removesuffix("x2") in FLOATS else f"u{register_bits(kind)}"


def declare(kind: str, name: str) -> str:
    return f".reg .{'pred' if kind == 'pred' else f'b{register_bits(kind)}'} {name};"


def load(name: str, kind: str, offset: int) -> str:
    size = register_bits(kind) // 8
    return (
        f"{declare(kind, name)} mad.wide.u32 at, row, {size}, from; "
        f"ld.global.b{8 * size} {name}, [at + {offset}];"
    )


def store(name: str, kind: str, offset: int) -> str:
    bits = register_bits(kind)
    if kind == "pred":
        return f"selp.b32 word, 1, 0, {name}; st.global.b16 [to16 + {offset}], word;"
    return f"st.global.b{bits} [to{bits} + {offset}], {name};"


def block(statement: Statement, registers: list[str], offset: int) -> str:
    lines = [declare(kind, f"out{i}") for i, kind in enumerate(statement.outputs)]
    for i, kind in enumerate(statement.inputs):
        if kind == "pred":
            lines += [f".reg .pred in{i}; .reg .b16 low{i}; and.b16 low{i}, {registers[i]}, 1;"]
            lines += [f"setp.ne.b16 in{i}, low{i}, 0;"]
            registers[i] = f"in{i}"
    text = re.sub(r"\$(\d)", lambda match: registers[int(match[1])], statement.text)
    lines.append(f"\n{text.replace('#', 'out')}\n")
    for i, kind in enumerate(statement.outputs):
        lines.append(store(f"out{i}", kind, offset))
        offset += ROWS * register_bits(kind) // 8
    return f"{{ {' '.join(lines)} }}"


def output_size(statement: Statement) -> int:
    return ROWS * sum(map(register_bits, statement.outputs)) // 8


def kernel(statements: list[Statement], used: list[tuple], prologue: str, threads: int) -> str:
    lines, offset = [HEAD.format(threads=threads)], 0
    for bits in (16, 32, 64):
        lines.append(f".reg .b64 to{bits}; mad.wide.u32 to{bits}, row, {bits // 8}, to;")
    for index, column in enumerate(used):
        lines.append(load(f"column{index}", column[0], offset))
        offset += len(columns.column(*column))
    lines.append(prologue)
    offset = 0
    for statement in statements:
        registers = [f"column{used.index(column)}" for column in statement.columns()]
        lines.append(block(statement, registers, offset))
        offset += output_size(statement)
    return "\n".join([*lines, "}\n"])


def describe(statement: Statement, per_row: int, index: int) -> str:
    row = range(ROWS)[statement.rows][index // per_row % len(range(ROWS)[statement.rows])]
    shown = []
    for kind, *place in statement.columns():
        scalar = "u32" if kind.endswith("x2") else kind
        shown.append(show(scalar, unpack(scalar, columns.column(kind, *place))[row]))
    return ", ".join(shown)


def output(statement: Statement, data: bytes) -> Output:
    first = statement.outputs[0]
    kind = column_kind(first).removesuffix("x2")
    size = register_bits(first) // 8
    if statement.rows != slice(ROWS):
        data = b"".join(data[row * size :][:size] for row in range(ROWS)[statement.rows])
    inputs = partial(describe, statement, 8 * size // type_bits()[kind])
    return Output(statement.name, kind, data, inputs=inputs, **statement.tolerance)


def run(statements: list[Statement], used: list[tuple], threads: int, gpu: Gpu) -> Iterator[Output]:
    inputs = gpu.buffer(b"".join(columns.column(*column) for column in used))
    outputs = gpu.buffer(sum(map(output_size, statements)))
    gpu.launch("statements", inputs, outputs, grid=ROWS // threads, block=threads)
    data, offset = gpu.read(outputs), 0
    for statement in statements:
        yield output(statement, data[offset : (offset := offset + output_size(statement))])


def cases(
    statements: Iterable[Statement], suffix: str = "", prologue: str = "", threads: int = BLOCK
) -> Iterator[Case]:
    """Each case is named after the first word of its statements' names. In blocks of one thread,
    every value is uniform and goes to the scalar unit."""
    unique = {statement.name: statement for statement in statements}.values()
    for op, group in itertools.groupby(unique, lambda s: re.match(r"\w+", s.name)[0]):
        members = list(group)
        for number, start in enumerate(range(0, len(members), PER_KERNEL), 1):
            part = members[start : start + PER_KERNEL]
            used = sorted({column for statement in part for column in statement.columns()})
            text = kernel(part, used, prologue, threads)
            yield Case(f"{op}.{number}{suffix}", [text], partial(run, part, used, threads))
