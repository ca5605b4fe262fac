#!/usr/bin/env python3
"""Runs kernels through libcuda, and compares their outputs with those of an NVIDIA GPU.

Each file in cases/ is a group: PTX with LAUNCH lines (see handwritten.py), or Python whose
`cases()` yields driver.Case objects. recorded/GROUP.txt has a line for each output of a group.
"""

import argparse
import fnmatch
import importlib
import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import handwritten
import workers
from driver import Case, CudaError, Gpu

HERE = Path(__file__).resolve().parent
BIN = Path(os.environ.get("PTX2GCN_BUILD", HERE.parents[1] / "build")) / "bin"
GPUS_HELP = """simulated GPUs, with commas between; TARGET@GPU runs a generic target's code on one
    of its members; 'amd' is this computer's AMD GPU, and 'nvidia' its NVIDIA GPU"""


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("patterns", nargs="*", metavar="GROUP[/CASE]", help="may hold wildcards; default: all")
    add("--gpus", default="gfx1100,gfx906", help=GPUS_HELP)
    add("--every", type=int, default=1, metavar="N", help="take every Nth case of each group")
    add("--record", action="store_true", help="on an NVIDIA GPU: renew the chosen recordings")
    add("--save", type=Path, metavar="FILE", help="write the outputs in full")
    add("--against", type=Path, metavar="FILE", help="show which values differ from saved ones")
    add("--write", type=Path, metavar="DIR", help="only write the cases' PTX into a folder")
    add("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    add("--inside", help=argparse.SUPPRESS)  # the one of --gpus that this process runs on
    return parser.parse_args()


def choose(options: argparse.Namespace) -> list[tuple[str, Case]]:
    patterns = [(*pattern.split("/", 1), "*")[:2] for pattern in options.patterns or ["*"]]
    chosen = []
    for path in sorted([*HERE.glob("cases/*.py"), *HERE.glob("cases/*.ptx")]):
        group = path.stem
        wanted = [case for name, case in patterns if fnmatch.fnmatch(group, name)]
        if not wanted:
            continue
        module = path.suffix == ".py" and importlib.import_module(f"cases.{group}")
        cases = module.cases() if module else handwritten.cases(path)
        matching = [c for c in cases if any(fnmatch.fnmatch(c.name, name) for name in wanted)]
        is_whole = options.record or bool(options.patterns)
        step = options.every * (1 if is_whole else getattr(module, "SAMPLE", 1))
        chosen += [(group, case) for case in matching[::step]]
    return chosen


def write_modules(chosen: list[tuple[str, Case]], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    whole = {case.sources[0]: (group, case) for group, case in chosen if len(case.sources) == 1}
    for text, (group, case) in whole.items():
        (folder / f"{group}.{case.name}.ptx").write_text(text)


def precompile(chosen: list[tuple[str, Case]], target: str, jobs: int) -> None:
    """What fails here is shown, and fails again when it is run, where it is counted."""
    with tempfile.TemporaryDirectory() as folder:
        write_modules(chosen, Path(folder))
        command = [BIN / "ptx2gcn", "precompile", "-t", target, "-j", str(jobs), folder]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        print(result.stdout + result.stderr, end="", flush=True)


def recorded_file(group: str) -> Path:
    return HERE / "recorded" / f"{group}.txt"


def read_recordings(group: str) -> dict[str, str]:
    path = recorded_file(group)
    lines = path.read_text().splitlines() if path.exists() else []
    return dict(line.rsplit(" ", 1) for line in lines)


def write_recordings(recordings: dict[str, dict[str, str]], patterns: list[str]) -> None:
    keep_others = any("/" in pattern for pattern in patterns)
    for group, new in recordings.items():
        lines = sorted(((read_recordings(group) if keep_others else {}) | new).items())
        recorded_file(group).write_text("".join(f"{name} {text}\n" for name, text in lines))


def execute(gpu: Gpu, case: Case) -> list:
    gpu.load(case.sources)
    outputs = list(case.run(gpu))
    if not gpu.spoiled:
        gpu.unload()
    if not outputs:
        raise CudaError("it has no output")
    return outputs


def check(chosen: list[tuple[str, Case]], label: str, options: argparse.Namespace) -> int:
    known = pickle.loads(options.against.read_bytes()) if options.against else {}
    groups = {group for group, _ in chosen}
    recordings = {group: {} if options.record else read_recordings(group) for group in groups}

    def job(gpu: Gpu, index: int) -> list[tuple]:
        group, case = chosen[index]
        results = []
        for output in execute(gpu, case):
            recording = recordings[group].get(output.name)
            if options.record:
                recording, problem = output.recording(), None
            elif recording:
                problem = output.problem(recording, known.get((group, output.name)))
            else:
                problem = "is not recorded"
            results.append((output.name, recording, problem, options.save and output.data))
        return results

    saved, passed, failed = {}, 0, 0
    for index, results in workers.run(job, len(chosen), options.jobs):
        group, case = chosen[index]
        if isinstance(results, CudaError):
            results = [("the case", None, f"failed: {results}", None)]
        for name, recording, problem, data in results:
            if not problem and recordings[group].setdefault(name, recording) != recording:
                problem = "differs from another output of this name"
            if problem:
                print(f"FAIL {label} {group}/{case.name}: {name} {problem}", flush=True)
            passed, failed = passed + (not problem), failed + bool(problem)
            saved[group, name] = data
    if options.record:
        write_recordings(recordings, options.patterns)
    if options.save:
        options.save.write_bytes(pickle.dumps(saved))
    print(f"{label}: {len(chosen)} cases, {passed} outputs passed, {failed} failed", flush=True)
    return 1 if failed or not passed else 0


def enter(entry: str) -> int:
    """Starts this program again, where `libcuda.so.1` means the given GPU."""
    command = [sys.executable, *sys.argv, "--inside", entry]
    if entry != "nvidia":
        command = [BIN / "ptx2gcn", "run", "--", *command]
    if entry not in ("nvidia", "amd"):
        command = [BIN / "ptx2gcn-sim", "--gpu", entry.split("@")[-1], "--", *command]
    with tempfile.TemporaryDirectory() as store:
        return subprocess.call(command, env=os.environ | {"PTX2GCN_STORE": store})


def main() -> int:
    options = parse_options()
    if options.write:
        write_modules(choose(options), options.write)
        return 0
    entry = "nvidia" if options.record else options.inside
    if not entry:
        return int(any([enter(entry) for entry in options.gpus.split(",")]))
    chosen = choose(options)
    if entry != "nvidia":
        precompile(chosen, "native" if entry == "amd" else entry.split("@")[0], options.jobs)
    return check(chosen, entry, options)


if __name__ == "__main__":
    sys.exit(main())
