/* From a unit of PTX to LLVM IR for one target. */
#pragma once

#include "ptx/ptx.h"
#include "target/target.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

/* Fills an empty module with optimised IR. Returns false after recording errors. */
bool lower_unit(const struct unit *unit, const struct target *target, LLVMTargetMachineRef machine,
                const char *kernel_name, LLVMModuleRef module, struct diag *diag);
