/* MFMA and WMMA: D = A B + C, with the matrices spread over a wavefront. Both ignore EXEC. */
#include "sim/gpu/numeric.h"
#include "sim/gpu/statement.h"
#include "sim/gpu/wave.h"

#include <stdlib.h>

enum format {
    E_FP8 = FP8,
    E_BF8,
    E_FP8_FNUZ,
    E_BF8_FNUZ,
    E_F16,
    E_BF16,
    E_XF32,
    E_F32,
    E_F64,
    E_I4,
    E_U4,
    E_I8,
    E_U8,
    E_I32,
    FORMATS
};

static const struct {
    const char *name;
    uint8_t bits;
} formats[FORMATS] = {[E_FP8] = {"fp8", 8},      [E_BF8] = {"bf8", 8},  [E_FP8_FNUZ] = {"fp8", 8},
                      [E_BF8_FNUZ] = {"bf8", 8}, [E_F16] = {"f16", 16}, [E_BF16] = {"bf16", 16},
                      [E_XF32] = {"xf32", 32},   [E_F32] = {"f32", 32}, [E_F64] = {"f64", 64},
                      [E_I4] = {"i4", 4},        [E_U4] = {"iu4", 4},   [E_I8] = {"i8", 8},
                      [E_U8] = {"iu8", 8},       [E_I32] = {"i32", 32}};

enum { MAX_ELEMENTS = 32 /* of one operand, in one lane */ };

/* An operand's values by element, then by lane. Doubles hold every integer sum exactly. */
typedef double elements[MAX_ELEMENTS][MAX_LANES];

#define DECODE(value)                       \
    each_lane (lane, lanes) {               \
        uint32_t bits = row[lane] >> shift; \
        values[lane] = value;               \
    }                                       \
    break

static void decode_row(const struct wave *wave, const uint32_t *row, unsigned shift,
                       enum format format, double *values)
{
    const bool flush = wave->version == GFX90A; /* which has no 16-bit denormals here */
    const size_t lanes = wave->lanes;
    switch (format) {
    case E_F16: DECODE(as_f16(flush && !(bits & 0x7c00) ? bits & 0x8000 : bits));
    case E_BF16: DECODE(as_bf16(flush && !(bits & 0x7f80) ? bits & 0x8000 : bits));
    case E_XF32: DECODE(as_f32(bits & ~0x1fffu));
    case E_F32: DECODE(as_f32(bits));
    case E_F64: DECODE(as_f64(bits | (uint64_t)row[lane + MAX_LANES] << 32));
    case E_I4: DECODE((int32_t)(bits << 28) >> 28);
    case E_U4: DECODE(bits & 15);
    case E_I8: DECODE((int8_t)bits);
    case E_U8: DECODE(bits & 255);
    case E_I32: DECODE((int32_t)bits);
    default: DECODE(fp8_value(bits, (enum fp8_format)format));
    }
}

/* Elements lie `stride` bits apart, from bit `first` on. A constant fills them all. */
static void decode(const struct wave *wave, const struct operand *operand, enum format format,
                   unsigned count, unsigned first, unsigned stride, elements values)
{
    uint32_t constant[2 * MAX_LANES];
    if (operand->kind != VECTOR)
        for (size_t i = 0; i < COUNT_OF(constant); i++)
            constant[i] = scalar_read(wave, operand) >> i / MAX_LANES * 32;
    for (unsigned i = 0, bit = first; i < count; i++, bit += stride) {
        if (operand->kind == VECTOR)
            decode_row(wave, vgpr(wave, operand->reg + (int)bit / 32), bit % 32, format, values[i]);
        else
            decode_row(wave, constant, 0, format, values[i]);
        if (operand->absolute || operand->negate)
            each_lane (lane, wave->lanes)
                values[i][lane] = (operand->absolute ? fabs(values[i][lane]) : values[i][lane]) *
                                  (operand->negate ? -1 : 1);
    }
}

static void encode_row(const struct wave *wave, const struct matrix_form *form,
                       const double *values, uint32_t *row, unsigned shift)
{
    const uint32_t kept = ~(0xffffu << shift);
    switch (form->c_format) {
    case E_F32:
        each_lane (lane, wave->lanes)
            row[lane] = f32_bits(values[lane]);
        break;
    case E_I32:
        each_lane (lane, wave->lanes)
            row[lane] = form->clamp ? clamp_integer(values[lane], INT32_MIN, INT32_MAX)
                                    : (int64_t)values[lane];
        break;
    case E_F64:
        each_lane (lane, wave->lanes) {
            row[lane] = f64_bits(values[lane]);
            row[lane + MAX_LANES] = f64_bits(values[lane]) >> 32;
        }
        break;
    default:
        each_lane (lane, wave->lanes) {
            float value = round_to_odd(values[lane]);
            row[lane] = (row[lane] & kept) |
                        (form->c_format == E_F16 ? f16_bits(value) : bf16_bits(value)) << shift;
        }
    }
}

/* Adds to one row of D, which lies in `size` lanes of one element. A's row and B's columns are
 * spread over `groups` sets of lanes, `step` apart, with `depth` elements in each. */
struct row_product {
    unsigned a_lane, b_lane, groups, step, depth;
};

static inline void multiply_row(elements a, elements b, struct row_product at, size_t size,
                                double *sums)
{
    double row[32];
    memcpy(row, sums, size * sizeof *row);
    for (unsigned group = 0; group < at.groups; group++)
        for (unsigned k = 0; k < at.depth; k++) {
            const double factor = a[k][at.a_lane + group * at.step],
                         *column = &b[k][at.b_lane + group * at.step];

#pragma omp simd
            for (size_t j = 0; j < size; j++)
                row[j] = fma(factor, column[j], row[j]);
        }
    memcpy(sums, row, size * sizeof *row);
}

/* Which lane's B a lane uses, for each value of blgp. */
static void move_b_lanes(unsigned pattern, unsigned depth, elements b)
{
    for (unsigned k = 0; k < depth; k++) {
        double old[MAX_LANES];
        memcpy(old, b[k], sizeof old);
        for (unsigned lane = 0; lane < MAX_LANES; lane++)
            b[k][lane] = old[pattern < 3    ? lane % 32 + (pattern - 1) * 32
                             : pattern == 3 ? (lane + 16) % 64
                                            : lane % 16 + (pattern - 4) * 16];
    }
}

/* Returns the row of D that `element` holds in the `set`th run of `size` lanes, counted on
 * through the blocks. */
static unsigned result_row(const struct wave *wave, const struct matrix_form *form,
                           unsigned element, unsigned set)
{
    const unsigned sets = wave->lanes / form->size;
    if (wave->version >= GFX12)
        return set * 8 + element;
    if (form->c_format == E_F64 && form->size == 4)
        return set % 4 * 4 + set / 4;
    if (wave->version >= GFX11 || form->c_format == E_F64)
        return element * sets + set;
    return (element / 4 * sets + set) * 4 + element % 4;
}

static void check_copies(struct wave *wave, const struct operand *operand)
{
    for (int i = 0; i < operand->count; i++) {
        const uint32_t *row = vgpr(wave, operand->reg + i);
        if (memcmp(row, row + 16, (wave->lanes - 16) * sizeof *row) != 0)
            wave_fault(wave, "every 16 lanes of v%d must hold the same data", operand->reg + i);
    }
}

static void run_matrix(struct wave *wave, const struct inst *inst)
{
    const struct matrix_form *form = &inst->matrix;
    const bool duplicated = wave->version >= GFX11 && wave->version < GFX12;
    const unsigned size = form->size, step = size * form->blocks,
                   results = size * step / wave->lanes;
    const unsigned c_bits = duplicated ? 32 : formats[form->c_format].bits,
                   c_first = form->high_half ? 16 : 0;
    struct row_product at = {.groups = duplicated ? 1 : wave->lanes / step, .step = step};
    at.depth = form->depth / at.groups;
    if (duplicated) {
        check_copies(wave, &inst->src[0]);
        check_copies(wave, &inst->src[1]);
    }
    elements a, b, d;
    decode(wave, &inst->src[0], form->a_format, at.depth, 0, formats[form->a_format].bits, a);
    decode(wave, &inst->src[1], form->b_format, at.depth, 0, formats[form->b_format].bits, b);
    decode(wave, &inst->src[2], form->c_format, results, c_first, c_bits, d);
    if (form->blgp)
        move_b_lanes(form->blgp, at.depth, b);
    for (unsigned element = 0; element < results; element++) {
        for (unsigned set = 0; set < wave->lanes / size; set++) {
            const unsigned row = result_row(wave, form, element, set), block = row / size;
            at.a_lane = (form->cbsz ? (block >> form->cbsz << form->cbsz) + form->abid : block) %
                            form->blocks * size +
                        row % size;
            at.b_lane = block * size;
            double *sums = &d[element][set * size];
            /* A constant size lets the compiler keep the sums in registers. */
            if (size == 16)
                multiply_row(a, b, at, 16, sums);
            else
                multiply_row(a, b, at, size, sums);
        }
        const unsigned bit = c_first + element * c_bits;
        encode_row(wave, form, d[element], vgpr(wave, inst->dst.reg + (int)bit / 32), bit % 32);
    }
}

static bool read_format(const char **text, unsigned version, uint8_t *format)
{
    *text += **text == '_';
    for (unsigned i = 0; i < FORMATS; i++)
        if (after_prefix(*text, formats[i].name)) {
            *text += strlen(formats[i].name);
            *format = i + (i <= E_BF8 && version == GFX942 ? E_FP8_FNUZ : 0);
            return true;
        }
    return false;
}

/* f32_16x16x4f16, f32_16x16x4_4b_f16, f32_32x32x16_fp8_bf8 and the like */
static bool read_shape(const char *text, unsigned version, struct matrix_form *form)
{
    if (!read_format(&text, version, &form->c_format))
        return false;
    char *end;
    form->size = strtol(text + 1, &end, 10);
    form->depth = strtol(strchr(end + 1, 'x') + 1, &end, 10);
    text = strstr(end, "b_") ? strstr(end, "b_") + 1 : end;
    if (!read_format(&text, version, &form->a_format))
        return false;
    form->b_format = form->a_format;
    return !*text || !strcmp(text, "_1k") || read_format(&text, version, &form->b_format);
}

static unsigned passes(const struct matrix_form *form, unsigned version)
{
    bool doubled = version >= GFX942 && form->blocks == 1 && form->a_format != E_F32;
    return form->size / (doubled ? 4 : 2);
}

static bool bind_modifiers(struct statement *statement, struct inst *inst)
{
    struct matrix_form *form = &inst->matrix;
    form->cbsz = modifier_number(statement, "cbsz", 0);
    form->abid = modifier_number(statement, "abid", 0);
    form->blgp = modifier_number(statement, "blgp", 0);
    form->clamp = modifier_text(statement, "clamp");
    form->high_half = modifier_bits(statement, "op_sel", 0) >> 2;
    unsigned low = modifier_bits(statement, "neg_lo", modifier_bits(statement, "neg", 0));
    if (form->c_format == E_I32) {
        form->a_format -= low & 1;
        form->b_format -= low >> 1 & 1;
        return true;
    }
    unsigned high = modifier_bits(statement, "neg_hi", form->c_format == E_F64 ? low & 3 : 0);
    for (unsigned i = 0; i < 3; i++)
        inst->src[i].negate = low >> i & 1;
    inst->src[2].absolute = high >> 2;
    return (low & 3) == (high & 3);
}

static enum type operand_type(enum format format)
{
    switch (format) {
    case E_F16: return F16;
    case E_BF16: return BF16X2;
    case E_F32: return F32;
    case E_F64: return F64;
    default: return U32;
    }
}

bool matrix_bind(struct statement *statement, struct inst *inst)
{
    const char *mfma = after_prefix(statement->name, "v_mfma_"),
               *wmma = after_prefix(statement->name, "v_wmma_");
    const unsigned version = statement->model->version;
    struct matrix_form *form = &inst->matrix;
    if ((!mfma && !wmma) || !read_shape(mfma ? mfma : wmma, version, form) ||
        !bind_modifiers(statement, inst))
        return false;
    inst->run = run_matrix;
    inst->class = GPU_MATRIX;
    inst->hazard = mfma ? ROLE_MFMA : ROLE_NONE;
    inst->dst = statement->operands[0];
    for (unsigned i = 0; i < 3; i++) {
        struct operand source = statement->operands[i + 1];
        source.negate = inst->src[i].negate;
        source.absolute = inst->src[i].absolute;
        inst->src[i] = operand_typed(source, operand_type(i < 2 ? form->a_format : form->c_format));
    }
    unsigned results = inst->dst.count * 32 / formats[form->c_format].bits * statement->lanes;
    form->blocks = mfma ? results / form->size / form->size : 1;
    form->passes = passes(form, version);
    /* gfx12's wave64 forms of some shapes leave lanes unused, in a way that is not known here. */
    return mfma || statement->lanes == 32 || version < GFX12;
}
