/* From one unit to machine code: lowering, optimisation and LLVM's back end. */
#pragma once

#include "ptx/ptx.h"
#include "target/target.h"

/* In an object, the kernel has this name whatever PTX calls it, so that equal units share it. */
#define UNIT_SYMBOL "kernel"

enum codegen_output {
    CODEGEN_OBJECT, /* relocatable ELF whose only undefined symbol is IMPORTS_SYMBOL */
    CODEGEN_ASSEMBLY,
    CODEGEN_LLVM, /* optimised IR */
};

/* Appends the result to `out`. Not thread-safe, and a fatal error in LLVM ends the process after a
 * message on standard error: call it in a worker process. */
bool codegen_compile(const struct unit *unit, const struct target *target,
                     enum codegen_output output, struct diag *diag, struct buffer *out);
