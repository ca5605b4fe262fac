"""The optional recorded corpus, and what the scripts that run it share."""

import os
import subprocess
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT.parent / "shared" / "corpus"
BIN = Path(os.environ.get("PTX2GCN_BUILD", ROOT / "build")) / "bin"
PROCESSORS = len(os.sched_getaffinity(0))


def cases(patterns: Iterable[str] = ()) -> list[Path]:
    """The case files whose path inside the corpus holds any of the patterns; all if none."""
    if not FOLDER.is_dir():
        raise SystemExit(f"error: the corpus is not at {FOLDER}")
    wanted = list(patterns) or [""]
    found = sorted(FOLDER.rglob("*.json"))
    return [case for case in found if any(text in name(case) for text in wanted)]


def name(case: Path) -> str:
    return str(case.relative_to(FOLDER).with_suffix(""))


def in_parallel(work: Callable[[T], R], items: Iterable[T], jobs: int) -> Iterator[R]:
    with ThreadPoolExecutor(jobs) as pool:
        yield from pool.map(work, items)


def simulator(gpu: str, stats: Path | None = None) -> list[str | Path]:
    return [BIN / "ptx2gcn-sim", "--gpu", gpu, *(["--stats", stats] if stats else []), "--"]


def replay(command: list[str | Path], todo: list[Path], **options) -> dict[Path, str]:
    """Runs a replayer on the cases, and returns what went wrong with each one that failed.

    A fault ends the replayer, and a failed launch may spoil its context, so after any failure a
    new process takes up the remaining cases.
    """
    failures = {}
    while todo:
        done, problem = replay_until_failure([*command, *todo], options)
        if problem is None and done >= len(todo):
            break
        done = min(done, len(todo) - 1)
        failures[todo[done]] = problem or "the replayer ended early"
        todo = todo[done + 1 :]
    return failures


def replay_until_failure(command: list[str | Path], options: dict) -> tuple[int, str | None]:
    passed, remarks = 0, []
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    ) as process:
        for line in process.stdout:
            if line.startswith("PASS "):
                passed, remarks = passed + 1, []
            elif line.startswith("FAIL "):
                process.kill()
                return passed, "; ".join([*remarks, line.partition(".json: ")[2].strip()])
            else:
                remarks.append(line.strip())
    if process.returncode:
        return passed, "; ".join([*remarks[-5:], f"exit status {process.returncode}"])
    return passed, None


def report(results: Iterable[tuple[str, list[Path], dict[Path, str]]]) -> int:
    """Prints each run's label and failures as it arrives, then the totals. Returns a status."""
    passed = failed = 0
    for label, ran, failures in results:
        for case, problem in failures.items():
            print(f"FAIL {label} {name(case)}: {problem}")
        print(f"{label}: {len(ran) - len(failures)} of {len(ran)} passed", flush=True)
        passed += len(ran) - len(failures)
        failed += len(failures)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0
