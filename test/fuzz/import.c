/* Archives for `ptx2gcn store import`, and the sources that the store keeps. */
#include "store/archive.h"

#include "os/folder.h"
#include "scan/scan.h"
#include "store/source.h"

#include <string.h>
#include <zstd.h>

static char sandbox[] = "/dev/shm/ptx2gcn-fuzz-XXXXXX";
static char *store;

/* Every file must be an entry, inside the store. */
static void check_and_remove(void *context, const char *path, const struct os_status *status)
{
    (void)context;
    size_t prefix = strlen(store);
    if (status && status->kind != OS_FOLDER &&
        (strncmp(path, store, prefix) != 0 || name_parse(path + prefix + 1).kind == ENTRY_NONE))
        abort();
    os_remove(path);
}

static void import(struct span archive)
{
    struct store_census census = {0};
    struct store_amount sound = {0};
    struct diag diag = {0};
    bool imported = store_import(store, archive, "archive", &census, &diag);
    if (imported == !!diag.errors || (!imported && census.total.count))
        abort();
    if (census.total.count && (!store_verify(store, &sound, &diag) || !sound.count))
        abort();
    if (census.total.count)
        os_walk(sandbox, false, check_and_remove, NULL);
    buffer_free(&diag.text);
}

static void append_numbers(struct buffer *out, uint32_t a, uint32_t b, uint32_t c)
{
    buffer_append(out, (uint32_t[]){a, b, c}, 3 * sizeof a);
}

/* Takes the input as a name and contents, since no mutation would get past the seal. */
static void import_sealed(struct span input)
{
    struct entry_name name = {0};
    size_t length = strnlen((const char *)input.data, input.size);
    if (length >= sizeof name.text)
        return;
    memcpy(name.text, input.data, length);
    struct buffer entry = {0}, archive = {0};
    buffer_append(&entry, input.data + length, input.size - length);
    struct key seal = entry_seal(&name, buffer_span(&entry));
    buffer_append(&entry, &seal, sizeof seal);
    size_t room = ZSTD_compressBound(entry.size);
    void *packed = xrealloc(NULL, room);
    size_t size = ZSTD_compress(packed, room, entry.data, entry.size, 1);

    buffer_append(&archive, "ptx2gcn kernels\n\1\0\0", 20);
    append_numbers(&archive, length, entry.size, size);
    buffer_append(&archive, name.text, length);
    buffer_append(&archive, packed, size);
    append_numbers(&archive, 0, 1, 0);
    import(buffer_span(&archive));
    free(packed);
    buffer_free(&entry);
    buffer_free(&archive);
}

static void expand(const struct module_source *source)
{
    vec_each (part, &source->parts) {
        struct buffer text = {0};
        struct diag diag = {0};
        if (part->ptx.plain_size < 1 << 24) /* larger claims only test the allocator */
            scan_text(&part->ptx, "source", &text, &diag);
        buffer_free(&text);
        buffer_free(&diag.text);
    }
}

static void remove_sandbox(void)
{
    os_remove(sandbox);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!store) {
        if (!mkdtemp(sandbox))
            abort();
        store = xformat("%s/a/b/store", sandbox);
        atexit(remove_sandbox);
    }
    struct span input = {data, size};
    import(input);
    import_sealed(input);
    struct module_source source = {0};
    if (source_unpack(input, "source", &source))
        expand(&source);
    free(source.parts.items);
    return 0;
}
