/* Dependencies that the hardware does not check: software must put wait states between the two
 * instructions. The numbers are those of the ISA manuals' tables of required wait states. */
#include "sim/gpu/wave.h"

enum { LONGEST_WAIT = 20, LONGEST_OTHER_WAIT = 4, HWREG_ID = 0x3f };

static bool reads_result(const struct inst *inst, const struct inst *producer, unsigned sources)
{
    for (unsigned i = 0; i < sources; i++)
        if (producer->dst.kind == VECTOR && operands_overlap(&inst->src[i], &producer->dst))
            return true;
    return false;
}

/* Until an MFMA's result can be read by anything but an accumulating MFMA. */
static int mfma_latency(unsigned version, const struct inst *mfma)
{
    const struct operand *a = &mfma->src[0];
    if (a->type == F64)
        return mfma->matrix.size == 4 ? 6 : 11;
    bool shorter = version == GFX908 || (version >= GFX942 && a->type == F32);
    return mfma->matrix.passes + (shorter ? 2 : 3);
}

static int mfma_after_mfma(unsigned version, const struct inst *first, const struct inst *second)
{
    const struct operand *result = &first->dst, *addend = &second->src[2];
    if (reads_result(second, first, 2))
        return version == GFX908 ? 4 : mfma_latency(version, first);
    bool forwarded = addend->reg == result->reg && addend->count == result->count;
    if (!operands_overlap(addend, result) || forwarded || first->src[0].type != second->src[0].type)
        return 0;
    return version == GFX908 ? 2 : first->matrix.passes;
}

static int after_mfma(unsigned version, const struct inst *mfma, const struct inst *inst)
{
    if (inst->hazard == ROLE_MFMA)
        return mfma_after_mfma(version, mfma, inst);
    if (reads_result(inst, mfma, COUNT_OF(inst->src)))
        return mfma_latency(version, mfma);
    if (operands_overlap(&inst->dst, &mfma->dst))
        return version == GFX908 ? mfma->matrix.passes - 1 : mfma_latency(version, mfma);
    return 0;
}

/* The wait states until the result of `inst` is there for every kind of reader. */
static int latency(unsigned version, const struct inst *inst)
{
    switch (inst->hazard) {
    case ROLE_MFMA: return mfma_latency(version, inst);
    case ROLE_DOT: return 3;
    default: return inst->hazard == ROLE_TRANSCENDENTAL;
    }
}

static int required(unsigned version, const struct inst *first, const struct inst *second)
{
    if (first->hazard == ROLE_MFMA)
        return after_mfma(version, first, second);
    if (first->hazard == ROLE_DOT) {
        unsigned sources = second->hazard == ROLE_DOT ? 2 : COUNT_OF(second->src);
        return second->hazard != ROLE_MFMA && reads_result(second, first, sources)
                   ? latency(version, first)
                   : 0;
    }
    if (first->hazard == ROLE_TRANSCENDENTAL && !second->hazard)
        return second->class == GPU_VALU && reads_result(second, first, 3) ? latency(version, first)
                                                                           : 0;
    bool computed = first->class == GPU_VALU;
    switch (second->hazard) {
    case ROLE_MFMA: {
        bool from_agpr_write = version == GFX908 && first->dst.reg >= REG_AGPR;
        return computed && reads_result(second, first, 3) ? (from_agpr_write ? 1 : 2) : 0;
    }
    case ROLE_DPP: return computed && reads_result(second, first, 1) ? 2 : 0;
    case ROLE_SETREG:
    case ROLE_GETREG:
        return first->hazard == ROLE_SETREG && !((first->immediate ^ second->immediate) & HWREG_ID)
                   ? 2
                   : 0;
    case ROLE_DENORM_MODE: return first->class == GPU_VMEM && first->memory.is_float_atomic ? 3 : 0;
    default: return 0;
    }
}

static const char *producer_name(const struct inst *inst)
{
    switch (inst->hazard) {
    case ROLE_MFMA: return "the MFMA that writes its registers";
    case ROLE_SETREG: return "s_setreg";
    default: return inst->class == GPU_VALU ? "the write to its source" : "a float atomic";
    }
}

void hazards_check(struct wave *wave, const struct inst *inst)
{
    int reach = wave->shadow > 0 && wave->has_run_mfma ? LONGEST_WAIT : LONGEST_OTHER_WAIT,
        passed = 0;
    wave->has_run_mfma |= inst->hazard == ROLE_MFMA;
    for (unsigned back = 1; back < wave->issued && back < HISTORY_SIZE && passed < reach; back++) {
        const struct inst *earlier = wave->history[(wave->issued - back) % HISTORY_SIZE];
        int needed = required(wave->version, earlier, inst);
        if (passed < needed)
            wave_fault(wave, "%d wait states after %s, but %d are needed", passed,
                       producer_name(earlier), needed);
        /* Any wait or vector instruction ends the hazard between an atomic and s_denorm_mode. */
        if (inst->hazard == ROLE_DENORM_MODE &&
            (earlier->class == GPU_VALU || earlier->class == GPU_WAIT))
            break;
        passed += earlier->wait_states;
    }
    if (wave->shadow > 0)
        wave->shadow -= inst->wait_states;
    if (latency(wave->version, inst) > wave->shadow)
        wave->shadow = latency(wave->version, inst);
}
