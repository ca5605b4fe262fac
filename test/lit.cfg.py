# ruff: noqa: F821
"""How lit runs the tests. docs/testing.md lists the features and substitutions."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats


def provide(feature, path):
    if path and os.path.exists(path):
        config.available_features.add(feature)
        config.substitutions.append((f"%{feature}\\b", shlex.quote(path)))


def find_toolkit(nvcc):
    """nvcc is asked, because the one on PATH is often a script that starts the real one."""
    question = [nvcc, "--dryrun", "-E", "-x", "cu", os.devnull]
    settings = subprocess.check_output(question, text=True, stderr=subprocess.STDOUT)
    return re.search(r"^#\$ TOP=(.*)", settings, re.MULTILINE)[1]


def preload_sanitizer():
    """Programs such as Python load our instrumented libraries, and AddressSanitizer must be there
    from their start. Only our own programs are checked for leaks."""
    question = [config.c_compiler, "-print-file-name=libclang_rt.asan-x86_64.so"]
    config.environment["LD_PRELOAD"] = subprocess.check_output(question, text=True).strip()
    folder = Path(config.test_exec_root, "sanitizer-options")
    folder.mkdir(exist_ok=True)
    for program in ("ptx2gcn", "format-probe", "gpu-probe"):
        (folder / program).write_text("detect_leaks=1\n")
    config.environment["ASAN_OPTIONS"] = (
        f"detect_leaks=0:verify_asan_link_order=0:include_if_exists='{folder}/%b'"
    )


config.name = "ptx2gcn"
# Each test starts with an empty kernel store of its own.
config.test_format = lit.formats.ShTest(
    preamble_commands=['export PTX2GCN_STORE="%t.store"', 'rm -rf "%t.store"']
)
config.suffixes = [".ptx", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.join(config.source_dir, "test")
config.test_exec_root = os.path.join(config.build_dir, "test")
if not lit_config.maxIndividualTestTime and lit_config.maxIndividualTestTimeIsSupported[0]:
    lit_config.maxIndividualTestTime = 600

config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.build_dir, "bin"), config.llvm_bin, os.environ["PATH"]]
)
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.environment["HOME"] = config.test_exec_root
config.environment["PTX2GCN_BUILD"] = config.build_dir
config.substitutions += [
    ("%build", shlex.quote(config.build_dir)),
    ("%root", shlex.quote(config.source_dir)),
    ("%python", shlex.quote(sys.executable)),
    (r"%cc\b", f"{shlex.quote(config.c_compiler)} {config.c_flags}"),
]

cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
hip = os.environ.get("PTX2GCN_TEST_HIP") or os.path.join(cache, "ptx2gcn-tools", "hip")
config.environment["PTX2GCN_TEST_HIP"] = hip
config.environment["PTX2GCN_SIM_HIP"] = os.environ.get("PTX2GCN_SIM_HIP", os.path.join(hip, "sim"))
provide("hip", hip)
for major in (5, 6, 7):
    if os.path.exists(f"{config.environment['PTX2GCN_SIM_HIP']}/libamdhip64.so.{major}"):
        config.available_features.add(f"hip-{major}")
provide("corpus", os.path.join(os.path.dirname(config.source_dir), "shared", "corpus"))
if nvcc := shutil.which("nvcc"):
    provide("nvcc", nvcc)
    provide("toolkit", find_toolkit(nvcc))
if "-fsanitize" in config.c_flags:
    config.available_features.add("sanitizers")
# AddressSanitizer reserves terabytes of addresses.
cap = "env" if "-fsanitize" in config.c_flags else "prlimit --as=1000000000"
config.substitutions.append(("%capped", cap))
if "slow" in lit_config.params:
    config.available_features.add("slow")
if "-fsanitize=address" in config.c_flags:
    preload_sanitizer()
