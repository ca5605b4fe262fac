#include "os/pages.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void os_prefault(void *memory, size_t size)
{
    size_t before = (uintptr_t)memory % sysconf(_SC_PAGESIZE);
    madvise((char *)memory - before, before + size, MADV_HUGEPAGE);
    madvise((char *)memory - before, before + size, MADV_POPULATE_WRITE);
}

void os_heap_on_large_pages(void)
{
    enum { RESERVE = 64 << 20, LARGEST_FROM_HEAP = 32 << 20 };
    mallopt(M_TOP_PAD, RESERVE);
    mallopt(M_TRIM_THRESHOLD, 2 * RESERVE);
    mallopt(M_MMAP_THRESHOLD, LARGEST_FROM_HEAP);
    char *old_end = sbrk(0);
    void *volatile grower = malloc(LARGEST_FROM_HEAP / 2);
    madvise(old_end, (char *)sbrk(0) - old_end, MADV_HUGEPAGE);
    free(grower);
}
