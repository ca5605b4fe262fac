/* State spaces. An address in .shared, .local, .const or a kernel's .param is an offset there; one
 * in .global is generic too. */
#include "format/services.h"
#include "lower/ir.h"

#include <stddef.h>

enum { MAX_TERMS = 8 };
enum { PRIVATE_BASE = 192, SHARED_BASE = 196 }; /* among gfx8's hidden arguments */

unsigned pointer_space(value pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

value shared_pointer(struct lowering *l, uint32_t offset)
{
    return ir_to_pointer(l, ir_i32(l, offset), ir_pointer_type(l, AS_SHARED));
}

value kernel_arguments(struct lowering *l)
{
    return ir_call0(l, "llvm.amdgcn.kernarg.segment.ptr");
}

value imported_address(struct lowering *l, size_t field)
{
    value imports = LLVMGetNamedGlobal(l->module, IMPORTS_SYMBOL);
    if (!imports) {
        imports = LLVMAddGlobalInAddressSpace(
            l->module, LLVMArrayType2(l->i8, sizeof(struct imports)), IMPORTS_SYMBOL, AS_CONSTANT);
        LLVMSetVisibility(imports, LLVMHiddenVisibility);
        LLVMSetGlobalConstant(imports, true);
        LLVMSetAlignment(imports, 8);
    }
    return load_invariant(l, l->i64, ir_offset(l, imports, ir_i64(l, field)), 8);
}

/* Read where it is needed: most kernels need it only to report a failed assertion. */
static value data_block(struct lowering *l)
{
    return imported_address(l, offsetof(struct imports, data));
}

/* Where a space appears among generic addresses. On gfx8, LLVM 22's own cast reads this from a
 * wrong address in any function but a kernel. */
static value aperture(struct lowering *l, unsigned space)
{
    if (l->target->generation == 8) {
        value high = load_input(l, "llvm.amdgcn.implicitarg.ptr",
                                space == AS_SHARED ? SHARED_BASE : PRIVATE_BASE);
        return ir_shli(l, ir_zext(l, high, l->i64), 32);
    }
    value some = ir_to_pointer(l, ir_i32(l, 16), ir_pointer_type(l, space));
    value generic = ir_call2(l, "llvm.amdgcn.addrspacecast.nonnull", ir_pointer_type(l, AS_FLAT),
                             LLVMTypeOf(some), some);
    return ir_andi(l, ir_to_integer(l, generic, l->i64), ~0ULL << 32);
}

static value shared_aperture(struct lowering *l)
{
    return aperture(l, AS_SHARED);
}

static value local_aperture(struct lowering *l)
{
    l->has_generic_frames = true;
    return aperture(l, AS_PRIVATE);
}

value generic_address(struct lowering *l, value pointer)
{
    unsigned space = pointer_space(pointer);
    value address = ir_to_integer(l, pointer, l->i64);
    if (space != AS_SHARED && space != AS_PRIVATE)
        return address;
    if (space == AS_SHARED)
        return ir_add(l, entry_value(l, shared_aperture), address);
    /* A sum would become `frame index | 0` in its low half, which LLVM 22 folds to nothing. */
    value high = ir_trunc(l, ir_lshri(l, entry_value(l, local_aperture), 32), l->i32);
    return ir_as(l, ir_pair(l, ir_to_integer(l, pointer, l->i32), high), l->i64);
}

value lies_in_aperture(struct lowering *l, value address, enum word space)
{
    return ir_eq(l, ir_andi(l, address, ~0ULL << 32),
                 entry_value(l, space == W_shared ? shared_aperture : local_aperture));
}

value frame_variable(struct lowering *l, const struct symbol *symbol)
{
    value *variable = (value *)map_at(&l->frame, symbol);
    if (!*variable) {
        /* Words, so that a small array can live in registers. */
        bool is_scalar = symbol->size * 8 == type_bits(symbol->type);
        *variable = new_variable(l, is_scalar ? type_of(l, symbol->type)
                                              : LLVMArrayType2(l->i32, (symbol->size + 3) / 4));
        LLVMSetAlignment(*variable, symbol->alignment > 4 ? symbol->alignment : 4);
        l->has_frames = true;
    }
    return *variable;
}

static enum word space_of(const struct symbol *symbol)
{
    return symbol->space == W_param && !symbol->is_kernel_param ? W_local : symbol->space;
}

value symbol_address(struct lowering *l, const struct symbol *symbol)
{
    symbol = symbol->definition;
    if (symbol->kind == SYMBOL_FUNCTION)
        return ir_i64(l, function_pointer(symbol->function));
    switch (space_of(symbol)) {
    case W_global: return ir_addi(l, data_block(l), symbol->offset);
    case W_shared:
        return ir_i64(l, symbol_is_dynamic_shared(symbol) ? l->shared.size
                                                          : *map_at(&l->shared.offsets, symbol));
    case W_local:
        return l->frame_is_mirror ? ir_i64(l, l->mirror_offset)
                                  : ir_to_integer(l, frame_variable(l, symbol), l->i64);
    default: return ir_i64(l, symbol->offset);
    }
}

/* Rebuilds `variable + terms` as pointer arithmetic, which lets LLVM keep the variable in
 * registers. Returns NULL if the address is no such sum. */
static value trace_to_frame(struct lowering *l, value address, unsigned depth)
{
    if (LLVMIsAAllocaInst(address))
        return address;
    if (!LLVMIsAInstruction(address) || depth == MAX_TERMS)
        return NULL;
    switch (LLVMGetInstructionOpcode(address)) {
    case LLVMGetElementPtr: return pointer_space(address) == AS_PRIVATE ? address : NULL;
    case LLVMTrunc:
        return ir_width(LLVMTypeOf(address)) < 32
                   ? NULL
                   : trace_to_frame(l, LLVMGetOperand(address, 0), depth);
    case LLVMPtrToInt:
    case LLVMZExt: return trace_to_frame(l, LLVMGetOperand(address, 0), depth);
    case LLVMBitCast: { /* as generic_address makes it */
        value pair = LLVMGetOperand(address, 0);
        value low = LLVMIsAInsertElementInst(pair) ? LLVMGetOperand(pair, 0) : NULL;
        bool is_low_word =
            low && LLVMIsAInsertElementInst(low) && LLVMIsPoison(LLVMGetOperand(low, 0)) &&
            LLVMIsNull(LLVMGetOperand(low, 2)) && LLVMTypeOf(LLVMGetOperand(low, 1)) == l->i32;
        return is_low_word ? trace_to_frame(l, LLVMGetOperand(low, 1), depth) : NULL;
    }
    case LLVMAdd:
        for (int i = 0; i < 2; i++) {
            value base = trace_to_frame(l, LLVMGetOperand(address, i), depth + 1);
            value term = LLVMGetOperand(address, 1 - i);
            if (base)
                return ir_offset(l, base, ir_trunc(l, term, l->i32));
        }
        return NULL;
    default: return NULL;
    }
}

/* The low half of a generic address in shared or local memory is its offset there. */
static value pointer_in(struct lowering *l, value address, enum word space)
{
    switch (space) {
    case W_shared:
        return ir_to_pointer(l, ir_trunc(l, address, l->i32), ir_pointer_type(l, AS_SHARED));
    case W_local: {
        value traced = trace_to_frame(l, address, 0);
        return traced
                   ? traced
                   : ir_to_pointer(l, ir_trunc(l, address, l->i32), ir_pointer_type(l, AS_PRIVATE));
    }
    case W_const:
        return ir_offset(l, ir_to_pointer(l, data_block(l), ir_pointer_type(l, AS_CONSTANT)),
                         ir_resize(l, address, l->i64, true));
    case W_param:
        return ir_offset(l, entry_value(l, kernel_arguments), ir_resize(l, address, l->i64, true));
    default:
        return ir_to_pointer(l, ir_zext(l, address, l->i64),
                             ir_pointer_type(l, space == W_global ? AS_GLOBAL : AS_FLAT));
    }
}

/* The space of an operand that is not a variable. Only a kernel's parameters are really in .param.
 */
static enum word actual_space(struct lowering *l, value address, enum word space)
{
    if (space == W_local && l->frame_is_mirror)
        return W_param;
    if (space != W_param)
        return space;
    return l->routine->function->is_kernel && !trace_to_frame(l, address, 0) ? W_param : W_local;
}

value operand_pointer(struct lowering *l, const struct operand *address, enum word space)
{
    value base = ir_i64(l, 0);
    if (address->kind == OPERAND_SYMBOL) {
        space = space_of(address->symbol);
        if (space == W_local)
            return ir_offset(l, frame_variable(l, address->symbol), ir_i32(l, address->bits));
        base = symbol_address(l, address->symbol);
    } else if (address->kind == OPERAND_REGISTER) {
        base = read_operand(l, address);
        space =
            space == W_generic ? l->routine->spaces[address->index] : actual_space(l, base, space);
    }
    if (LLVMIsConstant(base))
        return pointer_in(l, ir_addi(l, ir_zext(l, base, l->i64), address->bits), space);
    value offset =
        space == W_shared || space == W_local ? ir_i32(l, address->bits) : ir_i64(l, address->bits);
    return ir_offset(l, pointer_in(l, base, space), offset);
}

static value to_generic(struct lowering *l, value address, enum word space)
{
    return space == W_global ? address : generic_address(l, pointer_in(l, address, space));
}

value lower_cvta(struct lowering *l, const struct insn *insn, const value *in)
{
    enum word space = actual_space(l, in[1], insn->opcode->space);
    if (!has(insn, W_to))
        return to_generic(l, in[1], space);
    if (space == W_shared || space == W_local)
        return ir_zext(l, ir_trunc(l, in[1], l->i32), l->i64);
    return space == W_global ? in[1] : ir_sub(l, in[1], to_generic(l, ir_i64(l, 0), space));
}

static value lies_in(struct lowering *l, value address, enum word space, uint64_t size)
{
    return size ? ir_ulti(l, ir_sub(l, address, to_generic(l, ir_i64(l, 0), space)), size)
                : ir_bool(l, false);
}

value lower_isspacep(struct lowering *l, const struct insn *insn, const value *in)
{
    enum word space = insn->opcode->space;
    const struct ptx_module *module = l->unit->module;
    if (space == W_param && !l->routine->function->is_kernel) {
        lower_error(l, insn, "cannot translate 'isspacep.param' in a function that is not inlined");
        return ir_bool(l, false);
    }
    if (space == W_param)
        return lies_in(l, in[1], W_param, module->info.kernels[l->unit->kernel].param_bytes);

    value in_const = lies_in(l, in[1], W_const, module->const_size);
    value in_shared = lies_in_aperture(l, in[1], W_shared);
    value in_local = lies_in_aperture(l, in[1], W_local);
    if (space == W_global)
        return ir_not(l, ir_or(l, ir_or(l, in_shared, in_local), in_const));
    return space == W_const ? in_const : space == W_shared ? in_shared : in_local;
}
