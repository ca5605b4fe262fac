/* libptx2gcn: compiles NVIDIA PTX to AMD GPU code, as the ptx2gcn command does.
 *
 *     ptx2gcn_compiler *compiler = ptx2gcn_compiler_create();
 *     if (!ptx2gcn_compiler_set_targets(compiler, "gfx1100,RX 580") ||
 *         !ptx2gcn_compiler_add_file(compiler, "saxpy.ptx") ||
 *         !ptx2gcn_compile_to_file(compiler, "saxpy.hipfb"))
 *         fputs(ptx2gcn_compiler_errors(compiler), stderr);
 *     ptx2gcn_compiler_destroy(compiler);
 *
 * Kernels are compiled in forked copies of the calling process, so a crash in LLVM is an error that
 * names the kernel. Only one thread of a process may be in this library at a time. */
#ifndef PTX2GCN_COMPILER_H
#define PTX2GCN_COMPILER_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PTX2GCN_API __attribute__((visibility("default")))

typedef struct ptx2gcn_compiler ptx2gcn_compiler;

/* As in "1.2.3". */
PTX2GCN_API const char *ptx2gcn_version(void);

PTX2GCN_API ptx2gcn_compiler *ptx2gcn_compiler_create(void);
/* NULL is allowed. */
PTX2GCN_API void ptx2gcn_compiler_destroy(ptx2gcn_compiler *compiler);

/* Why calls have returned false: whole lines, in the order of the input. The text only ever grows.
 * The pointer holds until the next call with this compiler. */
PTX2GCN_API const char *ptx2gcn_compiler_errors(const ptx2gcn_compiler *compiler);

/* ---- Options ---- */

/* Processors, generic targets, cards, "native" and "all" (the default), with commas between. */
PTX2GCN_API bool ptx2gcn_compiler_set_targets(ptx2gcn_compiler *compiler, const char *targets);

/* How many kernels to compile at once; 0 (the default) is one per processor. The output does not
 * depend on it. */
PTX2GCN_API void ptx2gcn_compiler_set_jobs(ptx2gcn_compiler *compiler, unsigned jobs);

enum ptx2gcn_emit {
    PTX2GCN_EMIT_FATBIN, /* the default: all modules and targets, for libptx2gcn_rt */
    PTX2GCN_EMIT_HSACO,  /* a bare code object per module and target */
    PTX2GCN_EMIT_ASM,    /* AMDGPU assembly, kernel by kernel */
    PTX2GCN_EMIT_LLVM,   /* optimised LLVM IR, one LLVM module per module and target */
};

PTX2GCN_API void ptx2gcn_compiler_set_emit(ptx2gcn_compiler *compiler, enum ptx2gcn_emit emit);

/* Called on the compiling thread, at least four times a second while kernels compile. `done` is
 * between 0 and 1; `kernels` counts each once per target. Of this library, it may call only
 * ptx2gcn_compiler_errors. */
typedef void ptx2gcn_progress_fn(void *context, double done, size_t kernels);
PTX2GCN_API void ptx2gcn_compiler_set_progress(ptx2gcn_compiler *compiler,
                                               ptx2gcn_progress_fn *progress, void *context);

/* ---- Input: PTX, an NVIDIA fat binary, or a program, library, object or archive with some ---- */

/* "-" is standard input. The file must not change until the compiler is destroyed. */
PTX2GCN_API bool ptx2gcn_compiler_add_file(ptx2gcn_compiler *compiler, const char *path);
/* Copies `data`. Diagnostics call it `name`. */
PTX2GCN_API bool ptx2gcn_compiler_add_memory(ptx2gcn_compiler *compiler, const char *name,
                                             const void *data, size_t size);

/* ---- Compiling all input so far. Options may be changed in between. ---- */

/* The file appears whole or not at all; "-" is standard output. If there are several code objects
 * to emit, "k.hsaco" becomes "k.MODULE.TARGET.hsaco", without the parts that do not vary. */
PTX2GCN_API bool ptx2gcn_compile_to_file(ptx2gcn_compiler *compiler, const char *path);

/* The result belongs to the compiler and holds until it compiles again. A NUL follows it. */
PTX2GCN_API bool ptx2gcn_compile_to_memory(ptx2gcn_compiler *compiler, const void **data,
                                           size_t *size);

#ifdef __cplusplus
}
#endif

#endif
