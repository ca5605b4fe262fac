/* The files of this folder, as the build embeds them in the compiler. */
#pragma once

#include <stddef.h>

struct device_bitcode {
    const char *name; /* without ".c" */
    const unsigned char *bytes;
    size_t size;
};

extern const struct device_bitcode device_bitcodes[];
