"""Imports spoilt copies of an archive into a store in the current folder, which must stay empty."""

import os
import random
import struct
import subprocess
import sys
from pathlib import Path

HEAD = 20
archive = Path(sys.argv[1]).read_bytes()


def refuse(data, message):
    environment = {**os.environ, "PTX2GCN_STORE": "deep/down/store"}
    command = ["ptx2gcn", "store", "import", "-"]
    result = subprocess.run(command, input=data, env=environment, capture_output=True, check=False)
    assert result.returncode == 1 and message in result.stderr.decode(), result
    assert not os.listdir()


def renamed(name):
    (length,) = struct.unpack_from("<I", archive, HEAD)
    sizes, rest = archive[HEAD + 4 : HEAD + 12], archive[HEAD + 12 + length :]
    return archive[:HEAD] + struct.pack("<I", len(name)) + sizes + name + rest


refuse(b"", "not an archive")
refuse(archive[:16] + b"\2" + archive[17:], "later release")
refuse(archive + b"\0", "does not end where it says")
refuse(archive[: HEAD + 4] + b"\xff\xff\xff\x3f" + archive[HEAD + 8 :], "impossible size")
key = b"0" * 32
for name in [
    b"../../escaped",
    os.getcwdb()[-100:] + b"/escaped",
    b"v1/../../escaped",
    b"v1/" + key[:16] + b"/../" + key,
    b"v1/" + key[:16] + b"/index/" + key + b"/../../../../../escaped",
    b"v1/" + key[:16] + b"/index/" + key + b"\0",
    b"v1/used/" + key,
    b"v" * 1000,
]:
    refuse(renamed(name), "not that of a store entry")
refuse(renamed(b"v1/" + key[:16] + b"/index/" + key), "checksum is wrong")

rng = random.Random(1)
for _ in range(20):
    refuse(archive[: rng.randrange(HEAD, len(archive))], "cut short")
