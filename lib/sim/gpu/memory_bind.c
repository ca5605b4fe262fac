/* Reads memory mnemonics word by word, since each generation spells the same things differently. */
#include "sim/gpu/memory.h"
#include "sim/gpu/statement.h"

#include <string.h>

enum {
    LOADS = 1 << 0,
    STORES = 1 << 1,
    ATOMIC = 1 << 2,
    SIGNED = 1 << 3,
    TWO_PARTS = 1 << 4,
    STRIDE_64 = 1 << 5,
    D16 = 1 << 6,
    HIGH = 1 << 7,
    RETURNS = 1 << 8,
    COMPARES_FIRST = 1 << 9
};

/* A later word's size and type replace an earlier one's; of operations, the higher one counts. */
static const struct word {
    const char *spellings;
    unsigned flags;
    uint8_t size, type, atomic;
} words[] = {
    {"load read", .flags = LOADS},
    {"store write", .flags = STORES},
    {"read2", .flags = LOADS | TWO_PARTS},
    {"write2", .flags = STORES | TWO_PARTS},
    {"read2st64", .flags = LOADS | TWO_PARTS | STRIDE_64},
    {"write2st64", .flags = STORES | TWO_PARTS | STRIDE_64},
    {"2addr", .flags = TWO_PARTS},
    {"stride64", .flags = STRIDE_64},
    {"d16", .flags = D16},
    {"hi", .flags = HIGH},
    {"rtn", .flags = RETURNS},
    {"atomic pk", .flags = ATOMIC},
    {"ubyte byte u8 b8", .size = 1},
    {"sbyte i8", SIGNED, .size = 1},
    {"ushort short u16 b16", .size = 2},
    {"sshort i16", SIGNED, .size = 2},
    {"dword b32 u32", .size = 4},
    {"i32", SIGNED, .size = 4},
    {"dwordx2 x2 b64 u64", .size = 8},
    {"i64", SIGNED, .size = 8},
    {"dwordx3 b96", .size = 12},
    {"dwordx4 b128", .size = 16},
    {"dwordx8 b256", .size = 32},
    {"dwordx16 b512", .size = 64},
    {"f16", .type = F16X2},
    {"bf16", .type = BF16X2},
    {"f32", .type = F32},
    {"f64", .size = 8, .type = F64},
    {"swap wrxchg storexchg", ATOMIC, .atomic = ATOMIC_SWAP},
    {"cmpswap cmpstore", ATOMIC, .atomic = ATOMIC_COMPARE_SWAP},
    {"cmpst", ATOMIC | COMPARES_FIRST, .atomic = ATOMIC_COMPARE_SWAP},
    {"add", ATOMIC, .atomic = ATOMIC_ADD},
    {"sub", ATOMIC, .atomic = ATOMIC_SUB},
    {"rsub", ATOMIC, .atomic = ATOMIC_REVERSE_SUB},
    {"csub clamp", ATOMIC, .atomic = ATOMIC_SUB_CLAMP},
    {"cond", ATOMIC, .atomic = ATOMIC_CONDITIONAL_SUB},
    {"min umin", ATOMIC, .atomic = ATOMIC_MIN},
    {"max umax", ATOMIC, .atomic = ATOMIC_MAX},
    {"smin", ATOMIC | SIGNED, .atomic = ATOMIC_MIN},
    {"smax", ATOMIC | SIGNED, .atomic = ATOMIC_MAX},
    {"fmin", ATOMIC, .type = F32, .atomic = ATOMIC_MIN},
    {"fmax", ATOMIC, .type = F32, .atomic = ATOMIC_MAX},
    {"and", ATOMIC, .atomic = ATOMIC_AND},
    {"or", ATOMIC, .atomic = ATOMIC_OR},
    {"xor", ATOMIC, .atomic = ATOMIC_XOR},
    {"mskor", ATOMIC, .atomic = ATOMIC_MASK_OR},
    {"inc", ATOMIC, .atomic = ATOMIC_INC},
    {"dec", ATOMIC, .atomic = ATOMIC_DEC},
};

/* Returns the flags, or 0 after an unknown word. */
static unsigned read_mnemonic(const char *mnemonic, struct memory_form *form)
{
    char copy[MAX_NAME], *rest;
    unsigned flags = 0;
    memcpy(copy, mnemonic, strlen(mnemonic) + 1);
    form->size = 4;
    for (char *text = strtok_r(copy, "_", &rest); text; text = strtok_r(NULL, "_", &rest)) {
        const struct word *word = words;
        while (!is_one_of(text, word->spellings))
            if (++word == words + COUNT_OF(words))
                return 0;
        flags |= word->flags;
        form->size = word->size ? word->size : form->size;
        form->type = word->type ? word->type : form->type;
        form->atomic = word->atomic > form->atomic ? word->atomic : form->atomic;
    }
    form->parts = flags & TWO_PARTS ? 2 : 1;
    form->is_signed = flags & SIGNED;
    form->writes = !(flags & LOADS);
    form->is_float_atomic = form->type;
    bool unknown = flags & ATOMIC &&
                   (flags & TWO_PARTS || (form->type && form->atomic == ATOMIC_COMPARE_SWAP));
    return unknown ? 0 : flags;
}

static void bind_lds(struct statement *statement, unsigned flags, struct inst *inst)
{
    const struct operand *next = statement->operands;
    struct memory_form *form = &inst->memory;
    if (flags & (LOADS | RETURNS))
        inst->dst = *next++;
    inst->src[SRC_ADDRESS] = next[0];
    inst->src[SRC_DATA] = next[flags & COMPARES_FIRST ? 2 : 1];
    inst->src[SRC_EXTRA] = next[flags & COMPARES_FIRST ? 1 : 2];
    if (flags & TWO_PARTS) {
        int unit = form->size * (flags & STRIDE_64 ? 64 : 1);
        form->offsets[0] = modifier_number(statement, "offset0", 0) * unit;
        form->offsets[1] = modifier_number(statement, "offset1", 0) * unit;
    }
}

static void bind_flat(const struct statement *statement, unsigned flags, struct inst *inst)
{
    const struct operand *next = statement->operands;
    const unsigned without_result = inst->memory.space == SPACE_FLAT ? 2 : 3;
    if (flags & LOADS || statement->operand_count > without_result)
        inst->dst = *next++;
    inst->src[SRC_ADDRESS] = *next++;
    if (!(flags & LOADS))
        inst->src[SRC_DATA] = *next++;
    inst->src[SRC_BASE] = operand_typed(*next, U64);
    if (flags & ATOMIC && inst->memory.atomic == ATOMIC_COMPARE_SWAP) {
        inst->src[SRC_DATA].count /= 2;
        inst->src[SRC_EXTRA] = inst->src[SRC_DATA];
        inst->src[SRC_EXTRA].reg += inst->src[SRC_DATA].count;
    }
}

static void bind_buffer(struct statement *statement, unsigned flags, struct inst *inst)
{
    *(flags & LOADS ? &inst->dst : &inst->src[SRC_DATA]) = statement->operands[0];
    if (modifier_text(statement, "offen"))
        inst->src[SRC_ADDRESS] = statement->operands[1];
    inst->src[SRC_EXTRA] = statement->operands[2];
    inst->src[SRC_BASE] = operand_typed(statement->operands[3], U32);
}

static bool bind_scalar(struct statement *statement, const char *mnemonic, struct inst *inst)
{
    if (!read_mnemonic(mnemonic, &inst->memory))
        return false;
    inst->run = memory_scalar_load;
    inst->class = GPU_SMEM;
    inst->dst = statement->operands[0];
    inst->src[SRC_BASE] = statement->operands[1];
    if (statement->operands[2].kind == CONSTANT) {
        inst->memory.offsets[0] = statement->operands[2].value;
    } else {
        inst->src[SRC_ADDRESS] = operand_typed(statement->operands[2], U32);
        inst->memory.offsets[0] = modifier_number(statement, "offset", 0);
    }
    return true;
}

/* With SRAM ECC, a 16-bit load cannot leave half a register alone, and clears it. */
static void bind_halves(const struct statement *statement, unsigned flags, struct inst *inst)
{
    struct operand *data = flags & LOADS ? &inst->dst : &inst->src[SRC_DATA];
    if (flags & D16 || (flags & STORES && inst->memory.size < 4)) {
        data->bits = 16;
        data->shift = flags & HIGH ? 16 : 0;
        data->fill = statement->model->has_sramecc ? FILL_ZERO : FILL_PRESERVE;
    }
}

bool memory_bind(struct statement *statement, struct inst *inst)
{
    static const struct {
        const char *prefix;
        enum gpu_class class;
    } spaces[] = {[SPACE_FLAT] = {"flat_", GPU_VMEM},
                  [SPACE_GLOBAL] = {"global_", GPU_VMEM},
                  [SPACE_SCRATCH] = {"scratch_", GPU_SCRATCH},
                  [SPACE_BUFFER] = {"buffer_", GPU_SCRATCH},
                  [SPACE_LDS] = {"ds_", GPU_LDS}};
    if (after_prefix(statement->name, "s_load_"))
        return bind_scalar(statement, statement->name + 2, inst);
    const char *mnemonic;
    enum space space = SPACE_FLAT;
    while (!(mnemonic = after_prefix(statement->name, spaces[space].prefix)))
        if (++space == COUNT_OF(spaces))
            return false;
    if (is_one_of(mnemonic, "inv invl2 wb wbinv wbl2 wbinvl1 wbinvl1_vol gl0_inv gl1_inv")) {
        *inst = (struct inst){.run = memory_cache_control, .class = GPU_WAIT};
        return true;
    }
    const unsigned flags = read_mnemonic(mnemonic, &inst->memory);
    if (!flags || (space == SPACE_BUFFER && flags & ATOMIC))
        return false;
    inst->run = flags & LOADS ? memory_load : flags & STORES ? memory_store : memory_atomic;
    inst->class = spaces[space].class;
    inst->memory.space = space;
    inst->memory.offsets[0] = modifier_number(statement, "offset", 0);
    if (space == SPACE_LDS)
        bind_lds(statement, flags, inst);
    else if (space == SPACE_BUFFER)
        bind_buffer(statement, flags, inst);
    else
        bind_flat(statement, flags, inst);
    bind_halves(statement, flags, inst);
    return true;
}
