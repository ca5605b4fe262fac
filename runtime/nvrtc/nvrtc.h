/* A wrapper around the application's own NVRTC that answers requests for NVIDIA machine code with
 * PTX, which cuModuleLoadData takes just the same. */
#pragma once

#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))

/* Each of NVRTC's functions takes at most six integers or pointers, and returns one. */
typedef intptr_t nvrtc_function(intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t);

/* The real library's function, or one that fails. */
nvrtc_function *nvrtc_real(const char *name);

/* What we do not define is passed on. */
#define LACKING(name)                                                                            \
    EXPORT intptr_t name(intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f) \
    {                                                                                            \
        return nvrtc_real(#name)(a, b, c, d, e, f);                                              \
    }
