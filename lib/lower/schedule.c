/* The per-wavefront scheduler. A lane that must wait notes what for and where to resume, and jumps
 * to the head of one loop. There all lanes meet, those that are ready go on to their next wait, and
 * the others come round again. Returning is a wait too: code outside the loop would run only once
 * every lane had left it. */
#include "device/wait.h"
#include "lower/ir.h"

#include <stddef.h>

/* Lanes may meet at different instructions of one kind, so the scheduler runs the operation. */
struct meeting {
    const struct insn *model;
    value inputs[MAX_OPERANDS];
};

struct scheduler {
    LLVMBasicBlockRef head, latch;
    value wait; /* a struct wait */
    value resume, exits;
    bool has_warp_waits, has_calls;
    VEC(LLVMBasicBlockRef) resumptions;
    VEC(struct meeting) meetings;
};

static value field(struct lowering *l, size_t offset)
{
    return ir_offset(l, l->scheduler->wait, ir_i32(l, offset));
}

#define SET(name, word) ir_store(l, word, field(l, offsetof(struct wait, name)), 4)
#define GET(name) ir_load(l, l->i32, field(l, offsetof(struct wait, name)), 4)

static void wait_by_way_of(struct lowering *l, LLVMBasicBlockRef way, unsigned kind)
{
    struct scheduler *s = l->scheduler;
    LLVMBasicBlockRef resumption = new_block(l);
    SET(kind, ir_i32(l, kind));
    ir_set(l, s->resume, ir_i32(l, s->resumptions.count));
    LLVMBuildBr(l->builder, way);
    vec_push(&s->resumptions, resumption);
    LLVMPositionBuilderAtEnd(l->builder, resumption);
}

static void wait_for(struct lowering *l, unsigned kind)
{
    l->scheduler->has_warp_waits |= kind >= WAIT_WARP;
    wait_by_way_of(l, l->scheduler->latch, kind);
}

static struct scheduler *create_scheduler(struct lowering *l)
{
    struct scheduler *s = arena_new(&l->arena, struct scheduler, 1);
    s->head = new_block(l);
    s->latch = new_block(l);
    s->wait = new_variable(l, LLVMArrayType2(l->i32, sizeof(struct wait) / 4));
    s->resume = new_variable(l, l->i32);
    s->exits = new_variable(l, l->i1);
    l->has_frames = true;
    return s;
}

/* Lanes enter through the head, which makes it the loop's header. */
void scheduler_enter(struct lowering *l, struct scheduler **scheduler)
{
    l->scheduler = *scheduler = *scheduler ? *scheduler : create_scheduler(l);
    ir_store(l, LLVMConstNull(LLVMGetAllocatedType(l->scheduler->wait)), l->scheduler->wait, 4);
    wait_by_way_of(l, l->scheduler->head, WAIT_NOTHING);
}

void scheduler_leave(struct lowering *l, value exits)
{
    SET(kind, ir_i32(l, l->routine->function->is_kernel ? WAIT_EXIT : WAIT_NOTHING));
    ir_set(l, l->scheduler->exits, exits);
    ir_set(l, l->scheduler->resume, ir_i32(l, UINT32_MAX));
    LLVMBuildBr(l->builder, l->scheduler->latch);
}

static void yield_at_barrier(struct lowering *l, const struct insn *insn, const value *in)
{
    bool reduces = insn->opcode->op == OP_BAR_RED;
    if (l->software_barriers) {
        SET(subject, in[reduces]);
        SET(threads, in[reduces + 1] ? in[reduces + 1] : ir_i32(l, 0));
        SET(votes, reduces ? ir_zext(l, barrier_vote(l, insn, in), l->i32) : ir_i32(l, 0));
    }
    wait_for(l, insn->opcode->op == OP_BAR_ARRIVE ? WAIT_ARRIVAL : WAIT_BARRIER);
    if (reduces)
        write_operand(l, insn->operands, barrier_result(l, insn, GET(votes)));
}

/* Where a meeting leaves its nth result. */
static struct operand result_register(struct lowering *l, const struct opcode *opcode, unsigned n)
{
    enum word type = opcode->slots[n].type;
    uint32_t index = l->routine->body.register_count + (type == W_pred ? 1 + n : 0);
    return (struct operand){.kind = OPERAND_REGISTER, .type = type, .index = index};
}

static void yield_at_warp_operation(struct lowering *l, const struct insn *insn, const value *in)
{
    struct scheduler *s = l->scheduler;
    size_t n = 0;
    while (n < s->meetings.count && s->meetings.items[n].model->opcode->hash != insn->opcode->hash)
        n++;
    if (n == s->meetings.count)
        vec_push(&s->meetings, (struct meeting){.model = insn});
    value *inputs = s->meetings.items[n].inputs;
    for (unsigned i = 0; i < insn->count; i++) {
        if (in[i] && !inputs[i])
            inputs[i] = new_variable(l, LLVMTypeOf(in[i]));
        if (in[i])
            ir_set(l, inputs[i], in[i]);
    }
    SET(subject, in[insn->count - 1]);
    wait_for(l, WAIT_WARP + 1 + n);
    for (unsigned i = 0; i < insn->count; i++)
        if (insn->operands[i].written) {
            struct operand result = result_register(l, insn->opcode, i);
            write_operand(l, &insn->operands[i], read_operand(l, &result));
        }
}

void scheduler_yield(struct lowering *l, const struct insn *insn, const value *in)
{
    if (opcode_is(insn->opcode, BARRIER)) {
        yield_at_barrier(l, insn, in);
        return;
    }
    if (opcode_is(insn->opcode, WARP)) {
        yield_at_warp_operation(l, insn, in);
        return;
    }
    if (insn->opcode->op == OP_CALL) {
        l->scheduler->has_calls = true;
        SET(subject, ir_i32(l, l->scheduler->resumptions.count));
        wait_for(l, WAIT_OTHERS);
    } else {
        SET(subject, ir_i32(l, UINT32_MAX));
        wait_for(l, opcode_is(insn->opcode, ALIGNED) ? WAIT_WARP : WAIT_NOTHING);
    }
    value again[MAX_OPERANDS] = {0}; /* what was read before the wait does not dominate */
    for (unsigned i = 0; i < insn->count; i++)
        again[i] = in[i] ? read_operand(l, &insn->operands[i]) : NULL;
    lower_operation(l, insn, again);
}

static void hold_meeting(struct lowering *l, const struct meeting *meeting)
{
    struct operand operands[MAX_OPERANDS] = {0};
    value in[MAX_OPERANDS] = {0};
    struct insn insn = *meeting->model;
    insn.operands = operands;
    for (unsigned i = 0; i < insn.count; i++)
        if (insn.opcode->slots[i].flags & SLOT_WRITTEN)
            operands[i] = result_register(l, insn.opcode, i);
        else
            in[i] = ir_get(l, meeting->inputs[i]);
    lower_operation(l, &insn, in);
}

void scheduler_finish(struct lowering *l)
{
    struct scheduler *s = l->scheduler;
    /* LLVM makes nested loops of several ways back, and lanes in the inner one would not wait for
     * the rest. The barrier is no instruction, but keeps the only way back from being dissolved. */
    LLVMPositionBuilderAtEnd(l->builder, s->latch);
    ir_call0(l, "llvm.amdgcn.wave.barrier");
    LLVMBuildBr(l->builder, s->head);

    LLVMPositionBuilderAtEnd(l->builder, s->head);
    value ready = l->software_barriers ? call_helper(l, "wait_is_over_in_software", s->wait,
                                                     shared_pointer(l, l->shared.barriers))
                                       : call_helper(l, "wait_is_over", s->wait);
    if (s->has_warp_waits)
        ready = ir_or(l, ready, call_helper(l, "wait_warp_has_met", s->wait));
    if (s->has_calls)
        ready = call_helper(l, "wait_or_call", s->wait, ready);
    for (size_t n = 0; n < s->meetings.count; n++) {
        LLVMBasicBlockRef after =
            begin_if(l, ir_and(l, ready, ir_eqi(l, GET(kind), WAIT_WARP + 1 + n)));
        hold_meeting(l, &s->meetings.items[n]);
        end_if(l, after);
    }
    LLVMBasicBlockRef done = new_block(l), dispatch = new_block(l);
    value resume = ir_get(l, s->resume);
    LLVMBuildCondBr(l->builder, ir_eqi(l, resume, UINT32_MAX), done, dispatch);

    LLVMPositionBuilderAtEnd(l->builder, dispatch);
    value jump = LLVMBuildSwitch(l->builder, ir_select(l, ready, resume, ir_i32(l, UINT32_MAX)),
                                 s->latch, s->resumptions.count);
    for (size_t i = 0; i < s->resumptions.count; i++)
        LLVMAddCase(jump, ir_i32(l, i), s->resumptions.items[i]);
    LLVMPositionBuilderAtEnd(l->builder, done);
    leave_routine(l, ir_get(l, s->exits));
    free(s->resumptions.items);
    free(s->meetings.items);
}
