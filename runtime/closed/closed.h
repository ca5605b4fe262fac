/* Stand-ins for the libraries of NVIDIA's that we do not replace. They have every name, so that a
 * program which links one starts, and a call says why it fails. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

#define EXPORT __attribute__((visibility("default")))

/* Each library defines this. */
extern const struct closed_library {
    const char *name;
    int not_supported; /* its status for that */
} closed_library;

int closed_refuse(const char *function, atomic_flag *said);
const char *closed_status_text(int status);

#define LACKING(name)                               \
    EXPORT int name(void)                           \
    {                                               \
        static atomic_flag said = ATOMIC_FLAG_INIT; \
        return closed_refuse(#name, &said);         \
    }
