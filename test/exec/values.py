"""Seeded inputs, and the comparison of outputs. Values are the bits of a PTX type, as integers."""

import array
import base64
import hashlib
import math
import random
import struct
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass

FLOATS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52)}  # exponent, fraction
ARRAY_CODES = {8: "B", 16: "H", 32: "I", 64: "Q"}


def width(kind: str) -> int:
    return int(kind.lstrip("busf"))


def pack(kind: str, values: Iterable[int]) -> bytes:
    mask = (1 << width(kind)) - 1
    return array.array(ARRAY_CODES[width(kind)], (value & mask for value in values)).tobytes()


def unpack(kind: str, data: bytes) -> list[int]:
    return array.array(ARRAY_CODES[width(kind)], data).tolist()


def to_float(kind: str, bits: int) -> float:
    if kind == "bf16":
        kind, bits = "f32", bits << 16
    code = {"f16": "<e", "f32": "<f", "f64": "<d"}[kind]
    return struct.unpack(code, bits.to_bytes(width(kind) // 8, "little"))[0]


def from_float(kind: str, value: float) -> int:
    if kind == "bf16":
        return from_float("f32", value) >> 16
    code = {"f16": "<e", "f32": "<f", "f64": "<d"}[kind]
    return int.from_bytes(struct.pack(code, value), "little")


def infinity(kind: str) -> int:
    exponent, fraction = FLOATS[kind]
    return (1 << exponent) - 1 << fraction


def show(kind: str, bits: int) -> str:
    return f"{bits:#x} ({to_float(kind, bits):.9g})" if kind in FLOATS else f"{bits:#x}"


class Random:
    """Draws only on getrandbits, whose sequence is the same in every release of Python."""

    def __init__(self, seed: object) -> None:
        self.bits = random.Random(zlib.crc32(str(seed).encode())).getrandbits

    def below(self, limit: int) -> int:
        return self.bits(64) % limit

    def between(self, low: int, high: int) -> int:
        return low + self.below(high - low + 1)

    def pick(self, choices):
        return choices[self.below(len(choices))]

    def chance(self, percent: int) -> bool:
        return self.below(100) < percent


@dataclass
class Output:
    """Bit-exact, except that any NaN equals any NaN, unless it has a tolerance: then a value may
    be off by `ulp` units in the last place, or by `absolute`. Outputs of one group that share a
    name share a recording."""

    name: str
    kind: str
    data: bytes
    ulp: int = 0
    absolute: float = 0
    inputs: Callable[[int], str] | None = None  # describes what led to the value at an index

    def values(self) -> list[int]:
        values = unpack(self.kind, self.data)
        if self.kind not in FLOATS:
            return values
        nan, limit = (1 << width(self.kind) - 1) - 1, infinity(self.kind)
        return [nan if value & nan > limit else value for value in values]

    def recording(self) -> str:
        data = pack(self.kind, self.values()) if self.kind in FLOATS else self.data
        if self.ulp or self.absolute:
            return base64.b64encode(zlib.compress(data, 9)).decode()
        return hashlib.blake2s(data, digest_size=4).hexdigest()

    def problem(self, recording: str, known: bytes | None) -> str | None:
        """`known` holds the right values, if they were saved; a digest cannot say which differ."""
        if self.ulp or self.absolute:
            return self.difference(zlib.decompress(base64.b64decode(recording)))
        if self.recording() == recording:
            return None
        if known and (difference := self.difference(known)):
            return difference
        first = " ".join(show(self.kind, value) for value in self.values()[:4])
        return f"has the digest {self.recording()}, not {recording}; it begins {first}"

    def difference(self, right: bytes) -> str | None:
        got, expected = self.values(), Output(self.name, self.kind, right).values()
        if len(got) != len(expected):
            return f"has {len(got)} values, not {len(expected)}"
        wrong = [i for i, value in enumerate(got) if not self.close(value, expected[i])]
        lines = [
            f"\n    [{i}] {self.inputs(i) + ' ' if self.inputs else ''}"
            f"gives {show(self.kind, got[i])}, not {show(self.kind, expected[i])}"
            for i in wrong[:3]
        ]
        return f"differs in {len(wrong)} of {len(got)} values{''.join(lines)}" if wrong else None

    def close(self, got: int, expected: int) -> bool:
        if got == expected or self.kind not in FLOATS:
            return abs(got - expected) <= self.ulp
        x, y = to_float(self.kind, got), to_float(self.kind, expected)
        if math.isnan(x) or math.isnan(y):
            return False
        return abs(got - expected) <= self.ulp or 0 < self.absolute >= abs(x - y)
