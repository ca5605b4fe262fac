#include "sim/hsa/image.h"

#include "sim/hsa/ranges.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { OSABI_AMDGPU_HSA = 64, ABI_VERSION_4 = 2, ABI_VERSION_6 = 4 };
enum { MACH_MASK = 0xff, XNACK_SHIFT = 8, SRAMECC_SHIFT = 10, GENERIC_VERSION_SHIFT = 24 };
enum { FEATURE_OFF = 2, FEATURE_ON = 3 };
enum { R_ABS32_LO = 1, R_ABS32_HI = 2, R_ABS64 = 3, R_ABS32 = 6, R_RELATIVE64 = 13 };
enum { DESCRIPTOR_SIZE = 64 };

struct loader {
    struct image *image;
    struct span file;
    Elf64_Ehdr header;
};

struct symbol_table {
    struct span entries, names;
};

__attribute__((format(printf, 2, 3))) static hsa_status refuse(hsa_status status,
                                                               const char *format, ...)
{
    struct buffer text = {0};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&text, format, args);
    va_end(args);
    fprintf(stderr, "ptx2gcn-sim: code object refused: %s\n", (const char *)text.data);
    buffer_free(&text);
    return status;
}

static hsa_status damaged(const char *part)
{
    return refuse(HSA_INVALID_CODE_OBJECT, "damaged %s", part);
}

/* Copies out one entry of the table at `offset`, since a file in memory may have any alignment. */
static bool read_entry(struct span bytes, uint64_t offset, uint64_t index, void *entry, size_t size)
{
    if (!span_holds(bytes, offset, (index + 1) * size))
        return false;
    memcpy(entry, bytes.data + offset + index * size, size);
    return true;
}

static bool read_section(const struct loader *loader, unsigned index, Elf64_Shdr *section)
{
    return index < loader->header.e_shnum &&
           read_entry(loader->file, loader->header.e_shoff, index, section, sizeof *section) &&
           (section->sh_type == SHT_NOBITS ||
            span_holds(loader->file, section->sh_offset, section->sh_size));
}

static struct span contents(const struct loader *loader, const Elf64_Shdr *section)
{
    if (section->sh_type == SHT_NOBITS)
        return (struct span){0};
    return (struct span){loader->file.data + section->sh_offset, section->sh_size};
}

static bool read_symbol_table(const struct loader *loader, unsigned index,
                              struct symbol_table *table)
{
    Elf64_Shdr entries, names;
    if (!read_section(loader, index, &entries) || !read_section(loader, entries.sh_link, &names))
        return false;
    *table = (struct symbol_table){contents(loader, &entries), contents(loader, &names)};
    return table->names.size && table->names.data[table->names.size - 1] == 0;
}

static bool read_symbol(const struct symbol_table *table, uint64_t index, Elf64_Sym *symbol)
{
    return read_entry(table->entries, 0, index, symbol, sizeof *symbol) &&
           symbol->st_name < table->names.size;
}

static bool in_image(const struct image *image, uint64_t offset, uint64_t size)
{
    return span_holds((struct span){image->memory, image->size}, offset, size);
}

static hsa_status check_target(const Elf64_Ehdr *header, const struct gpu_model *model)
{
    unsigned flags = header->e_flags, mach = flags & MACH_MASK;
    bool generic = model->generic_mach && mach == model->generic_mach;
    if (!generic && mach != model->elf_mach)
        return refuse(HSA_INCOMPATIBLE_ARGUMENTS, "code for processor 0x%x does not run on %s",
                      mach, model->name);
    if (generic &&
        (header->e_ident[EI_ABIVERSION] < ABI_VERSION_6 || flags >> GENERIC_VERSION_SHIFT == 0))
        return refuse(HSA_INCOMPATIBLE_ARGUMENTS, "%s code has no generic version", model->generic);
    if ((flags >> XNACK_SHIFT & 3) == FEATURE_ON)
        return refuse(HSA_INCOMPATIBLE_ARGUMENTS, "xnack+ code does not run on %s", model->name);
    unsigned sramecc = flags >> SRAMECC_SHIFT & 3;
    if (sramecc == (model->has_sramecc ? FEATURE_OFF : FEATURE_ON))
        return refuse(HSA_INCOMPATIBLE_ARGUMENTS, "sramecc%c code does not run on %s",
                      sramecc == FEATURE_ON ? '+' : '-', model->name);
    return HSA_SUCCESS;
}

static hsa_status check_header(struct loader *loader)
{
    Elf64_Ehdr *header = &loader->header;
    if (!read_entry(loader->file, 0, 0, header, sizeof *header) ||
        memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_ident[EI_OSABI] != OSABI_AMDGPU_HSA || header->e_machine != EM_AMDGPU ||
        header->e_type != ET_DYN)
        return refuse(HSA_INVALID_CODE_OBJECT, "not a linked AMDHSA code object");
    unsigned version = header->e_ident[EI_ABIVERSION];
    if (version < ABI_VERSION_4 || version > ABI_VERSION_6)
        return refuse(HSA_INVALID_CODE_OBJECT, "code object version %u", version + 2);
    return check_target(header, loader->image->agent->card.model);
}

/* As in AMD's loader, the last segment gives the size, and the whole image is writable. */
static hsa_status load_segments(struct loader *loader)
{
    struct image *image = loader->image;
    const Elf64_Ehdr *header = &loader->header;
    Elf64_Phdr segment;
    for (unsigned i = 0; i < header->e_phnum; i++) {
        if (!read_entry(loader->file, header->e_phoff, i, &segment, sizeof segment))
            return damaged("program headers");
        if (segment.p_type == PT_LOAD)
            image->size = align_up(segment.p_vaddr + segment.p_memsz, 4);
    }
    if (!image->size || image->size > AGENT_MEMORY_SIZE)
        return damaged("segments");
    void *memory =
        mmap(NULL, image->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return HSA_OUT_OF_RESOURCES;
    image->memory = memory;
    ranges_add((struct range){memory, image->size, RANGE_CODE, image->agent, .origin = image});

    for (unsigned i = 0; i < header->e_phnum; i++) {
        read_entry(loader->file, header->e_phoff, i, &segment, sizeof segment);
        if (segment.p_type != PT_LOAD)
            continue;
        if (!span_holds(loader->file, segment.p_offset, segment.p_filesz) ||
            !in_image(image, segment.p_vaddr, segment.p_filesz))
            return damaged("segments");
        memcpy(image->memory + segment.p_vaddr, loader->file.data + segment.p_offset,
               segment.p_filesz);
    }
    return HSA_SUCCESS;
}

static hsa_status undefined(const char *name)
{
    return refuse(HSA_VARIABLE_UNDEFINED, "symbol '%s' is undefined", name);
}

static hsa_status add_symbol(struct loader *loader, const Elf64_Sym *entry)
{
    struct image *image = loader->image;
    const char *name = image->names + entry->st_name;
    if (entry->st_shndx == SHN_UNDEF)
        return undefined(name);
    size_t length = strlen(name);
    bool kernel = length > 3 && !strcmp(name + length - 3, ".kd");
    Elf64_Shdr section;
    if (!read_section(loader, entry->st_shndx, &section) ||
        !in_image(image, entry->st_value, kernel ? DESCRIPTOR_SIZE : entry->st_size) ||
        (kernel && entry->st_value % DESCRIPTOR_SIZE))
        return refuse(HSA_INVALID_CODE_OBJECT, "symbol '%s' is misplaced", name);
    vec_push(&image->symbols, (struct symbol){
                                  .name = name,
                                  .kernel = kernel ? xformat("%.*s", (int)length - 3, name) : NULL,
                                  .address = image->memory + entry->st_value,
                                  .size = entry->st_size,
                                  .constant = !(section.sh_flags & SHF_WRITE),
                              });
    return HSA_SUCCESS;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct symbol *)a)->name, ((const struct symbol *)b)->name);
}

static hsa_status sort_symbols(struct image *image)
{
    struct symbol *symbols = image->symbols.items;
    if (symbols)
        qsort(symbols, image->symbols.count, sizeof *symbols, compare_names);
    for (size_t i = 1; i < image->symbols.count; i++)
        if (compare_names(&symbols[i - 1], &symbols[i]) == 0)
            return refuse(HSA_VARIABLE_ALREADY_DEFINED, "symbol '%s' is defined twice",
                          symbols[i].name);
    return HSA_SUCCESS;
}

/* AMD's loader takes the global objects of .symtab, and none from .dynsym. */
static hsa_status load_symbols(struct loader *loader, unsigned section)
{
    struct symbol_table table;
    if (loader->image->names || !read_symbol_table(loader, section, &table))
        return damaged("symbol table");
    loader->image->names = memcpy(xcalloc(table.names.size, 1), table.names.data, table.names.size);
    hsa_status status = HSA_SUCCESS;
    for (size_t i = 0; i < table.entries.size / sizeof(Elf64_Sym) && !status; i++) {
        Elf64_Sym entry;
        if (!read_symbol(&table, i, &entry))
            return damaged("symbol table");
        if (ELF64_ST_TYPE(entry.st_info) == STT_OBJECT && ELF64_ST_BIND(entry.st_info) != STB_LOCAL)
            status = add_symbol(loader, &entry);
    }
    return status ? status : sort_symbols(loader->image);
}

static hsa_status relocate(struct image *image, const struct symbol_table *table,
                           const Elf64_Rela *relocation)
{
    unsigned type = ELF64_R_TYPE(relocation->r_info);
    uint64_t value = (uintptr_t)image->memory + relocation->r_addend;
    if (type != R_RELATIVE64) {
        Elf64_Sym symbol;
        if (!read_symbol(table, ELF64_R_SYM(relocation->r_info), &symbol))
            return damaged("relocation");
        if (symbol.st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol.st_info) == STT_NOTYPE)
            return undefined((const char *)table->names.data + symbol.st_name);
        value += symbol.st_value;
    }
    size_t size = 4;
    if (type == R_ABS64 || type == R_RELATIVE64)
        size = 8;
    else if (type == R_ABS32_HI)
        value >>= 32;
    else if (type != R_ABS32_LO && type != R_ABS32)
        return refuse(HSA_INVALID_CODE_OBJECT, "relocation of type %u", type);
    if (!in_image(image, relocation->r_offset, size))
        return damaged("relocation");
    memcpy(image->memory + relocation->r_offset, &value, size);
    return HSA_SUCCESS;
}

static hsa_status load_relocations(struct loader *loader, const Elf64_Shdr *section)
{
    struct symbol_table table;
    if (!read_symbol_table(loader, section->sh_link, &table))
        return damaged("symbol table");
    struct span entries = contents(loader, section);
    hsa_status status = HSA_SUCCESS;
    Elf64_Rela relocation;
    for (size_t i = 0; !status && read_entry(entries, 0, i, &relocation, sizeof relocation); i++)
        status = relocate(loader->image, &table, &relocation);
    return status;
}

hsa_status image_load(struct image *image, struct agent *agent, struct span file)
{
    *image = (struct image){.agent = agent};
    struct loader loader = {.image = image, .file = file};
    hsa_status status = check_header(&loader);
    if (!status)
        status = load_segments(&loader);
    for (unsigned i = 0; i < loader.header.e_shnum && !status; i++) {
        Elf64_Shdr section;
        if (!read_section(&loader, i, &section))
            status = damaged("section headers");
        else if (section.sh_type == SHT_SYMTAB)
            status = load_symbols(&loader, i);
        else if (section.sh_type == SHT_RELA && section.sh_info == 0) /* others are the linker's */
            status = load_relocations(&loader, &section);
    }
    if (!status && !image->names)
        status = refuse(HSA_INVALID_CODE_OBJECT, "no .symtab, where AMD's loader finds kernels");
    return status;
}

void image_unload(struct image *image)
{
    if (image->memory) {
        system_engine->forget_code(image->agent->gpu, (uintptr_t)image->memory, image->size);
        ranges_remove(image->memory, RANGE_CODE, NULL);
        munmap(image->memory, image->size);
    }
    vec_each (symbol, &image->symbols)
        free(symbol->kernel);
    free(image->symbols.items);
    free(image->names);
    *image = (struct image){0};
}

struct symbol *image_find(const struct image *image, const char *name)
{
    struct symbol key = {.name = name};
    if (!image->symbols.count)
        return NULL;
    return bsearch(&key, image->symbols.items, image->symbols.count, sizeof key, compare_names);
}

const char *image_kernel_at(const struct image *image, uint64_t descriptor)
{
    for (size_t i = 0; i < image->symbols.count; i++) {
        const struct symbol *symbol = &image->symbols.items[i];
        if ((uintptr_t)symbol->address == descriptor && symbol->kernel)
            return symbol->kernel;
    }
    return NULL;
}
