/* Writes an image as the shared object that `ld.lld -shared` would make of it.
 *
 * AMD's loader (executable.cpp in ROCr) makes one zeroed allocation from the first PT_LOAD to the
 * end of the last, finds symbols and relocations through the section table, and takes the file to
 * end with that table. */
#include "link/image.h"

enum { DYNAMIC_ENTRIES = 9, MAX_SEGMENTS = 7 };

static const struct {
    const char *name;
    uint32_t type, flags, alignment, entry_size;
    enum section_id link;
} KINDS[SECTION_COUNT] = {
    [SECTION_NOTE] = {".note", SHT_NOTE, SHF_ALLOC, 4, 0, 0},
    [SECTION_DYNSYM] = {".dynsym", SHT_DYNSYM, SHF_ALLOC, 8, sizeof(Elf64_Sym), SECTION_DYNSTR},
    [SECTION_HASH] = {".hash", SHT_HASH, SHF_ALLOC, 4, 4, SECTION_DYNSYM},
    [SECTION_DYNSTR] = {".dynstr", SHT_STRTAB, SHF_ALLOC, 1, 0, 0},
    [SECTION_RELA] = {".rela.dyn", SHT_RELA, SHF_ALLOC, 8, sizeof(Elf64_Rela), SECTION_DYNSYM},
    [SECTION_RODATA] = {".rodata", SHT_PROGBITS, SHF_ALLOC, 1, 0, 0},
    [SECTION_TEXT] = {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 4, 0, 0},
    [SECTION_DYNAMIC] = {".dynamic", SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, 8, sizeof(Elf64_Dyn),
                         SECTION_DYNSTR},
    [SECTION_DATA] = {".data", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, 16, 0, 0},
    [SECTION_BSS] = {".bss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE, 1, 0, 0},
    [SECTION_SYMTAB] = {".symtab", SHT_SYMTAB, 0, 8, sizeof(Elf64_Sym), SECTION_STRTAB},
    [SECTION_SHSTRTAB] = {".shstrtab", SHT_STRTAB, 0, 1, 0, 0},
    [SECTION_STRTAB] = {".strtab", SHT_STRTAB, 0, 1, 0, 0},
};

static uint64_t section_size(const struct section *section)
{
    return section->contents.size + section->zeros;
}

static uint64_t address_of(const struct image *image, struct place place)
{
    return image->sections[place.section].address + place.offset;
}

static void *table(const struct image *image, enum section_id id)
{
    return image->sections[id].contents.data;
}

static void size_tables(struct image *image)
{
    struct section *sections = image->sections;
    size_t dynamic_symbols = 1 + image->globals.count, relocations = 0;
    vec_each (fixup, &image->fixups)
        relocations += fixup->type == RELOC_ABS64;
    buffer_extend(&sections[SECTION_DYNSYM].contents, dynamic_symbols * sizeof(Elf64_Sym));
    buffer_extend(&sections[SECTION_HASH].contents, (2 + 2 * dynamic_symbols) * sizeof(uint32_t));
    buffer_extend(&sections[SECTION_RELA].contents, relocations * sizeof(Elf64_Rela));
    buffer_extend(&sections[SECTION_DYNAMIC].contents, DYNAMIC_ENTRIES * sizeof(Elf64_Dyn));
    buffer_extend(&sections[SECTION_SYMTAB].contents,
                  (dynamic_symbols + image->locals.count) * sizeof(Elf64_Sym));

    /* Starting with .dynstr gives a global's name one offset in both. */
    image_append(image, SECTION_STRTAB, buffer_span(&sections[SECTION_DYNSTR].contents), 1);
    image_append(image, SECTION_STRTAB, buffer_span(&image->local_names), 1);
    for (size_t id = 0; id < SECTION_COUNT; id++)
        buffer_printf(&sections[SECTION_SHSTRTAB].contents, "%s%c", id ? KINDS[id].name : "", 0);
}

void image_lay_out(struct image *image)
{
    size_tables(image);
    uint64_t offset = sizeof(Elf64_Ehdr) + MAX_SEGMENTS * sizeof(Elf64_Phdr), shift = 0;
    uint32_t flags = SHF_ALLOC;
    uint16_t index = 1;
    for (size_t id = 1; id < SECTION_COUNT; id++) {
        struct section *section = &image->sections[id];
        if (!section_size(section))
            continue;
        if (section->alignment < KINDS[id].alignment)
            section->alignment = KINDS[id].alignment;
        if (KINDS[id].flags != flags) /* a new segment gets a page of its own */
            shift += PAGE_BYTES;
        flags = KINDS[id].flags;
        section->index = index++;
        section->offset = align_up(offset, section->alignment);
        section->address = flags ? section->offset + shift : 0;
        offset = section->offset + section->contents.size;
    }
}

static Elf64_Sym elf_symbol(const struct image *image, const struct symbol *symbol, bool global)
{
    uint32_t names = global ? 0 : image->sections[SECTION_DYNSTR].contents.size;
    return (Elf64_Sym){.st_name = names + symbol->name,
                       .st_info = ELF64_ST_INFO(global ? STB_GLOBAL : STB_LOCAL, symbol->type),
                       .st_other = global ? STV_PROTECTED : STV_DEFAULT,
                       .st_shndx = image->sections[symbol->place.section].index,
                       .st_value = address_of(image, symbol->place),
                       .st_size = symbol->size};
}

static void fill_symbols(struct image *image)
{
    Elf64_Sym *all = table(image, SECTION_SYMTAB), *dynamic = table(image, SECTION_DYNSYM);
    vec_each (symbol, &image->locals)
        *++all = elf_symbol(image, symbol, false);
    vec_each (symbol, &image->globals)
        *++all = *++dynamic = elf_symbol(image, symbol, true);
}

/* The System V ABI's function. */
static uint32_t elf_hash(const uint8_t *name)
{
    uint32_t hash = 0;
    for (; *name; name++) {
        hash = (hash << 4) + *name;
        hash ^= (hash >> 24) & 0xf0;
    }
    return hash & 0x0fffffff;
}

static void fill_hash(struct image *image)
{
    uint32_t count = 1 + image->globals.count, *words = table(image, SECTION_HASH);
    uint32_t *buckets = words + 2, *chains = buckets + count;
    const uint8_t *names = table(image, SECTION_DYNSTR);
    words[0] = words[1] = count;
    for (uint32_t i = 1; i < count; i++) {
        uint32_t *bucket = &buckets[elf_hash(names + image->globals.items[i - 1].name) % count];
        chains[i] = *bucket;
        *bucket = i;
    }
}

static void fill_dynamic(struct image *image)
{
    const struct section *sections = image->sections;
    const Elf64_Dyn entries[DYNAMIC_ENTRIES] = {
        {DT_SYMTAB, {sections[SECTION_DYNSYM].address}},
        {DT_SYMENT, {sizeof(Elf64_Sym)}},
        {DT_STRTAB, {sections[SECTION_DYNSTR].address}},
        {DT_STRSZ, {sections[SECTION_DYNSTR].contents.size}},
        {DT_HASH, {sections[SECTION_HASH].address}},
        {DT_RELA, {sections[SECTION_RELA].address}},
        {DT_RELASZ, {sections[SECTION_RELA].contents.size}},
        {DT_RELAENT, {sizeof(Elf64_Rela)}},
    };
    size_t count = sections[SECTION_RELA].index ? 8 : 5;
    memcpy(table(image, SECTION_DYNAMIC), entries, count * sizeof *entries);
}

static void apply_fixups(struct image *image)
{
    Elf64_Rela *relocation = table(image, SECTION_RELA);
    vec_each (fixup, &image->fixups) {
        uint64_t at = address_of(image, fixup->at), to = address_of(image, fixup->to);
        uint64_t value = fixup->type == RELOC_REL32_HI ? (to - at) >> 32 : to - at;
        if (fixup->type == RELOC_ABS64)
            *relocation++ = (Elf64_Rela){at, ELF64_R_INFO(0, RELOC_RELATIVE64), (int64_t)to};
        else
            memcpy(image_bytes(image, fixup->at), &value, fixup->type == RELOC_REL64 ? 8 : 4);
    }
}

static Elf64_Phdr segment(const struct section *section, uint32_t type, uint32_t flags)
{
    return (Elf64_Phdr){type,
                        flags,
                        section->offset,
                        section->address,
                        section->address,
                        section->contents.size,
                        section_size(section),
                        type == PT_LOAD ? PAGE_BYTES : section->alignment};
}

static size_t list_segments(const struct image *image, Elf64_Phdr *segments)
{
    Elf64_Phdr *last = segments + 1;
    *last = (Elf64_Phdr){.p_type = PT_LOAD, .p_flags = PF_R, .p_align = PAGE_BYTES};
    for (size_t id = 1; KINDS[id].flags; id++) {
        const struct section *section = &image->sections[id];
        uint32_t flags = PF_R | (KINDS[id].flags & SHF_WRITE ? PF_W : 0) |
                         (KINDS[id].flags & SHF_EXECINSTR ? PF_X : 0);
        if (!section->index)
            continue;
        if (flags != last->p_flags)
            *++last = segment(section, PT_LOAD, flags);
        last->p_filesz = section->offset + section->contents.size - last->p_offset;
        last->p_memsz = last->p_filesz + section->zeros;
    }
    *++last = segment(&image->sections[SECTION_DYNAMIC], PT_DYNAMIC, PF_R | PF_W);
    *++last = (Elf64_Phdr){.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W};
    *++last = segment(&image->sections[SECTION_NOTE], PT_NOTE, PF_R);
    uint64_t count = last + 1 - segments, start = sizeof(Elf64_Ehdr), size = count * sizeof *last;
    segments[0] = (Elf64_Phdr){PT_PHDR, PF_R, start, start, start, size, size, 8};
    return count;
}

static void write_section_table(const struct image *image, struct buffer *out)
{
    buffer_extend(out, sizeof(Elf64_Shdr));
    uint32_t name = 1;
    for (size_t id = 1; id < SECTION_COUNT; name += strlen(KINDS[id++].name) + 1) {
        const struct section *section = &image->sections[id];
        Elf64_Shdr header = {.sh_name = name,
                             .sh_type = KINDS[id].type,
                             .sh_flags = KINDS[id].flags,
                             .sh_addr = section->address,
                             .sh_offset = section->offset,
                             .sh_size = section_size(section),
                             .sh_link = image->sections[KINDS[id].link].index,
                             .sh_addralign = section->alignment,
                             .sh_entsize = KINDS[id].entry_size};
        if (id == SECTION_SYMTAB || id == SECTION_DYNSYM) /* the first global */
            header.sh_info = 1 + (id == SECTION_SYMTAB ? image->locals.count : 0);
        if (section->index)
            buffer_append(out, &header, sizeof header);
    }
}

static void write_headers(const struct image *image, uint64_t section_table, uint8_t *file)
{
    uint8_t abi = image->target->features & TARGET_GENERIC ? ELF_ABI_V6 : ELF_ABI_V5;
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT,
                    ELF_OSABI_HSA, abi},
        .e_type = ET_DYN,
        .e_machine = EM_AMDGPU,
        .e_version = EV_CURRENT,
        .e_phoff = sizeof header,
        .e_shoff = section_table,
        .e_flags = image->target->elf_flags,
        .e_ehsize = sizeof header,
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_phnum = list_segments(image, (Elf64_Phdr *)(file + sizeof header)),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = image->sections[SECTION_STRTAB].index + 1,
        .e_shstrndx = image->sections[SECTION_SHSTRTAB].index,
    };
    memcpy(file, &header, sizeof header);
}

void image_write(struct image *image, struct buffer *out)
{
    fill_symbols(image);
    fill_hash(image);
    fill_dynamic(image);
    apply_fixups(image);

    const struct section *last = &image->sections[SECTION_STRTAB];
    uint64_t section_table = align_up(last->offset + last->contents.size, 8);
    buffer_extend(out, section_table);
    for (const struct section *section = image->sections; section <= last; section++)
        if (section->contents.size)
            memcpy(out->data + section->offset, section->contents.data, section->contents.size);
    write_section_table(image, out);
    write_headers(image, section_table, out->data);
}
