/* Running vector ALU instructions. */
#pragma once

#include "sim/gpu/inst.h"

inst_handler vector_run;

/* For instructions whose result is one scalar: they ignore EXEC. */
inst_handler vector_run_scalar;

/* Runs `inst` with `index` added to the VGPR numbers of some `operands`. */
enum { INDEX_SRC0 = 1, INDEX_DST = 8 };
void vector_run_indexed(struct wave *wave, const struct inst *inst, unsigned operands,
                        uint32_t index);
