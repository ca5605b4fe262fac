/* One line of LLVM's disassembly, taken apart, and the families that give it a meaning. */
#pragma once

#include "sim/gpu/inst.h"

enum { MAX_OPERANDS = 8, MAX_MODIFIERS = 12, MAX_NAME = 64 };

struct modifier {
    const char *name, *value;
    bool understood;
};

struct statement {
    const struct gpu_model *model;
    unsigned lanes;
    uint32_t word;       /* the first of the encoding, for fields that are printed symbolically */
    char name[MAX_NAME]; /* with no encoding suffix, in the spelling that the tables use */
    struct operand operands[MAX_OPERANDS];
    struct modifier modifiers[MAX_MODIFIERS];
    unsigned operand_count, modifier_count;
};

/* Fills in the name, operands and modifiers. Cuts up `text` and points into it. */
bool statement_parse(struct statement *statement, char *text);

/* Whether no modifier that matters was left unread. */
bool statement_understood(const struct statement *statement);

/* What follows the modifier's name, or NULL without it. */
const char *modifier_text(struct statement *statement, const char *name);
long modifier_number(struct statement *statement, const char *name, long absent);

/* A list such as op_sel:[0,1], first element lowest. Bits past its end come from `absent`. */
unsigned modifier_bits(struct statement *statement, const char *name, unsigned absent);

/* Gives a constant the bits that it has as this type. */
struct operand operand_typed(struct operand operand, enum type type);
struct operand scalar_operand(unsigned reg, unsigned count);
struct operand constant_operand(uint64_t value);

/* Whether `word` is among the space-separated `words`. */
bool is_one_of(const char *word, const char *words);

/* What follows `prefix`, or NULL. */
const char *after_prefix(const char *text, const char *prefix);

/* Splits "lt_f32" into the outcomes that make it true, and a type. */
enum { IS_LESS = 1, IS_EQUAL = 2, IS_GREATER = 4, IS_UNORDERED = 8 };
const char *parse_comparison(const char *text, uint32_t *outcomes);

/* Each fills in a zeroed instruction, or returns false for what is not of its family. */
typedef bool inst_binder(struct statement *statement, struct inst *inst);
inst_binder control_bind, scalar_bind, memory_bind, crosslane_bind, matrix_bind;

/* Packed operations fill in inst[1] as well. */
inst_binder vector_bind;

/* Reads the DPP modifiers, if there are any. */
void dpp_bind(struct statement *statement, struct vector_form *form);
