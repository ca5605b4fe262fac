#pragma once

#include <stdbool.h>

/* Whether to keep a pass of LLVM's back end, by the name that `llc -debug-pass=Arguments` shows. */
bool passes_include(const char *name);
