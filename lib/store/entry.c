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

static struct key seal_pieces(const struct entry_name *name, const struct span *pieces,
                              size_t count)
{
    return key_pair(key_of_pieces(pieces, count), key_of(name->text, strlen(name->text)));
}

struct key entry_seal(const struct entry_name *name, struct span contents)
{
    return seal_pieces(name, &contents, 1);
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

bool entry_write_pieces(const char *store, const struct entry_name *name, const struct span *pieces,
                        size_t count)
{
    char *path = entry_path(store, name);
    struct os_output output;
    bool created = create(&output, path), written = created;
    free(path);
    for (size_t i = 0; written && i < count; i++)
        written = os_write(output.handle, pieces[i].data, pieces[i].size);
    struct key seal = seal_pieces(name, pieces, written ? count : 0);
    return created &&
           os_output_close(&output, written && os_write(output.handle, &seal, sizeof seal));
}

bool entry_write(const char *store, const struct entry_name *name, struct span contents)
{
    if (entry_read(store, name, NULL) == ENTRY_SOUND)
        return entry_touch(store, name);
    return entry_write_pieces(store, name, &contents, 1);
}

void entry_remove(const char *store, const struct entry_name *name)
{
    char *path = entry_path(store, name);
    os_remove(path);
    free(path);
}

bool entry_touch(const char *store, const struct entry_name *name)
{
    char *path = entry_path(store, name);
    struct os_status status;
    bool found = os_touch(path) || os_status(path, &status);
    free(path);
    return found;
}
