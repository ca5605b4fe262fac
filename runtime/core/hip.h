/* HIP, opened at run time. We declare what we use of it, so that building needs no ROCm. */
#pragma once

#include "core/error.h"

#include <stdatomic.h>
#include <stdbool.h>

/* What the unsuffixed hipGetDeviceProperties writes, which AMD keeps as it was in HIP 5. */
struct hip_properties {
    char name[256];
    size_t memory_bytes;
    char skipped[132];
    char target[256]; /* "gfx90a:sramecc+:xnack-" */
    char rest[1396];
};
_Static_assert(offsetof(struct hip_properties, target) == 396, "HIP's layout");

enum hip_attribute {
    HIP_ATTRIBUTE_ECC = 0,
    HIP_ATTRIBUTE_CLOCK_RATE = 5,
    HIP_ATTRIBUTE_COOPERATIVE_LAUNCH = 10,
    HIP_ATTRIBUTE_HOST_ATOMICS = 15,
    HIP_ATTRIBUTE_INTEGRATED = 16,
    HIP_ATTRIBUTE_L2_BYTES = 19,
    HIP_ATTRIBUTE_THREADS_PER_MULTIPROCESSOR = 57,
    HIP_ATTRIBUTE_MEMORY_BUS_WIDTH = 59,
    HIP_ATTRIBUTE_MEMORY_CLOCK_RATE = 60,
    HIP_ATTRIBUTE_MULTIPROCESSORS = 63,
    HIP_ATTRIBUTE_PCI_BUS = 67,
    HIP_ATTRIBUTE_PCI_DEVICE = 68,
    HIP_ATTRIBUTE_PCI_DOMAIN = 69,
    HIP_ATTRIBUTE_SHARED_BYTES = 74,
    HIP_ATTRIBUTE_VIRTUAL_MEMORY = 89,
};

enum {
    HIP_COPY_DEFAULT = 4, /* HIP infers the direction from the addresses */
    HIP_LIMIT_STACK = 0,
    HIP_STREAM_NON_BLOCKING = 1,
    HIP_EVENT_NO_TIMING = 2,
    HIP_ATTACH_GLOBAL = 1,
    HIP_NOT_INITIALIZED = 3,
    HIP_DEINITIALIZED = 4,
};

#define HIP_RELEASE(major, minor) ((major) * 10000000 + (minor) * 100000)

extern struct hip {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator. */
#define HIP_FUNCTION(name, parameters) int(*name) parameters;
#include "core/hip.def"
#undef HIP_FUNCTION
    const char *(*GetErrorString)(int);
    int version; /* compare with HIP_RELEASE */
    /* Not 0 once HIP must not be called: the error to give in its place. */
    atomic_int gone;
} hip;

/* Fills in `hip`. Call it once. */
int hip_open(void);

int hip_failed(const char *function, int error) __attribute__((cold));

static inline int hip_checked(const char *function, int error)
{
    return error ? hip_failed(function, error) : 0;
}

/* Calls a HIP function. If it fails, the error message names it. */
#define HIP(function, ...) hip_checked(#function, hip.function(__VA_ARGS__))
