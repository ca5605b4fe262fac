/* A code object in GPU memory, loaded by the rules of AMD's loader. */
#pragma once

#include "sim/hsa/system.h"
#include "support/memory.h"

struct symbol {
    const char *name;
    char *kernel; /* for a descriptor, the name without its ".kd" */
    uint8_t *address;
    uint64_t size;
    bool constant;
};

struct image {
    struct agent *agent;
    uint8_t *memory;
    size_t size;
    char *names;
    VEC(struct symbol) symbols; /* sorted by name */
};

/* A refusal also prints its reason, which HIP would not show. Call image_unload in either case. */
hsa_status image_load(struct image *image, struct agent *agent, struct span file);
void image_unload(struct image *image);

/* These return NULL if there is none. */
struct symbol *image_find(const struct image *image, const char *name);
const char *image_kernel_at(const struct image *image, uint64_t descriptor);
