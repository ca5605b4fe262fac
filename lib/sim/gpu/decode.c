/* Turns machine code into blocks of instructions that are ready to run. */
#include "sim/gpu/code.h"
#include "sim/gpu/statement.h"
#include "sim/gpu/wave.h"
#include "support/memory.h"

enum { MAX_BLOCK = 1024, MAX_PARTS = 3 };

static void run_unknown(struct wave *wave, const struct inst *inst)
{
    (void)inst;
    wave_fault(wave, "unknown instruction");
}

static bool bind(struct statement *statement, char *text, struct inst *inst)
{
    static inst_binder *const binders[] = {memory_bind,    control_bind, scalar_bind,
                                           crosslane_bind, matrix_bind,  vector_bind};
    if (!statement_parse(statement, text))
        return false;
    for (size_t i = 0; i < COUNT_OF(binders); i++) {
        *inst = (struct inst){0};
        if (binders[i](statement, inst))
            return statement_understood(statement);
    }
    return false;
}

static void run_save(struct wave *wave, const struct inst *inst)
{
    memcpy(vgpr(wave, REG_SPARE), vgpr(wave, inst->src[0].reg), wave->lanes * sizeof(uint32_t));
}

/* Both halves of a dual or packed instruction read before either writes. Where the second needs
 * what the first overwrites, a copy goes ahead of them. Returns the number of parts. */
static unsigned order_halves(struct inst parts[MAX_PARTS])
{
    struct inst save = {.run = run_save, .class = GPU_VALU};
    for (struct operand *source = parts[1].src; source != parts[1].src + 3; source++)
        if (fields_overlap(source, &parts[0].dst)) {
            save.src[0] = *source;
            source->reg = REG_SPARE;
        }
    if (!save.src[0].kind)
        return 2;
    parts[2] = parts[1];
    parts[1] = parts[0];
    parts[0] = save;
    return 3;
}

static unsigned decode_parts(const struct code *code, uint64_t address, char *text,
                             struct inst parts[MAX_PARTS])
{
    struct statement statement = {.model = code->model, .lanes = code->lanes};
    memcpy(&statement.word, (const void *)address, sizeof statement.word);
    char *second = strstr(text, "::");
    if (second)
        *second = '\0';
    if (!bind(&statement, text, &parts[0]) || (second && !bind(&statement, second + 2, &parts[1])))
        return 0;
    return parts[1].run ? order_halves(parts) : 1;
}

static uint64_t register_hash(const struct operand *operand)
{
    enum { VECTOR_BITS = 47, SCALAR_BITS = 15 };
    uint64_t hash = 0;
    for (int reg = operand->reg; reg >= 0 && reg < operand->reg + operand->count; reg++)
        hash |= UINT64_C(1) << (operand->kind == VECTOR ? reg % VECTOR_BITS
                                                        : VECTOR_BITS + reg % SCALAR_BITS);
    return hash;
}

static void note_operand(struct register_counts *needs, struct inst *inst,
                         const struct operand *operand)
{
    inst->touches |= register_hash(operand);
    int end = operand->reg + operand->count;
    if (operand->kind == SCALAR && operand->reg < REG_VCC && end > needs->sgprs)
        needs->sgprs = end;
    if (operand->kind == VECTOR && operand->reg < REG_AGPR && end > needs->vgprs)
        needs->vgprs = end;
    if (operand->kind == VECTOR && operand->reg >= REG_AGPR && end - REG_AGPR > needs->agprs)
        needs->agprs = end - REG_AGPR;
}

static void note_registers(struct register_counts *needs, struct inst *inst)
{
    inst->touches |= WATCH_THIS_WAVE | (inst->hazard ? WATCH_THIS_INST : 0);
    inst->loads = register_hash(&inst->dst);
    note_operand(needs, inst, &inst->dst);
    note_operand(needs, inst, &inst->flag);
    for (size_t i = 0; i < COUNT_OF(inst->src); i++)
        note_operand(needs, inst, &inst->src[i]);
}

struct block *decode_block(const struct code *code, uint64_t address)
{
    struct block header = {.address = address, .end = address};
    struct buffer block = {0};
    buffer_extend(&block, sizeof header);
    for (bool ended = false; !ended && header.count < MAX_BLOCK;) {
        char text[MAX_TEXT];
        struct inst parts[MAX_PARTS] = {0};
        size_t size = disassemble(code, header.end, text);
        unsigned count = size ? decode_parts(code, header.end, text, parts) : 0;
        if (!count)
            parts[count++] = (struct inst){.run = run_unknown, .ends_block = true};
        for (unsigned i = 0; i < count; i++) {
            parts[i].offset = header.end - address;
            note_registers(&header.needs, &parts[i]);
        }
        parts[count - 1].wait_states++;
        buffer_append(&block, parts, count * sizeof *parts);
        header.class_counts[parts[0].class]++;
        header.count += count;
        header.end += size;
        ended = parts[0].ends_block;
    }
    memcpy(block.data, &header, sizeof header);
    return xrealloc(block.data, block.size);
}
