#pragma once

#include "cuda/private.h"

#define LACKING(name)                                          \
    __attribute__((visibility("default"))) CUresult name(void) \
    {                                                          \
        return LACKS(#name);                                   \
    }
