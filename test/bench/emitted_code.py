"""Compares the code that we make from the corpus's PTX with clang's -O3 build of the same source:
instructions executed on the simulator, registers, spills and occupancy."""

import json
import math
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "corpus"))
import corpus
import matrix
import native


@dataclass
class Simd:
    """What bounds the wavefronts on one SIMD, as in LLVM's AMDGPUBaseInfo."""

    waves: int
    vgprs: int
    granule: int
    lanes: int
    lds: int  # of the four SIMDs that share it


SIMDS = {
    "gfx803": Simd(10, 256, 4, 64, 65536),
    "gfx900": Simd(10, 256, 4, 64, 65536),
    "gfx90a": Simd(8, 512, 8, 64, 65536),
    "gfx1030": Simd(16, 1024, 16, 32, 131072),
    "gfx1100": Simd(16, 1536, 24, 32, 131072),
    "gfx1201": Simd(16, 1536, 24, 32, 131072),
}


@dataclass
class Figures:
    """Instructions are summed over a program's kernels; the rest is its worst kernel's."""

    instructions: int
    vgprs: int
    spills: int
    scratch: int
    occupancy: int


def metadata(code_object: Path) -> dict[str, dict[str, int]]:
    notes = subprocess.check_output(["llvm-readelf-22", "--notes", code_object], text=True)
    kernels = {}
    for entry in re.split(r"^  - ", notes, flags=re.MULTILINE)[1:]:
        fields = dict(re.findall(r"^(?:    )?\.(\w+): +(\S+)$", entry, flags=re.MULTILINE))
        if "name" in fields:
            kernels[fields["name"]] = {k: int(v) for k, v in fields.items() if v.isdigit()}
    return kernels


def occupancy(simd: Simd, kernel: dict[str, int], launch: dict) -> int:
    vgprs = math.ceil(max(kernel["vgpr_count"], 1) / simd.granule) * simd.granule
    limits = [simd.waves, simd.vgprs // vgprs]
    if simd.lanes == 64:
        limits.append(10 - sum(kernel["sgpr_count"] > count for count in (80, 88, 100)))
    if lds := kernel["group_segment_fixed_size"] + launch.get("shared", 0):
        waves = simd.lds // lds * math.ceil(math.prod(launch["block"]) / simd.lanes)
        limits.append(math.ceil(waves / 4))
    return min(limits)


def figures(gpu: str, case: Path, code_object: Path, stats: Path) -> Figures:
    launches = json.loads(case.read_text())["launches"]
    executed, described = json.loads(stats.read_text())["kernels"], metadata(code_object)
    names = {launch["kernel"] for launch in launches}
    kernels = [described[name] for name in names]
    return Figures(
        instructions=sum(executed[name]["instructions"] for name in names),
        vgprs=max(kernel["vgpr_count"] for kernel in kernels),
        spills=max(k.get("vgpr_spill_count", 0) + k.get("sgpr_spill_count", 0) for k in kernels),
        scratch=max(kernel["private_segment_fixed_size"] for kernel in kernels),
        occupancy=min(occupancy(SIMDS[gpu], described[x["kernel"]], x) for x in launches),
    )


def measure(gpu: str, case: Path) -> tuple[Figures, Figures] | str:
    """Our figures and the native build's, or why there are none: wrong code is not measured."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        store, stats, code_object = folder / "store", folder / "stats", folder / "ours"
        matrix.precompile(gpu, [case], store)
        if failures := matrix.replay(gpu, [case], store, stats):
            return failures[case]
        emit = ["-t", gpu, "--emit=hsaco", "-o", code_object, matrix.module(case)]
        subprocess.run(matrix.compiler(store) + emit, check=True)
        ours = figures(gpu, case, code_object, stats)

        code_object = native.build(case, gpu, folder)
        if failures := native.replay(gpu, [case], folder, stats):
            return f"native build: {failures[case]}"
        return ours, figures(gpu, case, code_object, stats)


def report(gpu: str, results: dict[str, tuple[Figures, Figures]]) -> None:
    ratios = {name: a.instructions / b.instructions for name, (a, b) in results.items()}
    print(f"\n{gpu}, ours / native\n")
    print("| program | ratio | instructions | VGPRs | spills | scratch | occupancy |")
    print("| --- " * 7 + "|")
    for name in sorted(ratios, key=ratios.get, reverse=True):
        pairs = zip(*(vars(side).values() for side in results[name]), strict=True)
        print(f"| {name} | {ratios[name]:.2f} |", *(f"{a} / {b} |" for a, b in pairs))
    print(
        f"\n{gpu}: {geometric_mean(ratios.values()):.3f}x the instructions by geometric mean,",
        f"{median(ratios.values()):.2f}x by median, at most {max(ratios.values()):.2f}x;",
        f"new spills in {sum(a.spills > 0 == b.spills for a, b in results.values())} and",
        f"lower occupancy in {sum(a.occupancy < b.occupancy for a, b in results.values())}",
        f"of {len(results)} programs",
        flush=True,
    )


def main() -> int:
    options = corpus.parse_options(__doc__, "gfx900,gfx1030,gfx1100")
    cases, status = native.cases(options.patterns)[:: options.every], 0
    gpus = options.gpus.split(",")
    if not set(gpus) <= set(SIMDS):
        raise SystemExit(f"error: occupancy is known only for {', '.join(SIMDS)}")
    for gpu in gpus:
        results = {}
        with ThreadPoolExecutor(options.jobs) as pool:
            for case, result in zip(
                cases, pool.map(measure, [gpu] * len(cases), cases), strict=True
            ):
                if isinstance(result, str):
                    print(f"FAIL {gpu} {case.stem}: {result}")
                    status = 1
                else:
                    results[case.stem] = result
        if results:
            report(gpu, results)
    return status


if __name__ == "__main__":
    sys.exit(main())
