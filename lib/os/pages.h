#pragma once

#include <stddef.h>

/* Says that all of this new memory is about to be written, which is cheaper than a fault a page. */
void os_prefault(void *memory, size_t size);
