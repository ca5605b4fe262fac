/* From LLVM's relocatable objects to one code object that HIP loads. */
#pragma once

#include "format/interface.h"
#include "support/diag.h"
#include "target/target.h"

struct link_kernel {
    size_t index;       /* into module_info.kernels */
    uint32_t needs;     /* enum kernel_need */
    struct span object; /* from codegen_compile; kernels with the same address here share code */
};

struct link_job {
    const char *name; /* for diagnostics */
    const struct target *target;
    const struct module_info *module;
    const struct link_kernel *kernels; /* any subset of the module's, each once; may be empty */
    size_t kernel_count;
    bool with_data;
};

/* Writes the code object into an empty buffer. Thread-safe and deterministic. */
bool link_code_object(const struct link_job *job, struct buffer *out, struct diag *diag);
