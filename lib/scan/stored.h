/* A PTX module as it lies in a file or in an application's memory. Nothing here allocates or
 * decompresses, so the CUDA libraries use it too. */
#pragma once

#include "support/span.h"

#define SCAN_MAX_PTX_BYTES (UINT64_C(1) << 30) /* of one module's text */

enum stored_form { STORED_TEXT, STORED_UTF16LE, STORED_UTF16BE, STORED_LZ4, STORED_ZSTD };

struct stored_ptx {
    struct span bytes; /* text has no BOM and no trailing NULs */
    enum stored_form form;
    uint64_t plain_size; /* once decompressed, as the container claims */
    uint32_t sm;         /* as the container claims; 0 outside one */
};

/* The contents of a .ptx file, or a string given to cuModuleLoadData. */
struct stored_ptx stored_from_text(struct span text);

/* Identifies a module in the kernel store: XXH3-128 of `bytes`. */
void stored_key(const struct stored_ptx *ptx, uint8_t key[16]);

/* One of NVIDIA's fat binary containers: one module, for several architectures. */
struct nv_container {
    size_t size;           /* in bytes, headers included */
    struct stored_ptx ptx; /* the version that suits us best; bytes.data is NULL without PTX */
    unsigned ptx_count, machine_count;
};

bool nv_container_starts(struct span bytes);

/* Reads the container at the start of `bytes`. Returns NULL, or what is wrong with it. */
const char *nv_container_read(struct span bytes, struct nv_container *container);

/* The bytes of a container that an application passes by address alone, either directly or in the
 * wrapper that __cudaRegisterFatBinary gets. Empty if `image` is neither; it may be a string. */
struct span nv_container_at(const void *image);

/* Follows "NAME: error: " when a file or container has no PTX. */
extern const char NV_NO_PTX_MESSAGE[];
