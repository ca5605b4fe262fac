#include "link/image.h"

void image_init(struct image *image, const struct target *target)
{
    *image = (struct image){.target = target};
    buffer_extend(&image->sections[SECTION_DYNSTR].contents, 1);
    buffer_extend(&image->sections[SECTION_DATA].contents,
                  sizeof(struct imports) + sizeof(uint64_t));
    image_local(image, IMPORTS_SYMBOL,
                (struct symbol){0, STT_OBJECT, IMPORTS_PLACE, sizeof(struct imports)});
}

void image_free(struct image *image)
{
    for (size_t i = 0; i < SECTION_COUNT; i++)
        buffer_free(&image->sections[i].contents);
    buffer_free(&image->local_names);
    free(image->globals.items);
    free(image->locals.items);
    free(image->fixups.items);
}

struct place image_append(struct image *image, enum section_id id, struct span bytes,
                          uint64_t alignment)
{
    struct section *section = &image->sections[id];
    if (alignment > section->alignment)
        section->alignment = alignment;
    buffer_align(&section->contents, alignment ? alignment : 1);
    struct place place = {id, section->contents.size};
    buffer_append(&section->contents, bytes.data, bytes.size);
    return place;
}

static uint32_t add_name(struct buffer *names, const char *name, const char *suffix)
{
    uint32_t offset = names->size;
    buffer_append(names, name, strlen(name));
    buffer_append(names, suffix, strlen(suffix) + 1);
    return offset;
}

void image_global(struct image *image, const char *name, const char *suffix, struct symbol symbol)
{
    symbol.name = add_name(&image->sections[SECTION_DYNSTR].contents, name, suffix);
    vec_push(&image->globals, symbol);
}

void image_local(struct image *image, const char *name, struct symbol symbol)
{
    symbol.name = add_name(&image->local_names, name, "");
    vec_push(&image->locals, symbol);
}

struct place image_note(struct image *image, const char *owner, uint32_t type, struct span contents)
{
    struct buffer *notes = &image->sections[SECTION_NOTE].contents;
    Elf64_Nhdr header = {strlen(owner) + 1, contents.size, type};
    buffer_append(notes, &header, sizeof header);
    buffer_append(notes, owner, header.n_namesz);
    struct place place = image_append(image, SECTION_NOTE, contents, 4);
    buffer_align(notes, 4);
    return place;
}
