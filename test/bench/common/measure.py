"""Timing commands, and printing results."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("PTX2GCN_BUILD", ROOT / "build"))
PTX2GCN = BUILD / "bin" / "ptx2gcn"
RESULTS = BUILD / "bench"


@dataclass(order=True)
class Cost:
    cpu: float  # seconds, with all children
    wall: float
    memory: int  # the most bytes that any one process had resident


def measure(command, check=True, **options) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, **options)
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if check and process.returncode:
        raise SystemExit(f"error: {' '.join(map(str, command))} failed")
    return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss * 1024)


def best(runs, command, **options) -> Cost:
    return min((measure(command, **options) for _ in range(runs)), key=lambda cost: cost.wall)


def heading(*columns):
    row(*columns)
    row("---", *["---:"] * (len(columns) - 1))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def megabytes(count):
    return f"{count / 1e6:,.1f}"
