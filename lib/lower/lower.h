/* From a unit of PTX to LLVM IR for one target. */
#pragma once

#include "ptx/ptx.h"
#include "target/target.h"

#include <llvm-c/Core.h>

/* What the IR holds that only some passes care about, so that the others need not run. */
struct lowered {
    bool has_helpers; /* functions that want inlining */
    bool has_frames;  /* variables in .local or .param */
};

/* Fills an empty module. Returns false after recording errors. */
bool lower_unit(const struct unit *unit, const struct target *target, const char *kernel_name,
                LLVMModuleRef module, struct diag *diag, struct lowered *lowered);

/* Tells the back end which of its implicit inputs the optimised module does not read. */
void lower_trim_inputs(LLVMModuleRef module, const struct target *target);
