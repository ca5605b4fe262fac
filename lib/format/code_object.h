/* Reading the code objects that lib/link writes. This goes into the runtime: it needs only libc,
 * and returns errors as static text that completes "NAME: ". */
#pragma once

#include "format/interface.h"
#include "format/services.h"
#include "target/target.h"

/* What compiling a kernel found out. */
struct kernel_usage {
    uint32_t compiled; /* 0: only declared here, and the other fields are 0 too */
    uint32_t needs;    /* enum kernel_need */
    uint32_t sgprs, vgprs, agprs, sgpr_spills, vgpr_spills;
    uint32_t shared_bytes;  /* static, per block */
    uint32_t scratch_bytes; /* per thread */
    uint32_t dynamic_stack; /* 1: recursion, indirect calls or alloca need more than that */
    uint32_t kernarg_bytes; /* hidden arguments included */
    uint32_t code_bytes;
};

/* An object with the data block describes its whole module: it lists every kernel, compiled or
 * not. One without lists only its own kernels, and of the block only size and alignment. */
struct code_object {
    struct span image;
    const struct target *target;
    struct module_info module;        /* names and initial data point into the image */
    const struct kernel_usage *usage; /* parallel to module.kernels */
    bool has_data;

    uint64_t imports_offset, relocation_offset;
    const uint32_t *by_name;
    void *memory;
};

/* Checks the checksum and reads the manifest. The image may have any alignment and must outlive
 * the object. Returns NULL, or what is wrong; then there is nothing to close. */
const char *code_object_open(struct code_object *object, struct span image);
void code_object_close(struct code_object *object);

/* The index into module.kernels, or -1. */
ptrdiff_t code_object_find(const struct code_object *object, const char *name);

/* Writes what HIP should load to `copy`, which has image.size bytes: imports filled in, and a
 * generic object re-stamped as version 5 for `device`, which every HIP from 5.7 on accepts.
 * An object with a data block uses its own, unless imports->data names another. */
void code_object_instantiate(const struct code_object *object, const struct target *device,
                             const struct imports *imports, uint8_t *copy);
