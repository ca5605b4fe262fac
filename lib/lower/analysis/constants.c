/* nvcc passes constants through registers. Putting them back in their operands lets the analyses
 * recognise full member masks and fixed lanes. */
#include "lower/analysis/routine.h"

void propagate_constants(struct routine *routine, struct arena *arena)
{
    struct body *body = &routine->body;
    const struct operand **constants = xcalloc(body->register_count, sizeof *constants);
    bool *written = xcalloc(body->register_count, sizeof *written);
    for (uint32_t i = 0; i < routine->function->param_count; i++) {
        const struct operand *formal =
            &routine->function->formals[routine->function->result_count + i];
        written[formal->index] |= formal->kind == OPERAND_REGISTER;
    }
    each_body_insn (insn, body)
        each_operand (operand, insn)
            if (operand->kind == OPERAND_REGISTER && operand->written) {
                bool is_constant = insn->opcode->op == OP_MOV && operand == insn->operands &&
                                   insn->operands[1].kind == OPERAND_CONSTANT;
                constants[operand->index] =
                    is_constant && !written[operand->index] ? &insn->operands[1] : NULL;
                written[operand->index] = true;
            }
    body->insns = arena_copy(arena, body->insns, body->insn_count * sizeof *body->insns);
    for (struct insn *insn = body->insns; insn < body->insns + body->insn_count; insn++) {
        if (!opcode_is(insn->opcode, WARP) && !opcode_is(insn->opcode, BARRIER))
            continue;
        insn->operands = arena_copy(arena, insn->operands, insn->count * sizeof *insn->operands);
        for (struct operand *operand = insn->operands; operand < insn->operands + insn->count;
             operand++)
            if (operand->kind == OPERAND_REGISTER && !operand->written &&
                constants[operand->index]) {
                operand->kind = OPERAND_CONSTANT;
                operand->bits = constants[operand->index]->bits;
            }
    }
    free(constants);
    free(written);
}
