#include "ptx/matrix.h"

#include "ptx/parser.h"

#include <stdlib.h>

enum { ALIGNED_SINCE = 63 }; /* the version of PTX from which wmma must say so */

struct matrix_shape matrix_shape(const struct opcode *opcode)
{
    char *rest = (char *)word_infos[opcode_find(opcode, W_m8n8k4, W_m32n8k16)].spelling;
    struct matrix_shape shape;
    shape.m = strtoul(rest + 1, &rest, 10);
    shape.n = strtoul(rest + 1, &rest, 10);
    shape.k = strtoul(rest + 1, &rest, 10);
    return shape;
}

enum word matrix_type(const struct opcode *opcode, enum matrix_role role)
{
    if (!opcode->types[1] || opcode->types[2])
        return opcode->types[opcode->types[1] ? role : 0];
    return matrix_is_sum(role) ? opcode->types[role == MATRIX_C] : W_f16;
}

enum matrix_role matrix_moved(const struct opcode *opcode)
{
    enum word matrix = opcode_find(opcode, W_a, W_d);
    return matrix == W_d ? MATRIX_D : MATRIX_A + (matrix - W_a);
}

enum word matrix_layout(const struct opcode *opcode, enum matrix_role role)
{
    enum word first = opcode_find(opcode, W_row, W_col), other = first == W_row ? W_col : W_row;
    return role == MATRIX_B && opcode_has(opcode, other) ? other : first;
}

static unsigned fragment_length(const struct opcode *opcode, enum matrix_role role)
{
    struct matrix_shape shape = matrix_shape(opcode);
    enum word type = matrix_type(opcode, role);
    if (opcode->op != OP_MMA && type == W_f16 && !matrix_is_sum(role))
        return 8; /* with repeats */
    unsigned elements = role == MATRIX_A   ? shape.m * shape.k / (1 + matrix_is_sparse(opcode))
                        : role == MATRIX_B ? shape.k * shape.n
                                           : shape.m * shape.n;
    unsigned lanes = matrix_is_by_quads(opcode) ? 8 : 32;
    return elements / lanes * type_bits(type) / (type == W_f64 ? 64 : 32);
}

static void check_length(struct parser *p, const struct insn *insn, unsigned operand,
                         unsigned length)
{
    if (insn->operands[operand].index != length)
        parser_fail(p, insn->at, "'%s' takes a list of %u as operand %u, not of %u",
                    insn->opcode->text, length, operand + 1, insn->operands[operand].index);
}

static void check_product(struct parser *p, const struct insn *insn)
{
    const struct opcode *opcode = insn->opcode;
    bool has_free_layouts = opcode->op == OP_WMMA ? type_bits(matrix_type(opcode, MATRIX_A)) >= 8
                                                  : matrix_is_by_quads(opcode);
    if (!has_free_layouts && matrix_layout(opcode, MATRIX_A) != W_row)
        parser_fail(p, insn->at, "'%s' takes only the layouts .row.col", opcode->text);
    for (enum matrix_role role = MATRIX_D; role <= MATRIX_C; role++)
        check_length(p, insn, role, fragment_length(opcode, role));
    if (!matrix_is_sparse(opcode))
        return;
    /* The selector picks which lanes of a quad hold the metadata. */
    unsigned choices =
        (type_bits(opcode->types[MATRIX_A]) > 8 ? 8 : 4) / insn->operands[MATRIX_A].index;
    if (insn->operands[MATRIX_SELECTOR].bits >= choices)
        parser_fail(p, insn->at, "'%s' takes a sparsity selector below %u", opcode->text, choices);
}

void check_matrix(struct parser *p, const struct insn *insn)
{
    const struct opcode *opcode = insn->opcode;
    enum op op = opcode->op;
    if (!opcode_has(opcode, W_aligned) && p->file->isa_version >= ALIGNED_SINCE)
        parser_fail(p, insn->at, "'%s' needs .aligned", opcode->text);
    if (op == OP_MMA || op == OP_WMMA)
        check_product(p, insn);
    else if (op == OP_WMMA_LOAD || op == OP_WMMA_STORE)
        check_length(p, insn, op == OP_WMMA_STORE, fragment_length(opcode, matrix_moved(opcode)));
    else if (op != OP_MOVMATRIX)
        check_length(p, insn, op == OP_STMATRIX, 1U << (opcode_find(opcode, W_x1, W_x4) - W_x1));
}
