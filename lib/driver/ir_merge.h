#pragma once

#include "support/diag.h"

/* Appends one valid LLVM module, as text, that holds all of the given ones. */
bool ir_merge(const struct span *texts, size_t count, const char *name, struct buffer *out,
              struct diag *diag);
