"""Cases that are PTX files. Each line such as

    // LAUNCH kernel(random("u32", 64), output("u32", 64), 7, grid=2, block=32, shared=1024)

is a case. Its arguments are those of Gpu.launch, with buffers made by the methods of Launch.
A line `// MODULE` starts another module, to be linked with the first.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import values
from driver import Buffer, Case, Gpu
from values import Output


class Launch:
    def __init__(self, gpu: Gpu, name: str) -> None:
        self.gpu, self.name = gpu, name
        self.source = values.Random(name)
        self.checked: list[tuple[Buffer, str, bool, dict]] = []

    def data(self, kind: str, items) -> Buffer:
        convert = partial(values.from_float, kind) if kind in values.FLOATS else int
        return self.gpu.buffer(values.pack(kind, map(convert, items)))

    def random(self, kind: str, count: int, below: int = 1 << 64) -> Buffer:
        """Integers from 0, also where the type is a float."""
        return self.data(kind, [self.source.below(below) for _ in range(count)])

    def output(self, kind: str, start: int | Buffer, unordered=False, **tolerance) -> Buffer:
        """A buffer that is checked afterwards: this many zeros, or a buffer made already."""
        buffer = start if isinstance(start, Buffer) else self.data(kind, [0] * start)
        self.checked.append((buffer, kind, unordered, tolerance))
        return buffer

    def outputs(self) -> Iterator[Output]:
        for index, (buffer, kind, unordered, tolerance) in enumerate(self.checked):
            data = self.gpu.read(buffer)
            if unordered:
                data = values.pack(kind, sorted(values.unpack(kind, data)))
            yield Output(f"{self.name}:{index}" if index else self.name, kind, data, **tolerance)


def run(name: str, kernel: str, arguments: str, gpu: Gpu) -> Iterator[Output]:
    launch = Launch(gpu, name)
    names = {"data": launch.data, "random": launch.random, "output": launch.output}
    eval(f"launch{arguments}", {"launch": partial(gpu.launch, kernel), **names})
    if launch.checked:
        yield from launch.outputs()
    else:
        yield Output(name, "u32", values.pack("u32", [gpu.status()]))


def cases(path: Path) -> Iterator[Case]:
    text, seen = path.read_text(), Counter()
    for kernel, arguments in re.findall(r"^// LAUNCH (\w+)(.*)", text, re.MULTILINE):
        seen[kernel] += 1
        name = f"{kernel}.{seen[kernel]}"
        yield Case(name, text.split("\n// MODULE\n"), partial(run, name, kernel, arguments))
