#pragma once

#include <stddef.h>

/* Says that all of this new memory is about to be written, which is cheaper than a fault a page. */
void os_prefault(void *memory, size_t size);

/* Puts the heap's next 80 MB on large pages. It tunes malloc, so it is for our own processes. */
void os_heap_on_large_pages(void);
