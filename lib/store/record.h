/* The store's copy of a module's PTX. `precompile --used` needs it, since what a program makes at
 * run time is nowhere else on disk. For a large module it also saves copies in memory. */
#pragma once

#include "store/source.h"

/* Writes the copy unless there is one, which is not checked. False if there is still none. */
bool record_source(const char *store, const struct module_source *source);

/* Makes the source point into the copy, if that is the same. os_unmap releases `mapping`. */
bool record_adopt(const char *store, struct module_source *source, struct span *mapping);

/* Removes the copy if it is damaged. Returns whether it was, or was gone. */
bool record_was_spoilt(const char *store, const struct module_source *source);
