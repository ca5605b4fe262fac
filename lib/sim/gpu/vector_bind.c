/* Maps the many encodings of vector ALU instructions onto the tables' operations. */
#include "sim/gpu/lanes.h"
#include "sim/gpu/statement.h"
#include "sim/gpu/vector.h"

#include <stdio.h>

/* What a mnemonic says besides its operation. */
struct variant {
    const struct operation *operation;
    const char *name;
    bool scalar, packed, writes_exec;
    uint32_t immediate;
};

static const struct operation *find_operation(const char *name)
{
    const struct operation *const tables[] = {integer_operations, float_operations};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const struct operation *operation = tables[i]; operation->names; operation++)
            if (is_one_of(name, operation->names))
                return operation;
    return NULL;
}

static const struct operation *find_variant(const char *name, unsigned version,
                                            struct variant *variant)
{
    char renamed[MAX_NAME];
    const char *rest;
    variant->writes_exec = after_prefix(name, "cmpx_");
    if (variant->writes_exec || after_prefix(name, "cmp_")) {
        rest = strchr(name, '_') + 1;
        const char *type = parse_comparison(rest, &variant->immediate);
        snprintf(renamed, sizeof renamed, "cmp_%s", type ? type : rest);
        return find_operation(renamed);
    }
    if (version < GFX9 && is_one_of(name, "add_u32 sub_u32 subrev_u32")) {
        snprintf(renamed, sizeof renamed, "%.*s_co_u32", (int)strlen(name) - 4, name);
        return find_operation(renamed);
    }
    if (is_one_of(name, "movrels_b32 movreld_b32 movrelsd_b32")) {
        variant->immediate =
            (strchr(name + 6, 's') ? INDEX_SRC0 : 0) | (strchr(name, 'd') ? INDEX_DST : 0);
        return find_operation("mov_b32");
    }
    variant->packed = (rest = after_prefix(name, "pk_"));
    return find_operation(rest ? rest : strcmp(name, "cvt_hi_f32_f16") ? name : "cvt_f32_f16");
}

static void run_move_relative(struct wave *wave, const struct inst *inst)
{
    vector_run_indexed(wave, inst, inst->immediate, wave->s[REG_M0]);
}

/* The formats that the mnemonic names, in two bits each. */
static uint32_t fp8_formats(const char *name, unsigned version)
{
    uint32_t formats = 0, shift = 0;
    for (const char *at = name; (at = strchr(at, '_')); at++)
        if (after_prefix(at, "_fp8") || after_prefix(at, "_bf8")) {
            formats |= ((version == GFX942 ? FP8_FNUZ : FP8) + (at[1] == 'b')) << shift;
            shift += 2;
        }
    return formats;
}

static uint32_t immediate_of(struct statement *statement, const struct variant *variant)
{
    if (strstr(variant->name, "_iu"))
        return modifier_bits(statement, "neg_lo", 0);
    if (after_prefix(variant->name, "sin_") || after_prefix(variant->name, "cos_"))
        return statement->model->version < GFX10;
    return variant->immediate | modifier_number(statement, "bitop3", 0) |
           fp8_formats(variant->name, statement->model->version);
}

static bool is_float(enum type type)
{
    return type == F16 || type == F32 || type == F64 || type == F16X2 || type == BF16X2;
}

static bool accumulates(const char *name)
{
    return strstr(name, "mac_") ||
           (after_prefix(name, "dot") && (name[4] == 'c' || name[4] == 'a'));
}

/* Returns how many sources the text has. */
static unsigned bind_operands(const struct statement *statement, const struct variant *variant,
                              struct inst *inst)
{
    const struct operation *operation = variant->operation;
    const struct operand *next = statement->operands, *end = next + statement->operand_count;
    const unsigned mask_size = statement->lanes / 32;
    const struct operand vcc = scalar_operand(REG_VCC, mask_size),
                         exec = scalar_operand(REG_EXEC, mask_size);
    if (operation->types[0] == MASK && statement->operand_count == 2)
        inst->dst = variant->scalar ? scalar_operand(REG_SCC, 1) : exec;
    else
        inst->dst = *next++;
    inst->dst.type = operation->types[0];
    if (variant->writes_exec)
        inst->flag = exec;
    else if (operation->flags & SETS_FLAG)
        inst->flag = *next++;
    unsigned written = end - next, count = 0;
    for (; count < 3 && operation->types[count + 1]; count++)
        inst->src[count] = next != end ? *next++ : accumulates(variant->name) ? inst->dst : vcc;
    if (operation->flags & READS_VCC)
        inst->src[count++] = operand_typed(vcc, MASK);
    inst->vector.sources = count;
    return written;
}

static void select_half(struct operand *operand, bool high)
{
    operand->bits = 16;
    operand->shift |= high ? 16 : 0;
}

/* BYTE_0 to BYTE_3, WORD_0, WORD_1 or DWORD */
static void select_sdwa(struct operand *operand, const char *selector)
{
    if (!selector || *selector == 'D')
        return;
    operand->bits = *selector == 'B' ? 8 : 16;
    operand->shift = (selector[5] - '0') * operand->bits;
}

static void bind_fields(struct statement *statement, const struct variant *variant,
                        unsigned written, struct inst *inst)
{
    const struct operation *operation = variant->operation;
    const unsigned version = statement->model->version;
    const char *selects = modifier_text(statement, "op_sel");
    const unsigned high = modifier_bits(statement, "op_sel", 0);
    const bool dst_high = selects && strlen(selects) / 2 > written && strstr(selects, "1]");
    for (unsigned i = 0; i < 3; i++)
        if (type_bits(operation->types[i + 1]) == 16)
            select_half(&inst->src[i], i < written ? high >> i & 1 : dst_high);
    if (type_bits(inst->dst.type) == 16) {
        bool preserves = version >= GFX10 || dst_high ||
                         (version >= GFX9 && operation->flags & PRESERVES_ON_GFX9 &&
                          !strstr(variant->name, "legacy"));
        select_half(&inst->dst, dst_high);
        inst->dst.fill = preserves ? FILL_PRESERVE : FILL_ZERO;
    }
    const char *unused = modifier_text(statement, "dst_unused");
    if (unused)
        inst->dst.fill = strstr(unused, "PRESERVE") ? FILL_PRESERVE
                         : strstr(unused, "SEXT")   ? FILL_SIGN
                                                    : FILL_ZERO;
    select_sdwa(&inst->dst, modifier_text(statement, "dst_sel"));
    select_sdwa(&inst->src[0], modifier_text(statement, "src0_sel"));
    select_sdwa(&inst->src[1], modifier_text(statement, "src1_sel"));
    long byte = modifier_number(statement, "byte_sel", 0);
    if (byte) {
        inst->src[0].bits = 8;
        inst->src[0].shift = 8 * byte;
    }
    if (!strcmp(variant->name, "cvt_hi_f32_f16"))
        select_half(&inst->src[0], true);
}

/* op_sel_hi says which sources are f16, and op_sel in which half. */
static void bind_mixed(struct statement *statement, const struct variant *variant,
                       struct inst *inst)
{
    const unsigned narrow = modifier_bits(statement, "op_sel_hi", 0),
                   high = modifier_bits(statement, "op_sel", 0);
    for (unsigned i = 0; i < 3; i++)
        if (narrow >> i & 1) {
            inst->src[i] = operand_typed(inst->src[i], F16);
            inst->src[i].widen = true;
            select_half(&inst->src[i], high >> i & 1);
        }
    if (inst->dst.type == F16) {
        select_half(&inst->dst, strstr(variant->name, "mixhi"));
        inst->dst.fill = FILL_PRESERVE;
    }
}

static void bind_dot(struct statement *statement, struct inst *inst)
{
    const unsigned low = modifier_bits(statement, "op_sel", 0),
                   high = modifier_bits(statement, "op_sel_hi", 7);
    const unsigned negate_low = modifier_bits(statement, "neg_lo", 0),
                   negate_high = modifier_bits(statement, "neg_hi", 0);
    for (unsigned i = 0; i < 2; i++) {
        struct operand *source = &inst->src[i];
        source->halves = (low >> i & 1) | (~high >> i & 1) << 1;
        if (inst->dst.type == F32) {
            source->negate_low = negate_low >> i & 1;
            source->negate |= negate_high >> i & 1;
        }
    }
    inst->src[2].negate = negate_low >> 2 & 1;
}

/* One of a pair of 16-bit or 32-bit values. */
static void select_element(struct operand *operand, bool high)
{
    if (type_bits(operand->type) == 16) {
        select_half(operand, high);
    } else if (operand->kind == CONSTANT) {
        operand->value = high ? operand->value >> 32 : operand->value;
    } else {
        operand->reg += high;
        operand->count = 1;
    }
}

static void bind_packed_half(struct statement *statement, const struct variant *variant, bool high,
                             struct inst *inst)
{
    unsigned elements =
        high ? modifier_bits(statement, "op_sel_hi", 7) : modifier_bits(statement, "op_sel", 0);
    const unsigned negated = modifier_bits(statement, high ? "neg_hi" : "neg_lo", 0);
    if (high && !strcmp(variant->name, "pk_mov_b32")) {
        inst->src[0] = operand_typed(statement->operands[2], U32);
        elements = modifier_bits(statement, "op_sel", 0) >> 1;
    }
    for (unsigned i = 0; i < inst->vector.sources; i++) {
        select_element(&inst->src[i], elements >> i & 1);
        inst->src[i].negate = negated >> i & 1;
    }
    select_element(&inst->dst, high);
    inst->dst.fill = FILL_PRESERVE;
}

static uint8_t denormal_mode(const struct operand *operand, unsigned flags, unsigned version,
                             bool result)
{
    if (!is_float(operand->type) || (flags & KEEPS_DENORMALS && !result) ||
        (flags & SELECTS && version < GFX9))
        return 0;
    /* CDNA 2's dot products and matrix instructions have no 16-bit denormals. */
    if (flags & DOT && operand->type != F32)
        return version == GFX90A ? FLUSH_ALWAYS : 0;
    if (flags & NO_DENORMALS && !operand->widen)
        return FLUSH_ALWAYS;
    return (operand->type == F32 ? MODE_DENORMAL_IN_32 : MODE_DENORMAL_IN_16_64) << result;
}

static void finish_operands(unsigned flags, unsigned version, struct inst *inst)
{
    for (struct operand *source = inst->src; source != inst->src + inst->vector.sources; source++) {
        source->denormal_mode = denormal_mode(source, flags, version, false);
        source->plain = !source->shift && !source->halves && !source->negate &&
                        !source->negate_low && !source->absolute && !source->widen &&
                        (!source->bits || source->bits == type_bits(source->type));
    }
    struct operand *dst = &inst->dst;
    dst->denormal_mode = denormal_mode(dst, flags, version, true);
    dst->plain = dst->kind == VECTOR && !inst->vector.has_dpp &&
                 (!dst->bits ||
                  (dst->bits == type_bits(dst->type) && !dst->shift && dst->fill == FILL_ZERO));
}

static bool bind_result(struct statement *statement, const struct operation *operation,
                        struct inst *inst)
{
    struct vector_form *form = &inst->vector;
    const enum type type = operation->types[0];
    form->loop = operation->loop;
    if (!is_float(type)) {
        /* On conversions and comparisons, clamp is about exceptions alone. */
        if (modifier_text(statement, "clamp") && !is_float(operation->types[1]))
            form->loop = operation->saturating_loop;
        return form->loop;
    }
    form->clamp = modifier_text(statement, "clamp");
    form->scale = modifier_text(statement, "div") ? -1 : modifier_number(statement, "mul", 0) / 2;
    if (!(operation->flags & IGNORES_ROUNDING))
        form->rounding_mode =
            type == F32 && !(operation->flags & ROUNDS_AS_F64) ? MODE_ROUND_32 : MODE_ROUND_16_64;
    return true;
}

static void bind_modifiers(struct statement *statement, const struct variant *variant,
                           struct inst *inst)
{
    const struct operation *operation = variant->operation;
    const unsigned written = bind_operands(statement, variant, inst);
    const bool mixed = strstr(variant->name, "_mix");
    if (mixed)
        bind_mixed(statement, variant, inst);
    for (unsigned i = 0; i < 3; i++)
        if (!inst->src[i].widen)
            inst->src[i] = operand_typed(inst->src[i], operation->types[i + 1]);
    if (variant->packed) {
        inst[1] = inst[0];
        bind_packed_half(statement, variant, false, &inst[0]);
        bind_packed_half(statement, variant, true, &inst[1]);
        finish_operands(operation->flags, statement->model->version, &inst[1]);
    } else if (operation->flags & DOT) {
        bind_dot(statement, inst);
    } else if (!mixed) {
        bind_fields(statement, variant, written, inst);
    }
    finish_operands(operation->flags, statement->model->version, inst);
}

static enum hazard_role hazard_role(const struct variant *variant, const struct inst *inst,
                                    unsigned version)
{
    char stem[MAX_NAME];
    snprintf(stem, sizeof stem, "%.*s", (int)strcspn(variant->name, "_"), variant->name);
    if (version >= GFX10)
        return ROLE_NONE;
    if (variant->operation->flags & DOT && has_unified_registers(version))
        return ROLE_DOT;
    if (version >= GFX942 && is_one_of(stem, "exp log rcp rsq sqrt sin cos"))
        return ROLE_TRANSCENDENTAL;
    return inst->vector.has_dpp ? ROLE_DPP : ROLE_NONE;
}

bool vector_bind(struct statement *statement, struct inst *inst)
{
    const bool on_salu = after_prefix(statement->name, "s_"),
               to_sgpr = after_prefix(statement->name, "v_s_");
    if (!on_salu && !after_prefix(statement->name, "v_"))
        return false;
    struct variant variant = {.name = statement->name + (to_sgpr ? 4 : 2),
                              .scalar = on_salu || to_sgpr};
    variant.operation = find_variant(variant.name, statement->model->version, &variant);
    if (!variant.operation || !bind_result(statement, variant.operation, inst))
        return false;
    inst->run = variant.scalar                         ? vector_run_scalar
                : after_prefix(variant.name, "movrel") ? run_move_relative
                                                       : vector_run;
    inst->class = on_salu ? GPU_SALU : GPU_VALU;
    inst->immediate = immediate_of(statement, &variant);
    inst->vector.writes_exec = variant.writes_exec;
    dpp_bind(statement, &inst->vector);
    inst->hazard = hazard_role(&variant, inst, statement->model->version);
    bind_modifiers(statement, &variant, inst);
    return true;
}
