#pragma once

#include "ptx2gcn/runtime.h"

/* Sets the thread's ptx2gcn_error_message() and returns `error`. */
int error_set(int error, const char *format, ...) __attribute__((format(printf, 2, 3), cold));

/* Returns from the calling function if `call` gives an error. */
#define TRY(call)            \
    do {                     \
        int error_ = (call); \
        if (error_)          \
            return error_;   \
    } while (0)
