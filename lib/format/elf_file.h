/* Reading 64-bit little-endian ELF files that may be damaged. */
#pragma once

#include "format/bytes.h"

#include <elf.h>

/* From LLVM's AMDGPUUsage. */
enum { ELF_OSABI_HSA = 64, ELF_ABI_V5 = 3, ELF_ABI_V6 = 4 };

struct elf_file {
    struct span bytes;
    Elf64_Ehdr header;
    size_t section_count;
    struct span section_names;
};

struct elf_section {
    Elf64_Shdr header;
    const char *name;  /* empty if it has none */
    struct span bytes; /* data is NULL if they are not in the file */
};

bool elf_starts(struct span bytes);

/* False unless the header and the section table are whole. */
bool elf_open(struct elf_file *file, struct span bytes);

/* An index out of range gives an empty section. */
struct elf_section elf_section(const struct elf_file *file, size_t index);

/* The contents of the first note with this owner and type; data is NULL if there is none. */
struct span elf_note(const struct elf_file *file, const char *owner, uint32_t type);
