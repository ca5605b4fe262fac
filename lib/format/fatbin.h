/* Our fat binary: one Clang offload bundle per module, back to back. This goes into the runtime:
 * nothing here allocates, and errors are static text that completes "NAME: ". */
#pragma once

#include "target/target.h"

struct fatbin_entry {
    const struct target *target;
    struct span image; /* for code_object_open */
};

struct fatbin_module {
    const char *name;
    struct fatbin_entry entries[TARGET_COUNT];
    size_t entry_count;
};

/* Start with {.file = bytes}. */
struct fatbin_reader {
    struct span file;
    bool embedded; /* other data may follow; `offset` ends as the size */
    const char *error;
    size_t offset, module_count;
    bool finished;
};

/* Whether the bytes start like a fat binary or an AMD code object. */
bool fatbin_starts(struct span bytes);

/* False past the last module, or after setting reader->error: read to the end before trusting a
 * file. A bare code object reads as one module with one entry. Images are not touched. */
bool fatbin_next(struct fatbin_reader *reader, struct fatbin_module *module);

/* The bytes of a fat binary or code object that is known by address alone, and so must be whole.
 * Empty if `image` is neither; it may be a string. */
struct span fatbin_at(const void *image);

/* Exact, else generic, else NULL. */
const struct fatbin_entry *fatbin_best(const struct fatbin_module *module,
                                       const struct target *device);

typedef bool fatbin_sink(void *context, const void *data, size_t size);

/* Writes one module, so that a file is never in memory whole. `number` counts from 0. Returns
 * false as soon as the sink does. */
bool fatbin_write(const struct fatbin_module *module, size_t number, bool last, fatbin_sink *sink,
                  void *context);
