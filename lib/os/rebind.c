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
static void write_slot(const struct dl_phdr_info *library, const Elf64_Rela *place,
                       const Elf64_Sym *symbol, void **function)
{
    (void)symbol;
    Elf64_Addr offset = place->r_offset;
    const Elf64_Phdr *relro = find_segment(library, PT_GNU_RELRO);
    uintptr_t page_size = sysconf(_SC_PAGESIZE), slot = library->dlpi_addr + offset;
    bool protected = relro && offset >= relro->p_vaddr &&
                     offset < ((relro->p_vaddr + relro->p_memsz) & -page_size);
    void *page = (void *)(slot & -page_size);
    if (protected && mprotect(page, page_size, PROT_READ | PROT_WRITE))
        return;
    *(void **)slot = *function;
    if (protected)
        mprotect(page, page_size, PROT_READ);
}

typedef void slot_visitor(const struct dl_phdr_info *library, const Elf64_Rela *slot,
                          const Elf64_Sym *symbol, void **function);

/* Visits the places where the loader has put, or will put, the address of `name`. */
static void each_slot(const struct dl_phdr_info *library, const char *name, slot_visitor *visit,
                      void **function)
{
    const Elf64_Sym *symbols = (void *)dynamic_entry(library, DT_SYMTAB);
    const char *names = (void *)dynamic_entry(library, DT_STRTAB);
    for (int calls = 0; calls < 2; calls++) {
        const Elf64_Rela *table = (void *)dynamic_entry(library, calls ? DT_JMPREL : DT_RELA);
        size_t count = dynamic_entry(library, calls ? DT_PLTRELSZ : DT_RELASZ) / sizeof *table;
        for (size_t i = calls ? 0 : dynamic_entry(library, DT_RELACOUNT); i < count; i++) {
            unsigned type = ELF64_R_TYPE(table[i].r_info);
            const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
            if ((type == R_X86_64_GLOB_DAT || type == R_X86_64_JUMP_SLOT) &&
                !strcmp(names + symbol->st_name, name))
                visit(library, &table[i], symbol, function);
        }
    }
}

static void find_definition(const struct dl_phdr_info *library, const Elf64_Rela *slot,
                            const Elf64_Sym *symbol, void **function)
{
    (void)slot;
    if (symbol->st_shndx != SHN_UNDEF)
        *function = (void *)(library->dlpi_addr + symbol->st_value);
}

static int rebind_library(struct dl_phdr_info *library, size_t size, void *context)
{
    const struct search *search = context;
    for (size_t i = 0; is_wanted(library, size, context) && i < search->count; i++) {
        struct os_binding binding = search->bindings[i];
        if (!binding.function)
            each_slot(library, binding.substitute, find_definition, &binding.function);
        if (binding.function)
            each_slot(library, binding.symbol, write_slot, &binding.function);
    }
    return 0;
}

void os_rebind(const char *prefix, const struct os_binding *bindings, size_t count)
{
    dl_iterate_phdr(rebind_library, &(struct search){prefix, bindings, count});
}
