/* The manifest as stored in a code object's note; docs/formats.md describes it. Any change here,
 * to struct kernel_usage or to format/services.h needs a new version, and a reader for the old. */
#pragma once

#include "format/code_object.h"

#define MANIFEST_OWNER "ptx2gcn"
enum { MANIFEST_NOTE_TYPE = 0x4d, MANIFEST_VERSION = 1 };

/* Kernels, parameters, variables, pointers, the kernels' order by name and strings follow. */
struct manifest_header {
    uint32_t version, has_data;
    uint64_t checksum;
    uint64_t imports_offset, initial_offset, initial_size; /* in the file */
    uint64_t relocation_offset; /* in the file, of the one that sets imports.data */
    uint64_t data_size;
    uint32_t data_alignment, sm, isa_version;
    uint32_t kernel_count, param_count, variable_count, pointer_count, string_bytes;
};

/* Names are offsets into the strings. A kernel's parameters follow the previous kernel's. */
struct manifest_kernel {
    uint32_t name, param_count, param_bytes, max_threads, required_block[3];
    struct kernel_usage usage;
};

struct manifest_param {
    uint32_t offset, size, type;
};

struct manifest_variable {
    uint64_t offset, size;
    uint32_t name, kind;
};

/* Of the whole image but for the checksum field of the manifest that starts at `manifest_offset`.
 */
uint64_t manifest_checksum(struct span image, size_t manifest_offset);
