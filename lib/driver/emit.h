/* Writing a product out in the form that was asked for. Errors go to product.diag. */
#pragma once

#include "driver/product.h"

bool emit_to_file(const struct product *product, enum ptx2gcn_emit form, const char *path);
bool emit_to_memory(const struct product *product, enum ptx2gcn_emit form, struct buffer *out);
