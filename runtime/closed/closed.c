#include "closed/closed.h"

#include <stdio.h>

int closed_refuse(const char *function, atomic_flag *said)
{
    if (!atomic_flag_test_and_set(said))
        fprintf(stderr,
                "ptx2gcn: error: %s is not supported: %s runs only on NVIDIA GPUs, and ptx2gcn has "
                "no replacement for it. Do this work on the CPU, or choose another back end\n",
                function, closed_library.name);
    return closed_library.not_supported;
}

const char *closed_status_text(int status)
{
    return status ? "not supported under ptx2gcn" : "success";
}
