/* A code object in the making: what the linker's parts share. */
#pragma once

#include "format/code_object.h"
#include "format/elf_file.h"
#include "link/link.h"
#include "support/memory.h"

/* In file order. Empty ones are left out. */
enum section_id {
    SECTION_NONE,
    SECTION_NOTE,
    SECTION_DYNSYM,
    SECTION_HASH,
    SECTION_DYNSTR,
    SECTION_RELA,
    SECTION_RODATA,
    SECTION_TEXT,
    SECTION_DYNAMIC,
    SECTION_DATA,
    SECTION_BSS,
    SECTION_SYMTAB,
    SECTION_SHSTRTAB,
    SECTION_STRTAB,
    SECTION_COUNT
};

/* From "Relocation Records" in LLVM's AMDGPUUsage. */
enum {
    RELOC_ABS64 = 3,
    RELOC_REL32 = 4,
    RELOC_REL64 = 5,
    RELOC_REL32_LO = 10,
    RELOC_REL32_HI = 11,
    RELOC_RELATIVE64 = 13,
};

enum { PAGE_BYTES = 4096 };

/* An address before the layout is known. */
struct place {
    enum section_id section;
    uint64_t offset;
};

struct section {
    struct buffer contents;
    uint64_t zeros; /* the size of .bss */
    uint64_t alignment;
    uint64_t offset, address; /* these and `index` come from image_lay_out */
    uint16_t index;
};

struct symbol {
    uint32_t name; /* in .dynstr for a global, else in image.local_names */
    uint8_t type;
    struct place place;
    uint64_t size;
};

struct fixup {
    uint32_t type;
    struct place at, to;
};

struct image {
    const struct target *target;
    struct section sections[SECTION_COUNT];
    VEC(struct symbol) globals, locals;
    struct buffer local_names;
    VEC(struct fixup) fixups;
    char reason[160]; /* room for an error that names something */
};

/* .data starts with struct imports and a spare word, for code_object_instantiate. */
static const struct place IMPORTS_PLACE = {SECTION_DATA, 0};

/* image.c */
void image_init(struct image *image, const struct target *target);
void image_free(struct image *image);
struct place image_append(struct image *image, enum section_id id, struct span bytes,
                          uint64_t alignment);
void image_global(struct image *image, const char *name, const char *suffix, struct symbol symbol);
void image_local(struct image *image, const char *name, struct symbol symbol);
/* Appends a note and returns where its contents lie. */
struct place image_note(struct image *image, const char *owner, uint32_t type,
                        struct span contents);

static inline uint8_t *image_bytes(const struct image *image, struct place place)
{
    return image->sections[place.section].contents.data + place.offset;
}

static inline uint64_t image_file_offset(const struct image *image, struct place place)
{
    return image->sections[place.section].offset + place.offset;
}

/* elf_writer.c: after image_lay_out contents may change, but no size. */
void image_lay_out(struct image *image);
void image_write(struct image *image, struct buffer *out);

/* object.c: one of LLVM's objects, once it is in the image. */
struct placed_object {
    struct place code, descriptor;
    uint64_t code_size;
    struct span metadata;
};

/* Returns NULL, or what we cannot link. */
const char *object_place(struct image *image, struct span bytes, struct placed_object *placed);

/* metadata.c: AMD's note. */
#define METADATA_OWNER "AMDGPU"
enum { METADATA_NOTE_TYPE = 32 };

struct linked_kernel {
    struct kernel_usage usage;
    uint32_t max_threads; /* that its code allows */
};

void metadata_begin(struct buffer *note, size_t kernel_count);
bool metadata_add(struct buffer *note, struct span original, const char *name,
                  struct linked_kernel *linked);
void metadata_end(struct buffer *note, const struct target *target);

/* manifest.c: our note. `linked` is parallel to the module's kernels. */
struct place manifest_add(struct image *image, const struct link_job *job,
                          const struct linked_kernel *linked);
void manifest_seal(const struct image *image, struct place manifest, struct place block,
                   struct buffer *file);
