/* The scalar ALU's integer instructions. Its float ones share the vector ALU's code. */
#include "sim/gpu/numeric.h"
#include "sim/gpu/statement.h"
#include "sim/gpu/wave.h"

#include <stdio.h>
#include <stdlib.h>

#define SCC wave->s[REG_SCC]

enum { TESTS_RESULT = 1, READS_DST = 2, COMPARES = 4 };

/* In the immediate, above a comparison's outcomes. */
enum { WIDE = 16, KEEPS_NEW_EXEC = 32 };

static uint64_t carry(struct wave *wave, uint64_t result)
{
    SCC = result >> 32 != 0;
    return result;
}

static uint64_t overflow(struct wave *wave, int64_t result)
{
    SCC = result != (int32_t)result;
    return result;
}

static int64_t signed_field(int64_t value, unsigned width)
{
    return !width ? 0 : width >= 64 ? value : sign_extend(value, width);
}

/* Each group of `from` bits becomes `to` ones if any of it is set. */
static uint64_t regroup(uint64_t value, unsigned from, unsigned to)
{
    uint64_t result = 0;
    for (unsigned at = 0; value; value >>= from, at += to)
        if (value & low_bits(from))
            result |= low_bits(to) << at;
    return result;
}

/* The saveexec and wrexec forms have EXEC as their second source and as `flag`. */
static inline void finish(struct wave *wave, const struct inst *inst, unsigned flags,
                          uint64_t result, uint64_t second_source)
{
    if (flags & TESTS_RESULT) {
        SCC = (inst->immediate & WIDE ? result : (uint32_t)result) != 0;
        if (inst->flag.kind) {
            scalar_write(wave, &inst->flag, result);
            result = inst->immediate & KEEPS_NEW_EXEC ? result : second_source;
        }
    }
    scalar_write(wave, &inst->dst, result);
}

#define OP(id, names, flags, result)                                                               \
    static void run_##id(struct wave *wave, const struct inst *inst)                               \
    {                                                                                              \
        const unsigned bits = inst->immediate & WIDE ? 64 : 32, outcomes = inst->immediate;        \
        const uint64_t a = scalar_read(wave, &inst->src[0]), b = scalar_read(wave, &inst->src[1]); \
        const uint64_t d = scalar_read(wave, &inst->dst);                                          \
        const int64_t sa = sign_extend(a, bits), sb = sign_extend(b, bits);                        \
        (void)outcomes, (void)d, (void)sa, (void)sb;                                               \
        finish(wave, inst, flags, result, b);                                                      \
    }
#include "sim/gpu/scalar.def"
#undef OP

static const struct operation {
    const char *names;
    inst_handler *run;
    unsigned flags;
} operations[] = {
#define OP(id, names, flags, result) {names, run_##id, flags},
#include "sim/gpu/scalar.def" // NOLINT(readability-duplicate-include)
};

/* An index out of range reads s0, and writes nothing. */
static void run_move_relative(struct wave *wave, const struct inst *inst)
{
    struct operand from = inst->src[0], to = inst->dst, *indexed = inst->immediate ? &to : &from;
    uint64_t reg = (uint64_t)indexed->reg + wave->s[REG_M0];
    indexed->reg = reg + indexed->count <= REG_VCC ? (int)reg : indexed == &to ? REG_SINK : 0;
    scalar_write(wave, &to, scalar_read(wave, &from));
}

/* Rewrites the mnemonics that only vary a row of the table. */
static void bind_variant(const char *mnemonic, char name[MAX_NAME], struct inst *inst)
{
    const char *saves = strstr(mnemonic, "_saveexec"), *writes = strstr(mnemonic, "_wrexec");
    const char *type = after_prefix(mnemonic, "cmp")
                           ? parse_comparison(strchr(mnemonic, '_') + 1, &inst->immediate)
                           : NULL;
    const char *suffix = strrchr(mnemonic, '_');
    if (suffix && strstr(suffix, "64"))
        inst->immediate |= WIDE;
    if (type) {
        snprintf(name, MAX_NAME, "cmp_%s", type);
    } else if (saves || writes) {
        snprintf(name, MAX_NAME, "%.*s%s", (int)((saves ? saves : writes) - mnemonic), mnemonic,
                 suffix);
        inst->flag = scalar_operand(REG_EXEC, inst->immediate & WIDE ? 2 : 1);
        inst->immediate |= writes ? KEEPS_NEW_EXEC : 0;
    } else {
        snprintf(name, MAX_NAME, "%s", mnemonic);
    }
}

static void bind_operands(const struct statement *statement, unsigned flags, struct inst *inst)
{
    const struct operand *operand = statement->operands;
    const char *suffix = strrchr(statement->name, '_') + 1;
    enum type type = !(inst->immediate & WIDE) ? U32 : *suffix == 'i' ? I64 : U64;
    inst->class = GPU_SALU;
    inst->dst = flags & COMPARES ? scalar_operand(REG_SCC, 1) : *operand++;
    inst->src[0] = operand_typed(operand[0], type);
    inst->src[1] = inst->flag.kind ? inst->flag : operand_typed(operand[1], type);
    if (flags & READS_DST)
        inst->src[2] = inst->dst;
    /* The SOPK encoding, whose 16-bit constant is printed without its sign. */
    if (statement->word >> 28 == 0xb && (statement->word >> 23 & 0x1f) < 0x1d)
        inst->src[flags & COMPARES ? 1 : 0].value =
            *suffix == 'u' ? (uint16_t)statement->word : (uint32_t)(int16_t)statement->word;
}

bool scalar_bind(struct statement *statement, struct inst *inst)
{
    const char *mnemonic = after_prefix(statement->name, "s_");
    if (!mnemonic)
        return false;
    char name[MAX_NAME];
    bind_variant(mnemonic, name, inst);
    if (is_one_of(name, "movrels_b32 movrels_b64 movreld_b32 movreld_b64")) {
        bind_operands(statement, 0, inst);
        inst->run = run_move_relative;
        inst->immediate = after_prefix(name, "movreld") != NULL;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (is_one_of(name, operations[i].names)) {
            bind_operands(statement, operations[i].flags, inst);
            inst->run = operations[i].run;
            return true;
        }
    return false;
}
