/* Joining modules from separate compilation (nvcc -rdc). */
#pragma once

#include "driver/inputs.h"

/* Links the relocatable modules of each scope into its first, as NVIDIA's device linker does. */
void linkage_join_relocatable(struct inputs *inputs);

/* Links each module that is flagged in `pending` with those of its scope that define what it lacks.
 * A group takes the place of its first member, and afterwards only that one is flagged. */
void linkage_join(struct inputs *inputs, bool *pending);
