/* Everything that one compile makes, kept until it is known to be free of errors. */
#pragma once

#include "driver/pipeline.h"
#include "driver/spool.h"

struct product_kernel {
    struct key key; /* of its result in the spool */
    uint32_t needs;
};

struct product_module {
    const char *name;
    struct key index; /* of parsed_index's object in the spool */
    size_t kernel_count;
    struct product_kernel *kernels; /* by kernel, then target */
    struct buffer errors;           /* not yet passed on */
    bool ended;
};

struct product {
    const struct target_list *targets;
    struct spool spool;
    struct product_module *modules;
    size_t module_count;

    const char *scratch_name;
    struct diag *diag;
    size_t reported; /* modules whose errors have been passed on */
};

/* The spool goes in `scratch_folder`, as for os_scratch_file; trouble with it is put down to
 * `scratch_name`. Call product_free whatever this returns. */
bool product_make(struct product *product, struct inputs *inputs,
                  const struct pipeline_options *options, const char *scratch_folder,
                  const char *scratch_name, struct diag *diag);
void product_free(struct product *product);

/* `target` is an index into product.targets. */
struct span product_result(const struct product *product, const struct product_module *module,
                           size_t kernel, size_t target);
/* Writes a module's code object into an empty buffer. */
bool product_link(const struct product *product, const struct product_module *module, size_t target,
                  struct buffer *out);
