import ctypes
import os
import pty
import random
import re
import resource
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from kernels import module

PR_SET_CHILD_SUBREAPER = 36
COMPILE = ["ptx2gcn", "-t", "gfx900", "-j", "2", "-o", "out/k"]
PRECOMPILE = ["ptx2gcn", "precompile", "-t", "gfx900", "-j", "2"]
STORE, OUTPUT = Path(os.environ["PTX2GCN_STORE"]), Path("out/k")
QUIET = {"stdout": subprocess.DEVNULL}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def reap_orphans():
    """Workers come to this process when their parent dies. One that lives on hangs the test."""
    with suppress(ChildProcessError):
        while True:
            os.wait()


def timed(command):
    start = time.monotonic()
    subprocess.run(command, check=True, **QUIET)
    return time.monotonic() - start


def start_afresh():
    shutil.rmtree(STORE, ignore_errors=True)
    OUTPUT.write_bytes(b"earlier")


def kill_at_random_moments(output, store, seconds):
    rng = random.Random(8)
    for turn in range(200):
        start_afresh()
        command = [*(COMPILE, PRECOMPILE)[turn % 2], "k.ptx"]
        with subprocess.Popen(command, start_new_session=True, **QUIET) as process:
            time.sleep(rng.uniform(0, 1.2 * seconds))
            kill = rng.choice([os.kill, os.killpg])
            kill(process.pid, rng.choice([signal.SIGKILL, signal.SIGTERM, signal.SIGHUP]))
        reap_orphans()
        assert contents(OUTPUT.parent) in ({OUTPUT: b"earlier"}, output)
        assert contents(STORE).items() <= store.items()
        if turn % 20 == 1:
            timed([*PRECOMPILE, "k.ptx"])
            assert contents(STORE) == store


def with_shim(command, **settings):
    preload = f"{os.environ.get('LD_PRELOAD', '')} ./mishaps.so"
    environment = {**os.environ, "LD_PRELOAD": preload, **settings}
    result = subprocess.run(command, env=environment, start_new_session=True, check=False, **QUIET)
    reap_orphans()
    return result.returncode


def kill_while_renaming(output, store):
    """The one moment at which a file has a name that is not its own."""
    for settings in [{}, {"NO_UNNAMED_FILES": "1"}]:
        start_afresh()
        assert with_shim([*COMPILE, "k.ptx"], KILL_AT_RENAME="1", **settings) == -signal.SIGKILL
        assert contents(OUTPUT.parent) == output
    start_afresh()
    assert with_shim([*PRECOMPILE, "k.ptx"], NO_UNNAMED_FILES="1") == 0
    assert contents(STORE) == store
    assert not any(path.stat().st_mode & 0o077 for path in STORE.rglob("*"))


def fill_the_disk(output, store):
    for command, size in [
        (COMPILE, 0),
        (COMPILE, 3000),
        (COMPILE, len(output[OUTPUT]) // 2),
        (PRECOMPILE, 0),
        (PRECOMPILE, max(map(len, store.values())) - 1),
    ]:
        start_afresh()
        result = subprocess.run(
            [*command, "k.ptx"],
            preexec_fn=lambda size=size: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
            capture_output=True,
            check=False,
        )
        assert result.returncode == 1 and b"cannot write" in result.stderr, result
        assert os.listdir("out") == ["k"] and OUTPUT.read_bytes() == b"earlier"
        assert contents(STORE).items() <= store.items()


def share_one_store(store):
    start_afresh()
    rivals = [subprocess.Popen([*PRECOMPILE, "k.ptx"], **QUIET) for _ in range(8)]
    assert [rival.wait() for rival in rivals] == [0] * 8
    assert contents(STORE) == store


def fail_on_the_last_file():
    """Of several outputs, none is replaced."""
    Path("parts/k.gfx906").mkdir(parents=True)
    Path("parts/k.gfx900").write_bytes(b"earlier")
    command = ["ptx2gcn", "-t", "gfx803,gfx900,gfx906", "--emit=hsaco", "-o", "parts/k", "k.ptx"]
    assert subprocess.run(command, check=False).returncode == 1
    assert contents(Path("parts")) == {Path("parts/k.gfx900"): b"earlier"}


def first_worker(parent):
    """The longest kernel goes first, so this worker has the slow one. It is left stopped, once it
    has its own log, and so has asked to die with its parent."""
    while True:
        for status in Path("/proc").glob("[0-9]*/status"):
            with suppress(OSError):
                is_child = f"\nPPid:\t{parent.pid}\n" in status.read_text()
                if is_child and "memfd" in os.readlink(status.parent / "fd" / "2"):
                    os.kill(int(status.parent.name), signal.SIGSTOP)
                    return int(status.parent.name)
        assert parent.poll() is None


def crash_a_worker():
    start_afresh()
    command = [*PRECOMPILE, "-j", "1", "slow.ptx"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        os.kill(first_worker(process), signal.SIGKILL)
        said = process.stdout.read().decode()
    assert process.returncode == 1
    assert re.search(r"slow.ptx:\d+:\d+: error: .*'slow'.* gfx900: killed", said), said
    assert "2 kernels compiled, 0 already in the store, 1 failed" in said, said


def orphan_a_stuck_worker():
    """Waiting for it is also long work, which shows a bar on a terminal."""
    start_afresh()
    terminal, screen = pty.openpty()
    with subprocess.Popen([*COMPILE, "-j", "1", "slow.ptx"], stderr=screen) as process:
        first_worker(process)
        shown = os.read(terminal, 1000)
        process.kill()
    reap_orphans()
    assert re.match(rb"\r\[[#.]+\] \d+%, 0 kernels, .* left", shown), shown
    assert OUTPUT.read_bytes() == b"earlier"


def main():
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    OUTPUT.parent.mkdir()
    Path("k.ptx").write_text(module(["a=1", "b=2", "c=3", "twin=1"]))
    Path("slow.ptx").write_text(module(["a=1", "slow=2:20000", "c=3"]))
    seconds = min(timed([*PRECOMPILE, "k.ptx"]), timed([*COMPILE, "k.ptx"]))
    output, store = contents(OUTPUT.parent), contents(STORE)
    kill_at_random_moments(output, store, seconds)
    kill_while_renaming(output, store)
    fill_the_disk(output, store)
    share_one_store(store)
    fail_on_the_last_file()
    crash_a_worker()
    orphan_a_stuck_worker()


main()
