/* Moves one of LLVM's relocatable objects into the image. */
#include "codegen/codegen.h"
#include "link/image.h"

#include <stdio.h>

static const char DAMAGED[] = "its object is damaged";

struct object {
    struct elf_file elf;
    struct span symbols, names;
    struct place *places; /* by section; SECTION_NONE for those that are not loaded */
};

static const char *place_section(struct image *image, struct object *object, size_t index)
{
    struct elf_section section = elf_section(&object->elf, index);
    const Elf64_Shdr *header = &section.header;
    if (header->sh_type == SHT_SYMTAB) {
        object->symbols = section.bytes;
        object->names = elf_section(&object->elf, header->sh_link).bytes;
    }
    if (!(header->sh_flags & SHF_ALLOC) || header->sh_type == SHT_NOTE || !header->sh_size)
        return NULL;
    /* Kernels that are linked apart would each get their own copy. Tables of addresses are
     * writable only for the loader, which relocates any section. */
    if (header->sh_flags & SHF_WRITE && strncmp(section.name, ".data.rel.ro", 12) != 0)
        return "its object has variables outside the module's data block";
    if (!section.bytes.data || header->sh_addralign > PAGE_BYTES)
        return DAMAGED;
    enum section_id id = header->sh_flags & SHF_EXECINSTR ? SECTION_TEXT : SECTION_RODATA;
    object->places[index] = image_append(image, id, section.bytes, header->sh_addralign);
    return NULL;
}

static struct place place_in(const struct object *object, size_t section, uint64_t offset)
{
    if (section >= object->elf.section_count)
        return (struct place){0};
    return (struct place){object->places[section].section, object->places[section].offset + offset};
}

static const char *symbol_name(const struct object *object, const Elf64_Sym *symbol)
{
    const char *name = span_string(object->names, symbol->st_name);
    return name ? name : "";
}

static struct place resolve(const struct object *object, const Elf64_Sym *symbol)
{
    if (symbol->st_shndx == SHN_UNDEF && strcmp(symbol_name(object, symbol), IMPORTS_SYMBOL) == 0)
        return IMPORTS_PLACE;
    return place_in(object, symbol->st_shndx, symbol->st_value);
}

static const char *add_fixup(struct image *image, const struct object *object,
                             const Elf64_Rela *relocation, size_t section)
{
    Elf64_Sym symbol;
    if (!span_read(object->symbols, ELF64_R_SYM(relocation->r_info) * sizeof symbol, &symbol))
        return DAMAGED;
    struct fixup fixup = {ELF64_R_TYPE(relocation->r_info),
                          place_in(object, section, relocation->r_offset),
                          resolve(object, &symbol)};
    if (!fixup.to.section) {
        snprintf(image->reason, sizeof image->reason, "its object lacks a definition of '%s'",
                 symbol_name(object, &symbol));
        return image->reason;
    }
    bool wide = fixup.type == RELOC_ABS64 || fixup.type == RELOC_REL64;
    if (!wide && fixup.type != RELOC_REL32 && fixup.type != RELOC_REL32_LO &&
        fixup.type != RELOC_REL32_HI)
        return "its object has a relocation that is not relative to the program counter";
    if (!span_holds(elf_section(&object->elf, section).bytes, relocation->r_offset, wide ? 8 : 4))
        return DAMAGED;
    fixup.to.offset += relocation->r_addend;
    vec_push(&image->fixups, fixup);
    return NULL;
}

static const char *add_fixups(struct image *image, const struct object *object, size_t index)
{
    struct elf_section section = elf_section(&object->elf, index);
    size_t patched = section.header.sh_info;
    if (section.header.sh_type != SHT_RELA || !place_in(object, patched, 0).section)
        return NULL;
    const char *error = NULL;
    Elf64_Rela relocation;
    for (size_t at = 0; !error && span_read(section.bytes, at, &relocation);
         at += sizeof relocation)
        error = add_fixup(image, object, &relocation, patched);
    return error;
}

static void add_symbols(struct image *image, const struct object *object,
                        struct placed_object *placed)
{
    Elf64_Sym symbol;
    for (size_t at = 0; span_read(object->symbols, at, &symbol); at += sizeof symbol) {
        struct place place = place_in(object, symbol.st_shndx, symbol.st_value);
        const char *name = symbol_name(object, &symbol);
        uint8_t type = ELF64_ST_TYPE(symbol.st_info);
        if (!place.section || (type != STT_FUNC && type != STT_OBJECT))
            continue;
        if (strcmp(name, UNIT_SYMBOL) == 0) {
            placed->code = place;
            placed->code_size = symbol.st_size;
        } else if (strcmp(name, UNIT_SYMBOL ".kd") == 0) {
            placed->descriptor = place;
        } else {
            image_local(image, name, (struct symbol){0, type, place, symbol.st_size});
        }
    }
}

const char *object_place(struct image *image, struct span bytes, struct placed_object *placed)
{
    struct object object = {0};
    if (!elf_open(&object.elf, bytes) || object.elf.header.e_type != ET_REL)
        return DAMAGED;
    if (target_from_elf_flags(object.elf.header.e_flags) != target_find(image->target->name))
        return "its object is for another target";
    *placed = (struct placed_object){.metadata =
                                         elf_note(&object.elf, METADATA_OWNER, METADATA_NOTE_TYPE)};

    object.places = xcalloc(object.elf.section_count, sizeof *object.places);
    const char *error = NULL;
    for (size_t i = 0; i < object.elf.section_count && !error; i++)
        error = place_section(image, &object, i);
    for (size_t i = 0; i < object.elf.section_count && !error; i++)
        error = add_fixups(image, &object, i);
    add_symbols(image, &object, placed);
    free(object.places);
    if (!error && !(placed->code.section && placed->descriptor.section))
        return "its object has no kernel";
    return error;
}
