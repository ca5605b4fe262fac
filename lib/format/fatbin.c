/* The bundle's layout is that of "Clang Offload Bundler" in Clang's documentation. */
#include "format/fatbin.h"

#include "format/elf_file.h"

#include <stdio.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define LABEL_ID "host-x86_64-unknown-linux-gnu-"
#define CODE_ID_PREFIX "hipv4-amdgcn-amd-amdhsa--"

enum { FATBIN_VERSION = 1, ALIGNMENT = 64, ID_SIZE = 64 };

static const char TRUNCATED[] = "the fat binary is truncated";
static const char DAMAGED[] = "the fat binary is damaged";

struct bundle_header {
    char magic[sizeof BUNDLE_MAGIC - 1];
    uint64_t entry_count;
};

/* The ID follows. */
struct bundle_entry {
    uint64_t offset, size, id_length;
};

/* The first entry, where HIP has an empty one for the host. The module's name follows. */
struct label {
    uint32_t version, last;
    uint64_t checksum;
    uint64_t number;
};

/* Covers what no code object's checksum does: the entry table and the label. */
static uint64_t label_checksum(struct span table, struct label label, const char *name)
{
    label.checksum = 0;
    uint64_t sum = XXH64(&label, sizeof label, XXH64(table.data, table.size, 0));
    return XXH64(name, strlen(name), sum);
}

static bool is_code_object(struct span bytes)
{
    Elf64_Ehdr header;
    return elf_starts(bytes) && span_read(bytes, 0, &header) && header.e_machine == EM_AMDGPU;
}

bool fatbin_starts(struct span bytes)
{
    return span_starts(bytes, BUNDLE_MAGIC) || is_code_object(bytes);
}

/* One bundle while it is read. */
struct bundle {
    struct span bytes; /* to the end of the file */
    struct span label;
    uint64_t table_size, size;
};

static const char *read_entry(struct bundle *bundle, struct fatbin_module *module)
{
    struct bundle_entry entry;
    if (!span_read(bundle->bytes, bundle->table_size, &entry))
        return TRUNCATED;
    struct span stored_id =
        span_slice(bundle->bytes, bundle->table_size + sizeof entry, entry.id_length);
    struct span contents = span_slice(bundle->bytes, entry.offset, entry.size);
    if (!stored_id.data || !contents.data)
        return TRUNCATED;
    bundle->table_size += sizeof entry + entry.id_length;
    if (entry.offset + entry.size > bundle->size)
        bundle->size = entry.offset + entry.size;

    char id[ID_SIZE] = "";
    memcpy(id, stored_id.data, stored_id.size < ID_SIZE ? stored_id.size : ID_SIZE - 1);
    if (strcmp(id, LABEL_ID) == 0)
        bundle->label = contents;
    if (!span_starts(stored_id, CODE_ID_PREFIX))
        return NULL;
    /* A GPU that only a later release knows does not keep us from the others. */
    const struct target *target = target_find(id + strlen(CODE_ID_PREFIX));
    if (target && module->entry_count < TARGET_COUNT)
        module->entries[module->entry_count++] = (struct fatbin_entry){target, contents};
    return NULL;
}

static const char *read_label(struct fatbin_reader *reader, const struct bundle *bundle,
                              struct fatbin_module *module)
{
    struct label label;
    if (!span_read(bundle->label, 0, &label))
        return "the offload bundle has no label: it is damaged, or ptx2gcn did not make it";
    if (label.version > FATBIN_VERSION)
        return "the fat binary is from a later release of ptx2gcn; upgrade, or compile it again";
    module->name = span_string(bundle->label, sizeof label);
    struct span table = span_slice(bundle->bytes, 0, bundle->table_size);
    if (!module->name || label.number != reader->module_count ||
        label.checksum != label_checksum(table, label, module->name))
        return DAMAGED;
    reader->finished = label.last;
    return NULL;
}

static const char *read_bundle(struct fatbin_reader *reader, struct fatbin_module *module)
{
    struct bundle bundle = {.bytes = span_from(reader->file, reader->offset),
                            .table_size = sizeof(struct bundle_header)};
    struct bundle_header header;
    if (!span_read(bundle.bytes, 0, &header))
        return TRUNCATED;
    if (!span_starts(bundle.bytes, BUNDLE_MAGIC))
        return DAMAGED;
    for (uint64_t i = 0; i < header.entry_count; i++) {
        const char *error = read_entry(&bundle, module);
        if (error)
            return error;
    }
    const char *error = read_label(reader, &bundle, module);
    reader->offset += reader->finished ? bundle.size : align_up(bundle.size, ALIGNMENT);
    return error;
}

static const char *read_bare_object(struct fatbin_reader *reader, struct fatbin_module *module)
{
    Elf64_Ehdr header = {0};
    span_read(reader->file, 0, &header);
    const struct target *target = target_from_elf_flags(header.e_flags);
    if (target)
        module->entries[module->entry_count++] = (struct fatbin_entry){target, reader->file};
    reader->offset = reader->file.size;
    reader->finished = true;
    return target ? NULL : "the code object is for a GPU that this release does not know";
}

/* Zeros may follow, as embedding adds them; anything else would be dropped in silence. */
static const char *check_end(const struct fatbin_reader *reader)
{
    for (size_t i = reader->offset; i < reader->file.size; i++)
        if (reader->file.data[i])
            return "other data follows the fat binary's last module";
    return NULL;
}

bool fatbin_next(struct fatbin_reader *reader, struct fatbin_module *module)
{
    if (reader->finished || reader->error)
        return false;
    *module = (struct fatbin_module){.name = ""};
    if (reader->module_count || span_starts(reader->file, BUNDLE_MAGIC))
        reader->error = read_bundle(reader, module);
    else if (is_code_object(reader->file))
        reader->error = read_bare_object(reader, module);
    else
        reader->error = "not a ptx2gcn fat binary or code object";
    if (reader->finished && !reader->error && !reader->embedded)
        reader->error = check_end(reader);
    reader->module_count++;
    return !reader->error;
}

struct span fatbin_at(const void *image)
{
    struct fatbin_reader reader = {.file = {image, PTRDIFF_MAX}, .embedded = true};
    if (strncmp(image, ELFMAG, SELFMAG) == 0 && is_code_object(reader.file)) {
        Elf64_Ehdr header; /* the section table comes last */
        memcpy(&header, image, sizeof header);
        return (struct span){image, header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr)};
    }
    if (strncmp(image, BUNDLE_MAGIC, strlen(BUNDLE_MAGIC)) != 0)
        return (struct span){0};
    struct fatbin_module module;
    while (fatbin_next(&reader, &module))
        ;
    return (struct span){image, reader.offset};
}

const struct fatbin_entry *fatbin_best(const struct fatbin_module *module,
                                       const struct target *device)
{
    const struct fatbin_entry *best = NULL;
    enum target_fit best_fit = FIT_NONE;
    for (size_t i = 0; i < module->entry_count; i++) {
        enum target_fit fit = target_fit(module->entries[i].target, device);
        if (fit > best_fit) {
            best = &module->entries[i];
            best_fit = fit;
        }
    }
    return best;
}

/* The bundle's header and entry table, while they are written. */
struct table {
    uint8_t bytes[sizeof(struct bundle_header) +
                  (TARGET_COUNT + 1) * (sizeof(struct bundle_entry) + ID_SIZE)];
    size_t size;
    uint64_t end; /* of the contents so far */
};

static void add_entry(struct table *table, const char *prefix, const char *name, uint64_t size)
{
    uint8_t *at = table->bytes + table->size;
    struct bundle_entry entry = {align_up(table->end, ALIGNMENT), size, 0};
    entry.id_length = snprintf((char *)at + sizeof entry, ID_SIZE, "%s%s", prefix, name);
    memcpy(at, &entry, sizeof entry);
    table->size += sizeof entry + entry.id_length;
    table->end = entry.offset + size;
}

static void fill_table(struct table *table, const struct fatbin_module *module, uint64_t start,
                       uint64_t label_size)
{
    struct bundle_header header = {.entry_count = module->entry_count + 1};
    memcpy(header.magic, BUNDLE_MAGIC, sizeof header.magic);
    memcpy(table->bytes, &header, sizeof header);
    table->size = sizeof header;
    table->end = start;
    add_entry(table, LABEL_ID, "", label_size);
    for (size_t i = 0; i < module->entry_count; i++)
        add_entry(table, CODE_ID_PREFIX, module->entries[i].target->name,
                  module->entries[i].image.size);
}

struct stream {
    fatbin_sink *sink;
    void *context;
    uint64_t written;
};

static bool put(struct stream *stream, const void *data, size_t size)
{
    stream->written += size;
    return !size || stream->sink(stream->context, data, size);
}

static bool pad(struct stream *stream)
{
    static const uint8_t zeros[ALIGNMENT];
    return put(stream, zeros, align_up(stream->written, ALIGNMENT) - stream->written);
}

bool fatbin_write(const struct fatbin_module *module, size_t number, bool last, fatbin_sink *sink,
                  void *context)
{
    struct label label = {FATBIN_VERSION, last, 0, number};
    size_t name_size = strlen(module->name) + 1, label_size = sizeof label + name_size;
    struct table table;
    fill_table(&table, module, 0, label_size); /* only to learn where the contents can start */
    fill_table(&table, module, table.size, label_size);
    label.checksum = label_checksum((struct span){table.bytes, table.size}, label, module->name);

    struct stream out = {sink, context, 0};
    bool ok = put(&out, table.bytes, table.size) && pad(&out) && put(&out, &label, sizeof label) &&
              put(&out, module->name, name_size);
    for (size_t i = 0; ok && i < module->entry_count; i++)
        ok = pad(&out) && put(&out, module->entries[i].image.data, module->entries[i].image.size);
    return ok && (last || pad(&out));
}
