/* Textures and surfaces. An object's handle is the device address of a struct texture, which
 * libcuda writes and device code reads. Kernels in users' fat binaries depend on this layout. */
#pragma once

#include <stdint.h>

enum texel_kind { TEXEL_UNSIGNED, TEXEL_SIGNED, TEXEL_FLOAT };

/* Numbered as in CUDA. */
enum address_mode { ADDRESS_WRAP, ADDRESS_CLAMP, ADDRESS_MIRROR, ADDRESS_BORDER };

enum texture_flag {
    TEXTURE_NORMALIZED_COORDINATES = 1 << 0,
    TEXTURE_NORMALIZED_VALUES = 1 << 1, /* integers are read as floats in [0, 1] or [-1, 1] */
    TEXTURE_LINEAR_FILTER = 1 << 2,
    TEXTURE_LAYERED = 1 << 3, /* size[2] counts layers */
    TEXTURE_BUFFER = 1 << 4,  /* over linear memory, for tex1Dfetch */
};

struct texture {
    uint64_t texels;
    uint64_t slice_bytes;
    uint32_t row_bytes;
    uint32_t size[3];          /* 1 in a dimension that it lacks */
    uint32_t reported_size[3]; /* for txq and suq */
    uint32_t kind;             /* enum texel_kind */
    uint32_t channels, channel_bytes;
    uint32_t flags;
    uint32_t address_mode[3];
    uint32_t fraction_bits; /* to which a normalized coordinate is cut */
    uint32_t border[4];     /* a texel, with its channels zero-extended */
};
