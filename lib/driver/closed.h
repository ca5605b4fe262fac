#pragma once

#include <stdbool.h>

/* Whether the file, or what it links to, is named like one of NVIDIA's own libraries. Their licence
 * does not allow translating them; some have replacements in `ptx2gcn run`. */
bool is_closed_library(const char *path);
