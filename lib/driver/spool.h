/* Results by key, in a scratch file, since all of a large library's would not fit in memory.
 * Everything is put in before anything is taken out. A call that fails leaves os_error() set. */
#pragma once

#include "os/file.h"
#include "store/key.h"

struct spool {
    os_handle file;
    uint64_t size;
    void *items; /* a tsearch tree */
    struct span mapping;
};

/* As for os_scratch_file. Call spool_close whatever this returns. */
bool spool_open(struct spool *spool, const char *folder);
void spool_close(struct spool *spool);

bool spool_has(const struct spool *spool, struct key key);
bool spool_put(struct spool *spool, struct key key, struct span bytes);

bool spool_seal(struct spool *spool);
/* The key must be there. Equal keys give equal addresses. */
struct span spool_get(const struct spool *spool, struct key key);
