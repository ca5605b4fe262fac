/* Special registers (PTX ISA 10). */
#include "format/services.h"
#include "lower/ir.h"

#include <stddef.h>

/* Offsets among the hidden arguments of code object v5, and in an AQL dispatch packet. */
enum { BLOCK_COUNTS = 0, GROUP_SIZES = 12, GROUP_SEGMENT_SIZE = 28 };

enum { NANOSECONDS_PER_TICK = 10 }; /* the constant clock runs at 100 MHz */

static value below(struct lowering *l, value instruction, uint32_t limit)
{
    return ir_mark_range(l, instruction, "range", 0, limit);
}

value load_input(struct lowering *l, const char *intrinsic, unsigned offset)
{
    return load_invariant(l, l->i32, ir_offset(l, ir_call0(l, intrinsic), ir_i64(l, offset)), 4);
}

static value block_extent(struct lowering *l, unsigned axis)
{
    uint32_t required = kernel_of(l)->required_block[axis];
    if (required)
        return ir_i32(l, required);
    value pair = load_input(l, "llvm.amdgcn.implicitarg.ptr", GROUP_SIZES + axis / 2 * 4);
    return axis == 1 ? ir_lshri(l, pair, 16) : ir_andi(l, pair, 0xffff);
}

static value thread_index(struct lowering *l, unsigned axis)
{
    static const char *const names[] = {"llvm.amdgcn.workitem.id.x", "llvm.amdgcn.workitem.id.y",
                                        "llvm.amdgcn.workitem.id.z"};
    const struct ptx_function *kernel = kernel_of(l);
    uint32_t limit =
        kernel->required_block[axis] ? kernel->required_block[axis] : kernel->max_threads;
    return limit == 1 ? ir_i32(l, 0) : below(l, ir_call0(l, names[axis]), limit);
}

static value block_index(struct lowering *l, unsigned axis)
{
    static const char *const names[] = {"llvm.amdgcn.workgroup.id.x", "llvm.amdgcn.workgroup.id.y",
                                        "llvm.amdgcn.workgroup.id.z"};
    return below(l, ir_call0(l, names[axis]), axis ? 0xffff : INT32_MAX);
}

value block_threads(struct lowering *l)
{
    return ir_mul(l, ir_mul(l, block_extent(l, 0), block_extent(l, 1)), block_extent(l, 2));
}

static value linear_thread_index(struct lowering *l)
{
    value row = ir_add(l, ir_mul(l, thread_index(l, 2), block_extent(l, 1)), thread_index(l, 1));
    return ir_add(l, ir_mul(l, row, block_extent(l, 0)), thread_index(l, 0));
}

value wave_lane(struct lowering *l)
{
    value all = ir_i32(l, UINT32_MAX),
          lane = ir_call(l, "llvm.amdgcn.mbcnt.lo", NULL, all, ir_i32(l, 0));
    if (target_wave_size(l->target) == 64)
        lane = ir_call(l, "llvm.amdgcn.mbcnt.hi", NULL, all, lane);
    return below(l, lane, target_wave_size(l->target));
}

value warp_lane(struct lowering *l)
{
    value lane = entry_value(l, wave_lane);
    return target_wave_size(l->target) == 64 ? ir_andi(l, lane, 31) : lane;
}

static value lanes_from(struct lowering *l, uint32_t pattern)
{
    return ir_shl(l, ir_i32(l, pattern), warp_lane(l));
}

/* Also the clock: the shader's own counter has only 20 bits on some GPUs. */
static value nanoseconds(struct lowering *l)
{
    return ir_muli(l, ir_call0(l, "llvm.readsteadycounter"), NANOSECONDS_PER_TICK);
}

/* Cooperative groups find the grid's barrier through %envreg1 and %envreg2. */
static value environment(struct lowering *l, unsigned number)
{
    if (number != 1 && number != 2)
        return ir_i32(l, 0);
    value barrier = ir_addi(l, imported_address(l, offsetof(struct imports, services)),
                            offsetof(struct services, grid_sync));
    return ir_lshri(l, barrier, number == 1 ? 32 : 0);
}

/* The result may be wider than the register; the reader truncates. */
value read_special(struct lowering *l, const struct operand *operand)
{
    unsigned axis = operand->bits;
    if (operand->index <= SPECIAL_nctaid && axis == 3)
        return ir_i32(l, 0);
    switch ((enum special)operand->index) {
    case SPECIAL_tid: return thread_index(l, axis);
    case SPECIAL_ntid: return block_extent(l, axis);
    case SPECIAL_ctaid: return block_index(l, axis);
    case SPECIAL_nctaid:
        return load_input(l, "llvm.amdgcn.implicitarg.ptr", BLOCK_COUNTS + 4 * axis);
    case SPECIAL_laneid: return warp_lane(l);
    case SPECIAL_warpid: return ir_lshri(l, linear_thread_index(l), 5);
    case SPECIAL_nwarpid: return ir_i32(l, 32);
    case SPECIAL_lanemask_eq: return lanes_from(l, 1);
    case SPECIAL_lanemask_le: return ir_not(l, lanes_from(l, ~1U));
    case SPECIAL_lanemask_lt: return ir_not(l, lanes_from(l, ~0U));
    case SPECIAL_lanemask_ge: return lanes_from(l, ~0U);
    case SPECIAL_lanemask_gt: return lanes_from(l, ~1U);
    case SPECIAL_clock:
    case SPECIAL_clock64:
    case SPECIAL_globaltimer:
    case SPECIAL_globaltimer_lo: return nanoseconds(l);
    case SPECIAL_clock_hi:
    case SPECIAL_globaltimer_hi: return ir_lshri(l, nanoseconds(l), 32);
    case SPECIAL_nsmid: return ir_i32(l, 1);
    case SPECIAL_gridid: return ir_call0(l, "llvm.amdgcn.dispatch.id");
    case SPECIAL_dynamic_smem_size:
        return ir_subi(l, load_input(l, "llvm.amdgcn.dispatch.ptr", GROUP_SEGMENT_SIZE),
                       l->shared.size);
    case SPECIAL_total_smem_size:
    case SPECIAL_aggr_smem_size:
        return load_input(l, "llvm.amdgcn.dispatch.ptr", GROUP_SEGMENT_SIZE);
    case SPECIAL_reserved_smem_offset_begin:
    case SPECIAL_reserved_smem_offset_0:
    case SPECIAL_reserved_smem_offset_1: return ir_i32(l, l->shared.reserved);
    case SPECIAL_reserved_smem_offset_end: return ir_i32(l, l->shared.reserved + RESERVED_SHARED);
    case SPECIAL_reserved_smem_offset_cap: return ir_i32(l, RESERVED_SHARED);
    case SPECIAL_envreg: return environment(l, operand->bits);
    case SPECIAL_smid:
    case SPECIAL_pm:
    case SPECIAL_pm_64: break;
    }
    return ir_i32(l, 0);
}

/* PTX allows any time from zero to twice the request. */
value lower_nanosleep(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)insn;
    call_helper(l, "wait_nanoseconds", in[0]);
    return NULL;
}
