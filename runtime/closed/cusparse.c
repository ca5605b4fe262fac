#include "closed/closed.h"

const struct closed_library closed_library = {"cuSPARSE", 10};

EXPORT const char *cusparseGetErrorString(int status)
{
    return closed_status_text(status);
}
