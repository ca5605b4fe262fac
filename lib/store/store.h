/* The kernel store as a running program uses it: one code object per kernel, found without reading
 * any PTX, and compiled on the spot by the ptx2gcn executable when it is missing. No LLVM here.
 *
 * PTX2GCN_STORE names the store. With PTX2GCN_NO_COMPILE=1, which `ptx2gcn run --no-compile` sets,
 * a miss is an error. A read-only or full store only means that what was compiled is not kept.
 *
 * All functions are thread-safe. Each compile is announced on standard error; errors go to `diag`
 * for the caller to print. */
#pragma once

#include "format/interface.h"
#include "support/diag.h"
#include "target/target.h"

struct store_module;

enum store_result {
    STORE_OK,
    STORE_BAD_IMAGE,    /* neither PTX nor a sound NVIDIA fat binary */
    STORE_NO_PTX,       /* only NVIDIA machine code */
    STORE_NOT_COMPILED, /* a miss under --no-compile, or the compiler could not be started */
    STORE_BAD_PTX,      /* the compiler refused it */
};

/* Opens a module as CUDA passes it: NUL-terminated PTX text, an NVIDIA fat binary or nvcc's wrapper
 * around one. Several images are linked into one module. With `copy` the images may be freed
 * afterwards; without, they must outlive the module. This hashes the stored bytes of the PTX and
 * reads the module's index, so call it when the module is first needed. */
enum store_result store_module_open(const void *const *images, size_t count, bool copy,
                                    struct diag *diag, struct store_module **module);
void store_module_close(struct store_module *module);

/* All kernels, and the data block with its initial bytes. The same for every target. The caller
 * allocates the block once per GPU, and writes its address into each kernel's `struct imports`. */
const struct module_info *store_module_info(const struct store_module *module);

/* The kernel's index, or -1. */
ptrdiff_t store_module_find(const struct store_module *module, const char *kernel);

/* Appends to `object` a code object that holds only the kernel with this index, under its own name,
 * and no data block. It is for `target` or for target->generic, and its checksum has been verified.
 * Also records that the kernel was used, for `ptx2gcn precompile --used`. */
enum store_result store_module_kernel(const struct store_module *module, size_t kernel,
                                      const struct target *target, struct diag *diag,
                                      struct buffer *object);
