"""The optional recorded corpus, and what the scripts that run it share."""

import argparse
import os
import select
import subprocess
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Command = list[str | Path]

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT.parent / "shared" / "corpus"
BIN = Path(os.environ.get("PTX2GCN_BUILD", ROOT / "build")) / "bin"
SECONDS_PER_CASE = 300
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


def simulator(gpu: str, stats: Path | None = None) -> Command:
    return [BIN / "ptx2gcn-sim", "--gpu", gpu, *(["--stats", stats] if stats else []), "--"]


def replay(command: Command, todo: list[Path]) -> dict[Path, str]:
    """Runs a replayer on the cases, and returns what went wrong with each one that failed.

    A fault ends the replayer, and a failed launch may spoil its context, so after any failure a
    new process takes up the remaining cases.
    """
    failures = {}
    while todo:
        passed, problem = replay_until_failure([*command, *todo])
        if problem is None and passed == len(todo):
            break
        failed = min(passed, len(todo) - 1)
        failures[todo[failed]] = problem or "the replayer ended early"
        todo = todo[failed + 1 :]
    return failures


def replay_until_failure(command: Command) -> tuple[int, str | None]:
    passed, remarks = 0, []
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, bufsize=0
    ) as process:
        while select.select([process.stdout], [], [], SECONDS_PER_CASE)[0]:
            line = process.stdout.readline().decode(errors="replace")
            if not line:
                status = process.wait()
                return passed, "; ".join([*remarks[-5:], f"status {status}"]) if status else None
            if line.startswith("PASS "):
                passed, remarks = passed + 1, []
            elif line.startswith("FAIL "):
                process.kill()
                return passed, "; ".join([*remarks[-5:], line.partition(".json: ")[2].strip()])
            else:
                remarks.append(line.strip())
        process.kill()
        return passed, f"no result in {SECONDS_PER_CASE} s"


def parse_options(description: str, gpus: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("patterns", nargs="*", help="only cases whose names hold one of these")
    parser.add_argument("--gpus", default=gpus, help=f"default: {gpus}")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth case")
    parser.add_argument("-j", "--jobs", type=int, default=PROCESSORS)
    return parser.parse_args()


def check_each_gpu(
    check: Callable[[str, list[Path]], dict[Path, str]],
    todo: list[Path],
    options: argparse.Namespace,
) -> int:
    """Prints each GPU's failures as they arrive, then the totals. Returns an exit status."""
    gpus = options.gpus.split(",")
    # Each GPU starts at another case, so that samples still reach most cases between them.
    shares = [todo[index % options.every :: options.every] for index in range(len(gpus))]
    passed = failed = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        for gpu, share, failures in zip(gpus, shares, pool.map(check, gpus, shares), strict=True):
            for case, problem in failures.items():
                print(f"FAIL {gpu} {name(case)}: {problem}")
            print(f"{gpu}: {len(share) - len(failures)} of {len(share)} passed", flush=True)
            passed += len(share) - len(failures)
            failed += len(failures)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0
