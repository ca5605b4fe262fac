#include "closed/closed.h"

#include "support/span.h"

#include <stdio.h>

const struct closed_library closed_library = {"cuDNN", LIBRARY_MAJOR == 8 ? 9 : 3000};

EXPORT const char *cudnnGetErrorString(int status)
{
    return closed_status_text(status);
}

EXPORT void cudnnGetLastErrorString(char *text, size_t size)
{
    snprintf(text, size, "%s", closed_status_text(closed_library.not_supported));
}

/* The last possible release of this series: PyTorch refuses one older than it was built with, even
 * when it only prints the version. */
static const int VERSION[] = {LIBRARY_MAJOR, LIBRARY_MAJOR == 8 ? 9 : 99, 99};

EXPORT size_t cudnnGetVersion(void)
{
    return (VERSION[0] * (VERSION[1] + 1) + VERSION[1]) * 100 + VERSION[2];
}

EXPORT int cudnnGetProperty(unsigned part, int *value)
{
    if (part >= COUNT_OF(VERSION) || !value)
        return closed_library.not_supported;
    *value = VERSION[part];
    return 0;
}

/* No runtime is linked in, and no device is supported. */
EXPORT size_t cudnnGetCudartVersion(void)
{
    return 0;
}
