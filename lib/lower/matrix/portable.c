/* Products without a matrix unit, in NVIDIA's layout. Each kind is one function. */
#include "lower/float.h"
#include "lower/matrix/matrix.h"

enum { TF32_MASK = ~0x1fff }; /* the hardware ignores the other bits */

void sums_widen(struct lowering *l, value *sums, unsigned count)
{
    for (size_t i = count; i--;) {
        value pair = ir_as(l, sums[i], type_of(l, W_f16x2));
        sums[2 * i] = ir_fcast(l, ir_element(l, pair, 0), l->f32);
        sums[2 * i + 1] = ir_fcast(l, ir_element(l, pair, 1), l->f32);
    }
}

void sums_narrow(struct lowering *l, value *sums, unsigned count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] = ir_pair(l, ir_fcast(l, ir_as(l, sums[2 * i], l->f32), l->f16),
                          ir_fcast(l, ir_as(l, sums[2 * i + 1], l->f32), l->f16));
}

value element_of(struct lowering *l, value word, enum word type, unsigned i)
{
    unsigned bits = type_bits(type);
    if (type == W_f16)
        return ir_fcast(l, ir_element(l, ir_as(l, word, type_of(l, W_f16x2)), i), l->f32);
    if (type == W_tf32)
        return ir_as(l, ir_andi(l, word, TF32_MASK), l->f32);
    if (type == W_bf16)
        return ir_as(l, i ? ir_andi(l, word, 0xffff0000) : ir_shli(l, word, 16), l->f32);
    value top = ir_shli(l, word, 32 - bits * (i + 1));
    return type_is_signed(type) ? ir_ashri(l, top, 32 - bits) : ir_lshri(l, top, 32 - bits);
}

/* NULL if the processor has none. From CDNA 2 on, AMD's manuals say that it flushes halves. */
static value dot_instruction(struct lowering *l, const struct product_kind *kind, value a, value b,
                             value sum)
{
    unsigned features = l->target->features;
    if (!(features & TARGET_DOT) || kind->a != kind->b)
        return NULL;
    if (kind->a == W_f16 && !(features & TARGET_CDNA2))
        return ir_call(l, "llvm.amdgcn.fdot2", NULL, ir_as(l, a, type_of(l, W_f16x2)),
                       ir_as(l, b, type_of(l, W_f16x2)), sum, ir_bool(l, false));
    const char *name = kind->a == W_s8   ? "llvm.amdgcn.sdot4"
                       : kind->a == W_u8 ? "llvm.amdgcn.udot4"
                       : kind->a == W_s4 ? "llvm.amdgcn.sdot8"
                       : kind->a == W_u4 ? "llvm.amdgcn.udot8"
                                         : NULL;
    return name ? ir_call(l, name, NULL, a, b, sum, ir_bool(l, false)) : NULL;
}

value add_products(struct lowering *l, const struct product_kind *kind, value a, value b, value sum)
{
    if (kind->a == W_f64)
        return float_arithmetic(
            l, OP_FMA, (struct float_mode){W_f64, kind->modifier ? kind->modifier : W_rn, false},
            (value[]){a, b, sum});
    if (kind->a == W_b1)
        return ir_add(l, sum,
                      ir_call(l, "llvm.ctpop", l->i32,
                              kind->modifier == W_and ? ir_and(l, a, b) : ir_xor(l, a, b)));
    value dot = dot_instruction(l, kind, a, b, sum);
    if (dot)
        return dot;
    /* Where the kernel flushes, fmuladd may become an instruction that always does. */
    const char *name = has_range_of_f32(kind) ? "llvm.fma" : "llvm.fmuladd";
    for (unsigned i = 0; i < 32U / type_bits(kind->a); i++) {
        value x = element_of(l, a, kind->a, i), y = element_of(l, b, kind->b, i);
        sum = kind->sum == W_s32 ? ir_add(l, ir_mul(l, x, y), sum)
                                 : ir_call(l, name, l->f32, x, y, sum);
    }
    return sum;
}

static value gather(struct lowering *l, value word, struct lane_map from)
{
    if (ir_width(LLVMTypeOf(word)) == 32)
        return lane_read(l, word, from);
    value halves = ir_as(l, word, LLVMVectorType(l->i32, 2));
    return ir_as(l,
                 ir_pair(l, lane_read(l, ir_element(l, halves, 0), from),
                         lane_read(l, ir_element(l, halves, 1), from)),
                 l->f64);
}

/* Lane 4g + t needs row g of A's tiles, and rows 2t and 2t + 1 of B's. */
static void add_tile(struct lowering *l, const struct product *product, unsigned k, value *sums)
{
    const struct product_kind *kind = &product->kind;
    for (int word = 0; word < 4; word++) {
        value a[2], *sum = sums;
        for (unsigned i = 0; i < kind->height; i++)
            a[i] = gather(l, product->a[k * kind->height + i],
                          (struct lane_map){word, {0, 0, 4, 8, 16}});
        for (unsigned n = 0; n < product->width; n++) {
            value b[] = {gather(l, product->b[n][k], (struct lane_map){word, {8, 16}}),
                         gather(l, product->b[n][k], (struct lane_map){word + 4, {8, 16}})};
            for (unsigned i = 0; i < 2U * kind->height; i++, sum++)
                *sum = add_products(l, kind, a[i / 2], b[i % 2], *sum);
        }
    }
}

static void multiply(struct lowering *l, const struct product *product, value *sums)
{
    const struct product_kind *kind = &product->kind;
    unsigned count = product->width * sums_of(kind);
    bool saturates = kind->modifier == W_satfinite;
    for (unsigned i = 0; i < count; i++)
        sums[i] = saturates ? ir_i32(l, 0) : product->c[i];
    if (kind->sum == W_f16)
        sums_widen(l, sums, count);
    for (unsigned k = 0; k < kind->depth; k++)
        add_tile(l, product, k, sums);
    if (kind->sum == W_f16)
        sums_narrow(l, sums, count);
    for (unsigned i = 0; saturates && i < count; i++)
        sums[i] = ir_call(l, "llvm.sadd.sat", l->i32, sums[i], product->c[i]);
}

/* Lists the product's operands, sums first so that they return in the registers they came in. */
static unsigned list_operands(struct product *product, value **operands)
{
    const struct product_kind *kind = &product->kind;
    unsigned count = 0;
    for (unsigned i = 0; i < product->width * sums_of(kind); i++)
        operands[count++] = &product->c[i];
    for (unsigned i = 0; i < kind->height * kind->depth; i++)
        operands[count++] = &product->a[i];
    for (unsigned i = 0; i < product->width * kind->depth; i++)
        operands[count++] = &product->b[i / kind->depth][i % kind->depth];
    return count;
}

enum { MAX_ARGUMENTS = MAX_FRAGMENT + 4 * MAX_DEPTH };

static LLVMTypeRef function_type(struct lowering *l, const struct product *product, unsigned count)
{
    LLVMTypeRef types[MAX_ARGUMENTS], word = product->kind.sum == W_f64 ? l->f64 : l->i32;
    unsigned results = product->width * sums_of(&product->kind);
    for (unsigned i = 0; i < count; i++)
        types[i] = i < results && product->kind.sum == W_f32 ? l->f32 : word;
    return LLVMFunctionType(LLVMStructTypeInContext(l->context, types, results, false), types,
                            count, false);
}

static void define_function(struct lowering *l, value function, struct product product)
{
    value *operands[MAX_ARGUMENTS], sums[MAX_FRAGMENT];
    for (unsigned i = 0, count = list_operands(&product, operands); i < count; i++)
        *operands[i] = LLVMGetParam(function, i);
    unsigned results = product.width * sums_of(&product.kind);
    struct lowering inner = outline_begin(l, function);
    outline_keep_subnormals(&inner, &product.kind, true, product.c, results);
    multiply(&inner, &product, sums);
    outline_keep_subnormals(&inner, &product.kind, false, sums, results);
    for (unsigned i = 0; i < results; i++)
        sums[i] = ir_as(&inner, sums[i], LLVMTypeOf(product.c[i]));
    LLVMBuildAggregateRet(inner.builder, sums, results);
    outline_end(&inner);
}

void portable_product(struct lowering *l, const struct product *product, value *results)
{
    struct product given = *product;
    value *operands[MAX_ARGUMENTS], arguments[MAX_ARGUMENTS];
    unsigned count = list_operands(&given, operands);
    LLVMTypeRef type = function_type(l, product, count);
    value function =
        outline_find(l, product->width == 2 ? "pair" : "product", &product->kind, type);
    if (LLVMIsDeclaration(function))
        define_function(l, function, *product);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = ir_as(l, *operands[i], LLVMTypeOf(LLVMGetParam(function, i)));
    value call = LLVMBuildCall2(l->builder, type, function, arguments, count, "");
    for (unsigned i = 0; i < product->width * sums_of(&product->kind); i++)
        results[i] = LLVMBuildExtractValue(l->builder, call, i, "");
}
