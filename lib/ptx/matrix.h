/* The shapes and fragments of matrix instructions: D = A B + C, with A m by k and B k by n. */
#pragma once

#include "ptx/ast.h"

/* In the order of a product's operands. */
enum matrix_role { MATRIX_D, MATRIX_A, MATRIX_B, MATRIX_C, MATRIX_METADATA, MATRIX_SELECTOR };

struct matrix_shape {
    unsigned m, n, k;
};

struct matrix_shape matrix_shape(const struct opcode *opcode);
enum word matrix_type(const struct opcode *opcode, enum matrix_role role);
/* What wmma.load or wmma.store moves. */
enum matrix_role matrix_moved(const struct opcode *opcode);
/* The layout that a product states for A or B. */
enum word matrix_layout(const struct opcode *opcode, enum matrix_role role);

static inline bool matrix_is_sum(enum matrix_role role)
{
    return role == MATRIX_C || role == MATRIX_D;
}

static inline bool matrix_is_sparse(const struct opcode *opcode)
{
    return opcode_find(opcode, W_sp, W_sp_ordered_metadata);
}

/* mma.m8n8k4 on halves is four products, each by eight lanes. */
static inline bool matrix_is_by_quads(const struct opcode *opcode)
{
    return opcode_has(opcode, W_m8n8k4) && opcode_has(opcode, W_f16);
}
