#include "driver/spool.h"

#include "os/output.h"
#include "support/memory.h"

#include <search.h>

struct item {
    struct key key;
    uint64_t offset, size;
};

bool spool_open(struct spool *spool, const char *folder)
{
    *spool = (struct spool){.file = os_scratch_file(folder)};
    return spool->file != OS_NO_HANDLE;
}

void spool_close(struct spool *spool)
{
    os_unmap(spool->mapping);
    os_close(spool->file);
    tdestroy(spool->items, free);
}

bool spool_has(const struct spool *spool, struct key key)
{
    return tfind(&key, &spool->items, key_compare);
}

bool spool_put(struct spool *spool, struct key key, struct span bytes)
{
    if (spool_has(spool, key))
        return true;
    struct item *item = xcalloc(1, sizeof *item);
    *item = (struct item){key, spool->size, bytes.size};
    tsearch(item, &spool->items, key_compare);
    spool->size += bytes.size;
    return os_write(spool->file, bytes.data, bytes.size);
}

bool spool_seal(struct spool *spool)
{
    return os_map_handle(spool->file, &spool->mapping);
}

struct span spool_get(const struct spool *spool, struct key key)
{
    const struct item *item = *(struct item **)tfind(&key, &spool->items, key_compare);
    return (struct span){spool->mapping.data + item->offset, item->size};
}
