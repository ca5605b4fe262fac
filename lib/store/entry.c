#include "store/entry.h"

#include "os/folder.h"
#include "os/output.h"
#include "support/memory.h"

#include <string.h>

char *store_folder(void)
{
    const char *chosen = getenv(STORE_VARIABLE);
    if (chosen && *chosen)
        return xformat("%s", chosen);
    /* A user without a home gets a store that cannot be written, rather than a shared one. */
    char *cache = os_cache_folder(), *store = xformat("%s/ptx2gcn", cache ? cache : "/dev/null");
    free(cache);
    return store;
}

char *entry_path(const char *store, const struct entry_name *name)
{
    return xformat("%s/%s", store, name->text);
}

struct key entry_seal(const struct entry_name *name, struct span contents)
{
    return key_with(contents.data, contents.size, name->text);
}

bool entry_unseal(const struct entry_name *name, struct span *entry)
{
    if (entry->size < sizeof(struct key))
        return false;
    struct span contents = {entry->data, entry->size - sizeof(struct key)};
    struct key seal = entry_seal(name, contents);
    if (key_compare(&seal, contents.data + contents.size))
        return false;
    *entry = contents;
    return true;
}

enum entry_state entry_read(const char *store, const struct entry_name *name,
                            struct buffer *contents)
{
    char *path = entry_path(store, name);
    struct span file;
    bool found = os_map(path, &file);
    free(path);
    if (!found)
        return ENTRY_MISSING;
    struct span entry = file;
    bool sound = entry_unseal(name, &entry);
    if (sound && contents)
        buffer_append(contents, entry.data, entry.size);
    os_unmap(file);
    return sound ? ENTRY_SOUND : ENTRY_DAMAGED;
}

static bool create(struct os_output *output, const char *path)
{
    if (os_output_open_private(output, path))
        return true;
    char *folder = os_parent_folder(path);
    bool created = os_make_folders(folder, true) && os_output_open_private(output, path);
    free(folder);
    return created;
}

bool entry_write(const char *store, const struct entry_name *name, struct span contents)
{
    char *path = entry_path(store, name);
    struct key seal = entry_seal(name, contents);
    struct os_output output;
    bool written = create(&output, path) &&
                   os_output_close(&output, os_write(output.handle, contents.data, contents.size) &&
                                                os_write(output.handle, &seal, sizeof seal));
    free(path);
    return written;
}

bool entry_touch(const char *store, const struct entry_name *name)
{
    char *path = entry_path(store, name);
    struct os_status status;
    bool found = os_touch(path) || os_status(path, &status);
    free(path);
    return found;
}
