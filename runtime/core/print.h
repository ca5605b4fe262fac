#pragma once

#include "support/buffer.h"

/* Appends the text of a print buffer's records, which format/services.h describes. Kernels can
 * overwrite the buffer, so nothing in it is trusted. */
void print_records(struct span records, struct buffer *text);
