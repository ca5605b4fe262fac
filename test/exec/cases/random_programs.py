"""2,000 programs from programs.py."""

from functools import partial

import programs
from driver import UNOPTIMISED, Case, Gpu
from values import Output

SAMPLE = 25  # unless groups are named, every 25th case runs
BLOCKS = 2
MISCOMPILED_BY_NVIDIA = {249, 350, 971, 1290, 1391, 1842}


def describe(index: int) -> str:
    return f"sum {index % programs.SUMS} of thread {index // programs.SUMS}"


def run(seed: int, threads: int, gpu: Gpu):
    sums, totals = gpu.buffer(4 * programs.SUMS * BLOCKS * threads), gpu.buffer(64)
    memory = gpu.buffer(programs.PRIVATE_BYTES * BLOCKS * threads)
    gpu.launch("program", sums, totals, memory, grid=BLOCKS, block=threads)
    yield Output(f"{seed:04}", "u32", gpu.read(sums) + gpu.read(totals), inputs=describe)


def cases():
    for seed in range(2000):
        text, threads = programs.program(seed)
        text += UNOPTIMISED * (seed in MISCOMPILED_BY_NVIDIA) + "\n"
        yield Case(f"{seed:04}", [text], partial(run, seed, threads))
