"""Runs unmodified llama.cpp and PyTorch on simulated GPUs, and holds them against the CPU.

PTX2GCN_TEST_LLAMA and PTX2GCN_TEST_TORCH name conda prefixes with the two; otherwise they are
installed in the user's cache folder. Kernels are kept in PTX2GCN_STORE, or else under build/apps.
"""

import argparse
import itertools
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "bench"))
from common import workloads
from common.measure import BUILD, PTX2GCN, best, measure

INPUTS = Path(__file__).resolve().parent / "Inputs"
WORK = BUILD / "apps"

# The CPU and the GPU round activations differently: to f16, or to 8 bits in blocks of other sizes.
PERPLEXITY_TOLERANCE = {"f16": 0.005, "Q8_0": 0.02, "Q4_K": 0.02}
# With these, some tiles of flash attention would not fit in shared memory.
WIDE_HEADS = {"f16-128": 128, "f16-256": 256}
PROMPT = "hello world"
failures = []


def report(what, passed, details):
    print(f"{'pass' if passed else 'FAIL'}  {what}: {details}", flush=True)
    if not passed:
        failures.append(what)


def on(gpu, *options):
    """The start of a command. llama.cpp needs libcuda even on the CPU, where `gpu` is None."""
    start = (
        [BUILD / "bin" / "ptx2gcn-sim", "--gpu", gpu, "--"]
        if gpu
        else ["env", "CUDA_VISIBLE_DEVICES="]
    )
    return [*start, PTX2GCN, "run", *options, "--"]


def run(*command, **variables):
    environment = {**os.environ, **variables}
    done = subprocess.run(
        list(map(str, command)),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        env=environment,
    )
    if done.returncode:
        print(*command, f"\nexited with {done.returncode}:")
        print(*done.stderr.splitlines()[-5:], sep="\n")
    return done


def prefix(name):
    return workloads.library(name).parents[1]


def llama(start, program, model, flash, *arguments):
    options = [
        "-m",
        WORK / f"{model}.gguf",
        "-ngl",
        99,
        "-fa",
        flash,
        "-fit",
        "off",
        "-t",
        1,
        "--no-warmup",
    ]
    return run(*start, prefix("llama") / "bin" / program, *options, *arguments)


def perplexity(start, model, flash, batch):
    """NaN unless it ran, and with all layers on the GPU if there is one."""
    # The matrix kernels for Q4_K are the noisiest, by over 1% in a chunk, so they get more chunks.
    chunks = 8 if (model, batch) == ("Q4_K", 64) else 1
    arguments = ["-f", WORK / "text.txt", "-c", 64, "-b", 64, "-ub", batch, "--chunks", chunks]
    done = llama(start, "llama-perplexity", model, flash, *arguments)
    found = re.search(r"Final estimate: PPL = (\S+)", done.stdout + done.stderr)
    placed = start == on(None) or re.search(
        r"offloaded (\d+)/\1 layers.*CUDA0 model buffer", done.stderr, re.S
    )
    return float(found[1] if found and placed and not done.returncode else "nan")


def generate(start, model, flash):
    arguments = ["-p", PROMPT, "-n", 6, "-c", 256, "--temp", 0, "--ignore-eos", "-no-cnv"]
    done = llama(start, "llama-completion", model, flash, *arguments)
    return "" if done.returncode else done.stdout.strip()


def compare_perplexity(gpu, model, flash, batch, *options):
    got = perplexity(on(gpu, *options), model, flash, batch)
    wanted = perplexity(on(None), model, flash, batch)
    what = " ".join(
        [f"llama.cpp {gpu} {model}, flash attention {flash}, batches of {batch}", *options]
    )
    report(
        what,
        abs(got / wanted - 1) < PERPLEXITY_TOLERANCE[model.split("-")[0]],
        f"perplexity {got}, CPU {wanted}",
    )


def compare_text(gpu, model, flash):
    """In a quantised model, the rounding of activations can tip the choice between two tokens."""
    got, wanted = (generate(on(each), model, flash) for each in (gpu, None))
    same = len(os.path.commonprefix([got, wanted])) > len(f"<s> {PROMPT}xx")
    what = f"llama.cpp {gpu} {model}, flash attention {flash}"
    report(what, same and (got == wanted or model != "f16"), f"{got!r}, CPU {wanted!r}")


def make_models():
    for model, size in ("f16", 64), *WIDE_HEADS.items():
        run(
            sys.executable,
            INPUTS / "make_model.py",
            size,
            WORK / f"{model}.gguf",
            WORK / "text.txt",
        )
    for model in "Q8_0", "Q4_K":
        files = WORK / "f16.gguf", WORK / f"{model}.gguf"
        run(*on(None), prefix("llama") / "bin" / "llama-quantize", "--pure", *files, model, 1)


def check_llama(gpus):
    """Small batches take the vector kernels; large ones take the matrix kernels, or cuBLAS."""
    make_models()
    for gpu, model, flash in itertools.product(gpus, PERPLEXITY_TOLERANCE, ("on", "off")):
        for batch in 64, 4, 1:
            compare_perplexity(gpu, model, flash, batch)
        compare_text(gpu, model, flash)
    for gpu, model, batch in itertools.product(gpus, WIDE_HEADS, (64, 4, 1)):
        compare_perplexity(gpu, model, "on", batch)


def check_quick(gpus):
    """The other GPUs get only the kernels that the first one used, compiled ahead of time."""
    make_models()
    cases = ("f16", "off", 64), ("Q4_K", "on", 64), ("f16-128", "on", 4)
    compare_text(gpus[0], "Q8_0", "on")
    for case in cases:
        compare_perplexity(gpus[0], *case)
    for gpu in gpus[1:]:
        run(PTX2GCN, "precompile", "-t", gpu, "--used", prefix("llama"))
        for case in cases:
            compare_perplexity(gpu, *case, "--no-compile")


def check_precompile(gpus):
    make_models()
    for gpu in gpus:
        command = [PTX2GCN, "precompile", "-t", gpu, prefix("llama")]
        done = run(*command)
        report(
            f"precompile llama.cpp for {gpu}", not done.returncode, done.stdout.splitlines()[-1:]
        )
        for model, flash in itertools.product(PERPLEXITY_TOLERANCE, ("on", "off")):
            compare_perplexity(gpu, model, flash, 64, "--no-compile")
        seconds = best(2, command, check=False).wall
        report(f"precompile again for {gpu}", seconds < 5, f"{seconds:.2f} s")


def pytorch(gpu, *arguments):
    return [*on(gpu), prefix("torch") / "bin" / "python", INPUTS / "pytorch.py", *arguments]


def check_pytorch(gpus):
    groups = "operations", "unet", "attention", "training", "nvrtc", "random", "runtime"
    for gpu, group in itertools.product(gpus, groups):
        # PyTorch's own cache would let it skip NVRTC.
        done = run(*pytorch(gpu, group), USE_PYTORCH_KERNEL_CACHE="0")
        report(f"PyTorch {gpu} {group}", not done.returncode, done.stdout.strip())


def check_compiling(gpus):
    for gpu, dtype in itertools.product(gpus, ("torch.float32", "torch.float16")):
        with tempfile.TemporaryDirectory() as store:
            options = {"env": {**os.environ, "PTX2GCN_STORE": store}, "stderr": subprocess.DEVNULL}
            cold, warm = (measure(pytorch(gpu, "unet", dtype), **options).cpu for _ in range(2))
        report(
            f"compiling the U-Net, {gpu} {dtype}",
            cold - warm < 20,
            f"{cold - warm:.1f} CPU-seconds",
        )


def check_start(gpus):
    """Up to the first result. Processor time decides, as other work skews it less."""
    python = [prefix("torch") / "bin" / "python", "-c"]
    first_sum = "import torch; torch.ones(4, device='{}').sum().item()"
    for gpu in gpus:
        commands = [*python, first_sum.format("cpu")], [*on(gpu), *python, first_sum.format("cuda")]
        plain, ours = zip(*([measure(each) for each in commands] for _ in range(7)), strict=True)
        added = min(ours).cpu - min(plain).cpu
        waited = min(cost.wall for cost in ours) - min(cost.wall for cost in plain)
        details = f"{added:+.2f} to {min(plain).cpu:.2f} CPU-seconds; {waited:+.2f} s by the clock"
        report(f"PyTorch's start, {gpu}", added < 0.3, details)


PARTS = {
    "llama": check_llama,
    "pytorch": check_pytorch,
    "compiling": check_compiling,
    "start": check_start,
    "precompile": check_precompile,
    "quick": check_quick,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpus", default="gfx1100,gfx803", help="default: %(default)s")
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default: all but quick"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"unknown part: {', '.join(unknown)}")
    WORK.mkdir(exist_ok=True)
    os.environ.setdefault("PTX2GCN_STORE", str(WORK / "store"))
    start = time.monotonic()
    for part in arguments.parts or list(PARTS)[:-1]:
        PARTS[part](arguments.gpus.split(","))
    print(f"{len(failures)} failed in {time.monotonic() - start:.0f} s")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
