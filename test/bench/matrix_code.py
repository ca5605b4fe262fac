"""Counts the instructions that the corpus's f16 matrix programs execute on the simulator: on WMMA
or MFMA, with the portable matrix code, and as the kernels in direct/, which use AMD's builtins."""

import json
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "corpus"))
import corpus
import matrix
import native

DIRECT = Path(__file__).resolve().parent / "direct"
# The newest processor with the same wavefront and no matrix unit.
PORTABLE = {"gfx1100": "gfx1030", "gfx1201": "gfx1030", "gfx90a": "gfx906"}


def count(failures: dict[Path, str], stats: Path) -> int:
    """Wrong code is not measured."""
    for case, problem in failures.items():
        raise SystemExit(f"FAIL {case.stem}: {problem}")
    return sum(k["instructions"] for k in json.loads(stats.read_text())["kernels"].values())


def translated(gpu: str, case: Path, folder: Path) -> int:
    matrix.precompile(gpu, [case], folder / "store")
    return count(matrix.replay(gpu, [case], folder / "store", folder / "stats"), folder / "stats")


def direct(gpu: str, case: Path, folder: Path) -> int:
    described = json.loads(case.read_text())
    for launch in described["launches"]:
        launch["shared"] = 0
        if launch["block"][0] == 32 and gpu.startswith("gfx9"):  # a wavefront for each warp
            launch["block"][0] = 64
    copy = folder / case.name
    copy.write_text(json.dumps(described))
    native.build(copy, gpu, folder, DIRECT / f"{case.stem}.hip")
    return count(native.replay(gpu, [copy], folder, folder / "stats"), folder / "stats")


def row(gpu: str, case: Path) -> str:
    with tempfile.TemporaryDirectory() as temporary:
        ours, portable = (translated(g, case, Path(temporary)) for g in (gpu, PORTABLE[gpu]))
        best = direct(gpu, case, Path(temporary))
    ratios = f"{portable / ours:.2f} | {ours / best:.2f}"
    return f"| {gpu} | {case.stem} | {ours:,} | {portable:,} | {best:,} | {ratios} |"


def main() -> None:
    options = corpus.parse_options(__doc__, ",".join(PORTABLE))
    gpus = options.gpus.split(",")
    if not set(gpus) <= set(PORTABLE):
        raise SystemExit(f"error: the GPUs compared are {', '.join(PORTABLE)}")
    cases = [c for c in corpus.cases(options.patterns) if (DIRECT / f"{c.stem}.hip").exists()]
    print("| GPU | program | ours | portable | direct | portable / ours | ours / direct |")
    print("| --- " * 7 + "|")
    with ThreadPoolExecutor(options.jobs) as pool:
        for line in pool.map(lambda job: row(*job), [(g, case) for g in gpus for case in cases]):
            print(line, flush=True)


if __name__ == "__main__":
    main()
