"""Inputs for matrix instructions. Floats are small integers, so every sum is exact in any order."""

from values import Random, from_float, pack

HEADER = ".version 8.7\n.target sm_90\n.address_size 64\n"
THREADS = 96  # a wavefront and a half
BITS = {"b1": 1, "s4": 4, "u4": 4, "s8": 8, "u8": 8, "e4m3": 8, "e5m2": 8, "f16": 16, "bf16": 16}
BITS |= {"tf32": 32, "f32": 32, "s32": 32, "f64": 64}
FLOAT8 = {"e4m3": [0, 0x30, 0x38, 0x3C, 0x44], "e5m2": [0, 0x38, 0x3C, 0x3E, 0x42]}


def element(random: Random, kind: str, limit: int) -> int:
    if kind in FLOAT8:
        return random.pick(FLOAT8[kind]) | random.bits(1) << 7
    if kind == "tf32":  # the low bits must not count
        return from_float("f32", random.between(1, limit) * random.pick([-1, 1])) | random.bits(13)
    if kind == "f64":  # rounded at each step, in a fixed order
        return from_float(kind, random.between(-(10**6), 10**6) / 997)
    if kind == "s32":  # half are near a limit
        return random.between(-999, 999) + (random.bits(1) << 31)
    if kind in ("f16", "bf16", "f32"):
        return from_float(kind, random.between(-limit, limit))
    return random.bits(8)


def matrix(random: Random, kind: str, size: int, limit: int = 3) -> bytes:
    bits = max(BITS[kind], 8)
    return pack(f"b{bits}", (element(random, kind, limit) for _ in range(size * 8 // bits)))


def scaled_matrix(random: Random, kind: str, exponents: list[int], limit: int = 3) -> bytes:
    """64 bytes for each thread: small integers, times two to the power of its exponent."""
    values = [
        random.between(-limit, limit) * 2.0**exponent
        for exponent in exponents
        for _ in range(512 // BITS[kind])
    ]
    if kind == "e5m2":
        return pack("b8", (from_float("f16", value) >> 8 for value in values))
    return pack(f"b{BITS[kind]}", (from_float(kind.replace("tf", "f"), value) for value in values))


def registers(name: str, numbers) -> str:
    return "{" + ", ".join(f"%{name}{i}" for i in numbers) + "}"


def kernel(name: str, parameters: list[str], body: list[str]) -> str:
    """Each parameter is a pointer in %NAME, and %NAME_own points to 64 bytes for this thread."""
    lines = [".reg .b32 %thread;", "mov.u32 %thread, %tid.x;"]
    for p in parameters:
        lines += [f".reg .b64 %{p}, %{p}_own;", f"ld.param.u64 %{p}, [{p}];"]
        lines += [f"mad.wide.u32 %{p}_own, %thread, 64, %{p};"]
    signature = ", ".join(f".param .u64 {p}" for p in parameters)
    return f".visible .entry {name}({signature})\n{{\n" + "\n".join(lines + body) + "\nret;\n}\n"


def read(name: str, count: int, pointer: str, bits: int = 32) -> list[str]:
    return [f".reg .b{bits} %{name}<{count}>;"] + [
        f"ld.global.b{bits} %{name}{i}, [%{pointer}_own+{i * bits // 8}];" for i in range(count)
    ]


def write(name: str, count: int, pointer: str, bits: int = 32) -> list[str]:
    return [
        f"st.global.b{bits} [%{pointer}_own+{i * bits // 8}], %{name}{i};" for i in range(count)
    ]
