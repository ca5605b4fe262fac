/* Dynamic libraries. */
#pragma once

/* Returns NULL on failure. The library's symbols stay out of the global scope. */
void *os_library_open(const char *name);
/* Like os_library_open, but only for a library that the process has loaded already. */
void *os_library_find(const char *name);
void *os_library_symbol(void *library, const char *name);
/* Why this thread's last call above failed. */
const char *os_library_error(void);
/* The file of the library or program that `address` lies in, or NULL. */
const char *os_library_path(const void *address);
