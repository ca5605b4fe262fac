/* The functions that are the driver API's under another name. */
#include "cudart/cudart.h"

#define FUNCTION(name, parameters, result) \
    cudaError_t name parameters            \
    {                                      \
        return result;                     \
    }
#include "cudart/forward.def"
