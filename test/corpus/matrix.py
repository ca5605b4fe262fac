#!/usr/bin/env python3
"""Precompiles the corpus for each GPU into an empty store, and replays it on the simulator with
compiling forbidden. TARGET@GPU runs a generic target's code on one of its members."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import corpus

GPUS = (
    "gfx803,gfx900,gfx906,gfx908,gfx90a,gfx942,gfx1010,gfx1030,gfx1100,gfx1201,"
    "gfx9-generic@gfx906,gfx9-4-generic@gfx942,gfx10-1-generic@gfx1012,"
    "gfx10-3-generic@gfx1032,gfx11-generic@gfx1103,gfx12-generic@gfx1200"
)


def module(case: Path) -> Path:
    return case.parent / json.loads(case.read_text())["ptx"]


def compiler(store: Path) -> corpus.Command:
    return ["env", f"PTX2GCN_STORE={store}", corpus.BIN / "ptx2gcn"]


def precompile(target: str, todo: list[Path], store: Path) -> None:
    """What fails here is shown, and fails again in the replay, where it is counted."""
    command = [*compiler(store), "precompile", "-t", target, *sorted(set(map(module, todo)))]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        print(result.stdout + result.stderr, end="", flush=True)


def replay(gpu: str, todo: list[Path], store: Path, stats: Path | None = None) -> dict[Path, str]:
    run = [*compiler(store), "run", "--no-compile", "--"]
    replayer = [sys.executable, corpus.FOLDER / "replay.py"]
    return corpus.replay(corpus.simulator(gpu, stats) + run + replayer, todo)


def check(entry: str, todo: list[Path]) -> dict[Path, str]:
    names = entry.split("@")
    with tempfile.TemporaryDirectory() as store:
        if todo:
            precompile(names[0], todo, Path(store))
        return replay(names[-1], todo, Path(store))


if __name__ == "__main__":
    options = corpus.parse_options(__doc__, GPUS)
    sys.exit(corpus.check_each_gpu(check, corpus.cases(options.patterns), options))
