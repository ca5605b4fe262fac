#include "store/record.h"

#include "os/file.h"
#include "store/entry.h"

bool record_source(const char *store, const struct module_source *source)
{
    struct entry_name name = name_source(source_key(source));
    if (entry_touch(store, &name))
        return true;
    size_t count;
    struct span *pieces = source_pack(source, &count);
    bool written = entry_write_pieces(store, &name, pieces, count);
    free(pieces);
    return written;
}

bool record_adopt(const char *store, struct module_source *source, struct span *mapping)
{
    struct entry_name name = name_source(source_key(source));
    char *path = entry_path(store, &name);
    bool mapped = os_map(path, mapping);
    free(path);
    if (!mapped)
        return false;
    if (source_move(source, *mapping))
        return true;
    os_unmap(*mapping);
    *mapping = (struct span){0};
    return false;
}

bool record_was_spoilt(const char *store, const struct module_source *source)
{
    struct entry_name name = name_source(source_key(source));
    enum entry_state state = entry_read(store, &name, NULL);
    if (state == ENTRY_DAMAGED)
        entry_remove(store, &name);
    return state != ENTRY_SOUND;
}
