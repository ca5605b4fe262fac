/* LLVM's code generator, kept between modules: its C API would build all the passes anew for each.
 */
#pragma once

#include "support/span.h"

#include <llvm-c/TargetMachine.h>

LLVM_C_EXTERN_C_BEGIN

struct backend;

/* `wanted` is asked about each pass in turn. */
struct backend *backend_create(LLVMTargetMachineRef machine, bool assembly,
                               bool (*wanted)(const char *pass));
void backend_free(struct backend *backend);

/* The result holds until the next run. */
struct span backend_run(struct backend *backend, LLVMModuleRef module);

LLVM_C_EXTERN_C_END
