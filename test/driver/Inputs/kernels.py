"""kernels.py NAME=VALUE[:LENGTH]...: prints a module in which kernel NAME adds VALUE to a module
variable that starts at 100, and stores the sum. A VALUE of `bad` makes the kernel invalid, and
LENGTH makes it slow to compile."""

import sys

HEAD = ".version 7.0\n.target sm_70\n.address_size 64\n.global .align 4 .u32 total = 100;\n"


def kernel(name, value, length=0):
    addition = "nonsense.u32 %r1;" if value == "bad" else f"add.u32 %r1, %r1, {value};"
    padding = "ld.volatile.global.u32 %r2, [%rd1];\nmad.lo.u32 %r3, %r3, %r2, %r2;\n" * int(length)
    return f""".visible .entry {name}(.param .u64 out)
{{
.reg .b32 %r<4>;
.reg .b64 %rd<2>;
ld.param.u64 %rd1, [out];
mov.u32 %r3, 0;
{padding}st.global.u32 [%rd1+4], %r3;
ld.global.u32 %r1, [total];
{addition}
st.global.u32 [total], %r1;
st.global.u32 [%rd1], %r1;
ret;
}}
"""


def module(specifications):
    return HEAD + "".join(kernel(*text.replace("=", ":").split(":")) for text in specifications)


if __name__ == "__main__":
    print(module(sys.argv[1:]), end="")
