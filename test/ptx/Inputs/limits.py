"""Writes a module that is at, or just past, one of the limits in docs/limits.md."""

import sys


def kernel(body: str, parameters: str = "") -> str:
    return f".entry k({parameters}) {{ {body} }}\n"


def doubling_calls(levels: int) -> str:
    """Functions with barriers are always inlined."""
    functions = [f".func f{n}() {{ call f{n - 1}; call f{n - 1}; }}\n" for n in range(1, levels)]
    return ".func f0() { bar.sync 0; }\n" + "".join(functions) + kernel(f"call f{levels - 1};")


def chained_calls(depth: int) -> str:
    functions = [f".func f{n}() {{ call f{n - 1}; }}\n" for n in range(1, depth)]
    return ".func f0() { membar.gl; }\n" + "".join(functions) + kernel(f"call f{depth - 1};")


def array(space: str, size: int) -> str:
    publish = f"cvta.{space}.u64 at, a; ld.param.u64 out, [p]; st.u64 [out], at;"
    return kernel(f".{space} .b8 a[{size}]; .reg .b64 at, out; {publish}", ".param .u64 p")


MODULES = {
    "scopes": lambda n: kernel("{" * n + "}" * n),
    "parentheses": lambda n: f".global .u32 a = {'(' * n}1{')' * n};",
    "registers": lambda n: kernel(f".reg .b32 r<{n}>; mov.b32 r{n - 1}, 0;"),
    "hoards": lambda n: "".join(f".func f{i}() {{ .reg .b32 r<4000000>; }}" for i in range(n)),
    "parameters": lambda n: kernel("", f".param .b8 a[{n}]"),
    "alignment": lambda n: f".global .align {n} .b8 a;",
    "dimensions": lambda n: f".global .b8 a{'[1]' * n};",
    "variable": lambda n: f".global .b8 a[{n}];",
    "initialised": lambda n: f".const .b8 a[{n}]; .global .b8 b = 1;",
    "names": lambda n: f".global .b8 a<{n}>;",
    "shared": lambda n: array("shared", n),
    "local": lambda n: array("local", n),
    "inlining": doubling_calls,
    "calls": chained_calls,
}

print(".version 8.0\n.target sm_80\n.address_size 64")
print(MODULES[sys.argv[1]](int(sys.argv[2], 0)))
