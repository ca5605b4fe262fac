#include "target/target.h"

#include <string.h>

/* The fields of e_flags, from "ELF Code Object" in LLVM's AMDGPUUsage. */
enum { MACHINE_MASK = 0xff, XNACK = 0x100, SRAMECC = 0x400, GENERIC_V1 = 1 << 24 };

enum {
    DOT = TARGET_DOT,
    CDNA1 = DOT | TARGET_CDNA1,
    CDNA2 = CDNA1 | TARGET_CDNA2,
    CDNA3 = CDNA2 | TARGET_CDNA3,
};

const struct target target_table[] = {
    {"gfx803", NULL, 8, 0x2a, 0},
    {"gfx900", "gfx9-generic", 9, 0x2c | XNACK, 0},
    {"gfx902", "gfx9-generic", 9, 0x2d | XNACK, 0},
    {"gfx904", "gfx9-generic", 9, 0x2e | XNACK, 0},
    {"gfx906", "gfx9-generic", 9, 0x2f | XNACK | SRAMECC, DOT},
    {"gfx908", NULL, 9, 0x30 | XNACK | SRAMECC, CDNA1},
    {"gfx909", "gfx9-generic", 9, 0x31 | XNACK, 0},
    {"gfx90a", NULL, 9, 0x3f | XNACK | SRAMECC, CDNA2},
    {"gfx90c", "gfx9-generic", 9, 0x32 | XNACK, 0},
    {"gfx942", "gfx9-4-generic", 9, 0x4c | XNACK | SRAMECC, CDNA3},
    {"gfx950", "gfx9-4-generic", 9, 0x4f | XNACK | SRAMECC, CDNA3},
    {"gfx1010", "gfx10-1-generic", 10, 0x33 | XNACK, 0},
    {"gfx1011", "gfx10-1-generic", 10, 0x34 | XNACK, DOT},
    {"gfx1012", "gfx10-1-generic", 10, 0x35 | XNACK, DOT},
    {"gfx1013", "gfx10-1-generic", 10, 0x42 | XNACK, 0},
    {"gfx1030", "gfx10-3-generic", 10, 0x36, DOT},
    {"gfx1031", "gfx10-3-generic", 10, 0x37, DOT},
    {"gfx1032", "gfx10-3-generic", 10, 0x38, DOT},
    {"gfx1033", "gfx10-3-generic", 10, 0x39, DOT},
    {"gfx1034", "gfx10-3-generic", 10, 0x3e, DOT},
    {"gfx1035", "gfx10-3-generic", 10, 0x3d, DOT},
    {"gfx1036", "gfx10-3-generic", 10, 0x45, DOT},
    {"gfx1100", "gfx11-generic", 11, 0x41, DOT},
    {"gfx1101", "gfx11-generic", 11, 0x46, DOT},
    {"gfx1102", "gfx11-generic", 11, 0x47, DOT},
    {"gfx1103", "gfx11-generic", 11, 0x44, DOT},
    {"gfx1150", "gfx11-generic", 11, 0x43, DOT},
    {"gfx1151", "gfx11-generic", 11, 0x4a, DOT},
    {"gfx1152", "gfx11-generic", 11, 0x55, DOT},
    {"gfx1153", "gfx11-generic", 11, 0x58, DOT},
    {"gfx1200", "gfx12-generic", 12, 0x48, DOT},
    {"gfx1201", "gfx12-generic", 12, 0x4e, DOT},
    {"gfx9-generic", NULL, 9, 0x51 | XNACK | GENERIC_V1, TARGET_GENERIC},
    {"gfx9-4-generic", NULL, 9, 0x5f | XNACK | SRAMECC | GENERIC_V1, TARGET_GENERIC | CDNA3},
    {"gfx10-1-generic", NULL, 10, 0x52 | XNACK | GENERIC_V1, TARGET_GENERIC},
    {"gfx10-3-generic", NULL, 10, 0x53 | GENERIC_V1, TARGET_GENERIC | DOT},
    {"gfx11-generic", NULL, 11, 0x54 | GENERIC_V1, TARGET_GENERIC | DOT},
    {"gfx12-generic", NULL, 12, 0x59 | GENERIC_V1, TARGET_GENERIC | DOT},
};

const struct target *target_find(const char *name)
{
    size_t length = strcspn(name, ":");
    for (const struct target *t = target_table; t < target_table + TARGET_COUNT; t++)
        if (strncmp(t->name, name, length) == 0 && !t->name[length])
            return t;
    return NULL;
}

const struct target *target_from_elf_flags(uint32_t elf_flags)
{
    for (const struct target *t = target_table; t < target_table + TARGET_COUNT; t++)
        if (((t->elf_flags ^ elf_flags) & MACHINE_MASK) == 0)
            return t;
    return NULL;
}

enum target_fit target_fit(const struct target *code, const struct target *device)
{
    if (strcmp(code->name, device->name) == 0)
        return FIT_EXACT;
    return device->generic && strcmp(code->name, device->generic) == 0 ? FIT_GENERIC : FIT_NONE;
}
