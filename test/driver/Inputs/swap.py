"""swap.py STORE TARGET: exchanges the contents of the target's two kernels."""

import sys
from pathlib import Path

first, second = Path(sys.argv[1]).glob(f"*/*/{sys.argv[2]}/*")
contents = first.read_bytes()
first.write_bytes(second.read_bytes())
second.write_bytes(contents)
