"""2,000 programs from programs.py, and a few later ones."""

from functools import cached_property

import programs
from driver import UNOPTIMISED, Gpu
from values import Output

SAMPLE = 25  # unless groups are named, every 25th case runs
BLOCKS = 2
FOUND_FAULTS = [3298, 4462, 4852, 5089, 5234]  # in LLVM, which lib/codegen repairs
MISCOMPILED_BY_NVIDIA = {249, 350, 971, 1290, 1391, 1842}


def describe(index: int) -> str:
    return f"sum {index % programs.SUMS} of thread {index // programs.SUMS}"


class Program:
    """Serves as a driver.Case, but writes its text only if it is chosen."""

    def __init__(self, seed: int) -> None:
        self.seed, self.name = seed, f"{seed:04}"

    @cached_property
    def written(self) -> tuple[str, int]:
        return programs.program(self.seed)

    @property
    def sources(self) -> list[str]:
        return [self.written[0] + UNOPTIMISED * (self.seed in MISCOMPILED_BY_NVIDIA) + "\n"]

    def run(self, gpu: Gpu):
        threads = self.written[1]
        sums, totals = gpu.buffer(4 * programs.SUMS * BLOCKS * threads), gpu.buffer(64)
        memory = gpu.buffer(programs.PRIVATE_BYTES * BLOCKS * threads)
        gpu.launch("program", sums, totals, memory, grid=BLOCKS, block=threads)
        yield Output(self.name, "u32", gpu.read(sums) + gpu.read(totals), inputs=describe)


def cases():
    return map(Program, [*range(2000), *FOUND_FAULTS])
