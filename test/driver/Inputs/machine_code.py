"""Prints an NVIDIA fat binary that has machine code and no PTX."""

import struct
import sys

entry = struct.pack("<HHIQ", 2, 0x101, 64, 8).ljust(64, b"\0") + b"\x7fELF\0\0\0\0"
sys.stdout.buffer.write(struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry)) + entry)
