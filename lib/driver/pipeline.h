/* From modules to the objects of their kernels: parses each module once for all targets, and keeps
 * the workers busy with its distinct units. A client says what is needed and keeps the results. */
#pragma once

#include "driver/parsed.h"
#include "driver/pool.h"
#include "ptx2gcn/compiler.h"
#include "target/names.h"

enum { PIPELINE_MAX_JOBS = 4096 };

/* Zeroed but for the targets, these are the defaults. */
struct pipeline_options {
    struct target_list targets;
    unsigned jobs;
    enum codegen_output output;
    ptx2gcn_progress_fn *progress;
    void *progress_context;
};

/* A module on its way through. */
struct work {
    const struct module *module;
    size_t number; /* its index in inputs.modules */
    struct parsed parsed;
    struct diag diag;       /* errors outside any kernel */
    VEC(struct task) tasks; /* by kernel, then target */
    size_t unfinished;
};

/* keep_result and end_module stop the pipeline by returning false. */
struct pipeline_client {
    void *self;
    /* A module is of use only as a whole: check all its PTX, and compile none of a bad one. */
    bool whole_modules;

    /* Optional filters. A module that is not needed is not even decompressed. */
    bool (*needs_module)(void *self, const struct module *module);
    bool (*needs_kernel)(void *self, const struct work *work, size_t kernel,
                         const struct target *target);

    bool (*has_result)(void *self, struct key task);
    bool (*keep_result)(void *self, struct key task, struct span result);

    /* Every task now has its result or its errors. Modules end in any order. One may end twice: the
     * second time, others have been linked into it. */
    bool (*end_module)(void *self, const struct work *work);
};

/* False if a callback stopped it, or after an error in `diag`. Bad PTX is for the client to count.
 */
bool pipeline_run(struct inputs *inputs, const struct pipeline_options *options,
                  const struct pipeline_client *client, struct diag *diag);
