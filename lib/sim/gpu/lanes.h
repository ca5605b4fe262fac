/* Vector ALU operations as loops over lanes. They see no modifier and no EXEC: vector.c applies
 * those around them. A 64-bit value has its upper half MAX_LANES words on, and a lane mask is
 * spread out to a 0 or 1 in each lane. */
#pragma once

#include "sim/gpu/numeric.h"
#include "sim/gpu/wave.h"

struct lanes {
    const uint32_t *src[4];
    uint32_t *dst, *flag;
    size_t count;
    uint32_t immediate;
    bool ieee;
};

enum {
    SETS_FLAG = 1 << 1,       /* assigns `flag`, which goes to a lane mask */
    READS_VCC = 1 << 2,       /* as `vcc` */
    NO_DENORMALS = 1 << 3,    /* whatever MODE says */
    KEEPS_DENORMALS = 1 << 4, /* in its sources, whatever MODE says */
    IGNORES_ROUNDING = 1 << 5,
    ROUNDS_AS_F64 = 1 << 6,
    SELECTS = 1 << 7,           /* returns a source, on gfx8 even a denormal one */
    PRESERVES_ON_GFX9 = 1 << 8, /* a 16-bit result leaves the other half alone, as on gfx10 */
    DOT = 1 << 9,               /* the sources are packed, the result is not */
    APPROXIMATE = NO_DENORMALS | IGNORES_ROUNDING
};

struct operation {
    const char *names;
    lane_loop *loop, *saturating_loop;
    uint8_t types[4]; /* enum type: the result's, then the sources' */
    unsigned flags;
};

/* Each ends with a row of zeros. */
extern const struct operation integer_operations[], float_operations[];

/* The types of the tables. RAW ones are floats that the operation takes as bits. */
enum { RAW16 = F16, RAW32 = F32, RAW64 = F64 };

#define GET_NONE(row, lane) 0
#define GET_U32(row, lane) ((row)[lane])
#define GET_I32(row, lane) ((int32_t)(row)[lane])
#define GET_U16(row, lane) ((row)[lane] & 0xffff)
#define GET_I16(row, lane) ((int32_t)(int16_t)(row)[lane])
#define GET_U64(row, lane) ((row)[lane] | (uint64_t)(row)[(lane) + MAX_LANES] << 32)
#define GET_I64(row, lane) ((int64_t)GET_U64(row, lane))
#define GET_F16(row, lane) as_f16((row)[lane])
#define GET_F32(row, lane) as_f32((row)[lane])
#define GET_F64(row, lane) as_f64(GET_U64(row, lane))
#define GET_MASK GET_U32
#define GET_F16X2 GET_U32
#define GET_BF16X2 GET_U32
#define GET_RAW16 GET_U16
#define GET_RAW32 GET_U32
#define GET_RAW64 GET_U64

#define BITS_U64(value) ((uint64_t)(value))
#define BITS_U32(value) ((uint32_t)(value))
#define BITS_U16(value) ((uint16_t)(value))
#define BITS_I64 BITS_U64
#define BITS_I32 BITS_U32
#define BITS_I16 BITS_U16
#define BITS_F16 f16_bits
#define BITS_F32 f32_bits
#define BITS_F64 f64_bits
#define BITS_MASK BITS_U32
#define BITS_F16X2 BITS_U32
#define BITS_RAW16 BITS_U16
#define BITS_RAW32 BITS_U32
#define BITS_RAW64 BITS_U64

/* `result` is in terms of the sources a, b and c, and of `lane`, `immediate` and `ieee`. */
#define LANE_LOOP(name, D, A, B, C, flags, result)                             \
    static void name(const struct lanes *shared)                               \
    {                                                                          \
        const struct lanes lanes = *shared;                                    \
        const uint32_t immediate = lanes.immediate;                            \
        const bool ieee = lanes.ieee;                                          \
        each_lane (lane, lanes.count) {                                        \
            const __auto_type a = GET_##A(lanes.src[0], lane);                 \
            const __auto_type b = GET_##B(lanes.src[1], lane);                 \
            const __auto_type c = GET_##C(lanes.src[2], lane);                 \
            const bool vcc = (flags) & READS_VCC && lanes.src[3][lane];        \
            uint32_t flag = 0;                                                 \
            (void)a, (void)b, (void)c, (void)vcc, (void)immediate, (void)ieee; \
            const uint64_t bits = BITS_##D(result);                            \
            lanes.dst[lane] = bits;                                            \
            if (type_bits((enum type)(D)) == 64)                               \
                lanes.dst[lane + MAX_LANES] = bits >> 32;                      \
            if ((flags) & SETS_FLAG)                                           \
                lanes.flag[lane] = flag;                                       \
        }                                                                      \
    }

/* The bit of a comparison's outcomes that applies. */
#define COMPARE(a, b) (immediate >> (((a) == (b)) + 2 * ((a) > (b))) & 1)
