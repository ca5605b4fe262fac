/* Decoded instructions. */
#pragma once

#include "sim/gpu/gpu.h"

enum { MAX_LANES = 64 };

/* The first gpu_model.version of each family. */
enum {
    GFX9 = 0x900,
    GFX908 = 0x908,
    GFX90A = 0x90a,
    GFX942 = 0x942,
    GFX950 = 0x950,
    GFX10 = 0xa00,
    GFX11 = 0xb00,
    GFX12 = 0xc00
};

/* CDNA 2 and later, where VGPRs and AGPRs share one file. */
static inline bool has_unified_registers(unsigned version)
{
    return version == GFX90A || (version >= GFX942 && version < GFX10);
}

/* Scalar registers, after the numbered ones. */
enum {
    REG_VCC = 106,
    REG_TTMP = 108,
    REG_M0 = 124,
    REG_EXEC = 126,
    REG_SINK = 128, /* what is written to `null` */
    REG_FLAT_SCRATCH = 130,
    REG_XNACK_MASK = 132,
    REG_SCC = 134,
    SCALAR_REGS = 136
};

/* Vector registers, around the VGPRs. */
enum { REG_SPARE = -1, REG_AGPR = 256 };

enum operand_kind { ABSENT, CONSTANT, SCALAR, VECTOR };

/* How a constant was written, which with the operand's type decides its bits. */
enum notation { AS_BITS, LITERAL, REAL };

enum type { NONE, MASK, U16, I16, F16, U32, I32, F32, F16X2, BF16X2, U64, I64, F64 };

static inline unsigned type_bits(enum type type)
{
    return type >= U64 ? 64 : type >= U16 && type <= F16 ? 16 : 32;
}

/* What a result narrower than its register does to the other bits. */
enum fill { FILL_ZERO, FILL_SIGN, FILL_PRESERVE };

struct operand {
    uint64_t value;
    int16_t reg;
    uint8_t kind, count;   /* enum operand_kind; the number of registers */
    uint8_t type;          /* enum type */
    uint8_t notation;      /* enum notation */
    uint8_t shift, bits;   /* the field of the register that is meant, or 0 bits for all */
    uint8_t fill;          /* enum fill, for that field */
    uint8_t denormal_mode; /* denormals are flushed unless MODE has these bits; see FLUSH_ALWAYS */
    uint8_t halves;        /* of a pair: op_sel, and the inverse of op_sel_hi above it */
    bool negate, negate_low, absolute;
    bool widen; /* an f16 source of an f32 operation */
    bool plain; /* it has no modifier */
};

enum { FLUSH_ALWAYS = 1 };

struct wave;
struct inst;
struct lanes;

typedef void inst_handler(struct wave *wave, const struct inst *inst);
typedef void lane_loop(const struct lanes *lanes);

enum { NO_LANE = 0xff };

struct vector_form {
    lane_loop *loop;
    uint8_t sources;
    uint8_t rounding_mode; /* the bits of MODE that round the result */
    int8_t scale;          /* omod, as a power of two */
    bool clamp, writes_exec;
    bool has_dpp, zero_invalid, fetch_inactive;
    uint64_t enabled;        /* DPP's row and bank masks */
    uint8_t from[MAX_LANES]; /* DPP's source for each lane */
};

enum space { SPACE_FLAT, SPACE_GLOBAL, SPACE_SCRATCH, SPACE_BUFFER, SPACE_LDS };

struct memory_form {
    int32_t offsets[2];
    uint8_t parts; /* 2 for LDS instructions with two addresses */
    uint8_t space; /* enum space */
    uint8_t size;  /* in bytes, of one part */
    uint8_t atomic, type;
    bool is_signed, writes, is_float_atomic;
};

struct matrix_form {
    uint8_t size, depth, blocks; /* `blocks` products of size x depth by depth x size */
    uint8_t a_format, b_format, c_format;
    uint8_t passes;
    uint8_t cbsz, abid, blgp;
    bool high_half, clamp;
};

/* Bits of inst.touches and wave.watched. The rest are a hash of registers. */
#define WATCH_THIS_INST (UINT64_C(1) << 62) /* set in every wavefront */
#define WATCH_THIS_WAVE (UINT64_C(1) << 63) /* set in every instruction */

/* Dual and packed instructions decode to several of these. */
struct inst {
    inst_handler *run;
    uint64_t touches; /* where this meets wave.watched, the instruction is checked first */
    uint64_t loads;   /* the hash of the registers that arrive late */
    uint32_t immediate;
    uint16_t offset;     /* from the start of the block */
    uint8_t class;       /* enum gpu_class */
    uint8_t wait_states; /* how many it provides */
    uint8_t hazard;      /* enum hazard_role */
    bool ends_block;
    struct operand dst, src[4], flag; /* `flag` is a second result, mostly a lane mask */
    struct memory_form memory;
    struct matrix_form matrix;
    struct vector_form vector;
};

enum hazard_role {
    ROLE_NONE,
    ROLE_DPP,
    ROLE_DOT,
    ROLE_TRANSCENDENTAL,
    ROLE_MFMA,
    ROLE_SETREG,
    ROLE_GETREG,
    ROLE_DENORM_MODE
};

struct register_counts {
    uint16_t sgprs, vgprs, agprs;
};

/* Instructions that run from first to last. */
struct block {
    uint64_t address, end;
    struct block *next; /* in its hash bucket */
    struct register_counts needs;
    uint16_t class_counts[GPU_CLASS_COUNT];
    uint32_t count;
    struct inst insts[];
};

static inline bool operands_overlap(const struct operand *a, const struct operand *b)
{
    return a->kind >= SCALAR && a->kind == b->kind && a->reg < b->reg + b->count &&
           b->reg < a->reg + a->count;
}

/* As operands_overlap, but separate fields of one register do not count. */
static inline bool fields_overlap(const struct operand *a, const struct operand *b)
{
    return operands_overlap(a, b) &&
           (!a->bits || !b->bits ||
            (a->shift < b->shift + b->bits && b->shift < a->shift + a->bits));
}
