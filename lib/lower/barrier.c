/* Barriers that the hardware can serve, and mbarrier objects (PTX ISA 9.7.13). The rest go through
 * schedule.c. */
#include "lower/ir.h"

void block_barrier(struct lowering *l)
{
    build_fence(l, LLVMAtomicOrderingRelease, "workgroup");
    ir_call0(l, "llvm.amdgcn.s.barrier");
    build_fence(l, LLVMAtomicOrderingAcquire, "workgroup");
}

void start_software_barriers(struct lowering *l)
{
    call_helper(l, "wait_start", shared_pointer(l, l->shared.barriers), block_threads(l));
    block_barrier(l);
}

/* `and` counts the threads that disagree. */
value barrier_vote(struct lowering *l, const struct insn *insn, const value *in)
{
    return has(insn, W_and) ? ir_not(l, in[3]) : in[3];
}

value barrier_result(struct lowering *l, const struct insn *insn, value votes)
{
    return has(insn, W_popc) ? votes : has(insn, W_and) ? ir_eqi(l, votes, 0) : ir_nei(l, votes, 0);
}

value lower_barrier(struct lowering *l, const struct insn *insn, const value *in)
{
    if (insn->opcode->op == OP_BAR_RED)
        return barrier_result(l, insn,
                              call_helper(l, "wait_count_votes",
                                          shared_pointer(l, l->shared.barriers),
                                          barrier_vote(l, insn, in)));
    block_barrier(l);
    return NULL;
}

value lower_mbarrier(struct lowering *l, const struct insn *insn, const value *in)
{
    enum op op = insn->opcode->op;
    unsigned at = !insn->operands->is_address;
    value object = operand_pointer(l, &insn->operands[at], W_shared), operand = in[at + 1];
    value none = ir_i32(l, 0), one = ir_i32(l, 1), count = operand ? operand : one;
    switch (op) {
    case OP_MBAR_INIT: call_helper(l, "mbarrier_init", object, count); return NULL;
    case OP_MBAR_TEST:
    case OP_MBAR_TRY: return call_helper(l, "mbarrier_passed", object, operand);
    case OP_MBAR_ARRIVE: return call_helper(l, "mbarrier_update", object, count, none, none);
    case OP_MBAR_DROP: return call_helper(l, "mbarrier_update", object, count, count, none);
    case OP_MBAR_ARRIVE_TX: return call_helper(l, "mbarrier_update", object, one, none, count);
    case OP_MBAR_DROP_TX: return call_helper(l, "mbarrier_update", object, one, one, count);
    case OP_MBAR_EXPECT: call_helper(l, "mbarrier_update", object, none, none, count); return NULL;
    case OP_MBAR_COMPLETE:
        call_helper(l, "mbarrier_update", object, none, none, ir_sub(l, none, count));
        return NULL;
    default: /* The copies are done, so an arrival that first raises the count changes nothing. */
        call_helper(l, "mbarrier_update", object, has(insn, W_noinc) ? one : none, none, none);
        return NULL;
    }
}

value lower_pending_count(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)insn;
    return call_helper(l, "mbarrier_pending", in[1]);
}
