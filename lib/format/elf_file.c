#include "format/elf_file.h"

bool elf_starts(struct span bytes)
{
    return span_starts(bytes, ELFMAG "\2\1"); /* ELFCLASS64, ELFDATA2LSB */
}

bool elf_open(struct elf_file *file, struct span bytes)
{
    *file = (struct elf_file){.bytes = bytes};
    const Elf64_Ehdr *header = &file->header;
    if (!elf_starts(bytes) || !span_read(bytes, 0, &file->header))
        return false;
    if (!header->e_shoff)
        return true;

    /* Numbers too large for the file header are in the first section header. */
    Elf64_Shdr first;
    if (header->e_shentsize != sizeof first || !span_read(bytes, header->e_shoff, &first))
        return false;
    uint64_t count = header->e_shnum ? header->e_shnum : first.sh_size;
    if (count > (bytes.size - header->e_shoff) / sizeof first)
        return false;
    file->section_count = count;
    size_t names = header->e_shstrndx == SHN_XINDEX ? first.sh_link : header->e_shstrndx;
    file->section_names = elf_section(file, names).bytes;
    return true;
}

struct elf_section elf_section(const struct elf_file *file, size_t index)
{
    struct elf_section section = {.name = ""};
    if (index >= file->section_count)
        return section;
    span_read(file->bytes, file->header.e_shoff + index * sizeof section.header, &section.header);
    const char *name = span_string(file->section_names, section.header.sh_name);
    if (name)
        section.name = name;
    if (section.header.sh_type != SHT_NOBITS)
        section.bytes = span_slice(file->bytes, section.header.sh_offset, section.header.sh_size);
    return section;
}

static struct span find_note(struct span notes, const char *owner, uint32_t type)
{
    Elf64_Nhdr note;
    for (uint64_t at = 0; span_read(notes, at, &note);) {
        struct span name = span_slice(notes, at + sizeof note, note.n_namesz);
        at += sizeof note + align_up(note.n_namesz, 4);
        if (note.n_type == type && name.size == strlen(owner) + 1 && span_starts(name, owner))
            return span_slice(notes, at, note.n_descsz);
        at += align_up(note.n_descsz, 4);
    }
    return (struct span){0};
}

struct span elf_note(const struct elf_file *file, const char *owner, uint32_t type)
{
    struct span found = {0};
    for (size_t i = 0; i < file->section_count && !found.data; i++) {
        struct elf_section section = elf_section(file, i);
        if (section.header.sh_type == SHT_NOTE)
            found = find_note(section.bytes, owner, type);
    }
    return found;
}
