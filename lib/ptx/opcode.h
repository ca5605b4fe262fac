/* Mnemonics with their modifiers, decoded against ops.def. */
#pragma once

#include "support/buffer.h"

/* clang-format off */
enum word {
    W_NONE,
#define TYPE(spelling, bits, class) W_##spelling,
#define WORD(spelling) W_##spelling,
#define NAMED(identifier, spelling) W_##identifier,
#include "ptx/words.def"
    WORD_COUNT
};

enum op {
#define OP(identifier, ...) OP_##identifier,
#include "ptx/ops.def"
    OP_COUNT
};
/* clang-format on */

enum type_class {
    CLASS_PREDICATE,
    CLASS_BITS,
    CLASS_UNSIGNED,
    CLASS_SIGNED,
    CLASS_FLOAT,
    CLASS_OTHER
};

struct word_info {
    const char *spelling;
    uint8_t bits, class; /* of a type; other words have no bits */
};

extern const struct word_info word_infos[WORD_COUNT];

static inline unsigned type_bits(enum word type)
{
    return word_infos[type].bits;
}
static inline bool type_is_signed(enum word type)
{
    return word_infos[type].class == CLASS_SIGNED || type == W_s16x2;
}
static inline bool type_is_integer(enum word type)
{
    return type >= W_b8 && type <= W_s64;
}
static inline bool type_is_float(enum word type)
{
    return type >= W_f16 && type <= W_bf16x2;
}

enum op_trait {
    EFFECT = 1 << 0,           /* must not run for a thread whose guard is false */
    BRANCH = 1 << 1,           /* ends its basic block */
    WARP = 1 << 2 | EFFECT,    /* works across the lanes in its member mask */
    ALIGNED = 1 << 3 | EFFECT, /* works across a whole warp, whose lanes run it together */
    BARRIER = 1 << 4 | EFFECT, /* works across the block */
};

struct op_info {
    const char *mnemonic;
    unsigned traits;
    const char *forms;
};

extern const struct op_info op_infos[OP_COUNT];

/* What one operand may be; ops.def explains the marks. */
enum slot_flag {
    SLOT_WRITTEN = 1 << 0,
    SLOT_AFTER_BAR = 1 << 1,
    SLOT_OPTIONAL = 1 << 2,
    SLOT_CONSTANT = 1 << 3,
    SLOT_NEGATABLE = 1 << 4,
    SLOT_SINK = 1 << 5,
    SLOT_VECTOR = 1 << 6,
    SLOT_LIST = 1 << 7,
    SLOT_WIDER = 1 << 8,
    SLOT_NAME = 1 << 9,
    SLOT_SPECIAL = 1 << 10,
    SLOT_SELECTOR = 1 << 11,
    SLOT_ADDRESS = 1 << 12,
    SLOT_LABEL = 1 << 13,
    SLOT_CARRY = 1 << 14,
};

struct slot {
    uint16_t flags;
    uint16_t type; /* W_NONE: any */
};

enum { MAX_WORDS = 14, MAX_TYPES = 4, MAX_OPERANDS = 8 };

struct opcode {
    enum op op;
    unsigned traits;
    const char *text;
    uint64_t hash; /* of the operation and its modifiers */
    uint8_t lowest_sm, word_count, slot_count;
    uint8_t vector;  /* 1 without .vN */
    enum word space; /* global, shared, local, const, param or generic */
    enum word types[MAX_TYPES];
    uint16_t words[MAX_WORDS]; /* in the order written */
    uint64_t word_set[(WORD_COUNT + 63) / 64];
    struct slot slots[MAX_OPERANDS];
};

/* Decodes "ld.global.u32", which must outlive the result. On failure, writes the reason. */
bool opcode_decode(const char *text, struct opcode *opcode, struct buffer *reason);

static inline bool opcode_has(const struct opcode *opcode, enum word word)
{
    return opcode->word_set[word / 64] >> word % 64 & 1;
}

static inline bool opcode_is(const struct opcode *opcode, enum op_trait trait)
{
    return (opcode->traits & trait) == trait;
}

/* The first modifier that lies in a group of words.def, or W_NONE. */
static inline enum word opcode_find(const struct opcode *opcode, enum word first, enum word last)
{
    for (unsigned i = 0; i < opcode->word_count; i++)
        if (opcode->words[i] >= first && opcode->words[i] <= last)
            return opcode->words[i];
    return W_NONE;
}
