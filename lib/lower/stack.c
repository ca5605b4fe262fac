/* alloca, stacksave and stackrestore (PTX ISA 9.7.17). LLVM 22 mixes up a lane's addresses with
 * the wavefront's in all three, so these move the stack pointer themselves. */
#include "lower/ir.h"

enum { STACK_ALIGNMENT = 16 };

/* Without scratch instructions, the stack pointer counts the bytes of all lanes. */
static unsigned pointer_shift(const struct lowering *l)
{
    bool is_per_lane = l->target->generation >= 11 || l->target->features & TARGET_CDNA3;
    return is_per_lane ? 0 : __builtin_ctz(target_wave_size(l->target));
}

/* Takes a word or gives one. */
static value assembly(struct lowering *l, const char *text, const char *constraints, value word)
{
    return ir_assembly(l, text, constraints, word ? NULL : l->i32, &word, word != NULL, true);
}

/* One allocation that LLVM cannot size makes it keep a frame pointer, free the rest on return, and
 * ask the runtime for a dynamic stack. */
static value make_frame_dynamic(struct lowering *l)
{
    value nothing = assembly(l, "s_mov_b32 $0, 0", "=s", NULL);
    value memory = LLVMBuildArrayAlloca(l->builder, l->i8, nothing, "");
    return assembly(l, "", "s", ir_to_integer(l, memory, l->i32));
}

static value read_top(struct lowering *l)
{
    entry_value(l, make_frame_dynamic);
    return ir_lshri(l, assembly(l, "s_mov_b32 $0, s32", "=s,~{s32}", NULL), pointer_shift(l));
}

/* Lanes share the pointer, so the one that needs most decides. */
static void write_top(struct lowering *l, value top)
{
    entry_value(l, make_frame_dynamic);
    value highest = ir_call(l, "llvm.amdgcn.wave.reduce.umax", l->i32,
                            ir_shli(l, top, pointer_shift(l)), ir_i32(l, 0));
    assembly(l, "s_mov_b32 s32, $0", "s,~{s32},~{memory}", highest);
}

static value rounded_up(struct lowering *l, value address, uint32_t alignment)
{
    return ir_andi(l, ir_addi(l, address, alignment - 1), -alignment);
}

value lower_alloca(struct lowering *l, const struct insn *insn, const value *in)
{
    uint64_t alignment = insn->operands[2].bits;
    value start = rounded_up(l, read_top(l), alignment ? alignment : 1);
    write_top(l, rounded_up(l, ir_add(l, start, ir_trunc(l, in[1], l->i32)), STACK_ALIGNMENT));
    return ir_zext(l, start, LLVMTypeOf(in[1]));
}

value lower_stacksave(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)in;
    return ir_zext(l, read_top(l), type_of(l, insn->opcode->types[0]));
}

value lower_stackrestore(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)insn;
    write_top(l, ir_trunc(l, in[0], l->i32));
    return NULL;
}
