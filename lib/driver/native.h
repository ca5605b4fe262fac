/* This machine's HIP and GPUs. */
#pragma once

#include "ptx2gcn/runtime.h"
#include "target/names.h"

enum { NATIVE_MAX_GPUS = 64 };

struct native {
    char hip_path[1024]; /* empty if HIP was not found */
    int hip_version;     /* major * 10^7 + minor * 10^5 + patch */
    char problem[1024];  /* why there are no GPUs */
    int gpu_count;
    ptx2gcn_device_info gpus[NATIVE_MAX_GPUS];
};

/* Asks in another process, since HIP starts threads that forking would break, and can crash. */
void native_probe(struct native *native);

/* A target_native_fn. */
bool native_targets(struct target_list *list, struct diag *diag);
