#include "os/pages.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

void os_prefault(void *memory, size_t size)
{
    size_t before = (uintptr_t)memory % sysconf(_SC_PAGESIZE);
    madvise((char *)memory - before, before + size, MADV_POPULATE_WRITE);
}
