/* Branches, waits, barriers, clocks and the hardware registers. */
#include "os/clock.h"
#include "sim/gpu/numeric.h"
#include "sim/gpu/statement.h"
#include "sim/gpu/wave.h"

enum { NO_WAIT = 0xff, TRAP_DEBUG = 3, MESSAGE_DEALLOC_VGPRS = 3, MESSAGE_GET_REALTIME = 131 };

enum {
    HWREG_MODE = 1,
    HWREG_HW_ID = 4,
    HWREG_SH_MEM_BASES = 15,
    HWREG_FLAT_SCRATCH_LO = 20,
    HWREG_FLAT_SCRATCH_HI = 21,
    HWREG_XCC_ID = 20,
    HWREG_HW_ID1 = 23,
    HWREG_HW_ID2 = 24,
    HWREG_SHADER_CYCLES = 29,
    HWREG_SHADER_CYCLES_HI = 30
};

#define HANDLER(name)                                           \
    static void name(struct wave *wave __attribute__((unused)), \
                     const struct inst *inst __attribute__((unused)))

HANDLER(run_nothing)
{
}

#define BRANCH(name, condition)                       \
    HANDLER(name)                                     \
    {                                                 \
        if (condition)                                \
            wave->pc += (int16_t)inst->immediate * 4; \
    }

BRANCH(run_branch, true)
BRANCH(run_scc0, !wave->s[REG_SCC])
BRANCH(run_scc1, wave->s[REG_SCC])
BRANCH(run_vccz, !(sgpr_pair(wave, REG_VCC) & wave->all_lanes))
BRANCH(run_vccnz, sgpr_pair(wave, REG_VCC) & wave->all_lanes)
BRANCH(run_execz, !wave_exec(wave))
BRANCH(run_execnz, wave_exec(wave))

HANDLER(run_getpc)
{
    scalar_write(wave, &inst->dst, wave->block->address + inst->offset + 4);
}

HANDLER(run_setpc)
{
    wave->pc = scalar_read(wave, &inst->src[0]);
}

HANDLER(run_swappc)
{
    run_setpc(wave, inst);
    run_getpc(wave, inst);
}

HANDLER(run_call)
{
    run_branch(wave, inst);
    run_getpc(wave, inst);
}

static void open_barrier_if_full(struct group *group)
{
    if (group->arrived == group->live) {
        group->arrived = 0;
        group->barrier_phase++;
        group->barrier_opened = true;
    }
}

HANDLER(run_barrier_signal)
{
    waits_check_barrier(wave);
    if (wave->barrier_phase == wave->group->barrier_phase)
        wave_fault(wave, "second signal to a barrier that has not opened");
    wave->barrier_phase = wave->group->barrier_phase;
    wave->group->arrived++;
    open_barrier_if_full(wave->group);
}

HANDLER(run_barrier_wait)
{
    wave->state = WAVE_AT_BARRIER;
}

HANDLER(run_barrier)
{
    run_barrier_signal(wave, inst);
    run_barrier_wait(wave, inst);
}

HANDLER(run_end)
{
    struct group *group = wave->group;
    wave->state = WAVE_ENDED;
    group->live--;
    group->arrived -= wave->barrier_phase == group->barrier_phase;
    open_barrier_if_full(group);
}

HANDLER(run_sleep)
{
    wave->state = WAVE_YIELDING;
}

HANDLER(run_trap)
{
    if (inst->immediate != TRAP_DEBUG)
        wave_fault(wave, "trap");
}

/* The immediate has a byte for each queue: how many of its operations may stay in flight. */
HANDLER(run_wait)
{
    for (unsigned queue = 0; queue < QUEUE_COUNT; queue++)
        waits_retire(wave, queue, inst->immediate >> 8 * queue & 0xff);
}

/* The shader clock runs at 1 GHz. */
static uint64_t nanoseconds(void)
{
    return os_seconds() * 1e9;
}

HANDLER(run_memtime)
{
    scalar_write(wave, &inst->dst, nanoseconds());
    waits_issue(wave, QUEUE_SMEM, inst);
}

HANDLER(run_realtime)
{
    scalar_write(wave, &inst->dst, nanoseconds() / (1000000000 / GPU_CLOCK_HZ));
    waits_issue(wave, QUEUE_SMEM, inst);
}

static uint32_t *writable_register(struct wave *wave, unsigned id)
{
    if (id == HWREG_MODE)
        return &wave->mode;
    if (wave->version >= GFX10 && (id == HWREG_FLAT_SCRATCH_LO || id == HWREG_FLAT_SCRATCH_HI))
        return &wave->s[REG_FLAT_SCRATCH + id - HWREG_FLAT_SCRATCH_LO];
    wave_fault(wave, "unknown hardware register");
}

static uint32_t read_register(struct wave *wave, unsigned id)
{
    if (id == HWREG_XCC_ID && wave->version < GFX10)
        return 0;
    switch (id) {
    case HWREG_HW_ID:
    case HWREG_HW_ID1:
    case HWREG_HW_ID2: return 0;
    case HWREG_SH_MEM_BASES: return GPU_SHARED_APERTURE >> 32 | GPU_PRIVATE_APERTURE >> 48;
    case HWREG_SHADER_CYCLES: return nanoseconds() & low_bits(wave->version >= GFX12 ? 32 : 20);
    case HWREG_SHADER_CYCLES_HI: return nanoseconds() >> 32;
    default: return *writable_register(wave, id);
    }
}

/* The immediate holds the register, the first bit and the width less one, in 6, 5 and 5 bits. */
HANDLER(run_getreg)
{
    uint32_t value = read_register(wave, inst->immediate & 0x3f);
    scalar_write(wave, &inst->dst,
                 value >> (inst->immediate >> 6 & 31) & low_bits((inst->immediate >> 11) + 1));
}

HANDLER(run_setreg)
{
    uint32_t *reg = writable_register(wave, inst->immediate & 0x3f);
    unsigned first = inst->immediate >> 6 & 31;
    uint32_t mask = low_bits((inst->immediate >> 11) + 1) << first;
    if (reg == &wave->mode && wave->version >= GFX12)
        mask &= ~(uint32_t)(MODE_DX10_CLAMP | MODE_IEEE); /* no longer settings */
    *reg = (*reg & ~mask) | (scalar_read(wave, &inst->src[0]) << first & mask);
}

HANDLER(run_round_mode)
{
    wave->mode = (wave->mode & ~0xfu) | (inst->immediate & 0xf);
}

HANDLER(run_denorm_mode)
{
    wave->mode = (wave->mode & ~0xf0u) | (inst->immediate & 0xf) << 4;
}

HANDLER(run_index)
{
    wave->s[REG_M0] = (wave->s[REG_M0] & ~0xffu) | (scalar_read(wave, &inst->src[0]) & 0xff);
}

HANDLER(run_index_on)
{
    run_index(wave, inst);
    wave->s[REG_M0] = (wave->s[REG_M0] & ~0xf000u) | (inst->immediate & 0xf00) << 4;
    wave->mode |= MODE_GPR_INDEX;
    wave->watched |= WATCH_THIS_WAVE;
}

HANDLER(run_index_off)
{
    wave->mode &= ~(uint32_t)MODE_GPR_INDEX;
}

enum { WRITES = 1, READS = 2, ENDS_BLOCK = 4 };

static const struct control {
    const char *names;
    inst_handler *run;
    enum gpu_class class;
    unsigned flags;
} controls[] = {
    {"s_branch", run_branch, GPU_BRANCH, ENDS_BLOCK},
    {"s_cbranch_scc0", run_scc0, GPU_BRANCH, ENDS_BLOCK},
    {"s_cbranch_scc1", run_scc1, GPU_BRANCH, ENDS_BLOCK},
    {"s_cbranch_vccz", run_vccz, GPU_BRANCH, ENDS_BLOCK},
    {"s_cbranch_vccnz", run_vccnz, GPU_BRANCH, ENDS_BLOCK},
    {"s_cbranch_execz", run_execz, GPU_BRANCH, ENDS_BLOCK},
    {"s_cbranch_execnz", run_execnz, GPU_BRANCH, ENDS_BLOCK},
    {"s_getpc_b64", run_getpc, GPU_SALU, WRITES},
    {"s_setpc_b64", run_setpc, GPU_BRANCH, READS | ENDS_BLOCK},
    {"s_swappc_b64", run_swappc, GPU_BRANCH, WRITES | READS | ENDS_BLOCK},
    {"s_call_b64", run_call, GPU_BRANCH, WRITES | ENDS_BLOCK},
    {"s_endpgm", run_end, GPU_BRANCH, ENDS_BLOCK},
    {"s_trap s_sethalt", run_trap, GPU_BRANCH, ENDS_BLOCK},
    {"s_barrier", run_barrier, GPU_WAIT, ENDS_BLOCK},
    {"s_barrier_signal", run_barrier_signal, GPU_WAIT, 0},
    {"s_barrier_wait", run_barrier_wait, GPU_WAIT, ENDS_BLOCK},
    {"s_sleep s_sleep_var", run_sleep, GPU_WAIT, ENDS_BLOCK},
    {"s_memtime", run_memtime, GPU_SMEM, WRITES},
    {"s_memrealtime s_sendmsg_rtn_b32 s_sendmsg_rtn_b64", run_realtime, GPU_SMEM, WRITES},
    {"s_getreg_b32", run_getreg, GPU_SALU, WRITES},
    {"s_setreg_b32 s_setreg_imm32_b32", run_setreg, GPU_SALU, READS},
    {"s_round_mode", run_round_mode, GPU_SALU, 0},
    {"s_denorm_mode", run_denorm_mode, GPU_SALU, 0},
    {"s_set_gpr_idx_on", run_index_on, GPU_SALU, READS},
    {"s_set_gpr_idx_idx", run_index, GPU_SALU, READS},
    {"s_set_gpr_idx_off", run_index_off, GPU_SALU, 0},
    {"v_nop", run_nothing, GPU_VALU, 0},
    {"s_nop s_delay_alu s_clause s_waitcnt_depctr s_wait_alu s_setprio s_sendmsg s_wakeup "
     "s_version s_inst_prefetch s_set_inst_prefetch_distance s_icache_inv s_dcache_inv "
     "s_dcache_inv_vol s_dcache_wb s_dcache_wb_vol s_gl1_inv s_prefetch_data s_prefetch_inst "
     "s_prefetch_data_pc_rel s_prefetch_inst_pc_rel s_waitcnt_vscnt s_waitcnt_expcnt "
     "s_wait_storecnt s_wait_expcnt s_wait_samplecnt s_wait_bvhcnt s_incperflevel s_decperflevel",
     run_nothing, GPU_WAIT, 0},
};

static bool bind_wait(struct statement *statement, struct inst *inst)
{
    const char *name = statement->name;
    const unsigned count = statement->word & 0x3f;
    unsigned vmem = NO_WAIT, lds = NO_WAIT, smem = NO_WAIT;
    if (!strcmp(name, "s_waitcnt")) {
        vmem = modifier_number(statement, "vmcnt", NO_WAIT);
        lds = smem = modifier_number(statement, "lgkmcnt", NO_WAIT);
    } else if (is_one_of(name, "s_waitcnt_vmcnt s_wait_loadcnt")) {
        vmem = count;
    } else if (!strcmp(name, "s_waitcnt_lgkmcnt")) {
        lds = smem = count;
    } else if (is_one_of(name, "s_wait_dscnt s_wait_storecnt_dscnt")) {
        lds = count;
    } else if (!strcmp(name, "s_wait_loadcnt_dscnt")) {
        vmem = statement->word >> 8 & 0x3f;
        lds = count;
    } else if (!strcmp(name, "s_wait_kmcnt")) {
        smem = count;
    } else if (!strcmp(name, "s_wait_idle")) {
        vmem = lds = smem = 0;
    } else {
        return false;
    }
    inst->run = run_wait;
    inst->class = GPU_WAIT;
    inst->immediate = vmem << 8 * QUEUE_VMEM | lds << 8 * QUEUE_LDS | smem << 8 * QUEUE_SMEM;
    return true;
}

static enum hazard_role hazard_role(inst_handler *run, unsigned version)
{
    if (version >= GFX10)
        return run == run_denorm_mode && version < GFX11 ? ROLE_DENORM_MODE : ROLE_NONE;
    return run == run_setreg ? ROLE_SETREG : run == run_getreg ? ROLE_GETREG : ROLE_NONE;
}

/* Of messages and named barriers, only what compute kernels need is known. */
static bool is_known_variant(const struct statement *statement)
{
    uint8_t low_byte = statement->word;
    if (after_prefix(statement->name, "s_sendmsg_rtn"))
        return low_byte == MESSAGE_GET_REALTIME;
    if (!strcmp(statement->name, "s_sendmsg"))
        return low_byte == MESSAGE_DEALLOC_VGPRS && statement->model->version >= GFX11;
    return !after_prefix(statement->name, "s_barrier_") ||
           (int16_t)statement->operands[0].value == -1;
}

bool control_bind(struct statement *statement, struct inst *inst)
{
    const struct control *control = controls;
    while (!is_one_of(statement->name, control->names))
        if (++control == controls + COUNT_OF(controls))
            return bind_wait(statement, inst);
    const struct operand *operand = statement->operands;
    if (control->flags & WRITES)
        inst->dst = *operand++;
    if (control->flags & READS)
        inst->src[0] = operand_typed(*operand, control->class == GPU_BRANCH ? U64 : U32);
    inst->run = control->run;
    inst->class = control->class;
    inst->ends_block = control->flags & ENDS_BLOCK;
    inst->immediate = statement->word & 0xffff;
    inst->hazard = hazard_role(control->run, statement->model->version);
    if (!strcmp(statement->name, "s_nop"))
        inst->wait_states = statement->word & 0x1f;
    return is_known_variant(statement);
}
