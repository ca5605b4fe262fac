/* Changing what a loaded library calls. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct os_binding {
    const char *symbol;
    void *function;
    const char *substitute; /* without a function: another that the library defines and calls */
};

/* Whether a library whose file name starts with `prefix` is loaded. Safe in a constructor. */
bool os_library_loaded(const char *prefix);

/* Makes all such libraries call these functions in place of the symbols that they import. */
void os_rebind(const char *prefix, const struct os_binding *bindings, size_t count);
