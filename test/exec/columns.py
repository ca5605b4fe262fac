"""Inputs for single instructions: every pair of edge values, then values that are hard to round."""

from functools import cache

from values import FLOATS, Random, from_float, infinity, pack, to_float, width

ROWS = 1024
EDGES = 20
# Where integers, halves, 8-bit floats and singles run out of range or of precision.
EXPONENTS = [-149, -133, -126, -24, -16, -14, -9, -6, 7, 8, 15, 16, 23, 31, 32, 52, 63, 64, 127]


def integer_edges(bits: int) -> list[int]:
    top = 1 << bits - 1
    small = [0, 1, 2, 7, 8, 15, 16, 31, 32, 33, 63, 64, 255, 256]
    return [*small, top - 1, top, top + 1, -1, -2, -33]


def float_edges(kind: str) -> list[int]:
    sign, normal, limit = 1 << width(kind) - 1, 1 << FLOATS[kind][1], infinity(kind)
    one = from_float(kind, 1)
    signed = [0, 1, normal - 1, normal, one, limit - 1, limit]
    nans = [sign - 1, sign | limit | 1]
    others = [one - 1, one + 1, from_float(kind, 0.5), from_float(kind, -2.5)]
    return [*signed, *(sign | value for value in signed), *nans, *others]


def near_tie(source: Random, bits: int) -> int:
    """Random bits, then a tail of 100..0, 011..1 or 100..1, which cutting there must decide on."""
    if source.chance(30):
        return source.bits(bits)
    cut = source.below(bits + 1)
    tie = (source.bits(bits) | 1) << cut
    return (tie + source.pick([0, 0, 0, 1, -1])) % (1 << bits)


def random_integer(source: Random, bits: int) -> int:
    if source.chance(25):
        return source.below(70)
    value = near_tie(source, bits if source.chance(50) else source.between(1, bits))
    return -value if source.chance(25) else value


def random_float(source: Random, kind: str) -> int:
    exponent_bits, fraction_bits = FLOATS[kind]
    bias = (1 << exponent_bits - 1) - 1
    centre = source.pick([0, 0, 0, 1 - bias, bias, -bias // 2, *[source.pick(EXPONENTS)] * 4])
    exponent = bias + centre + source.between(-2, 1)
    if not -2 <= exponent <= 2 * bias:
        exponent = source.below(2 * bias + 1)
    fraction = near_tie(source, fraction_bits)
    return source.bits(1) << width(kind) - 1 | max(exponent, 0) << fraction_bits | fraction


def cancelling(kind: str, row: int, otherwise: int) -> int:
    """Close to minus the product of the row's first two values, as fused operations need."""
    a, b = (to_float(kind, scalars(kind, position, 3)[row]) for position in (0, 1))
    try:
        return from_float(kind, -a * b) if abs(a * b) < float("inf") else otherwise
    except OverflowError:
        return otherwise


@cache
def scalars(kind: str, position: int, arity: int) -> list[int]:
    source, is_float = Random((kind, position)), kind in FLOATS
    edges = float_edges(kind) if is_float else integer_edges(width(kind))
    paired = EDGES if arity == 1 else EDGES**2
    values = [
        edges[row // EDGES**position % EDGES] if position < 2 else source.pick(edges)
        for row in range(paired)
    ]
    for row in range(paired, ROWS):
        value = random_float(source, kind) if is_float else random_integer(source, width(kind))
        values.append(
            cancelling(kind, row, value) if is_float and position == 2 > row % 6 else value
        )
    return values


@cache
def column(kind: str, position: int, arity: int) -> bytes:
    """The values of an instruction's operand. A pair's halves come from different rows."""
    if kind.endswith("x2") and kind[:-2] in FLOATS:
        low = scalars(kind[:-2], position, arity)
        return pack(kind[:-2], (half for pair in zip(low, low[::-1], strict=True) for half in pair))
    return pack(kind, scalars(kind, position, arity))
