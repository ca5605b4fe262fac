/* Joining modules from separate compilation (nvcc -rdc). */
#pragma once

#include "driver/inputs.h"

/* Links each module that is flagged in `pending` with those of its scope that define what it lacks,
 * and a scope's relocatable modules with each other, as NVIDIA's device linker does.
 * A group takes the place of its first member, and afterwards only that one is flagged. */
void linkage_join(struct inputs *inputs, bool *pending);
