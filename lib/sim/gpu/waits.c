/* Memory operations take effect at once, but a wavefront may rely on one only after its wait. */
#include "sim/gpu/wave.h"

#define each_in_flight(inst, queue)                                   \
    for (unsigned at_ = (queue)->oldest; at_ != (queue)->next; at_++) \
        if (((inst) = (queue)->insts[at_ % QUEUE_SIZE]))

void waits_issue(struct wave *wave, enum queue queue, const struct inst *inst)
{
    struct in_flight *in_flight = &wave->in_flight[queue];
    /* The hardware stalls rather than let a counter overflow. */
    if (in_flight->next - in_flight->oldest == QUEUE_SIZE)
        in_flight->oldest++;
    in_flight->insts[in_flight->next++ % QUEUE_SIZE] = inst;
    if (inst)
        wave->watched |= inst->loads;
}

void waits_retire(struct wave *wave, enum queue queue, unsigned left)
{
    struct in_flight *in_flight = &wave->in_flight[queue];
    /* Scalar loads return in any order, so only a count of zero says anything about them. */
    if (in_flight->next - in_flight->oldest <= left || (queue == QUEUE_SMEM && left))
        return;
    in_flight->oldest = in_flight->next - left;
    uint64_t watched = wave->watched & (WATCH_THIS_INST | WATCH_THIS_WAVE);
    const struct inst *inst;
    for (size_t i = 0; i < QUEUE_COUNT; i++)
        each_in_flight (inst, &wave->in_flight[i])
            watched |= inst->loads;
    wave->watched = watched;
}

static void check_operand(struct wave *wave, const struct inst *load, const struct operand *operand,
                          const char *use)
{
    if (!fields_overlap(&load->dst, operand))
        return;
    int reg = operand->reg > load->dst.reg ? operand->reg : load->dst.reg;
    wave_fault(wave, "%c%d is %s before the wait for its load",
               operand->kind == SCALAR ? 's'
               : reg >= REG_AGPR       ? 'a'
                                       : 'v',
               reg % REG_AGPR, use);
}

void waits_check_registers(struct wave *wave, const struct inst *inst)
{
    if (!(inst->touches & wave->watched & ~(WATCH_THIS_INST | WATCH_THIS_WAVE)))
        return;
    /* Loads of one kind arrive in order, so one may follow another into a register. */
    bool computes = inst->class == GPU_SALU || inst->class == GPU_VALU || inst->class == GPU_MATRIX;
    const struct inst *load;
    for (size_t i = 0; i < QUEUE_COUNT; i++)
        each_in_flight (load, &wave->in_flight[i]) {
            if (!(load->loads & inst->touches))
                continue;
            for (size_t j = 0; j < COUNT_OF(inst->src); j++)
                check_operand(wave, load, &inst->src[j], "read");
            if (computes) {
                check_operand(wave, load, &inst->dst, "overwritten");
                check_operand(wave, load, &inst->flag, "overwritten");
            }
        }
}

void waits_check_barrier(struct wave *wave)
{
    const struct inst *inst;
    each_in_flight (inst, &wave->in_flight[QUEUE_LDS])
        if (inst->memory.writes && wave->group->wave_count > 1)
            wave_fault(wave, "barrier before the wait for an LDS write");
}
