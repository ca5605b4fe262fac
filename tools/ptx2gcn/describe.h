/* What `inspect` knows of a module, as the JSON that docs/formats.md describes. */
#pragma once

#include "format/fatbin.h"
#include "scan/scan.h"

#include <cJSON.h>

/* Both return NULL after recording an error. `text` is room for the PTX. */
cJSON *describe_compiled(const struct fatbin_module *module, const char *file, struct diag *diag);
cJSON *describe_ptx(const struct scan_module *module, const char *name, struct buffer *text,
                    struct diag *diag);

/* A JSON string, with `?` for each byte that is not UTF-8. */
cJSON *describe_text(const char *text);
