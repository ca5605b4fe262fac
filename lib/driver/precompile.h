/* Filling the kernel store. */
#pragma once

#include "driver/pipeline.h"
#include "store/entry.h"

struct precompile_options {
    struct pipeline_options pipeline;
    const char *store;
    unsigned shard, shard_count; /* takes every shard_count-th kernel; 0 <= shard < shard_count */
    bool used;                   /* takes only kernels that a program has used */
};

/* Counts are of kernels, each once per target. */
struct precompile_tally {
    size_t compiled, present, failed, failed_modules;
    struct buffer failures; /* names each with its errors, in the order of the input */
};

/* Carries on past bad PTX. False after an error in `diag`, such as a full disk. */
bool precompile(struct inputs *inputs, const struct precompile_options *options,
                struct precompile_tally *tally, struct diag *diag);

/* Writes a task's code object, as the store holds it, into an empty buffer. */
bool precompile_link(const struct task *task, struct span object, struct buffer *out,
                     struct diag *diag);
const char *precompile_kernel_name(const struct task *task);
