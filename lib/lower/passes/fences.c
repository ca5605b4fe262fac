/* LLVM 22 drops a release fence's wait if nothing is pending when it first sees the fence, before
 * it has followed the loop around it. A barrier at the head of a loop then lets other waves run
 * ahead of the last iteration's stores. Explicit waits are never dropped, and merge with its own.
 */
#include "lower/passes/passes.h"

enum { SHARED_ACCESS = 1, GLOBAL_LOAD = 2, GLOBAL_STORE = 4, ANY_ACCESS = 7 };

static unsigned accesses_through(value pointer, unsigned global)
{
    unsigned space = pointer_space(pointer);
    return (space == AS_SHARED || space == AS_FLAT ? SHARED_ACCESS : 0) |
           (space == AS_GLOBAL || space == AS_FLAT ? global : 0);
}

static unsigned accesses_of(value instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLoad: return accesses_through(LLVMGetOperand(instruction, 0), GLOBAL_LOAD);
    case LLVMStore: return accesses_through(LLVMGetOperand(instruction, 1), GLOBAL_STORE);
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
        return accesses_through(LLVMGetOperand(instruction, 0), GLOBAL_LOAD | GLOBAL_STORE);
    default: return defined_callee(instruction) ? ANY_ACCESS : 0;
    }
}

static bool releases(struct lowering *l, value instruction)
{
    return LLVMIsAtomic(instruction) && LLVMGetOrdering(instruction) >= LLVMAtomicOrderingRelease &&
           LLVMGetAtomicSyncScopeID(instruction) != sync_scope(l, "wavefront");
}

static void wait_for_accesses(struct lowering *l, unsigned accesses)
{
    /* Of s_waitcnt's operand, from gfx8 on: all its fields, then those of the two counters. */
    static const uint16_t fields[][3] = {{0x0f7f, 0x0f00, 0x000f},
                                         {0xcf7f, 0x0f00, 0xc00f},
                                         {0xff7f, 0x3f00, 0xc00f},
                                         {0xfff7, 0x03f0, 0xfc00}};
    static const char *const gfx12_waits[] = {
        "llvm.amdgcn.s.wait.dscnt", "llvm.amdgcn.s.wait.loadcnt", "llvm.amdgcn.s.wait.storecnt"};
    unsigned generation = l->target->generation;
    if (generation >= 12) {
        for (unsigned i = 0; i < COUNT_OF(gfx12_waits); i++)
            if (accesses >> i & 1)
                ir_call(l, gfx12_waits[i], NULL, LLVMConstNull(l->i16));
        return;
    }
    const uint16_t *field = fields[generation - 8];
    unsigned counted_as_loads = generation < 10 ? GLOBAL_LOAD | GLOBAL_STORE : GLOBAL_LOAD;
    unsigned zeroed =
        (accesses & SHARED_ACCESS ? field[1] : 0) | (accesses & counted_as_loads ? field[2] : 0);
    if (zeroed)
        ir_call(l, "llvm.amdgcn.s.waitcnt", NULL, ir_i32(l, field[0] & ~zeroed));
    if (generation >= 10 && accesses & GLOBAL_STORE)
        ir_statement(l, "s_waitcnt_vscnt null, 0");
}

static void secure_loop(struct lowering *l, const LLVMBasicBlockRef *first,
                        const LLVMBasicBlockRef *last)
{
    unsigned accesses = 0;
    VEC(value) fences = {0};
    for (const LLVMBasicBlockRef *block = first; block <= last; block++)
        each_instruction (instruction, *block) {
            accesses |= accesses_of(instruction);
            if (releases(l, instruction))
                vec_push(&fences, instruction);
        }
    vec_each (fence, &fences) {
        /* Before gfx10 a block's waves share a cache that keeps their global accesses in order. */
        bool in_order = l->target->generation < 10 &&
                        LLVMGetAtomicSyncScopeID(*fence) == sync_scope(l, "workgroup");
        LLVMPositionBuilderBefore(l->builder, *fence);
        wait_for_accesses(l, in_order ? accesses & SHARED_ACCESS : accesses);
    }
    free(fences.items);
}

/* In any order of the blocks, overlapping backward branches span each loop. */
void secure_fences(struct lowering *l, value function)
{
    struct layout layout = layout_of(l, function);
    for (size_t i = layout.count, first = SIZE_MAX, last = 0; i--;) {
        for (unsigned n = 0; n < successor_count(layout.blocks[i]); n++) {
            size_t target = layout_successor(&layout, i, n);
            if (target <= i && target < first) {
                last = first == SIZE_MAX ? i : last;
                first = target;
            }
        }
        if (i == first) {
            secure_loop(l, layout.blocks + first, layout.blocks + last);
            first = SIZE_MAX;
        }
    }
    free(layout.positions.entries);
}
