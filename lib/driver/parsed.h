/* A module's text in memory, with its declarations parsed. */
#pragma once

#include "driver/inputs.h"
#include "ptx/ptx.h"

struct parsed {
    struct ptx_module *ptx;
    struct source *sources;
    struct buffer *texts; /* parallel to `sources`; empty where the stored bytes serve */
    size_t count;
};

/* Call parsed_close whatever this returns. */
bool parsed_open(struct parsed *parsed, const struct module *module, struct diag *diag);
void parsed_close(struct parsed *parsed);

/* Writes into an empty buffer a code object without code, which describes the module. */
bool parsed_index(const struct parsed *parsed, struct buffer *out, struct diag *diag);
