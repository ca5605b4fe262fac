"""suld, sust, sured and suq."""

import itertools
import random

from images import GEOMETRIES, RESULT, as_cases


def surface(name, geometry, code, step, outside=True, **fields):
    """The threads name distinct places `step` bytes apart, and some outside."""
    size, coordinates = GEOMETRIES[geometry]
    size = (16, *size[1:])
    columns, margin = 64 // step, 1 if outside else 0
    spans = [range(-margin, n + margin) if n else [0] for n in (columns, *size[1:])]
    places = list(itertools.product(*spans))
    random.Random(name).shuffle(places)
    inputs = [[x * step, y, z, z] for x, y, z in (places * 32)[:32]]
    source = "layered-surface" if geometry[0] == "a" else "surface"
    code = code.replace("GEOMETRY", geometry).replace("AT", f"[%t, {coordinates}]")
    return dict(name=name, code=code, inputs=inputs, size=size, source=source, texel="I") | fields


def surfaces():
    # What is stored depends only on the place, so threads that share one do not race.
    values = (
        "mad.lo.u32 %v0, %c0, 1000003, 77; not.b32 %v1, %v0; "
        "mov.b32 {%h0, %h1}, %v0; mov.b64 %d0, {%v0, %v1}; "
    )
    for geometry, clamp in itertools.product(GEOMETRIES, ["trap", "clamp", "zero"]):
        yield surface(
            f"suld {geometry} {clamp}",
            geometry,
            f"suld.b.GEOMETRY.b32.{clamp} {{%r0}}, AT",
            4,
            clamp != "trap",
        )
        stored = "mov.b32 %v0, 99; " if clamp == "clamp" else values
        yield surface(
            f"sust {geometry} {clamp}",
            geometry,
            stored + f"sust.b.GEOMETRY.b32.{clamp} AT, {{%v0}}",
            4,
            clamp != "trap",
        )
    widths = [
        ("b8", 1, "{%h0}", "cvt.u32.u16 %r0, %h0", "{%h0}"),
        ("v2.b8", 2, "{%h0, %h1}", "mov.b32 %r0, {%h0, %h1}", "{%h0, %h1}"),
        (
            "v4.b16",
            8,
            "{%h0, %h1, %h2, %h3}",
            "mov.b32 %r0, {%h0, %h1}; mov.b32 %r1, {%h2, %h3}",
            "{%h0, %h1, %h1, %h0}",
        ),
        ("v4.b32", 16, RESULT, "mov.b32 %v0, 0", "{%v0, %v1, %v1, %v0}"),
        (
            "v2.b64",
            16,
            "{%d0, %d1}",
            "mov.b64 {%r0, %r1}, %d0; mov.b64 {%r2, %r3}, %d1",
            "{%d0, %d0}",
        ),
    ]
    for kind, step, loaded, unpack, stored in widths:
        yield surface(
            f"suld {kind}", "2d", f"suld.b.2d.cg.{kind}.clamp {loaded}, AT; {unpack}", step
        )
        yield surface(f"sust {kind}", "2d", values + f"sust.b.2d.{kind}.zero AT, {stored}", step)
    for operation in ("add.u32", "min.s32", "max.u32", "and.b32", "or.b32", "add.u64", "min.s64"):
        what, kind = operation.split(".")
        wide = kind.endswith("64")
        code = values + f"sured.b.{what}.2d.{kind}.zero AT, {'%d0' if wide else '%v1'}"
        yield surface(f"sured {operation}", "2d", code, 8 if wide else 4)
    for texel in "Ii":
        code = values + "shr.s32 %c0, %c0, 2; sured.p.min.2d.b32.zero AT, %v1"
        yield surface(f"sured.p {texel}", "2d", code, 4, texel=texel)
    for texel, channels in (("B", 4), ("b", 4), ("H", 2), ("h", 2), ("e", 2), ("f", 1), ("i", 1)):
        code = "shr.s32 %c0, %c0, 2; sust.p.2d.v4.b32.zero AT, {%v0, %v1, %c0, %c1}"
        convert = (
            "cvt.rn.f32.s32 %v0, %v0; mul.f32 %v0, %v0, 0.0012345; mul.f32 %v1, %v0, -1e-9; "
            if texel in "ef"
            else ""
        )
        yield surface(
            f"sust.p {texel}", "2d", values + convert + code, 4, texel=texel, channels=channels
        )
    for geometry, name in itertools.product(GEOMETRIES, ["width", "height", "depth"]):
        yield surface(f"suq {name} {geometry}", geometry, f"suq.{name}.b32 %r0, [%t]", 4)


def cases():
    return as_cases(surfaces())
