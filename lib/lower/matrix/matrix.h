/* Matrix instructions (PTX ISA 9.7.14).
 *
 * NVIDIA's fragments are made of tiles of eight rows, in which lane 4g + t holds word t of row g. A
 * word is one register of A or B, with k running along the row, or two neighbouring sums.
 *
 * AMD's matrix units want other layouts, called native here. So loads and products are first
 * lowered to placeholders. Once the routine is in SSA form, each value is made in the layouts that
 * its readers need, and a chain of products converts nothing. */
#pragma once

#include "lower/ir.h"
#include "ptx/matrix.h"

enum { MAX_DEPTH = 4, MAX_FRAGMENT = 8, TILE_ROWS = 8 };

/* A product of 8 or 16 rows by 8 columns. Its operands are the words of A (row tiles fastest), of
 * B, and of C. */
struct product_kind {
    uint16_t a, b, sum;    /* types */
    uint16_t modifier;     /* .satfinite, .and, .xor or a rounding */
    uint16_t height;       /* tiles of rows */
    uint16_t depth;        /* tiles along k */
    uint16_t is_normal;    /* no input can be subnormal */
    uint16_t may_be_alone; /* on MFMA, while the wavefront's other warp waits elsewhere */
};

static inline unsigned sums_of(const struct product_kind *kind)
{
    return kind->height * (kind->sum == W_f16 ? 1U : 2U);
}

static inline bool has_range_of_f32(const struct product_kind *kind)
{
    return kind->a == W_bf16 || kind->a == W_tf32;
}

/* One product, or two that share A and so make one of 16 columns. */
struct product {
    struct product_kind kind;
    unsigned width; /* tiles of columns */
    value a[2 * MAX_DEPTH], b[2][MAX_DEPTH], c[MAX_FRAGMENT];
};

/* A number that is linear in the bits of the lane's index in its wavefront, and in one more: the
 * twisted bit says whether bits 3 and 4 differ. */
enum { WARP_BIT = 5, TWISTED_BIT, LANE_BITS };
struct lane_map {
    int base, weights[LANE_BITS];
};

/* Where a fragment's tiles lie in memory. */
struct tile_source {
    bool by_lane;    /* lane i gives the address of row i; otherwise there is a stride */
    bool transposed; /* a tile's rows are columns in memory */
    uint8_t element, word, alignment; /* bytes */
    struct {
        uint8_t row, byte;
    } starts[MAX_FRAGMENT];
};

/* Stands for a load, whose arguments are the address and stride, or for a product. */
struct placeholder {
    value call;
    bool is_load;
    struct tile_source source;
    struct product_kind kind;
    bool is_guarded, is_native;
    /* Fused products are neighbours, and `place` is the call that comes first. */
    struct placeholder *partner;
    bool is_second; /* holds the last eight columns */
    value place;
};

struct matrices {
    VEC(struct placeholder *) placeholders;
    struct map placeholder_of; /* by call */
    VEC(struct lane_value {
        struct lane_map map;
        value number;
    })
    lane_values;
    struct map exact_kinds; /* by the function that exact_product calls */
    bool has_expansions;    /* of sparse or 8-bit inputs, which products may share */
};

/* placeholder.c */
struct matrices *matrices_of(struct lowering *l);
/* A call that nothing will remove or reorder, and each field of its result. */
value opaque_call(struct lowering *l, const value *arguments, unsigned count,
                  const LLVMTypeRef *types, value *results, unsigned result_count);
struct placeholder *placeholder_add(struct lowering *l, value call);
struct placeholder *placeholder_at(struct lowering *l, value instruction); /* or NULL */
/* The placeholder that gives the word, and as which result; or NULL. */
struct placeholder *placeholder_giving(struct lowering *l, value word, unsigned *index);
/* NULL for those that nothing reads. Returns how many there are. */
unsigned opaque_results(value call, value *results);
/* Erases the call. */
void opaque_replace(struct lowering *l, value call, const value *results);
value without_casts(value word);
bool has_no_effect(value instruction); /* it touches no memory, and is no jump */

/* lanes.c */
/* Elements past the first vector's come from the second. */
value elements(struct lowering *l, value low, value high, unsigned first, unsigned count);
/* warp_swizzle, on each of four words. */
value swizzle_row(struct lowering *l, value row, unsigned keep, unsigned set, unsigned flip);
value lane_number(struct lowering *l, struct lane_map map);
value lane_has_bit(struct lowering *l, unsigned bit);
/* The word of the lane in this warp that the map names. */
value lane_read(struct lowering *l, value word, struct lane_map map);
/* The word of a lane in this half of the warp. */
value lane_of_sixteen(struct lowering *l, value word, unsigned lane);
/* Makes a bit of the lane's index and a bit of the word's index change places. */
void lanes_exchange(struct lowering *l, value *words, unsigned count, unsigned lane_bit,
                    unsigned word_bit);
/* The same, for the bit that picks a half of the word. */
void lanes_exchange_halves(struct lowering *l, value *words, unsigned count, unsigned lane_bit);

/* memory.c */
/* Tile coordinates: along m (n for B), and along k (n for sums). */
struct tile_place {
    unsigned outer, inner;
};
struct tile_place wmma_place(const struct opcode *opcode, enum matrix_role role, unsigned tile);
/* Loads the words in NVIDIA's layout that are not NULL. */
void load_tiles(struct lowering *l, const struct placeholder *load, value *words, unsigned count);
const struct tile_source *tile_source_of(struct lowering *l, value tile); /* NULL unless loaded */
/* Gives lanes whole rows of tiles, as four words. `slot` picks among the four tiles. NULL unless
 * they come straight from memory. */
value load_rows(struct lowering *l, const value *tiles, struct lane_map slot, struct lane_map row,
                bool is_interleaved);

/* outline.c: functions that are written as IR. */
/* Declares the function for a kind of product, unless it exists. */
value outline_find(struct lowering *l, const char *method, const struct product_kind *kind,
                   LLVMTypeRef type);
/* Gives a copy of `l` that writes its body. */
struct lowering outline_begin(struct lowering *l, value function);
void outline_end(struct lowering *inner);
/* Stops or resumes the kernel's flushing of f32, if that could reach the inputs. What is done to
 * the sums stays in between. */
void outline_keep_subnormals(struct lowering *inner, const struct product_kind *kind, bool keeps,
                             value *sums, unsigned count);

/* portable.c */
/* As a float, or as an integer of 32 bits. */
value element_of(struct lowering *l, value word, enum word type, unsigned i);
/* Of the elements of two words. */
value add_products(struct lowering *l, const struct product_kind *kind, value a, value b,
                   value sum);
/* Two sums of a tile from one word of halves, and the reverse. */
void sums_widen(struct lowering *l, value *sums, unsigned count);
void sums_narrow(struct lowering *l, value *sums, unsigned count);
void portable_product(struct lowering *l, const struct product *product, value *results);

/* layouts.c. An input is 16 rows by two tiles along k, with rows fastest; sums are 16 by 16. */
LLVMTypeRef native_type(struct lowering *l, enum matrix_role role, enum word sum);
bool prefers_interleaving(struct lowering *l, const struct product *product);
/* Straight from memory, if the tiles came from there. */
value native_input(struct lowering *l, enum matrix_role role, const value *tiles,
                   bool is_interleaved, value reader);
/* Whether a lane has one value for each of its two rows. */
bool sums_are_by_row(enum word type, const value *words);
value native_sums(struct lowering *l, enum word type, const value *words);
/* `is_repeated` says that the last eight columns are the first again. */
void native_to_sums(struct lowering *l, enum word type, value native, bool is_repeated,
                    value *words);

/* units.c */
enum matrix_unit { UNIT_NONE, WMMA_GFX11, WMMA_GFX12, MFMA };
enum matrix_unit unit_of(const struct lowering *l);
bool native_exists(const struct lowering *l, const struct product_kind *kind);
enum mfma_method {
    MFMA_PLAIN,
    MFMA_ON_F32,  /* at a quarter of the rate */
    MFMA_BY_LANES /* the same result from ordinary instructions */
};
/* With sums of 32 bits. */
value mfma(struct lowering *l, const struct product_kind *kind, value a, value b, value c,
           enum mfma_method method);
/* a and b have an input for each two tiles along k. */
value native_product(struct lowering *l, const struct product_kind *kind, const value *a,
                     const value *b, value c);

/* exact.c */
bool mfma_may_fail(const struct lowering *l, const struct product_kind *kind);
enum { EXACT_SUMS, EXACT_A, EXACT_B }; /* the arguments of its call */
value exact_product(struct lowering *l, const struct product_kind *kind, value a, value b, value c);
/* Lets such calls be skipped where their inputs allow it. This splits the routine's blocks. */
void bypass_exact_products(struct lowering *l);

/* runs.c. A run's inputs and its chains' products are all in registers at once. */
enum { MAX_RUN = 16, MAX_RUN_INPUTS = 10, MAX_CHAINS = 4 };
struct run_of_products {
    const struct product_kind *kind;
    unsigned count, input_count, chain_count;
    value calls[MAX_RUN], inputs[MAX_RUN_INPUTS];
    /* In a chain, each call adds to the result of the one before. */
    uint8_t chain_of[MAX_RUN];
    value ends[MAX_CHAINS];
    bool has_new_rows[MAX_CHAINS]; /* it is the first to use some A */
};
/* NULL unless the instruction is the call of an exact product. */
const struct product_kind *exact_kind(struct lowering *l, value instruction);
/* Leaves the calls at the start of their block, with any arithmetic on their results. What came
 * before moves to a new block, and the builder is left at the end of that. */
void run_gather(struct lowering *l, value first, struct run_of_products *run);

/* pair.c */
void pair_products(struct lowering *l, LLVMBasicBlockRef block);
void read_product(const struct placeholder *first, struct product *product);

/* flow.c: by block, whether it may run for only some lanes of a warp, or for only one of a
 * wavefront's two warps while the other lives on. */
const bool *find_split_blocks(const struct routine *routine, bool across_warps,
                              struct arena *arena);
