/* Launching a loaded kernel. */
#pragma once

#include "core/services.h"
#include "core/shape.h"
#include "format/code_object.h"

struct ptx2gcn_kernel {
    void *function; /* HIP's */
    const struct kernel_info *info;
    const struct kernel_usage *usage;
    const struct module_info *module;
    struct service_host *services;
};

/* HIP lets some launches through that then run wrongly. kernel_launch checks this too. */
int kernel_check(const ptx2gcn_kernel *kernel, const struct launch *launch);

/* Writes info->param_bytes bytes, but for the padding. */
void kernel_pack(const ptx2gcn_kernel *kernel, void *const *arguments, uint8_t *packed);

int kernel_launch(const ptx2gcn_kernel *kernel, const struct launch *launch, ptx2gcn_stream stream,
                  void *const *arguments);
