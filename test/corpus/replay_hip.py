"""usage: replay_hip.py FOLDER CASE...

Replays cases on HIP itself, with FOLDER/NAME.hsaco in place of each case's PTX. The corpus's own
replayer makes the calls and judges the results; HIP has the same functions under other names.
"""

import ctypes
import json
import sys
from pathlib import Path

import corpus

sys.path.append(str(corpus.FOLDER))
import replay  # noqa: E402

HIP = ctypes.CDLL("libamdhip64.so.6")
RENAMED = {
    "cuCtxSynchronize": "hipDeviceSynchronize",
    "cuLaunchKernel": "hipModuleLaunchKernel",
    "cuMemAlloc_v2": "hipMalloc",
    "cuMemFree_v2": "hipFree",
}


def call(name: str, *arguments: object) -> None:
    if name == "cuFuncSetAttribute":  # HIP needs no opt-in to large shared memory
        return
    function = RENAMED.get(name, "hip" + name.removeprefix("cu").removesuffix("_v2"))
    if status := getattr(HIP, function)(*arguments):
        raise replay.CudaError(f"{function} returned {status}")


def problem(folder: Path, path: Path) -> str | None:
    case = json.loads(path.read_text())
    code = (folder / f"{path.stem}.hsaco").read_bytes()
    try:
        return next(replay.differences(case, replay.execute(call, case, code)), None)
    except replay.CudaError as error:
        return str(error)


if __name__ == "__main__":
    for argument in sys.argv[2:]:
        found = problem(Path(sys.argv[1]), Path(argument))
        print(f"FAIL {argument}: {found}" if found else f"PASS {argument}", flush=True)
