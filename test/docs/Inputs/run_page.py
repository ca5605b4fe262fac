"""run_page.py ROOT PREFIX SCRATCH [PAGE...]: runs the commands and code of the manual as written.

A page runs top to bottom in a folder of its own, which starts with `examples` and `saxpy.ptx`:
  ```LANGUAGE FILE   is written to that file
  ```sh              is run; a line that ends in `# prints: TEXT` must print that
  ```sh PROGRAM      is run only if that program is installed
Other blocks, such as ```shell, are not run.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

root, prefix, scratch = map(Path, sys.argv[1:4])
# As if ptx2gcn were installed for the system, and with the Python that scripts/setup provides for.
environment = os.environ | {
    "PREFIX": str(prefix),
    "PATH": f"{prefix}/bin:/usr/bin:{os.environ['PATH']}",
    "CPATH": f"{prefix}/include",
    "LIBRARY_PATH": f"{prefix}/lib",
    "LD_LIBRARY_PATH": f"{prefix}/lib",
    "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
}


def run(script, folder):
    result = subprocess.run(
        ["ptx2gcn-sim", "--gpu", "gfx1100", "--", "bash", "-euo", "pipefail", "-c", script],
        cwd=folder,
        env=environment | {"PTX2GCN_STORE": str(folder / "kernel-store")},
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    promised = re.findall(r"# prints: (.*)", script)
    if result.returncode or any(text not in result.stdout.splitlines() for text in promised):
        sys.exit(f"{folder.name}:\n{script}\n{result.stdout}{result.stderr}")


def run_page(page):
    folder = scratch / page.name
    shutil.copytree(root / "examples", folder / "examples")
    shutil.copy(root / "examples/saxpy/saxpy.ptx", folder)
    blocks = re.findall(r"^```(\S*) *(.*)\n((?s:.*?))^```$", page.read_text(), re.MULTILINE)
    for language, argument, text in blocks:
        if language == "sh":
            if not argument or shutil.which(argument):
                run(text, folder)
        elif argument:
            (folder / argument).parent.mkdir(parents=True, exist_ok=True)
            (folder / argument).write_text(text)


shutil.rmtree(scratch, ignore_errors=True)
for name in sys.argv[4:] or sorted([*root.glob("*.md"), *root.glob("docs/*.md")]):
    run_page(Path(name))
