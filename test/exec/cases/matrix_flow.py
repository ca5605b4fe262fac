"""Seeded programs that pass fragments between loads, products and other instructions, through
loops and branches that split warps or lanes. The compiler changes their layouts along the way."""

from driver import Case
from fragments import HEADER, THREADS, kernel, matrix, registers, scaled_matrix
from values import Output, Random

# Shape, sums, inputs, and the registers of A.
FORMS = [
    ("m16n8k16", "f32", "f16", 4),
    ("m16n8k16", "f16", "f16", 4),
    ("m16n8k32", "s32", "s8", 4),
    ("m16n8k16", "f32", "bf16", 4),
    ("m16n8k8", "f32", "f16", 2),
    ("m16n8k16", "s32", "s8", 2),
    ("m16n8k8", "f32", "tf32", 4),
]
# By sums and inputs: the sizes at which gfx90a's MFMA cannot take the inputs as they are.
EXPONENTS = {("f32", "f16"): [-24, 6], ("f32", "bf16"): [-60]}
FACTORS = {
    "f32": ["0xbf800000", "0x3f800000"],
    "f16": ["0x3c00bc00", "0xbc003c00"],
    "s32": ["-1", "5"],
}
WARP_BYTES, SUMS = 2048, 16
PROLOGUE = f"""
.shared .align 32 .b8 tiles[{WARP_BYTES * THREADS // 32}];
.reg .b32 %lane, %warp, %base, %own, %row<2>, %t, %round<3>, %a<8>, %b<8>, %c<{SUMS}>;
.reg .b32 %factor<2>;
.reg .pred %p, %lanes, %warps, %yes, %no;
and.b32 %lane, %thread, 31;
shr.u32 %warp, %thread, 5;
mov.u32 %base, tiles;
mad.lo.u32 %base, %warp, {WARP_BYTES}, %base;
mad.lo.u32 %own, %lane, 64, %base;
mad.lo.u32 %row0, %lane, 48, %base;
xor.b32 %t, %lane, 13;
mad.lo.u32 %row1, %t, 16, %base;
rem.u32 %t, %lane, 3;
setp.eq.u32 %lanes, %t, 1;
setp.eq.u32 %warps, %warp, 1;
setp.ne.u64 %yes, %out, 0;
setp.eq.u64 %no, %in, 0;
"""


class Program:
    def __init__(self, seed: int) -> None:
        self.random, self.labels = Random(seed), 0
        self.shape, self.sum, self.input, self.a_count = FORMS[seed % len(FORMS)]
        self.c_count = 2 if self.sum == "f16" else 4

    def load(self, name: str, first: int, count: int) -> str:
        random = self.random
        trans = ".trans" * (self.input != "tf32" and random.chance(40))
        order = [*range(first, first + count)]
        if count == 4:
            order = [order[i] for i in random.pick([(0, 1, 2, 3), (0, 2, 1, 3), (3, 0, 1, 2)])]
        address = f"[%row{random.below(2)}+{16 * random.below(32)}]"
        opcode = f"ldmatrix.sync.aligned.m8n8.x{count}{trans}.shared.b16"
        return f"{opcode} {registers(name, order)}, {address};"

    def products(self, guard: str = "") -> list[str]:
        """Usually two that share A."""
        random, lines = self.random, []
        a = registers("a", range(first := 4 * random.below(2), first + self.a_count))
        b, c, b_count = 4 * random.below(2), 8 * random.below(2), self.a_count // 2
        types = f"{self.sum}.{self.input}.{self.input}.{self.sum}"
        for n in random.pick([(0, 1), (0, 1), (0, 1), (0, 1), (0,), (1, 0), (0, 0)]):
            columns = registers("b", range(b + 2 * n, b + 2 * n + b_count))
            sums = registers("c", range(c + 4 * n, c + 4 * n + self.c_count))
            opcode = f"{guard}mma.sync.aligned.{self.shape}.row.col.{types}"
            lines.append(f"{opcode} {sums}, {a}, {columns}, {sums};")
            lines += self.loads() if random.chance(15) else []
        return lines

    def loads(self) -> list[str]:
        name, first = self.random.pick("ab"), 4 * self.random.below(2)
        if self.random.chance(70):
            return [self.load(name, first, 4)]
        between = self.change_memory() if self.random.chance(30) else []
        return [self.load(name, first, 2), *between, self.load(name, first + 2, 2)]

    def change_memory(self) -> list[str]:
        word = f"%{self.random.pick('ab')}{self.random.below(8)}"
        store = f"st.shared.b32 [%own+{4 * self.random.below(16)}], {word};"
        return ["bar.warp.sync -1;", store, "bar.warp.sync -1;"]

    def scalar(self) -> list[str]:
        """What a lane may do on its own."""
        random = self.random
        c, kind = 8 * random.below(2), random.below(5)
        if kind == 0:
            return [f"mov.b32 %c{c + i}, 0;" for i in range(8)]
        if kind == 1:
            return [f"mov.b32 %c{c + i}, %c{8 - c + i};" for i in range(8)]
        if kind == 2:
            return [f"mov.b32 %a{c // 2 + i}, %b{4 - c // 2 + i};" for i in range(4)]
        if kind == 3:
            return [f"st.global.b32 [%seen_own+{4 * (c + i)}], %c{c + i};" for i in range(8)]
        one, other = random.below(SUMS), random.below(SUMS)
        return [f"add.{'f16x2' if self.sum == 'f16' else self.sum} %c{one}, %c{one}, %c{other};"]

    def label(self) -> str:
        self.labels += 1
        return f"L{self.labels}"

    def branch(self, condition: str, body, meets: bool = False) -> list[str]:
        """If the sides meet at a barrier, warps in one wavefront must take turns."""
        other, end, barrier = self.label(), self.label(), ["barrier.sync 0;"] * meets
        lines = [f"@{self.random.pick(['', '!'])}%{condition} bra {other};", *barrier, *body()]
        rest = barrier if self.random.chance(60) else body() + barrier
        return [*lines, *[f"bra {end};"] * bool(rest), f"{other}:", *rest, f"{end}:"]

    def loop(self, depth: int) -> list[str]:
        head, counter = self.label(), f"%round{depth}"
        start = f"mov.u32 {counter}, {self.random.pick(['0', '0', '%warp'])};"
        lines = [
            start,
            f"{head}:",
            *self.statements(depth + 1, 3),
            f"add.u32 {counter}, {counter}, 1;",
        ]
        return [*lines, f"setp.lt.u32 %p, {counter}, 2;", f"@%p bra {head};"]

    def statement(self, depth: int) -> list[str]:
        random = self.random
        kind = random.below(100 if depth < 2 else 75)
        if kind < 35:
            return self.products(random.pick(["@%warps ", "@%yes "]) if kind < 3 else "")
        if kind < 55:
            return self.loads()
        if kind < 66:
            return self.scalar() if kind < 63 else self.change_memory()
        if kind < 75:
            return self.branch("lanes", self.scalar)
        if kind < 88:
            return self.loop(depth)
        condition = random.pick(["warps", "yes", "no"])
        meets = condition == "warps" and not depth and self.labels % 3 > 0
        return self.branch(condition, lambda: self.statements(depth + 1, 2), meets)

    def statements(self, depth: int, count: int) -> list[str]:
        return [line for _ in range(count) for line in self.statement(depth)]

    def text(self) -> str:
        body = [PROLOGUE, *(f"mov.b32 %c{i}, 0;" for i in range(SUMS))]
        for offset in range(0, 64, 16):
            body += [f"ld.global.v4.b32 {registers('a', range(4))}, [%in_own+{offset}];"]
            body += [f"st.shared.v4.b32 [%own+{offset}], {registers('a', range(4))};"]
        body += [
            "bar.warp.sync -1;",
            self.load("a", 4, 4),
            self.load("b", 0, 4),
            self.load("b", 4, 4),
        ]
        body += self.statements(0, 12)
        body += ["@%lanes ret;"] * self.random.chance(20)
        body += [f"st.global.b32 [%out_own+{4 * i}], %c{i};" for i in range(SUMS)]
        return HEADER + kernel("k", ["out", "seen", "in"], body)


class RescalingProgram(Program):
    """Scales or shifts sums before their products, as attention does, by each lane's own values."""

    def products(self, guard: str = "") -> list[str]:
        random, lines = self.random, []
        kind = "f16x2" if self.sum == "f16" else self.sum
        for i in range(2):
            lines += [f"rem.u32 %t, %thread, {random.between(3, 7)};", "setp.eq.u32 %p, %t, 1;"]
            lines += [f"selp.b32 %factor{i}, {', '.join(FACTORS[self.sum])}, %p;"]
        operation = "add" if kind == "s32" else random.pick(["mul.rn", "mul", "add.rn", "sub.rn"])
        rows, swaps = random.pick([self.c_count // 2] * 3 + [1, SUMS]), random.chance(30)
        for i in range(SUMS):
            operands = [f"%c{i}", f"%factor{i // rows % 2}"][:: -1 if swaps else 1]
            lines += [f"{operation}.{kind} %c{i}, {', '.join(operands)};"]
        return lines + super().products(guard)


def case(name: str, program: Program, seed: int, exponent: int = 0) -> Case:
    def inputs() -> bytes:
        if exponent:
            return scaled_matrix(Random(seed), program.input, [exponent] * THREADS, limit=1)
        return matrix(Random(seed), program.input, 64 * THREADS, limit=1)

    def run(gpu):
        out, seen = gpu.buffer(64 * THREADS), gpu.buffer(64 * THREADS)
        gpu.launch("k", out, seen, gpu.buffer(inputs()), block=THREADS)
        yield Output(name, program.sum, gpu.read(out) + gpu.read(seen))

    return Case(name, [program.text()], run)


def cases():
    """In 25 a loop hands sums back to gfx908's accumulators. In 529 a product lies in a short block
    that no lane enters. In 585 and 668 paths join just after an MFMA."""
    for seed in [*range(42), 529, 585, 668]:
        yield case(str(seed), Program(seed), seed)
    for seed in range(42):
        program = Program(seed)
        for exponent in EXPONENTS.get((program.sum, program.input), []):
            yield case(f"{seed}.scaled{exponent}", Program(seed), seed, exponent)
    for seed in range(28):
        yield case(f"{seed}.rescaling", RescalingProgram(seed), seed)
