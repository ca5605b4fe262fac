#include "store/source.h"

#include "scan/scan.h"

#include <string.h>

struct packed_part {
    uint32_t form, sm;
    uint64_t plain_size, size;
};

struct source_part source_part(struct stored_ptx ptx, const char *name)
{
    struct source_part part = {.ptx = ptx, .name = name};
    if (ptx.plain_size <= SCAN_MAX_PTX_BYTES) /* The rest is refused unread. */
        stored_key(&ptx, part.key.bytes);
    return part;
}

void source_add(struct module_source *source, struct source_part part)
{
    vec_push(&source->parts, part);
    qsort(source->parts.items, source->parts.count, sizeof part, key_compare);
}

struct key source_key(const struct module_source *source)
{
    struct key key = source->parts.items[0].key;
    for (size_t i = 1; i < source->parts.count; i++) {
        struct key both[] = {key, source->parts.items[i].key};
        key = key_of(both, sizeof both);
    }
    return key;
}

void source_pack(const struct module_source *source, struct buffer *out)
{
    vec_each (part, &source->parts) {
        const struct stored_ptx *ptx = &part->ptx;
        struct packed_part head = {ptx->form, ptx->sm, ptx->plain_size, ptx->bytes.size};
        buffer_append(out, &head, sizeof head);
        buffer_append(out, ptx->bytes.data, ptx->bytes.size);
    }
}

bool source_unpack(struct span packed, const char *name, struct module_source *source)
{
    size_t offset = 0;
    do {
        struct packed_part head;
        if (!span_holds(packed, offset, sizeof head))
            return false;
        memcpy(&head, packed.data + offset, sizeof head);
        offset += sizeof head;
        if (!span_holds(packed, offset, head.size) || head.form > STORED_ZSTD)
            return false;
        struct stored_ptx ptx = {.bytes = {packed.data + offset, head.size},
                                 .form = head.form,
                                 .plain_size = head.plain_size,
                                 .sm = head.sm};
        source_add(source, source_part(ptx, name));
        offset += head.size;
    } while (offset < packed.size);
    return true;
}
