"""Random PTX programs whose results do not depend on how threads are scheduled.

Threads share memory only across barriers or through atomics that commute. The register `members`
always names the lanes that will reach the same place, so warp operations work in divergent code.
The bits of a NaN, which PTX leaves open, never reach an integer.
"""

import re
from dataclasses import dataclass, replace

import columns
from values import Random, from_float

SUMS = 8  # the words that each thread writes; each covers the next part of the program
POOLS = {"r": ("b32", 6), "d": ("b64", 3), "h": ("b16", 3), "f": ("f32", 4), "g": ("f64", 2)}
POOLS |= {"p": ("pred", 3)}

# <a|b> is a choice; %r is any register of a pool, and ?r may be a constant instead.
OPERATIONS = """
<add|sub|mul.lo|mul.hi|min|max|mul24.lo>.<s32|u32> %r, %r, ?r
<and|or|xor>.b32 %r, %r, ?r
<mad.lo|mad.hi|sad>.<s32|u32> %r, %r, ?r, ?r
<shl.b32|shr.u32|shr.s32> %r, %r, <%r|1|5|16|31>
<not.b32|neg.s32|abs.s32|popc.b32|clz.b32|brev.b32|bfind.u32|bfind.s32|mov.b32> %r, %r
<prmt.b32|shf.l.wrap.b32|shf.r.clamp.b32|dp4a.s32.s32|dp2a.lo.u32.s32> %r, %r, %r, ?r
bfe.<u32|s32> %r, %r, <0|3|8|24>, <1|8|13>
bfi.b32 %r, %r, %r, <0|3|8|24>, <1|8|13>
lop3.b32 %r, %r, %r, %r, <0x96|0xe8|0x1b|0xca>
<div|rem>.<s32|u32> %r, %r, <3|7|16|1000>
<add|sub|mul.lo|mul.hi|min|max>.<s64|u64> %d, %d, ?d
<and|or|xor>.b64 %d, %d, ?d
<shl.b64|shr.u64|shr.s64> %d, %d, <%r|1|17|32|47>
mad.wide.<s32|u32> %d, %r, ?r, %d
<add|sub|mul.lo|mul.hi|min|max>.<s16|u16> %h, %h, ?h
<shl.b16|shr.u16|shr.s16> %h, %h, <%r|1|8|15>
mul.wide.<s16|u16> %r, %h, ?h
cvt.<s32.s16|u32.u16|s32.s8|u32.u8> %r, %h
cvt.<u16.u32|sat.s16.s32|sat.u8.s32> %h, %r
cvt.<s64.s32|u64.u32> %d, %r
cvt.<u32.u64|sat.s32.s64> %r, %d
mov.b64 %d, {%r, %r}
mov.b32 %r, {%h, %h}
<add|sub|mul>.<rn|rn|rn|rz|rm|rp><||.ftz><|||.sat>.f32 %f, %f, ?f
fma.<rn|rn|rm|rz><||.ftz>.f32 %f, %f, ?f, ?f
<min|max><|.ftz|.NaN>.f32 %f, %f, ?f
<neg|abs|sqrt.rn|rcp.rn|cvt.rni.f32|cvt.rmi.f32|cvt.sat.f32>.f32 %f, %f
div.rn<|.ftz>.f32 %f, ?f, %f
<add|sub|mul>.<rn|rn|rz|rp>.f64 %g, %g, ?g
fma.rn.f64 %g, %g, ?g, %g
cvt.<rn|rz|rm>.f32.<s32|u32> %f, %r
cvt.<rn|rp>.f32.<s16|u8> %f, %h
cvt.<rzi|rni|rpi>.<s32|u32>.f32 %r, %f
cvt.rzi.s64.<f32 %d, %f|f64 %d, %g>
cvt.<f64.f32 %g, %f|rn.f32.f64 %f, %g|rn.f64.s32 %g, %r|rn.f64.u64 %g, %d>
cvt.f32.<f16|bf16> %f, %h
mov.b32 %f, %r
setp.<eq|ne|lt|ge>.<s32 %p, %r, ?r|u32 %p, %r, %r|s64 %p, %d, ?d|u16 %p, %h, %h>
setp.<lt|le|gtu|neu|nan>.<f32 %p, %f, ?f|f64 %p, %g, %g>
setp.<lt|gt>.<and|or|xor>.s32 %p, %r, %r, <|!>%p
<and|or|xor>.pred %p, %p, %p
selp.<b32 %r, ?r, ?r|b64 %d, %d, ?d|f32 %f, ?f, %f|b16 %h, %h, ?h>, %p
set.<lt|geu>.u32.f32 %r, %f, %f
""".strip().splitlines()

SEQUENCES = [
    "add.cc.u32 %r, %r, %r; addc.u32 %r, %r, ?r",
    "or.b32 x, %r, 2; <div|rem>.<s32|u32> %r, %r, x",
    "mov.b64 {x, y}, %d; sub.u32 %r, x, y",
    "cvt.rn.f16.f32 u, %f; <add|mul>.rn.f16 u, u, %h; cvt.f32.f16 %f, u",
    "fma.rn.f16x2 x, %r, %r, %r; mov.b32 {u, _}, x; cvt.f32.f16 %f, u",
]
ACCESSES = {1: ["u8 %r", "s8 %r", "s8 %h"], 2: ["u16 %h", "s16 %r"], 4: ["u32 %r"], 8: ["u64 %d"]}
PRIVATE_BYTES = 32  # that each thread has in each of local, shared and global memory
DECLARATIONS = "".join(f".reg .{kind} %{pool}<{n}>;\n" for pool, (kind, n) in POOLS.items())
DECLARATIONS += ".reg .b32 x, y, lane, thread;\n.reg .b64 at, own;\n.reg .b16 u;\n.reg .pred q;\n"
DECLARATIONS += "mov.u32 lane, %laneid;\nmov.u32 thread, %tid.x;"


@dataclass(frozen=True)
class Place:
    members: str | None  # None where the lanes that arrive are unknown
    whole_block: bool = False  # all threads that have not exited arrive
    depth: int = 0
    jumps: tuple[str, ...] = ()  # labels that a thread may leave for


@dataclass(frozen=True)
class Function:
    name: str
    uses_warp: bool


class Writer:
    """Writes one kernel or function."""

    def __init__(self, source: Random, threads: int, callees: list[Function], is_kernel: bool):
        self.source, self.threads, self.callees = source, threads, callees
        self.is_kernel = is_kernel
        self.lines: list[str] = []
        self.names = self.written = 0
        self.length = source.between(15, 45) if is_kernel else source.between(3, 9)
        self.may_exit = is_kernel and source.chance(30)

    def constant(self, pool: str) -> str:
        source, kind = self.source, POOLS[pool][0]
        if kind[0] == "b":
            bits = int(kind[1:])
            return hex(columns.random_integer(source, bits) % (1 << bits))
        bits = from_float(kind, source.between(-40, 40) / source.pick([1, 8, 3, 1000]))
        return f"0f{bits:08x}" if pool == "f" else f"0d{bits:016x}"

    def operand(self, match: re.Match) -> str:
        if match[1] == "?" and self.source.chance(35):
            return self.constant(match[2])
        return f"%{match[2]}{self.source.below(POOLS[match[2]][1])}"

    def emit(self, template: str) -> str:
        text = re.sub(r"<(.*?)>", lambda match: self.source.pick(match[1].split("|")), template)
        text = re.sub(r"([%?])([rdhfgp])\b", self.operand, text)
        self.lines.append(text if text.endswith(":") else f"{text};")
        return text

    def label(self) -> str:
        self.names += 1
        return f"L{self.names}"

    def register(self, kind: str = "b32") -> str:
        self.names += 1
        self.lines.append(f".reg .{kind} t{self.names};")
        return f"t{self.names}"

    def observe(self, register: str) -> None:
        self.emit(
            {
                "r": "mov.b32 x, {0}",
                "d": "mov.b64 {{x, y}}, {0}; mad.lo.u32 x, y, 31, x",
                "h": "cvt.u32.u16 x, {0}",
                "p": "selp.b32 x, 5, 2, {0}",
                "f": "testp.number.f32 q, {0}; selp.b32 x, {0}, 1, q",
                "g": "testp.number.f64 q, {0}; selp.b64 at, {0}, 1, q; mov.b64 {{x, y}}, at; "
                "xor.b32 x, x, y",
            }[register[1]].format(register)
        )
        total = f"sum{min(SUMS * self.written // self.length, SUMS - 1) if self.is_kernel else 0}"
        self.emit(f"mad.lo.u32 {total}, {total}, 16777619, x")

    def fill_registers(self, seed: str) -> None:
        for pool, (_, count) in POOLS.items():
            for register in (f"%{pool}{i}" for i in range(count)):
                self.emit(f"mad.lo.u32 x, {seed}, {self.source.bits(31) | 1}, {self.constant('r')}")
                self.emit(
                    {
                        "r": "shr.<u32|s32> {0}, x, <0|0|8|26>",
                        "d": "mul.wide.s32 {0}, x, <1|0x7654321>",
                        "h": "cvt.u16.u32 {0}, x",
                        "p": "setp.lt.s32 {0}, x, 0",
                        "f": "shr.s32 x, x, <7|24>; cvt.rn.f32.s32 {0}, x",
                        "g": "cvt.rn.f64.s32 {0}, x",
                    }[pool].format(register)
                )

    def operation(self, _: Place) -> None:
        if self.source.chance(10):
            text = self.emit(self.source.pick(SEQUENCES)).split(";")[-1]
        else:
            guard = self.source.pick(["", "", "", "", "@<|!>%p "])
            text = self.emit(guard + self.source.pick(OPERATIONS)).split(" ", bool(guard))[-1]
        if self.source.chance(50):
            self.observe(re.search(r"%\w+", text)[0])

    def private_memory(self, _: Place) -> None:
        size = self.source.pick([1, 2, 4, 4, 8, 16])
        space = self.source.pick(
            ["local", "local", "shared", "global", ""] * self.is_kernel or [""]
        )
        self.emit(f"and.b32 x, <%r|%r|{self.source.bits(5)}>, {PRIVATE_BYTES - size}")
        self.emit(f"cvt.u64.u32 at, x; add.u64 at, at, own{space and '_' + space}")
        kind, value = self.source.pick(ACCESSES.get(size, ["v4.u32 {%r0,%r1,%r2,%r3}"])).split()
        start = f"<|||@%p >{{}}{space and '.' + space}.{kind}"
        if self.source.chance(50):
            self.emit(f"{start.format('st')} [at], {value}")
        else:
            self.observe(re.findall(r"%\w+", self.emit(f"{start.format('ld')} {value}, [at]"))[-1])

    def atomic(self, _: Place) -> None:
        """Each operation has four words of its own."""
        index = self.source.below(4)
        operation = ["add.u32", "max.s32", "xor.b32", "min.u32"][index]
        space = self.source.pick(["shared", "global"])
        self.emit(f"and.b32 x, <%r|1>, 3; mad.wide.u32 at, x, 4, totals_{space}")
        self.emit(f"<red.{space}.{operation}|atom.{space}.{operation} x,> [at + {16 * index}], %r")

    def condition(self, uniform: bool = False) -> str:
        taken = self.register("pred")
        test = "<%r|%r|lane|thread>, <1|2|3|16|32|36>"
        if not uniform and self.source.chance(30):
            self.emit(f"mov.pred {taken}, %p")
        else:
            self.emit(f"and.b32 x, {'uniform, <1|2|4>' if uniform else test}")
            self.emit(f"setp.<eq|ne>.u32 {taken}, x, 0")
        return taken

    def enter(self, place: Place, condition: str, uniform: bool = False) -> Place:
        """The place of those threads for which the condition holds."""
        if uniform:
            return replace(place, depth=place.depth + 1)
        members = None
        if place.members and self.source.chance(60):
            members = self.register()
            self.emit(f"vote.sync.ballot.b32 {members}, {condition}, {place.members}")
        return replace(place, members=members, whole_block=False, depth=place.depth + 1)

    def is_uniform(self, place: Place) -> bool:
        return place.whole_block and self.source.chance(35)

    def branch(self, place: Place) -> None:
        uniform = self.is_uniform(place)
        taken, other, end = self.condition(uniform), self.label(), self.label()
        sides = self.enter(place, f"!{taken}", uniform), self.enter(place, taken, uniform)
        meet = place.whole_block and self.source.chance(10)
        self.emit(f"@{taken} bra {other}")
        for side, ending in zip(sides, (f"bra {end}; {other}:", f"{end}:"), strict=True):
            self.block(side, self.source.below(4))
            if meet:
                self.emit("barrier.sync 1")
                self.operation(side)
            self.emit(ending)

    def loop(self, place: Place) -> None:
        uniform = self.is_uniform(place)
        count, again = self.register(), self.register("pred")
        top, step, end = self.label(), self.label(), self.label()
        self.emit(f"and.b32 {count}, {'uniform' if uniform else '<%r|%r|lane|3>'}, 3")
        self.emit(f"setp.ge.s32 {again}, {count}, 0")
        inside = self.enter(place, again, uniform)
        if not inside.members:
            inside = replace(inside, jumps=(*place.jumps, step, end))
        self.emit(f"{top}:")
        self.block(inside, self.source.between(1, 4))
        self.emit(f"{step}: sub.s32 {count}, {count}, 1; setp.ge.s32 {again}, {count}, 0")
        if inside.members and not uniform:
            self.emit(f"vote.sync.ballot.b32 {inside.members}, {again}, {inside.members}")
        self.emit(f"@{again} bra {top}; {end}:")

    def tangle(self, place: Place) -> None:
        """A jump table into blocks that go to each other at random, until their fuel runs out."""
        labels, table, end = [self.label() for _ in range(4)], self.label(), self.label()
        fuel = self.register()
        self.emit(f"mov.b32 {fuel}, 4; and.b32 x, %r, 3")
        self.emit(f"{table}: .branchtargets {', '.join(labels)}; brx.idx x, {table}")
        for label in labels:
            self.emit(f"{label}: sub.s32 {fuel}, {fuel}, 1; setp.lt.s32 q, {fuel}, 0; @q bra {end}")
            self.block(Place(None, depth=3, jumps=(*place.jumps, *labels, end)), 1)
            self.emit(f"<|@%p |@!%p >bra {self.source.pick([*labels, end, end])}")
        self.emit(f"{end}:")

    def jump(self, place: Place) -> None:
        self.emit(f"@{self.condition()} bra {self.source.pick(place.jumps)}")

    def leave(self, place: Place) -> None:
        stay = self.label()
        self.emit(f"and.b32 x, <%r|thread|thread>, <7|33|96>; setp.ne.u32 q, x, 0; @q bra {stay}")
        self.emit(self.source.pick(["bra finish", f"{store_sums()} <exit|ret>"]))
        self.emit(f"{stay}:")

    def keep_if_member(self, place: Place) -> None:
        """x came from the lane y, and is defined only if that lane took part."""
        self.emit(f"shf.r.wrap.b32 y, {place.members}, {place.members}, y; and.b32 y, y, 1")
        self.observe(self.emit("setp.ne.u32 q, y, 0; selp.b32 %r, x, 77, q").split()[5][:-1])

    def shuffle(self, place: Place) -> None:
        mode, distance = self.source.pick(["up", "down", "bfly", "idx"]), self.register()
        segment = self.source.pick([0, 0, 16, 24])
        self.emit(f"and.b32 {distance}, <%r|1|2|4|16|{self.source.bits(5)}>, {31 - segment}")
        clamp = segment << 8 | (0 if mode == "up" else 31)
        self.emit(f"shfl.sync.{mode}.b32 x, %r, {distance}, {clamp}, {place.members}")
        combine = {"up": "sub.u32", "down": "add.u32", "bfly": "xor.b32", "idx": "or.b32"}[mode]
        self.emit(f"and.b32 y, lane, {segment if mode == 'idx' else 31}")
        self.emit(f"{combine} y, y, {distance}")
        self.keep_if_member(place)

    def collective(self, place: Place) -> None:
        text = self.emit(
            "and.b32 x, %r, 3; <vote.sync.ballot.b32 %r, %p|vote.sync.all.pred %p, %p"
            "|vote.sync.any.pred %p, !%p|vote.sync.uni.pred %p, %p|match.any.sync.b32 %r, x"
            "|redux.sync.add.u32 %r, %r|redux.sync.min.s32 %r, %r|redux.sync.xor.b32 %r, %r>"
            f", {place.members}"
        )
        self.observe(re.findall(r"%\w+", text)[1])

    def warp_exchange(self, place: Place) -> None:
        sync = f"bar.warp.sync {place.members}"
        self.emit("mov.u64 at, lanes; mad.wide.u32 at, thread, 4, at; st.shared.u32 [at], %r")
        self.emit(f"{sync}; and.b32 y, %r, 31; sub.s32 x, y, lane; mad.wide.s32 at, x, 4, at")
        self.emit(f"ld.shared.u32 x, [at]; {sync}")
        self.keep_if_member(place)

    def block_exchange(self, _: Place) -> None:
        sync = "<bar|bar|barrier>.sync 0"
        self.emit("mov.u64 at, slots; mad.wide.u32 at, thread, 4, at; st.shared.u32 [at], %r")
        self.emit(f"{sync}; rem.u32 x, %r, {self.threads}; mov.u64 at, slots")
        self.emit("mad.wide.u32 at, x, 4, at; ld.shared.u32 %r0, [at]; and.b32 x, x, 15")
        self.emit(
            "mad.wide.u32 at, x, 4, totals_shared; ld.shared.u32 x, [at]; add.u32 %r0, %r0, x"
        )
        self.emit(f"<{'bar.sync 0|' * 2}bar.red.popc.u32 %r1, 0, %p|bar.red.or.pred %p, 0, %p>")
        self.observe("%r0")

    def call(self, place: Place) -> None:
        callees = [f.name for f in self.callees if place.members or not f.uses_warp]
        solitary = [f.name for f in self.callees if not f.uses_warp]
        if not callees:
            return
        arguments = f"(%r, %d, own, {place.members or 'lane'}, <0|1|2>)"
        if solitary and self.source.chance(30):
            prototype = self.label()
            self.emit(f"mov.u64 at, {solitary[0]}; @%p mov.u64 at, {solitary[-1]}")
            self.emit(f"{prototype}: .callprototype (.reg .b32 _) _ ({formals('_ ' * 5)})")
            self.emit(f"call (%r2), at, {arguments}, {prototype}")
        else:
            self.emit(f"call (%r2), {self.source.pick(callees)}, {arguments}")
        self.observe("%r2")

    def choices(self, place: Place) -> list:
        choices = [self.operation] * 14 + [self.private_memory] * 3 + [self.call]
        if place.depth < 3:
            choices += [self.branch] * 3 + [self.loop] * 2 + [self.tangle] * self.source.chance(30)
        if place.members:
            choices += [self.shuffle, self.shuffle, self.collective]
            choices += [self.warp_exchange] * self.is_kernel
        choices += [self.atomic] * self.is_kernel + [self.leave] * self.may_exit
        return (
            choices + [self.block_exchange] * 2 * place.whole_block + [self.jump] * len(place.jumps)
        )

    def block(self, place: Place, count: int) -> None:
        for _ in range(count):
            self.written += 1
            statement = self.source.pick(self.choices(place))
            statement(place)
            nested = statement in (self.branch, self.loop, self.tangle, self.leave)
            if self.may_exit and place.members and nested:
                self.emit("setp.eq.u32 q, lane, lane")
                self.emit(f"vote.sync.ballot.b32 {place.members}, q, {place.members}")

    def body(self, place: Place) -> None:
        while self.written < self.length:
            self.block(place, 1)
        for pool in "rrdfp":
            self.observe(f"%{pool}{self.source.below(POOLS[pool][1])}")


def formals(names: str) -> str:
    pairs = zip((32, 64, 64, 32, 32), names.split(), strict=True)
    return ", ".join(f".reg .b{bits} {name}" for bits, name in pairs)


def store_sums() -> str:
    return " ".join(f"st.global.u32 [results + {4 * i}], sum{i};" for i in range(SUMS))


def write_function(source: Random, function: Function, callees: list[Function]) -> str:
    writer = Writer(source, 0, callees, is_kernel=False)
    writer.emit("mov.b32 sum0, seed; mov.b64 own, memory")
    writer.fill_registers("seed")
    writer.emit("mov.b64 %d0, wide")
    if source.chance(20):
        writer.emit("setp.eq.u32 q, depth, 0; @q bra deepest; sub.u32 y, depth, 1")
        writer.emit(f"call (%r0), {function.name}, (%r1, %d1, own, members, y); deepest:")
        writer.observe("%r0")
    writer.body(Place("members" if function.uses_warp else None, depth=1))
    head = f".func (.reg .b32 sum0) {function.name}({formals('seed wide memory members depth')})"
    return "\n".join([head, "{", DECLARATIONS, *writer.lines, "ret;", "}"])


def kernel_start(threads: int) -> str:
    private = "".join(
        f"st.{space}.v4.u32 [own_{space} + {offset}], {{thread, 1, lane, {offset}}};\n"
        for space in ("local", "shared")
        for offset in range(0, PRIVATE_BYTES, 16)
    )
    return f""".entry program(.param .u64 sums, .param .u64 totals, .param .u64 memory)
{{
.local .align 16 .b8 stack[{PRIVATE_BYTES}];
.shared .align 16 .b8 cells[{PRIVATE_BYTES * threads}];
.shared .u32 slots[{threads}], lanes[{threads + 31}], counters[16];
.reg .b64 results, own_local, own_shared, own_global, totals_shared, totals_global;
.reg .b32 sum<{SUMS}>, index, uniform, members;
{DECLARATIONS}
mov.u32 uniform, %ctaid.x; mad.lo.u32 index, uniform, {threads}, thread;
ld.param.u64 results, [sums]; mad.wide.u32 results, index, {4 * SUMS}, results;
ld.param.u64 own_global, [memory]; mad.wide.u32 own_global, index, {PRIVATE_BYTES}, own_global;
mov.u64 own_shared, cells; mad.wide.u32 own_shared, thread, {PRIVATE_BYTES}, own_shared;
mov.u64 own_local, stack;
ld.param.u64 totals_global, [totals]; mov.u64 totals_shared, counters;
{private}{" ".join(f"mov.b32 sum{i}, 0;" for i in range(SUMS))}
mov.u64 at, slots; mad.wide.u32 at, thread, 4, at; st.shared.u32 [at], index;
and.b32 x, thread, 15; mad.wide.u32 at, x, 4, totals_shared; st.shared.u32 [at], x;
bar.sync 0;"""


def write_kernel(source: Random, threads: int, callees: list[Function]) -> str:
    writer = Writer(source, threads, callees, is_kernel=True)
    writer.emit(f"mad.lo.u32 uniform, uniform, 3, {source.bits(3)}")
    writer.fill_registers("index")
    writer.emit("cvta.<local.u64 own, own_local|shared.u64 own, own_shared>")
    writer.emit("<|@%p |@%p >cvta.<global.u64 own, own_global|local.u64 own, own_local>")
    if threads % 32 or source.chance(30):
        writer.emit("setp.eq.u32 q, lane, lane; vote.sync.ballot.b32 members, q, -1")
    else:
        writer.emit("mov.b32 members, -1")
    is_constant = not threads % 32 and not writer.may_exit and source.chance(70)
    writer.body(Place("0xffffffff" if is_constant else "members", whole_block=True))
    return "\n".join([kernel_start(threads), *writer.lines, f"finish: {store_sums()}", "}"])


def program(seed: int) -> tuple[str, int]:
    """The module, and the number of threads in a block."""
    source = Random(seed)
    threads = source.pick([32, 64, 64, 96, 128, source.between(16, 160)])
    parts, functions = [".version 8.0\n.target sm_90\n.address_size 64"], []
    for index in range(source.pick([0, 0, 0, 1, 2])):
        function = Function(f"function{index}", source.chance(40))
        parts.append(write_function(source, function, list(functions)))
        functions.append(function)
    return "\n".join([*parts, write_kernel(source, threads, functions), ""]), threads
