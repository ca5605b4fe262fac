#include "store/archive.h"

#include "os/output.h"
#include "support/memory.h"

#include <string.h>
#include <zstd.h>

#define ARCHIVE_MAGIC "ptx2gcn kernels\n"
#define MAX_ENTRY_BYTES (UINT32_C(1) << 30)

enum { ARCHIVE_VERSION = 1, ZSTD_BEST_RATIO = 1 << 15 };

struct archive_head {
    char magic[sizeof ARCHIVE_MAGIC - 1];
    uint32_t version;
};

/* The name follows, then the sealed entry as a zstd frame. The last record has no name, and counts
 * the others in `size`. */
struct record {
    uint32_t name_size, size, packed_size;
};

struct export {
    const char *store, *path;
    const struct store_selection *selection;
    struct os_output output;
    ZSTD_CCtx *packer;
    struct store_census *census;
    struct diag *diag;
    bool failed;
};

static bool is_selected(const struct export *export, const struct entry_facts *facts)
{
    const struct target_list *targets = export->selection->targets;
    if (facts->outdated || (export->selection->used && !store_was_used(export->store, facts, NULL)))
        return false;
    if (facts->kind != ENTRY_KERNEL || !facts->target)
        return facts->kind == ENTRY_INDEX;
    for (size_t i = 0; targets && i < targets->count; i++)
        if (target_fit(facts->target, targets->items[i]) != FIT_NONE)
            return true;
    return !targets;
}

static void emit(struct export *export, const void *data, size_t size)
{
    if (export->failed || os_write(export->output.handle, data, size))
        return;
    diag_error(export->diag, export->path, "cannot write: %s", os_error());
    export->failed = true;
}

static void emit_record(struct export *export, const struct entry_name *name, struct span sealed)
{
    size_t room = ZSTD_compressBound(sealed.size);
    void *packed = xrealloc(NULL, room);
    size_t size = ZSTD_compress2(export->packer, packed, room, sealed.data, sealed.size);
    if (ZSTD_isError(size) || sealed.size > MAX_ENTRY_BYTES) {
        diag_error(export->diag, name->text, "too large for an archive");
        export->failed = true;
    }
    struct record record = {strlen(name->text), sealed.size, size};
    emit(export, &record, sizeof record);
    emit(export, name->text, record.name_size);
    emit(export, packed, size);
    free(packed);
}

static void export_entry(void *context, const struct store_entry *entry)
{
    struct export *export = context;
    if (export->failed || !is_selected(export, &entry->facts))
        return;
    struct buffer sealed = {0};
    bool read = os_read_file(entry->path, SIZE_MAX, &sealed);
    struct span contents = buffer_span(&sealed);
    if (read && entry_unseal(&entry->name, &contents)) {
        emit_record(export, &entry->name, buffer_span(&sealed));
        store_census_add(export->census, &entry->facts, sealed.size);
    } else {
        diag_error(export->diag, entry->path, "%s",
                   read ? "damaged; `ptx2gcn precompile` makes it again" : os_error());
        export->failed = true;
    }
    buffer_free(&sealed);
}

static struct archive_head current_head(void)
{
    struct archive_head head = {.version = ARCHIVE_VERSION};
    memcpy(head.magic, ARCHIVE_MAGIC, sizeof head.magic);
    return head;
}

bool store_export(const char *store, const struct store_selection *selection, const char *path,
                  struct store_census *exported, struct diag *diag)
{
    struct export export = {store, path, selection, .census = exported, .diag = diag};
    if (!os_output_open(&export.output, path)) {
        diag_error(diag, path, "cannot write: %s", os_error());
        return false;
    }
    export.packer = ZSTD_createCCtx();
    struct archive_head head = current_head();
    emit(&export, &head, sizeof head);
    export.failed |= !store_each(store, export_entry, &export, diag);
    emit(&export, &(struct record){.size = exported->total.count}, sizeof(struct record));
    ZSTD_freeCCtx(export.packer);
    bool kept = os_output_close(&export.output, !export.failed);
    if (!kept && !export.failed)
        diag_error(diag, path, "cannot write: %s", os_error());
    return kept;
}

struct import {
    struct span archive;
    size_t offset, count;
    ZSTD_DCtx *unpacker;
    const char *problem;
    /* The latest entry */
    struct entry_name name;
    struct entry_facts facts;
    void *memory;
    struct span contents;
};

static bool reject(struct import *import, const char *problem)
{
    import->problem = problem;
    return false;
}

static bool take(struct import *import, void *out, size_t size)
{
    if (!span_holds(import->archive, import->offset, size))
        return reject(import, "the archive is cut short");
    if (out)
        memcpy(out, import->archive.data + import->offset, size);
    import->offset += size;
    return true;
}

static bool start(struct import *import)
{
    struct archive_head head;
    import->offset = import->count = 0;
    if (!take(import, &head, sizeof head) ||
        memcmp(head.magic, ARCHIVE_MAGIC, sizeof head.magic) != 0)
        return reject(import, "not an archive from `ptx2gcn store export`");
    return head.version == ARCHIVE_VERSION ||
           reject(import, "the archive is damaged, or from a later release of ptx2gcn");
}

static bool take_name(struct import *import, size_t size)
{
    import->name = (struct entry_name){0};
    bool fits = size < sizeof import->name.text;
    if (fits && !take(import, import->name.text, size))
        return false;
    import->facts = name_parse(import->name.text);
    bool is_code = import->facts.kind == ENTRY_INDEX || import->facts.kind == ENTRY_KERNEL;
    return (is_code && strlen(import->name.text) == size) ||
           reject(import, "the archive holds a name that is not that of a store entry");
}

static bool take_contents(struct import *import, const struct record *record)
{
    const uint8_t *packed = import->archive.data + import->offset;
    if (!take(import, NULL, record->packed_size))
        return false;
    if (record->size > MAX_ENTRY_BYTES || record->size / ZSTD_BEST_RATIO > record->packed_size)
        return reject(import, "the archive is damaged: an entry claims an impossible size");
    import->memory = xrealloc(import->memory, record->size);
    import->contents = (struct span){import->memory, record->size};
    size_t size = ZSTD_decompressDCtx(import->unpacker, import->memory, record->size, packed,
                                      record->packed_size);
    return (size == record->size && entry_unseal(&import->name, &import->contents)) ||
           reject(import, "the archive is damaged: an entry's checksum is wrong");
}

/* False at the end, or after setting `problem`. */
static bool next(struct import *import)
{
    struct record record;
    if (!take(import, &record, sizeof record))
        return false;
    if (record.name_size) {
        import->count++;
        return take_name(import, record.name_size) && take_contents(import, &record);
    }
    if (record.size != import->count || record.packed_size ||
        import->offset != import->archive.size)
        reject(import, "the archive is damaged: it does not end where it says");
    return false;
}

bool store_import(const char *store, struct span archive, const char *name,
                  struct store_census *imported, struct diag *diag)
{
    struct import import = {archive, .unpacker = ZSTD_createDCtx()};
    for (bool more = start(&import); more;)
        more = next(&import);
    bool stored = !import.problem && start(&import);
    while (stored && next(&import))
        if ((stored = store_put(store, &import.name, import.contents, diag)))
            store_census_add(imported, &import.facts, import.contents.size);
    if (import.problem)
        diag_error(diag, name, "%s", import.problem);
    ZSTD_freeDCtx(import.unpacker);
    free(import.memory);
    return stored && !import.problem;
}
