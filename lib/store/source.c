#include "store/source.h"

#include "format/bytes.h"

/* The stored bytes follow, and a NUL. */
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
    struct source_part *place = &source->parts.items[source->parts.count - 1];
    for (; place > source->parts.items && key_compare(place - 1, &part) > 0; place--)
        place[0] = place[-1];
    *place = part;
}

struct key source_key(const struct module_source *source)
{
    struct key key = source->parts.items[0].key;
    for (size_t i = 1; i < source->parts.count; i++)
        key = key_pair(key, source->parts.items[i].key);
    return key;
}

struct span *source_pack(const struct module_source *source, size_t *count)
{
    enum { PIECES = 3 };
    size_t parts = source->parts.count;
    struct span *pieces = xcalloc(parts, PIECES * sizeof *pieces + sizeof(struct packed_part));
    struct packed_part *heads = (struct packed_part *)(pieces + PIECES * parts);
    for (size_t i = 0; i < parts; i++) {
        const struct stored_ptx *ptx = &source->parts.items[i].ptx;
        heads[i] = (struct packed_part){ptx->form, ptx->sm, ptx->plain_size, ptx->bytes.size};
        pieces[PIECES * i] = (struct span){(const uint8_t *)&heads[i], sizeof heads[i]};
        pieces[PIECES * i + 1] = ptx->bytes;
        pieces[PIECES * i + 2] = (struct span){(const uint8_t *)"", 1};
    }
    *count = PIECES * parts;
    return pieces;
}

bool source_move(struct module_source *source, struct span packed)
{
    size_t offset = 0;
    vec_each (part, &source->parts) {
        struct span own = part->ptx.bytes;
        offset += sizeof(struct packed_part);
        if (!span_holds(packed, offset, own.size) ||
            memcmp(packed.data + offset, own.data, own.size) != 0)
            return false;
        offset += own.size + 1;
    }
    offset = 0;
    vec_each (part, &source->parts) {
        part->ptx.bytes.data = packed.data + offset + sizeof(struct packed_part);
        offset += sizeof(struct packed_part) + part->ptx.bytes.size + 1;
    }
    return true;
}

static bool sizes_agree(const struct packed_part *head)
{
    switch (head->form) {
    case STORED_TEXT: return head->plain_size == head->size;
    case STORED_UTF16LE:
    case STORED_UTF16BE: return head->plain_size == head->size / 2;
    default: return head->form == STORED_LZ4 || head->form == STORED_ZSTD;
    }
}

bool source_unpack(struct span packed, const char *name, struct module_source *source)
{
    size_t offset = 0;
    do {
        struct packed_part head;
        if (!span_read(packed, offset, &head))
            return false;
        offset += sizeof head;
        if (head.size >= packed.size - offset || packed.data[offset + head.size] ||
            !sizes_agree(&head))
            return false;
        struct stored_ptx ptx = {.bytes = {packed.data + offset, head.size},
                                 .form = head.form,
                                 .plain_size = head.plain_size,
                                 .sm = head.sm};
        struct source_part part = source_part(ptx, name);
        part.terminated = true;
        source_add(source, part);
        offset += head.size + 1;
    } while (offset < packed.size);
    return true;
}
