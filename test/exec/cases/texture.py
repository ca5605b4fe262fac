"""tex, tld4 and txq. Filtered results too are bit-exact."""

import itertools
import math
import random

from images import GEOMETRIES, MODES, RESULT, as_cases

BORDER = (0.25, -0.6, 3.0, 0.7)


def points(name, size, normalized=False, integer=False):
    """Inside and around the texture, a quarter of them on the edges and centres of texels."""
    generator = random.Random(name)

    def coordinate(n, i):
        x = (
            generator.uniform(-0.2 * n, 1.2 * n)
            if i % 4
            else generator.randrange(-4 * n, 6 * n) / 2
        )
        return math.floor(x) if integer else x / n if normalized else x

    return [[*(coordinate(n or 1, i) for n in size), generator.randrange(4)] for i in range(32)]


def fetch(name, geometry="2d", result="v4.f32", mnemonic="tex", extra="", by="f32", **fields):
    size, coordinates = GEOMETRIES[geometry]
    into = {"v2.f16x2": "{%r0, %r1}", "v4.f16": "{%h0, %h1, %h2, %h3}"}.get(result, RESULT)
    code = f"{mnemonic}.{geometry}.{result}.{by} {into}, [%t, {coordinates}]{extra}"
    if result == "v4.f16":
        code += "; mov.b32 %r0, {%h0, %h1}; mov.b32 %r1, {%h2, %h3}"
    inputs = points(name, size, "normalized" in fields.get("flags", ()), by == "s32")
    source = "layered" if geometry[0] == "a" else "array"
    return (
        dict(name=name, code=code, inputs=inputs, size=size, source=source, border=BORDER) | fields
    )


def sampling():
    for geometry, mode, normalized, linear in itertools.product(
        GEOMETRIES, MODES, ["", "normalized"], ["", "linear"]
    ):
        if normalized or mode != "mirror":
            yield fetch(
                f"{geometry} {mode} {normalized} {linear}",
                geometry,
                modes=(mode,) * 3,
                flags={normalized, linear},
            )
    both = {"normalized", "linear"}
    yield fetch("mixed modes", "3d", modes=("wrap", "border", "mirror"), flags=both, channels=4)
    yield fetch(
        "pitch", source="pitch", channels=2, modes=("border", "clamp", "clamp"), flags={"linear"}
    )
    yield fetch("pitch wrap", source="pitch", modes=("wrap",) * 3, flags=both)
    odd = [
        math.nan,
        math.inf,
        -math.inf,
        1e20,
        -1e20,
        70000.3,
        -1e-30,
        1e-40,
        -0.0,
        0.99999994,
        1.0,
    ] * 3
    for mode, flags in itertools.product(MODES, [set(), {"linear"}, {"normalized"}, both]):
        yield fetch(
            f"odd {mode} {sorted(flags)}",
            "1d",
            modes=(mode,) * 3,
            flags=flags,
            inputs=[[x] for x in odd[:32]],
        )
    special = [1.0, math.inf, 2.0, math.nan, -0.0, 1e-40, 1e-40]
    for flags in (set(), {"linear"}):
        yield fetch(
            f"special texels {sorted(flags)}",
            "1d",
            texels=special,
            flags=flags,
            inputs=[[i / 4] for i in range(32)],
        )


def formats():
    border = ("border",) * 3
    for texel, channels in zip("BbHhIief", itertools.cycle([4, 2, 1]), strict=False):
        fields = dict(texel=texel, channels=channels, modes=border)
        if texel not in "ef":
            result = "v4.u32" if texel.isupper() else "v4.s32"
            yield fetch(f"{texel} integers", result=result, flags={"integer"}, **fields)
        if texel not in "Ii":
            yield fetch(f"{texel} floats", **fields)
            yield fetch(f"{texel} filtered", flags={"linear"}, **fields)
    for texel, low in (("b", -128), ("h", -32768)):
        texels = [low, low + 1, -1, 0, 1, -low - 2, -low - 1]
        yield fetch(
            f"{texel} extremes",
            "1d",
            texel=texel,
            texels=texels,
            inputs=[[i / 4] for i in range(32)],
        )
    for result, texel in itertools.product(["v4.f16", "v2.f16x2"], "efB"):
        yield fetch(f"{result} of {texel}", result=result, texel=texel, channels=4)


def variants():
    for texel, channels, result in (
        ("f", 1, "v4.f32"),
        ("i", 4, "v4.s32"),
        ("B", 2, "v4.f32"),
        ("e", 2, "v4.f32"),
    ):
        yield fetch(
            f"buffer {texel}",
            "1d",
            result,
            by="s32",
            source="linear",
            texel=texel,
            channels=channels,
        )
    for geometry, mode in itertools.product(["2d", "3d", "a1d", "a2d"], ["clamp", "border"]):
        yield fetch(f"indices {geometry} {mode}", geometry, by="s32", modes=(mode,) * 3)
    yield fetch("indices filtered", by="s32", modes=("wrap",) * 3, flags={"normalized", "linear"})
    yield fetch("buffer by float", "1d", source="linear")
    yield fetch("1d of 2d", "1d", size=(7, 5, 0), flags={"linear"})
    yield fetch("2d of 1d", "2d", size=(7, 0, 0), flags={"linear"}, modes=("border",) * 3)
    yield fetch("base", mnemonic="tex.base")
    yield fetch("level", mnemonic="tex.level", extra=", 0f40000000", flags={"linear"})
    yield fetch("gradient", mnemonic="tex.grad", extra=", {%c0, %c1}, {%c1, %c0}", flags={"linear"})
    yield fetch("offset 1d", "1d", extra=", {-3}", flags={"linear"})
    yield fetch("offset 2d", extra=", {%c3, -1}", modes=("wrap",) * 3, flags={"normalized"})
    yield fetch("offset 3d", "3d", extra=", {1, -2, 1, 0}", modes=("border",) * 3)
    resident = f"tex.2d.v4.f32.f32 {RESULT}|%p, [%t, {{%c0, %c1}}]; selp.b32 %r3, 5, 6, %p"
    yield fetch("resident", code=resident)
    for component, mode in zip("rgba", MODES, strict=True):
        fields = dict(channels=4, modes=(mode,) * 3, flags={"normalized"})
        yield fetch(f"gather {component}", mnemonic=f"tld4.{component}", **fields)
    yield fetch(
        "gather layers",
        "a2d",
        "v4.u32",
        "tld4.g",
        ", {1, -1}",
        texel="B",
        channels=2,
        flags={"integer"},
    )
    yield fetch("gather absent", mnemonic="tld4.a", texel="B")


def queries():
    """NVIDIA's driver does not load a module that asks a texture object anything else."""
    for name in ("width", "height", "depth"):
        code = f"txq.{name}.b32 %r0, [%t]"
        for geometry in GEOMETRIES:
            yield fetch(f"txq {name} {geometry}", geometry, code=code)
        yield fetch(f"txq {name} buffer", "1d", source="linear", code=code)
        yield fetch(f"txq level {name}", "3d", code=f"txq.level.{name}.b32 %r0, [%t], 0")


def precision():
    """How finely normalized coordinates are resolved depends on the texture's size."""
    sizes = [(n, 0, 0) for n in (8192, 8193, 16385, 32768, 32769, 65536, 65537)]
    for size in [
        *sizes,
        (8193, 300, 0),
        (300, 8193, 0),
        (2048, 3, 3),
        (2049, 3, 3),
        (8193, 300, 2),
    ]:
        geometry = f"{sum(map(bool, size))}d"
        inputs = [point for i in range(8) for point in points(i, size, True)]
        yield fetch(
            f"size {size}",
            geometry,
            size=size,
            texel="B",
            flags={"normalized", "linear"},
            inputs=inputs,
        )
    along = [[i / 4] for i in range(32)]
    for texel, texels in (
        ("e", [1.0, math.inf, -math.inf, math.nan, -0.0, 2e-7, 65504.0]),
        ("f", [2e-38, -1.9e-38, 3e38, 3.4e38, -0.0, -0.0, -1e-40]),
        ("b", [-128, -127, -128, 127, 127, 0, -1]),
        ("h", [-32768, -32767, -32768, 32767, 32767, 0, -1]),
    ):
        yield fetch(
            f"{texel} extremes filtered",
            "1d",
            texel=texel,
            texels=texels,
            flags={"linear"},
            inputs=along,
        )
    for texel in "Bbef":
        inputs = [point for i in range(32) for point in points(i, (7, 5, 3))]
        yield fetch(
            f"{texel} filtered 3d",
            "3d",
            texel=texel,
            flags={"linear"},
            inputs=inputs,
            modes=("clamp", "border", "clamp"),
        )


def cases():
    return as_cases([*sampling(), *formats(), *variants(), *queries(), *precision()])
