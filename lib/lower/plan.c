/* What is decided for a unit as a whole: its routines, shared memory, mode and schedulers. */
#include "device/wait.h"
#include "lower/float.h"

enum { SHARED_LIMIT = 64 << 10 };

struct survey {
    uint64_t shared_size;
    uint32_t dynamic_alignment;
    int64_t flush_votes;
    bool stores_locally, uses_reserved_shared, has_counted_barriers;
    bool has_generic_views; /* of shared or local memory */
};

static void survey_symbol(struct lowering *l, struct survey *survey, const struct symbol *symbol)
{
    if (symbol->space != W_shared)
        return;
    if (symbol_is_dynamic_shared(symbol)) {
        if (survey->dynamic_alignment < symbol->alignment)
            survey->dynamic_alignment = symbol->alignment;
        return;
    }
    size_t known = l->shared.offsets.count;
    uintptr_t *offset = map_at(&l->shared.offsets, symbol);
    if (l->shared.offsets.count > known) {
        *offset = align_up(survey->shared_size, symbol->alignment);
        survey->shared_size = *offset + symbol->size;
    }
}

static bool is_counted_barrier(const struct lowering *l, const struct insn *insn)
{
    if (!opcode_is(insn->opcode, BARRIER))
        return false;
    const struct operand *threads = &insn->operands[1 + (insn->opcode->op == OP_BAR_RED)];
    bool is_whole_block =
        kernel_of(l)->required_block[0] && operand_is_constant(threads, kernel_of(l)->max_threads);
    return insn->opcode->op == OP_BAR_ARRIVE ||
           (threads->kind != OPERAND_ABSENT && !is_whole_block);
}

static void survey_instruction(struct lowering *l, struct survey *survey, const struct insn *insn)
{
    const struct opcode *opcode = insn->opcode;
    l->op_counts[opcode->op]++;
    l->has_matrix_operations |= opcode_is(opcode, ALIGNED);
    survey->stores_locally |= opcode->op == OP_ST && opcode->space == W_local;
    survey->flush_votes += flush_vote(insn);
    survey->has_counted_barriers |= is_counted_barrier(l, insn);
    survey->has_generic_views |= opcode->op == OP_CVTA && !has(insn, W_to) &&
                                 opcode->space != W_global && opcode->space != W_const;
    each_operand (operand, insn) {
        if (operand->kind == OPERAND_SYMBOL)
            survey_symbol(l, survey, operand->symbol->definition);
        survey->uses_reserved_shared |= operand->kind == OPERAND_SPECIAL &&
                                        operand->index >= SPECIAL_reserved_smem_offset_begin &&
                                        operand->index <= SPECIAL_reserved_smem_offset_1;
    }
}

static bool a_callee_meets(const struct program *program)
{
    for (size_t i = 1; i < program->routine_count; i++)
        each_body_insn (insn, &program->routines[i].body)
            if (insn->opcode->traits & ~(EFFECT | BRANCH))
                return true;
    return false;
}

static void find_waits(struct lowering *l)
{
    bool callees_meet = a_callee_meets(&l->program);
    for (size_t i = 0; i < l->program.routine_count; i++) {
        struct routine *routine = &l->program.routines[i];
        const uint8_t *hazards =
            waits_find(routine, target_wave_size(l->target), l->software_barriers, &l->arena);
        /* A software barrier must hear of every warp that exits. */
        bool across_warps = target_wave_size(l->target) == 64 || l->software_barriers;
        if (hazards)
            segments_plan(routine, hazards, across_warps, callees_meet, &l->arena);
    }
}

static bool a_reduction_yields(const struct lowering *l)
{
    for (const struct routine *routine = l->program.routines;
         routine < l->program.routines + l->program.routine_count; routine++)
        for (uint32_t i = 0; routine->yields && i < routine->body.insn_count; i++)
            if (routine->yields[i] && routine->body.insns[i].opcode->op == OP_BAR_RED)
                return true;
    return false;
}

static uint64_t take_shared(struct survey *survey, uint64_t size, uint64_t alignment)
{
    uint64_t offset = align_up(survey->shared_size, alignment);
    survey->shared_size = offset + size;
    return offset;
}

bool plan_unit(struct lowering *l)
{
    const char *refusal = program_build(&l->program, l->unit, &l->arena);
    if (refusal) {
        ptx_unit_error(l->unit, l->diag, refusal);
        return false;
    }
    for (size_t i = 0; i < l->unit->function_count; i++)
        l->reads_warp_size |= l->unit->functions[i]->reads_warp_size;
    struct survey survey = {0};
    struct routine *routines = l->program.routines, *end = routines + l->program.routine_count;
    for (struct routine *routine = routines; routine < end; routine++) {
        propagate_constants(routine, &l->arena);
        each_body_insn (insn, &routine->body)
            survey_instruction(l, &survey, insn);
    }
    for (struct routine *routine = routines; routine < end; routine++) {
        flow_build(&routine->flow, &routine->body, BRANCH, &l->arena);
        routine->spaces = spaces_infer(routine, !survey.has_generic_views, &l->arena);
    }
    l->frame_is_mirror =
        survey.stores_locally && frame_mirrors_parameters(&routines->body, &l->mirror_offset);
    l->flushes_f32 = survey.flush_votes > 0;
    l->software_barriers = survey.has_counted_barriers;
    find_waits(l);
    if (!l->software_barriers && a_reduction_yields(l)) {
        l->software_barriers = true;
        find_waits(l);
    }

    if (survey.uses_reserved_shared)
        l->shared.reserved = take_shared(&survey, RESERVED_SHARED, 16);
    if (l->software_barriers || l->op_counts[OP_BAR_RED])
        l->shared.barriers = take_shared(
            &survey, l->software_barriers ? sizeof(struct barriers) : sizeof(uint32_t), 8);
    if (survey.dynamic_alignment)
        take_shared(&survey, 0, survey.dynamic_alignment > 16 ? survey.dynamic_alignment : 16);
    l->shared.size = survey.shared_size;
    if (survey.shared_size > SHARED_LIMIT)
        ptx_unit_error(l->unit, l->diag,
                       "it needs more than the 64 KiB of shared memory that AMD GPUs have");
    return survey.shared_size <= SHARED_LIMIT;
}
