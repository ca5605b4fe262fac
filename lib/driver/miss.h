/* The compiler's side of a miss in the kernel store; lib/store/store.c is the other. */
#pragma once

#include "support/diag.h"
#include "target/target.h"

/* Writes the sealed entry for one kernel into an empty buffer; without `target`, the module's
 * index. `path` is as for STORE_MISS_COMMAND. Works whether or not the store can be written. */
bool miss_answer(const char *path, const char *name, const struct target *target, size_t kernel,
                 struct buffer *entry, struct diag *diag);
