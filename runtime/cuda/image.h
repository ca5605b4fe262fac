/* What applications hand over as a module: PTX text, a fat binary of NVIDIA's or ours, nvcc's
 * wrapper around one, or what cuLinkComplete returned. They are known by address alone. */
#pragma once

#include "cuda/driver.h"
#include "store/store.h"

struct image {
    struct span ours;        /* one of our fat binaries, or else: */
    VEC(const void *) parts; /* PTX to link, as text or in NVIDIA's containers; free the items */
};

struct image image_read(const void *address);

/* Reads a file, and checks that it is whole enough to be known by its address from then on. */
int image_read_file(const char *path, struct buffer *file);

/* A copy that needs nothing of the original. Release it with free. */
void *image_copy(const void *address);

/* The architecture that its PTX is for, as in 89; 0 if that is not known without parsing it. */
unsigned image_architecture(const void *address);

/* Appends a part to a list of them, which image_read takes. A zeroed buffer is an empty list. */
void image_append(struct buffer *list, const void *part, size_t size);

/* Opens an image's PTX in the kernel store. */
int image_open(const struct image *image, bool copy, struct diag *diag,
               struct store_module **store);

int store_error(enum store_result result);

/* The options of cuModuleLoadDataEx and cuLinkCreate. */
struct jit_options {
    unsigned count;
    const int *keys;
    void **values;
};

/* Fills in the logs that the options ask for, prints the errors, and frees `diag`. */
void jit_report(struct jit_options options, struct diag *diag);

/* ---- module.c ---- */

/* Without `copy`, the image must outlive the module. */
int module_load(CUcontext context, const void *address, bool copy, struct jit_options options,
                CUmodule *result);
