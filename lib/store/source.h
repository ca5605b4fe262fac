/* What a module is made from: one piece of PTX as it was stored, or several to be linked. */
#pragma once

#include "scan/stored.h"
#include "store/key.h"
#include "support/buffer.h"
#include "support/memory.h"

/* The executable's command by which the CUDA libraries compile what the store lacks:
 *     ptx2gcn STORE_MISS_COMMAND NAME SOURCE [TARGET KERNEL_INDEX] > sealed entry
 * SOURCE is the path of a source entry, or "-" for a packed source on standard input. */
#define STORE_MISS_COMMAND "--store-miss"

struct source_part {
    struct key key;
    struct stored_ptx ptx;
    const char *name; /* for diagnostics */
    bool terminated;  /* a NUL follows the stored bytes, so text needs no copy to be parsed */
};

/* Release it with free(source.parts.items). It owns neither names nor PTX. */
struct module_source {
    VEC(struct source_part) parts;
};

struct source_part source_part(struct stored_ptx ptx, const char *name);
/* Keeps the parts in the order of their keys, so that the order of adding makes no difference. */
void source_add(struct module_source *source, struct source_part part);
struct key source_key(const struct module_source *source);

/* As bytes, for another process or a later run. Names are left out. The pieces point into the PTX
 * and into the array's own memory, which the caller frees. */
struct span *source_pack(const struct module_source *source, size_t *count);
/* If `packed` holds the same PTX, makes the parts point into it. */
bool source_move(struct module_source *source, struct span packed);
/* The parts point into `packed`. */
bool source_unpack(struct span packed, const char *name, struct module_source *source);
