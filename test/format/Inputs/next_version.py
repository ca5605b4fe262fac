"""next_version.py FATBIN LABEL_OUT MANIFEST_OUT: copies, each with one version set to 99."""

import sys
from pathlib import Path

data = Path(sys.argv[1]).read_bytes()
label = int.from_bytes(data[32:40], "little")  # the offset of the bundle's first entry
manifest = data.index(b"M\0\0\0ptx2gcn\0") + 12  # past the note's type and owner
for offset, path in zip([label, manifest], sys.argv[2:], strict=True):
    Path(path).write_bytes(data[:offset] + bytes([99]) + data[offset + 1 :])
