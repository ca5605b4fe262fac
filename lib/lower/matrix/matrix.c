/* mma and wmma.mma, cut into products of one or two tiles of rows by one of columns. */
#include "lower/matrix/matrix.h"
#include "device/matrix.h"
#include "lower/float.h"

#include <string.h>

enum { MAX_TILES = 4 };

/* A or B, with k along the rows. */
struct input {
    enum word type;
    unsigned height, depth;
    value tiles[MAX_TILES][2 * MAX_DEPTH];
};

static struct input read_input(struct lowering *l, const struct insn *insn, enum matrix_role role)
{
    const struct opcode *opcode = insn->opcode;
    const struct operand *list = &insn->operands[role];
    struct matrix_shape shape = matrix_shape(opcode);
    struct input input = {.type = matrix_type(opcode, role),
                          .height = (role == MATRIX_A ? shape.m : shape.n) / TILE_ROWS};
    for (uint32_t i = list->index; i--;) {
        struct tile_place place = opcode->op == OP_WMMA
                                      ? wmma_place(opcode, role, i)
                                      : (struct tile_place){i % input.height, i / input.height};
        input.tiles[place.outer][place.inner] = read_operand(l, &list->items[i]);
        input.depth = place.inner < input.depth ? input.depth : place.inner + 1;
    }
    return input;
}

/* Equal calls can be merged, so that products still share their inputs. */
static value pure(struct lowering *l, value call)
{
    set_flag(l, call, "memory"); /* none */
    set_flag(l, call, "convergent");
    set_flag(l, call, "nounwind");
    set_flag(l, call, "willreturn");
    return call;
}

static void expand_sparse(struct lowering *l, const struct insn *insn, value metadata,
                          struct input *a)
{
    bool bytes = type_bits(a->type) <= 8;
    for (size_t k = a->depth; k--;) {
        unsigned owner = insn->operands[MATRIX_SELECTOR].bits * a->depth + k;
        value dense =
            pure(l, call_helper(l, bytes ? "matrix_expand_bytes" : "matrix_expand_halves",
                                a->tiles[0][k], a->tiles[1][k], metadata, ir_i32(l, owner)));
        for (unsigned i = 0; i < 4; i++)
            a->tiles[i % 2][2 * k + i / 2] = ir_element(l, dense, i);
    }
    a->depth *= 2;
    matrices_of(l)->has_expansions = true;
}

/* This is exact. It reorders k, but alike in A and B. */
static void widen_float8(struct lowering *l, struct input *input)
{
    for (unsigned i = 0; i < input->height; i++)
        for (size_t k = input->depth; k--;) {
            value pairs = ir_as(l, input->tiles[i][k], LLVMVectorType(l->i16, 2));
            for (unsigned half = 0; half < 2; half++)
                input->tiles[i][2 * k + half] =
                    float8_widen(l, input->type == W_e4m3, ir_element(l, pairs, half));
        }
    input->depth *= 2;
    input->type = W_f16;
    matrices_of(l)->has_expansions = true;
}

/* Adds to `sums` the product of a's tiles from row tile `top` on, and b's tile `column`. */
static void multiply(struct lowering *l, struct product_kind kind, const struct input *a,
                     unsigned top, const struct input *b, unsigned column, value *sums,
                     const LLVMTypeRef *types)
{
    for (unsigned start = 0; start < a->depth; start += kind.depth) {
        value operands[4 * MAX_DEPTH];
        unsigned count = 0;
        for (unsigned i = 0; i < kind.height * kind.depth; i++)
            operands[count++] = a->tiles[top + i % kind.height][start + i / kind.height];
        for (unsigned k = 0; k < kind.depth; k++)
            operands[count++] = b->tiles[column][start + k];
        for (unsigned i = 0; i < sums_of(&kind); i++)
            operands[count++] = sums[i];
        placeholder_add(l, opaque_call(l, operands, count, types, sums, sums_of(&kind)))->kind =
            kind;
    }
}

static enum word modifier_of(const struct opcode *opcode)
{
    enum word rounding = opcode_find(opcode, W_rz, W_rp);
    return opcode_has(opcode, W_satfinite) ? W_satfinite
           : rounding                      ? rounding
                                           : opcode_find(opcode, W_and, W_xor);
}

static void multiply_tiles(struct lowering *l, const struct insn *insn, const value *in,
                           enum word sum, value *sums)
{
    struct input a = read_input(l, insn, MATRIX_A), b = read_input(l, insn, MATRIX_B);
    if (matrix_is_sparse(insn->opcode))
        expand_sparse(l, insn, in[MATRIX_METADATA], &a);
    bool is_normal = a.type == W_e4m3 && b.type == W_e4m3; /* once they are f16 */
    if (a.type == W_e4m3 || a.type == W_e5m2) {
        widen_float8(l, &a);
        widen_float8(l, &b);
    }
    /* m8n32 is m32n8 transposed. */
    const struct input *rows = b.height > a.height ? &b : &a, *columns = rows == &a ? &b : &a;
    struct product_kind kind = {.a = rows->type,
                                .b = columns->type,
                                .sum = sum,
                                .modifier = modifier_of(insn->opcode),
                                .height = rows->height < 2 ? 1 : 2,
                                .depth = a.depth < MAX_DEPTH ? a.depth : MAX_DEPTH,
                                .is_normal = is_normal};
    /* Results have their registers' types, so that no cast holds a product in its place. */
    LLVMTypeRef types[MAX_FRAGMENT];
    const struct operand *d = &insn->operands[MATRIX_D];
    for (uint32_t i = 0; i < MAX_FRAGMENT; i++)
        types[i] = type_of(l, i < d->index && d->items[i].kind == OPERAND_REGISTER
                                  ? l->routine->body.register_types[d->items[i].index]
                                  : d->type);
    size_t earlier = matrices_of(l)->placeholders.count;
    for (unsigned column = 0, done = 0; column < columns->height; column++)
        for (unsigned top = 0; top < rows->height; top += 2, done += sums_of(&kind))
            multiply(l, kind, rows, top, columns, column, sums + done, types + done);
    for (size_t i = earlier; i < l->matrices->placeholders.count; i++)
        l->matrices->placeholders.items[i]->is_guarded = insn->guard;
}

static value four_words(struct lowering *l, const struct operand *list)
{
    value words[4];
    for (uint32_t i = 0; i < 4; i++)
        words[i] = read_operand(l, &list->items[i % list->index]);
    return ir_vector(l, l->i32, words, 4);
}

static value format_of(struct lowering *l, enum word type)
{
    return ir_i32(l, type == W_f16    ? FORMAT_F16
                     : type == W_bf16 ? FORMAT_BF16
                     : type == W_tf32 ? FORMAT_TF32
                     : type == W_e4m3 ? FORMAT_E4M3
                                      : FORMAT_E5M2);
}

/* In floats, whatever the instruction's sums are. */
static void multiply_sparse(struct lowering *l, const struct insn *insn, const value *in,
                            value *sums)
{
    const struct operand *a = &insn->operands[MATRIX_A];
    value c = ir_vector(l, l->f32, sums, 4);
    multiply_tiles(l, insn, in, W_f32, sums);
    value d = call_helper(l, "matrix_repair", ir_vector(l, l->f32, sums, 4), c, four_words(l, a),
                          four_words(l, &insn->operands[MATRIX_B]), in[MATRIX_METADATA],
                          in[MATRIX_SELECTOR], ir_i32(l, a->index / 2),
                          format_of(l, insn->opcode->types[MATRIX_A]),
                          format_of(l, insn->opcode->types[MATRIX_B]));
    for (unsigned i = 0; i < 4; i++)
        sums[i] = ir_element(l, d, i);
}

static void multiply_by_quads(struct lowering *l, const struct insn *insn, value *sums)
{
    const struct opcode *opcode = insn->opcode;
    value c = ir_vector(l, l->f32, sums, MAX_FRAGMENT);
    value inputs[2];
    for (enum matrix_role role = MATRIX_A; role <= MATRIX_B; role++) {
        value *input = &inputs[role - MATRIX_A];
        *input = read_packed(l, &insn->operands[role]);
        if (matrix_layout(opcode, role) == (role == MATRIX_A ? W_col : W_row))
            *input = call_helper(l, "matrix_quad_transpose", *input);
    }
    bool from_rows = matrix_type(opcode, MATRIX_C) == W_f16;
    value d = call_helper(l, from_rows ? "matrix_quad_rows" : "matrix_quad_scattered", inputs[0],
                          inputs[1], c);
    if (from_rows && matrix_type(opcode, MATRIX_D) == W_f32)
        d = call_helper(l, "matrix_quad_scatter", d);
    for (unsigned i = 0; i < MAX_FRAGMENT; i++)
        sums[i] = ir_element(l, d, i);
}

value lower_mma(struct lowering *l, const struct insn *insn, const value *in)
{
    const struct operand *c = &insn->operands[MATRIX_C], *d = &insn->operands[MATRIX_D];
    enum word from = matrix_type(insn->opcode, MATRIX_C), to = matrix_type(insn->opcode, MATRIX_D);
    bool by_quads = matrix_is_by_quads(insn->opcode),
         is_sparse_float = matrix_is_sparse(insn->opcode) && to != W_s32;
    bool in_f32 = by_quads || is_sparse_float || from != to;
    value sums[MAX_FRAGMENT] = {0};
    for (uint32_t i = 0; i < c->index; i++)
        sums[i] = read_operand(l, &c->items[i]);
    if (in_f32 && from == W_f16)
        sums_widen(l, sums, c->index);
    if (by_quads)
        multiply_by_quads(l, insn, sums);
    else if (is_sparse_float)
        multiply_sparse(l, insn, in, sums);
    else
        multiply_tiles(l, insn, in, in_f32 ? W_f32 : to, sums);
    if (in_f32 && to == W_f16)
        sums_narrow(l, sums, d->index);
    for (uint32_t i = 0; i < d->index; i++)
        write_operand(l, &d->items[i], sums[i]);
    return NULL;
}
