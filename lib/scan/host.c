#include "scan/host.h"

#include "format/elf_file.h"
#include "format/fatbin.h"

#define ARCHIVE_MAGIC "!<arch>\n"

/* From Microsoft's "PE Format". */
enum { PE_SIGNATURE_FIELD = 0x3c, COFF_AMD64 = 0x8664, COFF_ARM64 = 0xaa64 };

struct coff_header {
    uint16_t machine, section_count;
    uint32_t time, symbols_offset, symbol_count;
    uint16_t optional_size, characteristics;
};

/* What /bigobj writes in its place. Import stubs share the signature, with an earlier version. */
struct big_coff_header {
    uint16_t zero, signature, version, machine;
    uint32_t unused[9], section_count, symbols_offset, symbol_count;
};

struct coff_section {
    char name[8];
    uint32_t memory_size, address, file_size, file_offset, unused[4];
};

struct coff_layout {
    uint64_t sections, section_count, strings;
};

struct archive_member {
    char name[16], unused[32], size[10], end[2];
};

/* `room` starts as the file's size: sections that overlap could make it hold countless modules. */
static const char *scan_section(const char *name, struct span bytes, size_t *room,
                                struct scan *scan)
{
    /* A PE image keeps only eight characters of a name. */
    bool linked = strcmp(name, ".nv_fatbin") == 0 || strcmp(name, ".nv_fatb") == 0;
    bool relocatable = strcmp(name, "__nv_relfatbin") == 0 || strcmp(name, "__nv_rel") == 0;
    if (!linked && !relocatable)
        return NULL;
    if (bytes.size > *room)
        return "the file is damaged: its sections overlap";
    *room -= bytes.size;
    return bytes.data ? scan_containers(bytes, relocatable, scan) : "the file is truncated";
}

static const char *scan_elf(struct span file, struct scan *scan)
{
    struct elf_file elf;
    if (!elf_open(&elf, file))
        return "the ELF file is truncated or damaged";
    const char *error = NULL;
    size_t room = file.size;
    for (size_t i = 0; i < elf.section_count && !error; i++) {
        struct elf_section section = elf_section(&elf, i);
        if (section.header.sh_type != SHT_NOBITS) /* as in a file of debug information */
            error = scan_section(section.name, section.bytes, &room, scan);
    }
    return error;
}

static bool is_coff_machine(uint16_t machine)
{
    return machine == COFF_AMD64 || machine == COFF_ARM64;
}

static bool find_coff(struct span file, struct coff_layout *layout)
{
    struct big_coff_header big;
    if (span_read(file, 0, &big) && !big.zero && big.signature == 0xffff && big.version == 2 &&
        is_coff_machine(big.machine)) {
        *layout = (struct coff_layout){sizeof big, big.section_count,
                                       big.symbols_offset + UINT64_C(20) * big.symbol_count};
        return true;
    }
    uint64_t start = 0;
    uint32_t signature;
    if (span_starts(file, "MZ") && span_read(file, PE_SIGNATURE_FIELD, &signature) &&
        span_starts(span_from(file, signature), "PE"))
        start = signature + UINT64_C(4);
    struct coff_header header;
    if (!span_read(file, start, &header) ||
        (!start && (!is_coff_machine(header.machine) || header.optional_size)))
        return false;
    *layout =
        (struct coff_layout){start + sizeof header + header.optional_size, header.section_count,
                             header.symbols_offset + UINT64_C(18) * header.symbol_count};
    return true;
}

static const char *scan_coff(struct span file, struct scan *scan)
{
    struct coff_layout layout = {0};
    find_coff(file, &layout);
    const char *error = NULL;
    size_t room = file.size;
    for (size_t i = 0; i < layout.section_count && !error; i++) {
        struct coff_section section;
        if (!span_read(file, layout.sections + i * sizeof section, &section))
            return "the PE file is truncated";
        char short_name[sizeof section.name + 1] = "";
        memcpy(short_name, section.name, sizeof section.name);
        const char *name = short_name;
        if (name[0] == '/')
            name = span_string(file, layout.strings + strtoul(name + 1, NULL, 10));
        if (section.memory_size && section.memory_size < section.file_size)
            section.file_size = section.memory_size;
        if (name)
            error = scan_section(name, span_slice(file, section.file_offset, section.file_size),
                                 &room, scan);
    }
    return error;
}

static const char *scan_object(struct span file, struct scan *scan)
{
    switch (scan_host_kind(file)) {
    case SCAN_ELF: return scan_elf(file, scan);
    case SCAN_PE: return scan_coff(file, scan);
    default: return NULL;
    }
}

/* Symbol and name tables are no objects, though a count at their start may look like one. */
static bool is_archive_table(const struct archive_member *member)
{
    return member->name[0] == '/' && (member->name[1] < '0' || member->name[1] > '9');
}

static const char *scan_archive(struct span file, struct scan *scan)
{
    const char *error = NULL;
    for (uint64_t at = strlen(ARCHIVE_MAGIC); at < file.size && !error;) {
        struct archive_member member;
        if (!span_read(file, at, &member) || memcmp(member.end, "`\n", sizeof member.end) != 0)
            return "the archive is truncated or damaged";
        /* Both numbers end before the header does, at the latest at its last two characters. */
        struct span bytes = span_slice(file, at + sizeof member, strtoull(member.size, NULL, 10));
        if (!bytes.data)
            return "the archive is truncated";
        at = align_up(at + sizeof member + bytes.size, 2);
        if (memcmp(member.name, "#1/", 3) == 0) /* BSD's long names precede the contents */
            bytes = span_from(bytes, strtoull(member.name + 3, NULL, 10));
        if (!is_archive_table(&member))
            error = scan_object(bytes, scan);
    }
    return error;
}

enum scan_kind scan_host_kind(struct span file)
{
    Elf64_Ehdr elf;
    struct coff_layout coff;
    if (elf_starts(file))
        return span_read(file, 0, &elf) && elf.e_machine == EM_CUDA ? SCAN_CUBIN : SCAN_ELF;
    if (span_starts(file, ARCHIVE_MAGIC))
        return SCAN_ARCHIVE;
    return find_coff(file, &coff) ? SCAN_PE : SCAN_OTHER;
}

const char *scan_host_file(struct span file, struct scan *scan)
{
    return scan_host_kind(file) == SCAN_ARCHIVE ? scan_archive(file, scan)
                                                : scan_object(file, scan);
}

static const char *take_container(struct span *bytes, bool relocatable, struct scan *scan)
{
    struct nv_container container;
    const char *error = nv_container_read(*bytes, &container);
    if (error)
        return error;
    if (container.ptx_count)
        vec_push(&scan->modules,
                 (struct scan_module){container.ptx, scan->modules.count, relocatable});
    else if (container.machine_count)
        scan->machine_only++;
    *bytes = span_from(*bytes, container.size);
    return NULL;
}

static const char *take_translated(struct span *bytes, struct scan *scan)
{
    struct fatbin_reader reader = {.file = *bytes, .embedded = true};
    for (struct fatbin_module module; fatbin_next(&reader, &module);)
        ;
    vec_push(&scan->translated, span_slice(*bytes, 0, reader.offset));
    *bytes = span_from(*bytes, reader.offset);
    return reader.error;
}

const char *scan_containers(struct span bytes, bool relocatable, struct scan *scan)
{
    const char *error = NULL;
    while (bytes.size && !error)
        if (!bytes.data[0]) /* the linker's padding */
            bytes = span_from(bytes, 1);
        else if (fatbin_starts(bytes))
            error = take_translated(&bytes, scan);
        else
            error = take_container(&bytes, relocatable, scan);
    return error;
}
