/* Fragments in memory: ldmatrix, stmatrix, wmma.load and wmma.store. */
#include "lower/matrix/matrix.h"

#include <string.h>

enum { ROW_BYTES = 16, MAX_LOAD_DISTANCE = 512 };

/* The manual leaves wmma's fragments unspecified. These are an H100's. */
struct tile_place wmma_place(const struct opcode *opcode, enum matrix_role role, unsigned tile)
{
    struct matrix_shape shape = matrix_shape(opcode);
    if (matrix_is_sum(role))
        return shape.m == shape.n ? (struct tile_place){tile % 2, tile / 2}
                                  : (struct tile_place){tile, 0};
    enum word type = matrix_type(opcode, role);
    unsigned depth = type == W_f64 ? 1 : shape.k * type_bits(type) / (8 * ROW_BYTES);
    unsigned height = (role == MATRIX_A ? shape.m : shape.n) / TILE_ROWS;
    tile %= height * depth;
    if (height == 4 || (height == 2 && role == MATRIX_A))
        return (struct tile_place){tile % 2 + tile / (2 * depth) * 2, tile / 2 % depth};
    return (struct tile_place){tile / depth, tile % depth};
}

static struct tile_source rows_by_lane(const struct opcode *opcode)
{
    return (struct tile_source){true,      opcode_has(opcode, W_trans),       2, 4,
                                ROW_BYTES, {{0, 0}, {8, 0}, {16, 0}, {24, 0}}};
}

static struct tile_source strided_rows(const struct opcode *opcode, unsigned registers)
{
    enum matrix_role role = matrix_moved(opcode);
    unsigned element = (type_bits(opcode->types[0]) + 7) / 8;
    /* m8n32 is m32n8 transposed. */
    bool by_columns = role == MATRIX_B || (matrix_is_sum(role) && opcode_has(opcode, W_m8n32k16));
    struct tile_source source = {
        .transposed = opcode_has(opcode, by_columns ? W_row : W_col),
        .element = element,
        .word = matrix_is_sum(role) ? 2 * element
                : element == 8      ? 8
                                    : 4,
    };
    /* A row is aligned to the size of a lane's fragment. */
    source.alignment = 4 * registers < source.word ? source.word : 4 * registers;
    for (unsigned i = 0; i < MAX_FRAGMENT; i++) {
        struct tile_place place = wmma_place(opcode, role, i);
        unsigned row = place.outer * TILE_ROWS, byte = place.inner * 4 * source.word;
        source.starts[i].row = source.transposed ? byte / element : row;
        source.starts[i].byte = source.transposed ? row * element : byte;
    }
    return source;
}

static value stride_in_bytes(struct lowering *l, const struct opcode *opcode, value stride)
{
    if (!stride) {
        struct matrix_shape shape = matrix_shape(opcode);
        enum matrix_role role = matrix_moved(opcode);
        stride = ir_i32(l, opcode_has(opcode, W_row) ? (role == MATRIX_A ? shape.k : shape.n)
                                                     : (role == MATRIX_B ? shape.k : shape.m));
    }
    unsigned bits = type_bits(opcode->types[0]);
    return bits < 8 ? ir_lshri(l, stride, bits == 4 ? 1 : 3) : ir_muli(l, stride, bits / 8);
}

/* Tiles in memory, with the address or addresses that they are found from. */
struct located {
    const struct tile_source *source;
    value address, stride;
};

static struct located locate(struct lowering *l, const struct insn *insn, const value *in,
                             bool stores, struct tile_source *source)
{
    const struct opcode *opcode = insn->opcode;
    const struct operand *address = &insn->operands[!stores];
    if (opcode->op == OP_LDMATRIX || opcode->op == OP_STMATRIX) {
        *source = rows_by_lane(opcode);
        /* A generic address must be in shared memory too, and its low half is the offset there. */
        value base = address->kind == OPERAND_REGISTER ? read_operand(l, address)
                     : address->kind == OPERAND_SYMBOL ? symbol_address(l, address->symbol)
                                                       : ir_i32(l, 0);
        return (struct located){source, ir_addi(l, ir_trunc(l, base, l->i32), address->bits),
                                ir_i32(l, 0)};
    }
    *source = strided_rows(opcode, insn->operands[stores].index);
    return (struct located){source, operand_pointer(l, address, opcode->space),
                            stride_in_bytes(l, opcode, in[2])};
}

static struct located located_by(const struct placeholder *load)
{
    return (struct located){&load->source, LLVMGetOperand(load->call, 0),
                            LLVMGetOperand(load->call, 1)};
}

/* Addresses that differ by a constant can then share one move between lanes. */
static value without_offset(struct lowering *l, value address, uint32_t *offset)
{
    for (uint64_t term; LLVMIsAInstruction(address);) {
        LLVMOpcode opcode = LLVMGetInstructionOpcode(address);
        if (opcode == LLVMAdd && ir_known(LLVMGetOperand(address, 1), &term))
            *offset += term;
        else if ((opcode != LLVMTrunc && opcode != LLVMZExt && opcode != LLVMSExt) ||
                 ir_width(LLVMTypeOf(LLVMGetOperand(address, 0))) < 32)
            break;
        address = LLVMGetOperand(address, 0);
    }
    return ir_trunc(l, address, l->i32);
}

static value strided_pointer(struct lowering *l, struct located at, struct lane_map row,
                             struct lane_map byte)
{
    LLVMTypeRef size = pointer_space(at.address) == AS_SHARED ? l->i32 : l->i64;
    value stride = ir_zext(l, at.stride, size);
    value first = ir_addi(l, ir_muli(l, stride, row.base), byte.base);
    row.base = byte.base = 0;
    value own = ir_add(l, ir_mul(l, ir_zext(l, lane_number(l, row), size), stride),
                       ir_zext(l, lane_number(l, byte), size));
    return ir_offset(l, ir_offset(l, at.address, own), first);
}

/* A row's address in shared memory is `start + offset`. */
struct row_address {
    value start;
    uint32_t offset;
};

/* Lanes for which `second` holds, if there is one, use at[1]. */
static struct row_address read_row_address(struct lowering *l, const struct located *at,
                                           struct lane_map row, value second)
{
    uint32_t offsets[2] = {0};
    value start = lane_read(l, without_offset(l, at[0].address, &offsets[0]), row);
    if (second) {
        value other = lane_read(l, without_offset(l, at[1].address, &offsets[1]), row);
        start = ir_select(l, second, ir_addi(l, other, offsets[1] - offsets[0]), start);
    }
    return (struct row_address){start, offsets[0]};
}

static value pointer_into(struct lowering *l, struct row_address row, struct lane_map byte)
{
    row.offset += byte.base;
    byte.base = 0;
    value address = ir_add(l, row.start, lane_number(l, byte));
    return ir_offset(l, ir_to_pointer(l, address, ir_pointer_type(l, AS_SHARED)),
                     ir_i32(l, row.offset));
}

static value pointer_to(struct lowering *l, const struct located *at, struct lane_map row,
                        struct lane_map byte, value second)
{
    if (at->source->by_lane)
        return pointer_into(l, read_row_address(l, at, row, second), byte);
    value pointer = strided_pointer(l, at[0], row, byte);
    return second ? ir_select(l, second, strided_pointer(l, at[1], row, byte), pointer) : pointer;
}

/* The bytes of a tile's row that a lane moves. Transposed, they are elements in successive rows. */
struct run {
    struct lane_map row, byte; /* in memory */
    unsigned parts, part_size, alignment;
    bool is_interleaved; /* see layouts.c */
};

static struct run run_of(const struct tile_source *source, struct lane_map tile_row,
                         struct lane_map tile_word, unsigned size)
{
    bool transposed = source->transposed;
    struct run run = {.part_size = transposed ? source->element : size};
    run.parts = size / run.part_size;
    run.alignment = run.part_size < source->alignment ? run.part_size : source->alignment;
    for (unsigned bit = 0; bit < LANE_BITS; bit++) {
        int down = tile_row.weights[bit], along = tile_word.weights[bit] * (int)size;
        run.row.weights[bit] = transposed ? along / source->element : down;
        run.byte.weights[bit] = transposed ? down * source->element : along;
    }
    return run;
}

static struct run word_run(const struct tile_source *source, unsigned tile)
{
    struct run run = run_of(source, (struct lane_map){0, {0, 0, 1, 2, 4}},
                            (struct lane_map){0, {1, 2}}, source->word);
    run.row.base = source->starts[tile].row;
    run.byte.base = source->starts[tile].byte;
    return run;
}

static LLVMTypeRef bytes_type(struct lowering *l, unsigned size)
{
    return size > 8 ? LLVMVectorType(l->i32, size / 4) : LLVMIntTypeInContext(l->context, 8 * size);
}

static LLVMTypeRef run_type(struct lowering *l, const struct run *run)
{
    LLVMTypeRef part = bytes_type(l, run->part_size);
    return run->parts == 1 ? part : LLVMVectorType(part, run->parts);
}

static value load_part(struct lowering *l, const struct located *at, const struct run *run,
                       value second)
{
    return ir_load(l, bytes_type(l, run->part_size), pointer_to(l, at, run->row, run->byte, second),
                   run->alignment);
}

/* A quad's lanes all want words of the same four rows, so each fetches one address for all. If k is
 * interleaved, the last two rows are in the next tile, and each half of the warp takes half of a
 * tile's rows. */
static void load_by_quads(struct lowering *l, const struct located *at, struct run run,
                          value second, value *words)
{
    run.row.weights[0] = 2;
    run.row.weights[run.is_interleaved ? 4 : 1] = 4;
    struct row_address own = read_row_address(l, at, run.row, second);
    for (unsigned i = 0; i < 4; i++) {
        struct row_address row = {warp_swizzle(l, own.start, 28, i, 0), own.offset};
        words[i] = ir_load(l, l->i32, pointer_into(l, row, run.byte), run.alignment);
    }
}

/* Two lanes that want neighbouring halves from two rows each load one row's word, and trade. */
static value load_halves(struct lowering *l, const struct located *at, struct run run, value second)
{
    unsigned bit = 0, count = run.parts / 2;
    while (run.byte.weights[bit] != 2)
        bit++;
    run.byte.weights[bit] = 0;
    run.row.weights[bit] = 1;
    run.part_size = run.alignment = 4;
    value words[4];
    if (at->source->by_lane && count == 4 && run.byte.weights[0] && run.byte.weights[1])
        load_by_quads(l, at, run, second, words);
    else
        for (unsigned i = 0; i < count; i++, run.row.base += 2)
            words[i] = load_part(l, at, &run, second);
    lanes_exchange_halves(l, words, count, bit);
    return count == 1 ? words[0] : ir_vector(l, l->i32, words, count);
}

static value load_run(struct lowering *l, const struct located *at, struct run run, value second)
{
    if (run.part_size == 2)
        return load_halves(l, at, run, second);
    value parts[ROW_BYTES];
    for (unsigned i = 0; i < run.parts; i++, run.row.base++)
        parts[i] = load_part(l, at, &run, second);
    return run.parts == 1 ? parts[0] : ir_vector(l, LLVMTypeOf(parts[0]), parts, run.parts);
}

static void store_run(struct lowering *l, struct located at, struct run run, value whole)
{
    whole = ir_as(l, whole, run_type(l, &run));
    for (unsigned i = 0; i < run.parts; i++, run.row.base++)
        ir_store(l, run.parts == 1 ? whole : ir_element(l, whole, i),
                 pointer_to(l, &at, run.row, run.byte, NULL), run.alignment);
}

static bool word_is_two_registers(const struct opcode *opcode)
{
    return opcode_find(opcode, W_c, W_d) && opcode->types[0] != W_f16;
}

void load_tiles(struct lowering *l, const struct placeholder *load, value *words, unsigned count)
{
    struct located at = located_by(load);
    for (unsigned i = 0; i < count; i++)
        if (words[i])
            words[i] = load_run(l, &at, word_run(at.source, i), NULL);
}

/* The lanes run in step, so this only keeps LLVM from moving an access past those of other lanes.
 */
static void order_lanes(struct lowering *l)
{
    ir_call0(l, "llvm.amdgcn.wave.barrier");
}

value lower_matrix_load(struct lowering *l, const struct insn *insn, const value *in)
{
    const struct operand *list = &insn->operands[0];
    struct tile_source source;
    struct located at = locate(l, insn, in, false, &source);
    if (word_is_two_registers(insn->opcode)) {
        for (uint32_t i = 0; i < list->index; i += 2) {
            value pair = ir_as(l, load_run(l, &at, word_run(&source, i / 2), NULL),
                               LLVMVectorType(type_of(l, list->type), 2));
            write_operand(l, &list->items[i], ir_element(l, pair, 0));
            write_operand(l, &list->items[i + 1], ir_element(l, pair, 1));
        }
        return NULL;
    }
    LLVMTypeRef types[MAX_FRAGMENT];
    value words[MAX_FRAGMENT];
    for (uint32_t i = 0; i < list->index; i++)
        types[i] = bytes_type(l, source.word);
    struct placeholder *load = placeholder_add(
        l, opaque_call(l, (value[]){at.address, at.stride}, 2, types, words, list->index));
    load->is_load = true;
    load->source = source;
    for (uint32_t i = 0; i < list->index; i++)
        write_operand(l, &list->items[i], words[i]);
    return NULL;
}

value lower_matrix_store(struct lowering *l, const struct insn *insn, const value *in)
{
    const struct operand *list = &insn->operands[1];
    struct tile_source source;
    struct located at = locate(l, insn, in, true, &source);
    unsigned step = 1 + word_is_two_registers(insn->opcode);
    order_lanes(l);
    for (uint32_t i = 0; i < list->index; i += step) {
        value word = read_operand(l, &list->items[i]);
        store_run(l, at, word_run(&source, i / step),
                  step == 1 ? word : ir_pair(l, word, read_operand(l, &list->items[i + 1])));
    }
    order_lanes(l);
    return NULL;
}

/* Whether the second load follows the first closely, with no change to memory between. */
static bool sees_same_memory(struct lowering *l, value first, value second)
{
    for (unsigned distance = 0; first && distance < MAX_LOAD_DISTANCE; distance++) {
        if (first == second)
            return true;
        if (!has_no_effect(first) && !LLVMIsALoadInst(first) && !placeholder_at(l, first))
            break;
        first = LLVMGetNextInstruction(first);
    }
    return false;
}

/* The later of two loads that can be done as one, or NULL. */
static value common_place(struct lowering *l, const struct placeholder *a,
                          const struct placeholder *b)
{
    if (memcmp(&a->source, &b->source, offsetof(struct tile_source, starts)) != 0 ||
        LLVMTypeOf(located_by(a).address) != LLVMTypeOf(located_by(b).address))
        return NULL;
    return sees_same_memory(l, a->call, b->call)   ? b->call
           : sees_same_memory(l, b->call, a->call) ? a->call
                                                   : NULL;
}

/* The load of the tile that a lane reads, and where that tile starts. */
struct origin {
    const struct placeholder *load;
    int row, byte;
};

static struct origin origin_of(struct lowering *l, const value *tiles, struct lane_map slot,
                               unsigned lane)
{
    for (unsigned bit = 0; bit < LANE_BITS; bit++)
        slot.base += lane >> bit & 1 ? slot.weights[bit] : 0;
    unsigned index;
    const struct placeholder *load = placeholder_giving(l, tiles[slot.base], &index);
    if (!load || !load->is_load)
        return (struct origin){0};
    return (struct origin){load, load->source.starts[index].row, load->source.starts[index].byte};
}

const struct tile_source *tile_source_of(struct lowering *l, value tile)
{
    unsigned index;
    const struct placeholder *load = placeholder_giving(l, tile, &index);
    return load && load->is_load ? &load->source : NULL;
}

value load_rows(struct lowering *l, const value *tiles, struct lane_map slot, struct lane_map row,
                bool is_interleaved)
{
    if (is_interleaved) { /* see load_by_quads */
        slot.weights[1] = slot.weights[4];
        slot.weights[4] = 0;
    }
    struct origin first = origin_of(l, tiles, slot, 0), last = origin_of(l, tiles, slot, ~0U);
    value place = first.load && last.load ? common_place(l, first.load, last.load) : NULL;
    if (!place)
        return NULL;
    struct run run = run_of(&first.load->source, row, (struct lane_map){0}, ROW_BYTES);
    run.is_interleaved = is_interleaved;
    struct origin expected = first;
    value second = NULL;
    LLVMPositionBuilderBefore(l->builder, place);
    for (unsigned bit = 0; bit < LANE_BITS; bit++) {
        struct origin other = origin_of(l, tiles, slot, 1U << bit);
        if (other.load != first.load) {
            if (other.load != last.load || second)
                return NULL;
            second = lane_has_bit(l, bit);
            expected.load = other.load;
        }
        run.row.weights[bit] += other.row - first.row;
        run.byte.weights[bit] += other.byte - first.byte;
        expected.row += other.row - first.row;
        expected.byte += other.byte - first.byte;
    }
    if (expected.load != last.load || expected.row != last.row || expected.byte != last.byte)
        return NULL;
    run.row.base = first.row;
    run.byte.base = first.byte;
    struct located at[] = {located_by(first.load), located_by(last.load)};
    return ir_as(l, load_run(l, at, run, second), bytes_type(l, ROW_BYTES));
}
