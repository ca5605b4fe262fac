/* Finds the state space behind generic addresses, which LLVM cannot see through integer arithmetic,
 * so that they need no flat instructions. */
#include "lower/analysis/routine.h"

#include <string.h>

/* What a 64-bit register may hold: any of these. */
enum {
    NUMBER = 1 << 0,
    FROM_HOST = 1 << 1, /* a number or a global address */
    LOADED = 1 << 2,    /* a number or any address */
    IN_GLOBAL = 1 << 3,
    IN_SHARED = 1 << 4,
    IN_LOCAL = 1 << 5,
    ANYWHERE = IN_GLOBAL | IN_SHARED | IN_LOCAL,
};

static unsigned held_by(const uint8_t *holds, const struct operand *operand)
{
    return operand->kind == OPERAND_REGISTER ? holds[operand->index]
           : operand->kind == OPERAND_LIST   ? LOADED
                                             : NUMBER;
}

/* Beside something that is certainly an address, the other term is an offset. */
static unsigned sum(unsigned a, unsigned b)
{
    if (!a || !b)
        return 0;
    unsigned unsure_a = a & ~ANYWHERE, unsure_b = b & ~ANYWHERE, unsure = unsure_a | unsure_b;
    if (unsure_a != NUMBER && !(unsure_a & NUMBER && unsure_b & NUMBER))
        unsure &= ~NUMBER;
    return ((a | b) & ANYWHERE) | (unsure_a && unsure_b ? unsure : 0);
}

static unsigned result_of(const uint8_t *holds, const struct insn *insn)
{
    const struct opcode *opcode = insn->opcode;
    const struct operand *in = insn->operands;
    switch (opcode->op) {
    case OP_CVTA:
        if (opcode_has(opcode, W_to))
            return opcode->space == W_global ? IN_GLOBAL : NUMBER;
        if (opcode->space == W_param)
            return ANYWHERE;
        return opcode->space == W_shared  ? IN_SHARED
               : opcode->space == W_local ? IN_LOCAL
                                          : IN_GLOBAL;
    case OP_MOV: return in[1].kind == OPERAND_SYMBOL ? FROM_HOST : held_by(holds, &in[1]);
    case OP_SELP: return held_by(holds, &in[1]) | held_by(holds, &in[2]);
    case OP_ADD: return sum(held_by(holds, &in[1]), held_by(holds, &in[2]));
    case OP_MAD:
        return opcode_has(opcode, W_wide) ? held_by(holds, &in[3])
                                          : sum(LOADED, held_by(holds, &in[3]));
    case OP_SUB: return held_by(holds, &in[2]) & ~NUMBER ? LOADED : held_by(holds, &in[1]);
    case OP_SHR: /* an address may be rounded by scaling it down and up */
    case OP_DIV: return held_by(holds, &in[1]) & ANYWHERE ? ANYWHERE : LOADED;
    case OP_MUL: return held_by(holds, &in[1]) & ANYWHERE ? ANYWHERE : NUMBER;
    case OP_CVT: return type_bits(opcode->types[1]) < 64 ? NUMBER : LOADED;
    case OP_SHL:
        return held_by(holds, &in[1]) & ANYWHERE ? ANYWHERE
               : operand_is_constant(&in[2], 32) ? LOADED
                                                 : NUMBER;
    case OP_LD:
        return in[1].kind == OPERAND_SYMBOL && in[1].symbol->is_kernel_param ? FROM_HOST : LOADED;
    default: return LOADED;
    }
}

static enum word space_of(unsigned holds)
{
    if (holds & LOADED)
        return W_generic;
    /* A plain number is a null pointer or an offset, neither of which is dereferenced. */
    unsigned spaces = (holds & ANYWHERE) | (holds & FROM_HOST ? IN_GLOBAL : 0);
    return spaces == IN_GLOBAL   ? W_global
           : spaces == IN_SHARED ? W_shared
           : spaces == IN_LOCAL  ? W_local
                                 : W_generic;
}

static bool has_generic_access(const struct body *body)
{
    each_body_insn (insn, body)
        for (unsigned i = 0; i < insn->count && insn->opcode->space == W_generic; i++)
            if (insn->operands[i].is_address)
                return true;
    return false;
}

uint8_t *spaces_infer(const struct routine *routine, bool only_global_is_generic,
                      struct arena *arena)
{
    const struct body *body = &routine->body;
    uint8_t *holds = arena_new(arena, uint8_t, body->register_count);
    if (only_global_is_generic || !has_generic_access(body))
        return memset(holds, only_global_is_generic ? W_global : W_generic, body->register_count);

    const struct ptx_function *function = routine->function;
    for (uint32_t i = 0; i < function->result_count + function->param_count; i++)
        if (function->formals[i].kind == OPERAND_REGISTER)
            holds[function->formals[i].index] = LOADED;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t b = 0; b < routine->flow.block_count; b++)
            each_insn (insn, routine, b)
                each_operand (operand, insn)
                    if (operand->kind == OPERAND_REGISTER && operand->written &&
                        type_bits(body->register_types[operand->index]) == 64) {
                        unsigned more =
                            (insn->operands->kind == OPERAND_LIST && insn->opcode->op != OP_LD
                                 ? LOADED
                                 : result_of(holds, insn)) &
                            ~holds[operand->index];
                        holds[operand->index] |= more;
                        changed |= more;
                    }
    }
    for (uint32_t r = 0; r < body->register_count; r++)
        holds[r] = space_of(holds[r]);
    return holds;
}
