#include "os/rebind.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct search {
    const char *prefix;
    const struct os_binding *bindings;
    size_t count;
};

static int is_wanted(struct dl_phdr_info *library, size_t size, void *search)
{
    (void)size;
    const char *slash = strrchr(library->dlpi_name, '/'),
               *prefix = ((struct search *)search)->prefix;
    return slash && !strncmp(slash + 1, prefix, strlen(prefix));
}

bool os_library_loaded(const char *prefix)
{
    return dl_iterate_phdr(is_wanted, &(struct search){.prefix = prefix});
}

static const Elf64_Phdr *find_segment(const struct dl_phdr_info *library, Elf64_Word type)
{
    for (int i = 0; i < library->dlpi_phnum; i++)
        if (library->dlpi_phdr[i].p_type == type)
            return &library->dlpi_phdr[i];
    return NULL;
}

/* glibc has already added the load address to the entries that are addresses. */
static uintptr_t dynamic_entry(const struct dl_phdr_info *library, Elf64_Sxword tag)
{
    const Elf64_Phdr *segment = find_segment(library, PT_DYNAMIC);
    for (const Elf64_Dyn *entry = (void *)(library->dlpi_addr + segment->p_vaddr); entry->d_tag;
         entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader has protected the whole pages of the RELRO segment. */
static void write_slot(const struct dl_phdr_info *library, Elf64_Addr offset, void *function)
{
    const Elf64_Phdr *relro = find_segment(library, PT_GNU_RELRO);
    uintptr_t page_size = sysconf(_SC_PAGESIZE), slot = library->dlpi_addr + offset;
    bool protected = relro && offset >= relro->p_vaddr &&
                     offset < ((relro->p_vaddr + relro->p_memsz) & -page_size);
    void *page = (void *)(slot & -page_size);
    if (protected && mprotect(page, page_size, PROT_READ | PROT_WRITE))
        return;
    *(void **)slot = function;
    if (protected)
        mprotect(page, page_size, PROT_READ);
}

static void rebind_table(const struct dl_phdr_info *library, const Elf64_Rela *table, size_t first,
                         size_t bytes, const struct search *search)
{
    const Elf64_Sym *symbols = (void *)dynamic_entry(library, DT_SYMTAB);
    const char *names = (void *)dynamic_entry(library, DT_STRTAB);
    for (size_t i = first; i < bytes / sizeof *table; i++) {
        unsigned type = ELF64_R_TYPE(table[i].r_info);
        if (type != R_X86_64_GLOB_DAT && type != R_X86_64_JUMP_SLOT)
            continue;
        const char *name = names + symbols[ELF64_R_SYM(table[i].r_info)].st_name;
        for (size_t j = 0; j < search->count; j++)
            if (!strcmp(name, search->bindings[j].symbol))
                write_slot(library, table[i].r_offset, search->bindings[j].function);
    }
}

static int rebind_library(struct dl_phdr_info *library, size_t size, void *search)
{
    if (!is_wanted(library, size, search))
        return 0;
    rebind_table(library, (void *)dynamic_entry(library, DT_RELA),
                 dynamic_entry(library, DT_RELACOUNT), dynamic_entry(library, DT_RELASZ), search);
    rebind_table(library, (void *)dynamic_entry(library, DT_JMPREL), 0,
                 dynamic_entry(library, DT_PLTRELSZ), search);
    return 0;
}

void os_rebind(const char *prefix, const struct os_binding *bindings, size_t count)
{
    dl_iterate_phdr(rebind_library, &(struct search){prefix, bindings, count});
}
