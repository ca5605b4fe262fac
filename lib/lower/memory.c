/* Loads, stores and fences (PTX ISA 8, 9.7.9). */
#include "lower/ir.h"

#include <string.h>

unsigned sync_scope(struct lowering *l, const char *name)
{
    return LLVMGetSyncScopeID(l->context, name, strlen(name));
}

const char *scope_name(const struct insn *insn, const char *otherwise)
{
    switch (opcode_find(insn->opcode, W_cta, W_sys)) {
    case W_NONE: return otherwise;
    case W_cta: return "workgroup";
    case W_sys: return "";
    default: return "agent";
    }
}

void build_fence(struct lowering *l, LLVMAtomicOrdering ordering, const char *scope)
{
    LLVMBuildFenceSyncScope(l->builder, ordering, sync_scope(l, scope), "");
}

value load_invariant(struct lowering *l, LLVMTypeRef type, value pointer, unsigned alignment)
{
    return ir_mark(l, ir_load(l, type, pointer, alignment), "invariant.load");
}

/* The scalar unit loads whole words, so a narrow parameter is cut from its word. */
static value load_constant(struct lowering *l, LLVMTypeRef type, value pointer, unsigned size)
{
    uint64_t offset;
    value arguments = entry_value(l, kernel_arguments);
    if (size >= 4 || !LLVMIsAGetElementPtrInst(pointer) ||
        LLVMGetOperand(pointer, 0) != arguments || !ir_known(LLVMGetOperand(pointer, 1), &offset))
        return load_invariant(l, type, pointer, pointer == arguments ? 16 : size);
    value word = load_invariant(l, l->i32, ir_offset(l, arguments, ir_i64(l, offset & ~3ULL)), 4);
    return ir_trunc(l, ir_lshri(l, word, offset % 4 * 8), size == 1 ? l->i8 : l->i16);
}

/* Makes an access go past the caches that its scope does not share. LLVM has no atomic access over
 * 64 bits, but a volatile one is a single instruction that bypasses them all. */
static void make_coherent(struct lowering *l, const struct insn *insn, value access, unsigned size)
{
    if (size > 8 || has(insn, W_volatile) || has(insn, W_mmio) || has(insn, W_cv)) {
        LLVMSetVolatile(access, true);
    } else {
        LLVMSetOrdering(access, LLVMAtomicOrderingMonotonic);
        LLVMSetAtomicSyncScopeID(access, sync_scope(l, scope_name(insn, "agent")));
    }
}

static bool is_coherent(const struct insn *insn, value pointer)
{
    bool skips_first_cache =
        insn->opcode->op == OP_LD && (has(insn, W_cv) || has(insn, W_cg)) && !has(insn, W_nc);
    return pointer_space(pointer) != AS_PRIVATE &&
           (skips_first_cache || opcode_find(insn->opcode, W_volatile, W_mmio));
}

/* Wide integers are not legal in the back end, and vectors cannot be atomic. */
static LLVMTypeRef access_type(struct lowering *l, LLVMTypeRef type, bool coherent)
{
    unsigned bits = ir_width(type);
    if (bits == 128 && LLVMGetTypeKind(type) == LLVMIntegerTypeKind)
        return LLVMVectorType(l->i32, 4);
    return coherent && bits <= 64 ? LLVMIntTypeInContext(l->context, bits) : type;
}

value lower_ld(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)in;
    value pointer = operand_pointer(l, &insn->operands[1], insn->opcode->space), load;
    bool coherent = is_coherent(insn, pointer);
    LLVMTypeRef type = access_type(l, packed_type(l, insn->operands), coherent);
    unsigned size = ir_width(type) / 8;
    if (pointer_space(pointer) == AS_CONSTANT) {
        load = l->routine->function->is_kernel ? load_constant(l, type, pointer, size)
                                               : load_invariant(l, type, pointer, size);
    } else if (has(insn, W_nc) || insn->opcode->op == OP_LDU) {
        load = load_invariant(l, type, pointer, size);
    } else {
        load = ir_load(l, type, pointer, size);
        if (coherent)
            make_coherent(l, insn, load, size);
        if (has(insn, W_acquire))
            build_fence(l, LLVMAtomicOrderingAcquire, scope_name(insn, ""));
    }
    write_packed(l, insn->operands, load);
    return NULL;
}

value lower_st(struct lowering *l, const struct insn *insn, const value *in)
{
    if (l->frame_is_mirror && insn->opcode->space == W_local)
        return NULL;
    value pointer = operand_pointer(l, &insn->operands[0], insn->opcode->space);
    if (pointer_space(pointer) == AS_CONSTANT) {
        lower_error(l, insn, "a kernel's parameters are read-only");
        return NULL;
    }
    bool coherent = is_coherent(insn, pointer);
    value stored = in[1] ? in[1] : read_packed(l, &insn->operands[1]);
    LLVMTypeRef type = access_type(l, LLVMTypeOf(stored), coherent);
    if (has(insn, W_release))
        build_fence(l, LLVMAtomicOrderingRelease, scope_name(insn, ""));
    value store = ir_store(l, ir_as(l, stored, type), pointer, ir_width(type) / 8);
    if (coherent)
        make_coherent(l, insn, store, ir_width(type) / 8);
    return NULL;
}

value lower_fence(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)in;
    bool sequential = insn->opcode->op == OP_MEMBAR || has(insn, W_sc);
    build_fence(
        l, sequential ? LLVMAtomicOrderingSequentiallyConsistent : LLVMAtomicOrderingAcquireRelease,
        scope_name(insn, "agent"));
    /* LLVM would look past a fence and read on through the scalar cache, which no fence empties. */
    ir_statement(l, "");
    return NULL;
}

static value zeros(struct lowering *l)
{
    static const char name[] = "device.zeros";
    value global = LLVMGetNamedGlobal(l->module, name);
    if (!global) {
        LLVMTypeRef type = LLVMVectorType(l->i32, 4);
        global = LLVMAddGlobalInAddressSpace(l->module, type, name, AS_GLOBAL);
        LLVMSetInitializer(global, LLVMConstNull(type));
        LLVMSetLinkage(global, LLVMPrivateLinkage);
        LLVMSetGlobalConstant(global, true);
    }
    return global;
}

static bool is_all_or_nothing(value bytes, unsigned size)
{
    uint64_t known;
    if (LLVMIsASelectInst(bytes))
        return is_all_or_nothing(LLVMGetOperand(bytes, 1), size) &&
               is_all_or_nothing(LLVMGetOperand(bytes, 2), size);
    return ir_known(bytes, &known) && (!known || known == size);
}

static value keep_first_bytes(struct lowering *l, value words, value bytes)
{
    for (unsigned i = 0; i < LLVMGetVectorSize(LLVMTypeOf(words)); i++) {
        value left = ir_call(l, "llvm.usub.sat", l->i32, bytes, ir_i32(l, 4 * i));
        value word = ir_element(l, words, i);
        value part =
            ir_and(l, word,
                   ir_not(l, ir_shl(l, ir_i32(l, UINT32_MAX), ir_shli(l, ir_andi(l, left, 3), 3))));
        words = ir_insert(l, words, i, ir_select(l, ir_ulti(l, left, 4), part, word));
    }
    return words;
}

/* Copies at once, so there is nothing to wait for. A source that must not be read is swapped for
 * zeros, which spares a branch. */
value lower_cp_async(struct lowering *l, const struct insn *insn, const value *in)
{
    unsigned size = insn->operands[2].bits;
    bool counts_bytes = in[3] && LLVMTypeOf(in[3]) != l->i1;
    value bytes = counts_bytes ? in[3] : NULL,
          from = operand_pointer(l, &insn->operands[1], W_global);
    if (in[3])
        from = ir_select(l, bytes ? ir_eqi(l, bytes, 0) : in[3], zeros(l), from);
    value words = ir_load(l, LLVMVectorType(l->i32, size / 4), from, size);
    if (bytes && !is_all_or_nothing(bytes, size))
        words = keep_first_bytes(l, words, bytes);
    ir_store(l, words, operand_pointer(l, &insn->operands[0], W_shared), size);
    return NULL;
}

value lower_createpolicy(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)insn, (void)in;
    return ir_i64(l, 0); /* policies are only hints */
}
