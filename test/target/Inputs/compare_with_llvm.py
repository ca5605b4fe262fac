"""compare_with_llvm.py FORMAT_PROBE SCRATCH_FILE"""

import re
import subprocess
import sys
from pathlib import Path

probe, scratch = sys.argv[1:]
LLC = ["llc", "-mtriple=amdgcn-amd-amdhsa"]
FLAGS = slice(48, 52)


def run(*command):
    return subprocess.run(command, input=b"", check=True, capture_output=True)


known = re.findall(r"(gfx\S+) +- Select", run(*LLC, "-mcpu=help").stderr.decode())
wanted = {name for name in known if re.match(r"gfx(803|9|10|11|120|12-)", name)}
listed = set(re.findall(r"^gfx\S+", run("ptx2gcn", "targets").stdout.decode(), re.MULTILINE))
assert listed == wanted, listed ^ wanted

for name in sorted(wanted):
    run(probe, "link", name, "data", scratch)
    theirs = run(*LLC, f"-mcpu={name}", "-filetype=obj").stdout
    assert Path(scratch).read_bytes()[FLAGS] == theirs[FLAGS], name
