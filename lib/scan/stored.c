#include "scan/stored.h"

#include "format/bytes.h"
#include "ptx/ptx.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define CONTAINER_MAGIC "\x50\xed\x55\xba"
#define WRAPPER_MAGIC "\xb1\x43\x62\x46" /* FATBINC_MAGIC in CUDA's fatbinary_section.h */

const char NV_NO_PTX_MESSAGE[] =
    "it holds only NVIDIA machine code, and no PTX to translate; rebuild it with PTX, as in "
    "'nvcc -gencode arch=compute_80,code=compute_80' or CMAKE_CUDA_ARCHITECTURES=80-virtual";

struct container_header {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t payload_size;
};

struct entry_header {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t payload_size;
    uint32_t compressed_size, options_offset;
    uint16_t minor, major;
    uint32_t sm, name_offset, name_size;
    uint64_t flags, reserved, plain_size;
};

struct wrapper {
    uint32_t magic, version;
    const void *container;
};

enum { KIND_PTX = 1 };

enum {
    FLAG_LZ4 = 0x2000,
    FLAG_ZSTD = 0x8000,
    FLAG_ARCH_SPECIFIC = 0x100000,   /* sm_90a */
    FLAG_FAMILY_SPECIFIC = 0x200000, /* sm_100f */
};

static struct stored_ptx utf16(struct span text, enum stored_form form)
{
    return (struct stored_ptx){text, form, text.size / 2, 0};
}

struct stored_ptx stored_from_text(struct span text)
{
    if (span_starts(text, "\xff\xfe"))
        return utf16(span_from(text, 2), STORED_UTF16LE);
    if (span_starts(text, "\xfe\xff"))
        return utf16(span_from(text, 2), STORED_UTF16BE);
    /* Without a BOM: PTX starts with ASCII, so every other byte is zero. */
    const uint8_t *c = text.data;
    if (text.size >= 4 && !c[0] != !c[1] && !c[0] == !c[2] && !c[1] == !c[3])
        return utf16(text, c[0] ? STORED_UTF16LE : STORED_UTF16BE);

    if (span_starts(text, "\xef\xbb\xbf"))
        text = span_from(text, 3);
    while (text.size && text.size <= SCAN_MAX_PTX_BYTES && !text.data[text.size - 1])
        text.size--;
    return (struct stored_ptx){text, STORED_TEXT, text.size, 0};
}

void stored_key(const struct stored_ptx *ptx, uint8_t key[16])
{
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits(ptx->bytes.data, ptx->bytes.size));
    memcpy(key, hash.digest, sizeof hash.digest);
}

/* Higher is better. Specific variants exist for the instructions that we lack, so any plain version
 * that we can run comes first; of the later ones, the earliest has the best chance. */
static int64_t suitability(const struct entry_header *entry)
{
    bool plain = !(entry->flags & (FLAG_ARCH_SPECIFIC | FLAG_FAMILY_SPECIFIC));
    if (entry->sm <= PTX_HIGHEST_SM)
        return entry->sm + plain * PTX_HIGHEST_SM;
    return plain - 2 * (int64_t)entry->sm;
}

static struct stored_ptx stored_from_entry(const struct entry_header *entry, struct span payload)
{
    struct stored_ptx ptx;
    if (entry->flags & (FLAG_LZ4 | FLAG_ZSTD))
        ptx = (struct stored_ptx){span_slice(payload, 0, entry->compressed_size),
                                  entry->flags & FLAG_LZ4 ? STORED_LZ4 : STORED_ZSTD,
                                  entry->plain_size, 0};
    else
        ptx = stored_from_text(payload);
    ptx.sm = entry->sm;
    return ptx;
}

static const char *read_entries(struct span entries, struct nv_container *container)
{
    struct entry_header best = {0};
    struct span best_payload = {0};
    while (entries.size) {
        struct entry_header entry;
        if (!span_read(entries, 0, &entry) || entry.header_size < sizeof entry ||
            !span_holds(entries, entry.header_size, entry.payload_size))
            return "an entry of its NVIDIA fat binary is damaged";
        if (entry.kind == KIND_PTX &&
            (!container->ptx_count++ || suitability(&entry) > suitability(&best))) {
            best = entry;
            best_payload = span_slice(entries, entry.header_size, entry.payload_size);
        }
        container->machine_count += entry.kind != KIND_PTX;
        entries = span_from(entries, entry.header_size + entry.payload_size);
    }
    if (!container->ptx_count)
        return NULL;
    container->ptx = stored_from_entry(&best, best_payload);
    return container->ptx.bytes.data ? NULL : "the PTX in its NVIDIA fat binary is damaged";
}

bool nv_container_starts(struct span bytes)
{
    return span_starts(bytes, CONTAINER_MAGIC);
}

const char *nv_container_read(struct span bytes, struct nv_container *container)
{
    *container = (struct nv_container){0};
    if (!nv_container_starts(bytes))
        return "its NVIDIA fat binary is damaged";
    struct container_header header;
    if (!span_read(bytes, 0, &header) || header.header_size < sizeof header ||
        !span_holds(bytes, header.header_size, header.payload_size))
        return "its NVIDIA fat binary is truncated";
    container->size = header.header_size + header.payload_size;
    return read_entries(span_slice(bytes, header.header_size, header.payload_size), container);
}

struct span nv_container_at(const void *image)
{
    /* strncmp stops at the end of a short string. */
    if (strncmp(image, WRAPPER_MAGIC, strlen(WRAPPER_MAGIC)) == 0)
        image = ((const struct wrapper *)image)->container;
    if (!image || strncmp(image, CONTAINER_MAGIC, strlen(CONTAINER_MAGIC)) != 0)
        return (struct span){0};
    struct container_header header;
    memcpy(&header, image, sizeof header);
    return (struct span){image, header.header_size + header.payload_size};
}
