/* Products that are functions of their own, so that a statement costs one call to compile. */
#include "lower/matrix/matrix.h"

#include <string.h>

value outline_find(struct lowering *l, const char *method, const struct product_kind *kind,
                   LLVMTypeRef type)
{
    char *name =
        xformat("device.%s%s%s.%ux%u.%s.%s.%s.%s", method, kind->is_normal ? ".normal" : "",
                kind->may_be_alone ? ".alone" : "", kind->height, kind->depth,
                word_infos[kind->sum].spelling, word_infos[kind->a].spelling,
                word_infos[kind->b].spelling, word_infos[kind->modifier].spelling);
    value function = LLVMGetNamedFunction(l->module, name);
    if (!function)
        function = LLVMAddFunction(l->module, name, type);
    free(name);
    return function;
}

struct lowering outline_begin(struct lowering *l, value function)
{
    LLVMSetLinkage(function, LLVMLinkOnceODRLinkage); /* as other helpers have */
    struct lowering inner = *l;
    inner.matrices = xcalloc(1, sizeof *inner.matrices);
    inner.builder = LLVMCreateBuilderInContext(l->context);
    LLVMPositionBuilderAtEnd(inner.builder,
                             LLVMAppendBasicBlockInContext(l->context, function, ""));
    return inner;
}

void outline_end(struct lowering *inner)
{
    LLVMDisposeBuilder(inner->builder);
    free(inner->matrices->lane_values.items);
    free(inner->matrices);
}

static void set_subnormal_mode(struct lowering *l, unsigned mode)
{
    enum { MODE_BITS_4_TO_7 = 1 | 4 << 6 | 3 << 11 };
    ir_call(l, "llvm.amdgcn.s.setreg", NULL, ir_i32(l, MODE_BITS_4_TO_7), ir_i32(l, mode));
}

/* LLVM orders a change of mode against assembly, but not against arithmetic. So the sums pass
 * through assembly, and the caller's arithmetic is kept away by never inlining. */
void outline_keep_subnormals(struct lowering *inner, const struct product_kind *kind, bool keeps,
                             value *sums, unsigned count)
{
    enum { KEEP_ALL = 0xf, FLUSH_F32 = 0xc };
    if (!inner->flushes_f32 || !has_range_of_f32(kind))
        return;
    set_flag(inner, LLVMGetBasicBlockParent(LLVMGetInsertBlock(inner->builder)), "noinline");
    if (keeps)
        set_subnormal_mode(inner, KEEP_ALL);
    for (unsigned i = 0; i < count; i++)
        sums[i] = ir_assembly(inner, "", "=v,0", LLVMTypeOf(sums[i]), &sums[i], 1, true);
    if (!keeps)
        set_subnormal_mode(inner, FLUSH_F32);
}
