"""status.py N COMMAND...: the command must exit with N. Its errors go to standard output."""

import subprocess
import sys

status = subprocess.run(sys.argv[2:], stderr=subprocess.STDOUT, check=False).returncode
if status != int(sys.argv[1]):
    sys.exit(f"exit status {status}, not {sys.argv[1]}")
