/* The AMD processors that we compile for. */
#pragma once

#include "support/span.h"

/* What lowering may rely on, beyond what the generation implies. */
enum target_feature {
    TARGET_DOT = 1 << 0,     /* v_dot2_f32_f16, v_dot4_u32_u8 and a signed 8-bit dot product */
    TARGET_CDNA1 = 1 << 1,   /* gfx908 and later CDNA: MFMA */
    TARGET_CDNA2 = 1 << 2,   /* gfx90a and later CDNA */
    TARGET_CDNA3 = 1 << 3,   /* gfx942, gfx950 and gfx9-4-generic */
    TARGET_GENERIC = 1 << 4, /* a generic target, which needs code object v6 */
};

struct target {
    const char *name;    /* as LLVM spells it */
    const char *generic; /* the generic target whose code also runs here, or NULL */
    uint8_t generation;  /* 8 to 12 */
    uint32_t elf_flags;  /* e_flags of its code objects, with xnack and sramecc "any" */
    unsigned features;
};

static inline unsigned target_wave_size(const struct target *target)
{
    return target->generation >= 10 ? 32 : 64;
}

/* By processor or generic name, ignoring a suffix such as ":xnack-". NULL if unknown. */
const struct target *target_find(const char *name);

/* By the processor field of a code object's e_flags. NULL if unknown. */
const struct target *target_from_elf_flags(uint32_t elf_flags);

enum { TARGET_COUNT = 38 };
extern const struct target target_table[TARGET_COUNT];

/* How well code for one target suits a device; higher is better. */
enum target_fit { FIT_NONE, FIT_GENERIC, FIT_EXACT };
enum target_fit target_fit(const struct target *code, const struct target *device);
