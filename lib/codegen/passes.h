/* Which passes of LLVM's back end run, by the names that `llc -debug-pass=Arguments` shows. */
#pragma once

#include <llvm-c/Core.h>
#include <stdbool.h>

/* Whether the module has only short blocks. */
bool passes_find_branchy(LLVMModuleRef module);

bool passes_for_straight_code(const char *name);
bool passes_for_branchy_code(const char *name);
