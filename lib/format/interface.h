/* What a PTX module shows to the host, in memory. The front end produces these, a code object's
 * manifest stores them, and the runtime reads them back. */
#pragma once

#include "support/span.h"

struct kernel_param {
    uint32_t offset, size; /* in CUDA's packed parameter buffer, which is also the kernarg layout */
    const char *type;      /* the element type without its dot: "u64", "f32", "b8" */
};

struct kernel_info {
    const char *name;
    const struct kernel_param *params;
    uint32_t param_count, param_bytes;
    uint32_t max_threads;       /* from .maxntid or .reqntid; else 1024, or what its code allows */
    uint32_t required_block[3]; /* from .reqntid, else zeros */
};

/* What a kernel needs from the runtime; see format/services.h. */
enum kernel_need {
    NEED_DATA = 1 << 0, /* uses its module's variables */
    NEED_FAULT =
        1 << 1, /* may trap or fail an assertion, or uses the services in another small way */
    NEED_PRINTF = 1 << 2, /* may print */
    NEED_HEAP = 1 << 3,   /* may call malloc or free */
};

enum variable_kind { VARIABLE_GLOBAL, VARIABLE_CONST, VARIABLE_MANAGED };

struct variable_info {
    const char *name;
    uint64_t offset, size; /* in the data block */
    enum variable_kind kind;
};

/* All .global and .const variables of a module lie in one block that its kernels share. */
struct data_block {
    uint64_t size;
    uint32_t alignment;
    struct span initial; /* the block's first bytes; the rest is zero */
    const struct variable_info *variables;
    size_t variable_count;
    /* Offsets of the 8-byte fields in `initial` to which the block's address must be added. */
    const uint64_t *pointers;
    size_t pointer_count;
};

struct module_info {
    uint32_t sm;          /* .target, as in 89 */
    uint32_t isa_version; /* .version, as in 78 */
    const struct kernel_info *kernels;
    size_t kernel_count;
    struct data_block data;
};
