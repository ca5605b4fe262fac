/* Code compiled with --default-stream per-thread calls NAME_ptsz or NAME_ptds, which is NAME with
 * another meaning for stream 0. */
#pragma once

#include "cuda/private.h"

/* No such function takes floating-point values or more than these words, which are passed on
 * blindly.
 */
#define WORDS(T) T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l, T m

#define PER_THREAD(name, base)                                       \
    int base##_in_words(WORDS(intptr_t)) __asm__(#base);             \
    __attribute__((visibility("default"))) int name(WORDS(intptr_t)) \
    {                                                                \
        bool *per_thread = ptx2gcn_cuda_per_thread();                \
        *per_thread = true;                                          \
        int error = base##_in_words(WORDS());                        \
        *per_thread = false;                                         \
        return error;                                                \
    }
