/* The loop that runs one wavefront. */
#include "sim/gpu/wave.h"

#include "sim/gpu/code.h"
#include "sim/gpu/vector.h"

#include <inttypes.h>

void wave_fault(struct wave *wave, const char *format, ...)
{
    struct run *run = wave->run;
    const struct inst *inst = wave->history[wave->issued % HISTORY_SIZE];
    uint64_t address = wave->block ? wave->block->address + inst->offset : wave->pc;
    int64_t offset = address - run->kernel.entry;
    buffer_printf(&run->fault, "kernel %s at 0x%" PRIx64 " (entry%c0x%" PRIx64 ", ",
                  run->dispatch->kernel_name, address, offset < 0 ? '-' : '+',
                  offset < 0 ? -offset : offset);
    code_print(run->gpu, address, wave->lanes, &run->fault);
    const uint32_t *id = wave->group->id;
    buffer_printf(&run->fault, "), workgroup (%u, %u, %u), wavefront %td: ", id[0], id[1], id[2],
                  wave - wave->group->waves);
    va_list args;
    va_start(args, format);
    buffer_vprintf(&run->fault, format, args);
    va_end(args);
    longjmp(run->on_fault, 1);
}

static void check_allocated(struct wave *wave, const struct operand *operand)
{
    const struct register_counts *has = &wave->run->kernel.has;
    bool scalar = operand->kind == SCALAR, accumulator = operand->reg >= REG_AGPR;
    int count = scalar ? has->sgprs : accumulator ? has->agprs : has->vgprs;
    int last = operand->reg + operand->count - 1 - (accumulator ? REG_AGPR : 0);
    if (last >= count && !(scalar && operand->reg >= REG_VCC))
        wave_fault(wave, "%c%d is beyond the %d registers of the kernel descriptor",
                   scalar        ? 's'
                   : accumulator ? 'a'
                                 : 'v',
                   last, count);
}

/* Finds the instruction to blame for a block that needs too many registers. */
static void check_registers(struct wave *wave, const struct block *block)
{
    wave->block = block;
    for (const struct inst *inst = block->insts; inst != block->insts + block->count; inst++) {
        wave->history[wave->issued % HISTORY_SIZE] = inst;
        check_allocated(wave, &inst->dst);
        check_allocated(wave, &inst->flag);
        for (size_t i = 0; i < COUNT_OF(inst->src); i++)
            check_allocated(wave, &inst->src[i]);
    }
}

static const struct block *fetch(struct wave *wave)
{
    struct run *run = wave->run;
    const struct block **cached = &run->blocks[wave->pc / 4 % CACHED_BLOCKS];
    if (*cached && (*cached)->address == wave->pc)
        return *cached;
    const struct block *block = code_block(run->gpu, wave->pc, wave->lanes);
    if (!block)
        wave_fault(wave, "jump to 0x%" PRIx64 ", where there is no code", wave->pc);
    const struct register_counts *needs = &block->needs, *has = &run->kernel.has;
    if (needs->sgprs > has->sgprs || needs->vgprs > has->vgprs || needs->agprs > has->agprs)
        check_registers(wave, block);
    return *cached = block;
}

static void run_watched(struct wave *wave, const struct inst *inst)
{
    waits_check_registers(wave, inst);
    if (inst->hazard || wave->shadow > 0)
        hazards_check(wave, inst);
    if (wave->mode & MODE_GPR_INDEX && inst->class == GPU_VALU)
        vector_run_indexed(wave, inst, wave->s[REG_M0] >> 12 & 15, wave->s[REG_M0] & 0xff);
    else
        inst->run(wave, inst);
    wave->watched &= ~WATCH_THIS_WAVE;
    if (wave->shadow > 0 || wave->mode & MODE_GPR_INDEX)
        wave->watched |= WATCH_THIS_WAVE;
}

static inline void run_inst(struct wave *wave, const struct inst *inst)
{
    wave->history[++wave->issued % HISTORY_SIZE] = inst;
    if (inst->touches & wave->watched)
        run_watched(wave, inst);
    else
        inst->run(wave, inst);
}

void wave_leave_barrier(struct wave *wave)
{
    enum { HEAD_START = 128 }; /* instructions */
    const struct in_flight *lds = &wave->in_flight[QUEUE_LDS];
    const unsigned first_access = lds->next, first_inst = wave->issued;
    wave->state = WAVE_RUNNING;
    while (wave->state == WAVE_RUNNING && wave->issued - first_inst < HEAD_START) {
        const struct block *block = wave->block = fetch(wave);
        wave->pc = block->end;
        for (const struct inst *inst = block->insts, *end = inst + block->count; inst != end;
             inst++) {
            run_inst(wave, inst);
            wave->run->stats.instructions[inst->class] += inst->wait_states > 0;
            if (inst->class == GPU_WAIT && (int)(lds->oldest - first_access) > 0) {
                wave->pc = inst + 1 == end ? wave->pc : block->address + inst[1].offset;
                return;
            }
        }
    }
}

void wave_run(struct wave *wave, int quantum)
{
    uint64_t *counts = wave->run->stats.instructions;
    wave->state = WAVE_RUNNING;
    while (wave->state == WAVE_RUNNING) {
        const struct block *block = wave->block = fetch(wave);
        wave->pc = block->end;
        for (const struct inst *inst = block->insts, *end = inst + block->count; inst != end;
             inst++)
            run_inst(wave, inst);
        for (size_t i = 0; i < GPU_CLASS_COUNT; i++)
            counts[i] += block->class_counts[i];
        quantum -= (int)block->count;
        if (quantum <= 0 && wave->pc < block->end)
            return;
    }
}
