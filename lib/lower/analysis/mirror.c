/* To index a parameter at run time, nvcc first copies it to local memory. Where that is all that a
 * kernel keeps there, its local addresses can be offsets among the parameters, and the copy can go.
 */
#include "lower/analysis/routine.h"

/* What a register that is written once holds. */
struct origin {
    enum { UNWRITTEN, UNKNOWN, FRAME_ADDRESS, PARAM_ADDRESS, PARAM_VALUE } kind;
    uint64_t offset;
    unsigned size;
};

static struct origin origin_of(const struct origin *origins, const struct operand *operand)
{
    struct origin origin = {.kind = UNKNOWN};
    if (operand->kind == OPERAND_REGISTER)
        origin = origins[operand->index];
    else if (operand->kind == OPERAND_SYMBOL && operand->symbol->is_kernel_param)
        origin = (struct origin){PARAM_ADDRESS, operand->symbol->offset, 0};
    else if (operand->kind == OPERAND_SYMBOL && operand->symbol->space == W_local)
        origin.kind = FRAME_ADDRESS;
    origin.offset += operand->bits;
    return origin;
}

static struct origin result_of(const struct origin *origins, const struct insn *insn,
                               const struct operand *result)
{
    const struct opcode *opcode = insn->opcode;
    const struct operand *in = insn->operands;
    struct origin unknown = {.kind = UNKNOWN};
    if (opcode->op == OP_MOV && result == in)
        return origin_of(origins, &in[1]).kind == UNWRITTEN ? unknown : origin_of(origins, &in[1]);
    if (opcode->op != OP_ADD && opcode->op != OP_LD)
        return unknown;
    struct origin base = origin_of(origins, &in[1]);
    unsigned size = type_bits(opcode->types[0]) / 8;
    if (opcode->op == OP_LD && opcode->space == W_param && base.kind == PARAM_ADDRESS)
        return (struct origin){PARAM_VALUE, base.offset + size * (result - operand_item(in, 0)),
                               size};
    bool is_address = base.kind == FRAME_ADDRESS || base.kind == PARAM_ADDRESS;
    return opcode->op == OP_ADD && is_address && in[2].kind == OPERAND_CONSTANT
               ? (struct origin){base.kind, base.offset + in[2].bits, 0}
               : unknown;
}

struct mirror {
    const struct symbol *frame;
    uint64_t offset; /* of the frame among the parameters */
    bool placed;
};

static bool copies_parameter(struct mirror *mirror, const struct origin *origins,
                             const struct insn *store)
{
    struct origin to = origin_of(origins, &store->operands[0]);
    unsigned size = type_bits(store->opcode->types[0]) / 8;
    for (uint32_t i = 0; i < operand_length(&store->operands[1]); i++) {
        struct origin from = origin_of(origins, operand_item(&store->operands[1], i));
        uint64_t offset = from.offset - to.offset - i * size;
        if (to.kind != FRAME_ADDRESS || from.kind != PARAM_VALUE || from.size < size ||
            (mirror->placed && offset != mirror->offset))
            return false;
        mirror->offset = offset;
        mirror->placed = true;
    }
    return true;
}

/* Whether the routine has one local variable, and no way to it but ld.local and st.local. */
static bool find_origins(const struct body *body, struct origin *origins, struct mirror *mirror)
{
    bool *is_generic = xcalloc(body->register_count, sizeof *is_generic), confined = true;
    uint8_t *writes = xcalloc(body->register_count, sizeof *writes);
    each_body_insn (insn, body)
        each_operand (operand, insn)
            if (operand->kind == OPERAND_REGISTER && operand->written) {
                writes[operand->index] += writes[operand->index] < 2;
                is_generic[operand->index] |=
                    insn->opcode->op == OP_CVTA && insn->opcode->space == W_local;
            }
    each_body_insn (insn, body) {
        enum op op = insn->opcode->op;
        confined &= (op != OP_CALL || insn_is_copy(insn)) && op != OP_ALLOCA;
        each_operand (operand, insn) {
            if (operand->kind == OPERAND_SYMBOL && operand->symbol->space == W_local) {
                confined &= (!mirror->frame || mirror->frame == operand->symbol) && op == OP_MOV;
                mirror->frame = operand->symbol;
            } else if (operand->kind == OPERAND_SYMBOL && operand->symbol->space == W_param) {
                confined &= operand->symbol->is_kernel_param ||
                            (op != OP_MOV && op != OP_CVTA); /* its address is a local one */
            } else if (operand->kind == OPERAND_REGISTER && !operand->written) {
                confined &= !is_generic[operand->index];
            } else if (operand->kind == OPERAND_REGISTER) {
                origins[operand->index] = writes[operand->index] == 1
                                              ? result_of(origins, insn, operand)
                                              : (struct origin){.kind = UNKNOWN};
            }
        }
    }
    free(is_generic);
    free(writes);
    return confined && mirror->frame;
}

bool frame_mirrors_parameters(const struct body *body, uint64_t *offset)
{
    struct origin *origins = xcalloc(body->register_count, sizeof *origins);
    struct mirror mirror = {0};
    bool mirrors = find_origins(body, origins, &mirror);
    each_body_insn (insn, body)
        if (mirrors && insn->opcode->op == OP_ST && insn->opcode->space == W_local)
            mirrors = copies_parameter(&mirror, origins, insn);
    free(origins);
    *offset = mirror.offset;
    return mirrors && mirror.placed && mirror.offset % mirror.frame->alignment == 0;
}
