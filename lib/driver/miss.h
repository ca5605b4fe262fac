/* The compiler's side of a miss in the kernel store; lib/store/store.c is the other. */
#pragma once

#include "support/diag.h"
#include "target/target.h"

/* Writes the sealed entry for one kernel of a packed source into an empty buffer. Without `target`,
 * the entry is the module's index. Works whether or not the store can be written. */
bool miss_answer(struct span packed, const char *name, const struct target *target, size_t kernel,
                 struct buffer *entry, struct diag *diag);
