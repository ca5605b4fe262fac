/* Instructions and modifiers that move data between lanes. */
#include "sim/gpu/statement.h"
#include "sim/gpu/wave.h"

enum { ROW = 16 };

enum dpp_kind {
    QUAD,
    DPP8,
    ROW_SHL,
    ROW_SHR,
    ROW_ROR,
    WAVE_SHL,
    WAVE_ROL,
    WAVE_SHR,
    WAVE_ROR,
    MIRROR,
    HALF_MIRROR,
    BROADCAST,
    SHARE,
    NEW_BROADCAST,
    XMASK,
    DPP_KINDS
};

static unsigned dpp_source(enum dpp_kind kind, unsigned amount, const char *list, unsigned lane)
{
    const unsigned column = lane % ROW, row = lane - column;
    switch (kind) {
    case QUAD: return (lane & ~3u) + list[1 + 2 * (lane % 4)] - '0';
    case DPP8: return (lane & ~7u) + list[1 + 2 * (lane % 8)] - '0';
    case ROW_SHL: return column + amount < ROW ? lane + amount : NO_LANE;
    case ROW_SHR: return column >= amount ? lane - amount : NO_LANE;
    case ROW_ROR: return row + (column - amount) % ROW;
    case WAVE_SHL: return lane + 1 < MAX_LANES ? lane + 1 : NO_LANE;
    case WAVE_ROL: return (lane + 1) % MAX_LANES;
    case WAVE_SHR: return lane ? lane - 1 : NO_LANE;
    case WAVE_ROR: return (lane - 1) % MAX_LANES;
    case MIRROR: return lane ^ 15;
    case HALF_MIRROR: return lane ^ 7;
    case BROADCAST: return lane <= amount ? NO_LANE : amount == 15 ? row - 1 : amount;
    case XMASK: return lane ^ amount;
    default: return row + amount;
    }
}

void dpp_bind(struct statement *statement, struct vector_form *form)
{
    static const char *const names[DPP_KINDS] = {
        "quad_perm",       "dpp8",      "row_shl",   "row_shr",      "row_ror",
        "wave_shl",        "wave_rol",  "wave_shr",  "wave_ror",     "row_mirror",
        "row_half_mirror", "row_bcast", "row_share", "row_newbcast", "row_xmask"};
    enum dpp_kind kind = QUAD;
    while (!modifier_text(statement, names[kind]))
        if (++kind == DPP_KINDS)
            return;
    const char *list = modifier_text(statement, names[kind]);
    const unsigned amount = modifier_number(statement, names[kind], 0);
    const unsigned rows = modifier_number(statement, "row_mask", 15),
                   banks = modifier_number(statement, "bank_mask", 15);
    form->has_dpp = true;
    form->zero_invalid = modifier_text(statement, "bound_ctrl") || kind == DPP8;
    form->fetch_inactive = modifier_number(statement, "fi", 0);
    for (unsigned lane = 0; lane < statement->lanes; lane++) {
        form->from[lane] = dpp_source(kind, amount, list, lane);
        form->enabled |= (uint64_t)(rows >> lane / ROW & banks >> lane / 4 % 4 & 1) << lane;
    }
}

static size_t chosen_lane(const struct wave *wave, const struct operand *operand)
{
    return scalar_read(wave, operand) % wave->lanes;
}

static void run_readlane(struct wave *wave, const struct inst *inst)
{
    scalar_write(wave, &inst->dst,
                 lane_read(wave, &inst->src[0], chosen_lane(wave, &inst->src[1])));
}

static void run_readfirstlane(struct wave *wave, const struct inst *inst)
{
    uint64_t exec = wave_exec(wave);
    scalar_write(wave, &inst->dst,
                 lane_read(wave, &inst->src[0], exec ? __builtin_ctzll(exec) : 0));
}

static void run_writelane(struct wave *wave, const struct inst *inst)
{
    vgpr(wave, inst->dst.reg)[chosen_lane(wave, &inst->src[1])] = scalar_read(wave, &inst->src[0]);
}

static void run_swap(struct wave *wave, const struct inst *inst)
{
    const unsigned a_shift = inst->dst.shift, b_shift = inst->src[0].shift;
    uint32_t *a = vgpr(wave, inst->dst.reg), *b = vgpr(wave, inst->src[0].reg);
    each_active_lane (lane, wave_exec(wave)) {
        uint32_t difference =
            (a[lane] >> a_shift ^ b[lane] >> b_shift) & (inst->dst.bits ? 0xffff : UINT32_MAX);
        a[lane] ^= difference << a_shift;
        b[lane] ^= difference << b_shift;
    }
}

/* Each active lane takes `data` from the lane that `source` names, an expression of `lane`. */
#define GATHER(name, data, source)                                                 \
    static void name(struct wave *wave, const struct inst *inst)                   \
    {                                                                              \
        const uint64_t exec = wave_exec(wave);                                     \
        const uint64_t readable = inst->vector.fetch_inactive ? UINT64_MAX : exec; \
        uint32_t values[MAX_LANES], *dst = vgpr(wave, inst->dst.reg);              \
        memcpy(values, vgpr(wave, inst->src[data].reg), sizeof values);            \
        each_active_lane (lane, exec) {                                            \
            unsigned from = source;                                                \
            if (readable >> from & 1)                                              \
                dst[lane] = values[from];                                          \
            else if (inst->vector.zero_invalid)                                    \
                dst[lane] = 0;                                                     \
        }                                                                          \
        if (inst->class == GPU_LDS)                                                \
            waits_issue(wave, QUEUE_LDS, inst);                                    \
    }

static unsigned selected_column(const struct wave *wave, const struct inst *inst, size_t lane)
{
    if (!inst->src[2].kind)
        return lane_read(wave, &inst->src[1], lane) % ROW;
    return (scalar_read(wave, &inst->src[1 + lane / 8 % 2]) >> lane % 8 * 4) % ROW;
}

/* gfx10 and gfx11 permute each half of a wave64 wavefront by itself. */
static unsigned addressed_lane(const struct wave *wave, const struct inst *inst, size_t lane)
{
    unsigned span = wave->version >= GFX10 && wave->version < GFX12 ? 32 : wave->lanes;
    return (lane & ~(span - 1)) |
           ((vgpr(wave, inst->src[0].reg)[lane] + inst->immediate) / 4 & (span - 1));
}

static unsigned swizzled_lane(unsigned pattern, unsigned lane)
{
    if (pattern & 0x8000)
        return (lane & ~3u) | (pattern >> lane % 4 * 2 & 3);
    return (lane & 32) | (((lane & pattern) | pattern >> 5) ^ pattern >> 10) % 32;
}

GATHER(run_permlane16, 0, (lane & ~15u) | selected_column(wave, inst, lane))
GATHER(run_permlanex16, 0, ((lane & ~15u) ^ ROW) | selected_column(wave, inst, lane))
GATHER(run_permlane64, 0, (lane ^ 32) % wave->lanes)
GATHER(run_bpermute, 1, addressed_lane(wave, inst, lane))
GATHER(run_swizzle, 0, swizzled_lane(inst->immediate, lane))

static void run_permute(struct wave *wave, const struct inst *inst)
{
    uint32_t values[MAX_LANES] = {0};
    each_active_lane (lane, wave_exec(wave))
        values[addressed_lane(wave, inst, lane)] = vgpr(wave, inst->src[1].reg)[lane];
    each_active_lane (lane, wave_exec(wave))
        vgpr(wave, inst->dst.reg)[lane] = values[lane];
    waits_issue(wave, QUEUE_LDS, inst);
}

static const struct {
    const char *names;
    inst_handler *run;
} moves[] = {
    {"v_readlane_b32", run_readlane},
    {"v_readfirstlane_b32", run_readfirstlane},
    {"v_writelane_b32", run_writelane},
    {"v_swap_b32 v_swap_b16", run_swap},
    {"v_permlane16_b32 v_permlane16_var_b32", run_permlane16},
    {"v_permlanex16_b32 v_permlanex16_var_b32", run_permlanex16},
    {"v_permlane64_b32", run_permlane64},
    {"ds_bpermute_b32 ds_bpermute_fi_b32", run_bpermute},
    {"ds_permute_b32", run_permute},
    {"ds_swizzle_b32", run_swizzle},
};

bool crosslane_bind(struct statement *statement, struct inst *inst)
{
    for (size_t i = 0; i < COUNT_OF(moves) && !inst->run; i++)
        if (is_one_of(statement->name, moves[i].names))
            inst->run = moves[i].run;
    if (!inst->run)
        return false;
    inst->class = after_prefix(statement->name, "ds_") ? GPU_LDS : GPU_VALU;
    inst->dst = statement->operands[0];
    for (size_t i = 0; i < 3; i++)
        inst->src[i] = operand_typed(statement->operands[i + 1], U32);
    const unsigned controls = modifier_bits(statement, "op_sel", 0);
    inst->vector.fetch_inactive =
        controls & 1 || strstr(statement->name, "_fi_") || inst->run == run_permlane64;
    inst->vector.zero_invalid = controls & 2 || inst->class == GPU_LDS;
    inst->immediate = modifier_text(statement, "offset") ? statement->word & 0xffff : 0;
    /* The swizzle's rotate and FFT modes are not known. */
    return inst->run != run_swizzle || inst->immediate < 0xc000;
}
