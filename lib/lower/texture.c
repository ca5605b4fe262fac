/* Textures and surfaces, by their objects' handles. lib/device does the sampling and addressing. */
#include "format/texture.h"
#include "lower/ir.h"

/* What the brackets hold. Each part is an i32, and 0 where the geometry has none. */
struct place {
    value object, coordinates[3], layer;
    unsigned dimensions;
};

static bool read_place(struct lowering *l, const struct insn *insn, const struct operand *list,
                       struct place *place)
{
    enum word geometry = opcode_find(insn->opcode, W_1d, W_a2dms);
    if (geometry > W_a2d) {
        lower_error(l, insn, "cubemaps and multisampled textures are not supported");
        return false;
    }
    bool layered = geometry >= W_a1d;
    value zero = ir_i32(l, 0);
    *place = (struct place){read_operand(l, list->items),
                            {zero, zero, zero},
                            zero,
                            geometry - (layered ? W_a1d : W_1d) + 1};
    for (unsigned i = 0; i < layered + place->dimensions; i++) {
        if (i + 1 >= list->index || type_bits(list->items[i + 1].type) != 32) {
            lower_error(l, insn, "'%s' takes %u coordinates of 32 bits", insn->opcode->text,
                        layered + place->dimensions);
            return false;
        }
        *(layered && !i ? &place->layer : &place->coordinates[i - layered]) =
            ir_bits(l, read_operand(l, &list->items[i + 1]));
    }
    return true;
}

static value read_field(struct lowering *l, value object, size_t offset)
{
    value pointer = ir_to_pointer(l, object, ir_pointer_type(l, AS_CONSTANT));
    return load_invariant(l, l->i32, ir_offset(l, pointer, ir_i64(l, offset)), 4);
}

/* Four bits for each dimension. */
static value read_offsets(struct lowering *l, const struct operand *list, unsigned dimensions)
{
    value packed = ir_i32(l, 0);
    for (unsigned i = 0; list->kind == OPERAND_LIST && i < list->index && i < dimensions; i++)
        packed =
            ir_or(l, packed, ir_shli(l, ir_andi(l, read_operand(l, &list->items[i]), 15), 4 * i));
    return packed;
}

static value sample(struct lowering *l, const struct insn *insn, const struct place *at)
{
    const value *xyz = at->coordinates;
    value offsets = read_offsets(l, &insn->operands[insn->count - 1], at->dimensions);
    if (insn->opcode->op == OP_TLD4) {
        unsigned channel = has(insn, W_r) ? 0 : has(insn, W_g) ? 1 : has(insn, W_b) ? 2 : 3;
        return call_helper(l, "texture_gather", at->object, ir_i32(l, channel), xyz[0], xyz[1],
                           at->layer, offsets);
    }
    if (insn->opcode->types[1] == W_s32)
        return call_helper(l, "texture_fetch", at->object, xyz[0], xyz[1], xyz[2], at->layer,
                           offsets);
    /* The hardware samples 1D as 2D at y = 0, where a border can show. */
    unsigned dimensions = has(insn, W_1d) ? 2 : at->dimensions;
    return call_helper(l, "texture_sample", at->object, ir_i32(l, dimensions), xyz[0], xyz[1],
                       xyz[2], at->layer, offsets);
}

/* Our textures have one level, so a level of detail or a gradient changes nothing. */
value lower_tex(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)in;
    struct place at;
    const struct operand *results = insn->operands;
    value texel = read_place(l, insn, &insn->operands[2], &at)
                      ? sample(l, insn, &at)
                      : LLVMConstNull(LLVMVectorType(l->i32, 4));
    if (results->type == W_f16 || results->type == W_f16x2)
        texel = ir_fcast(l, ir_as(l, texel, LLVMVectorType(l->f32, 4)), LLVMVectorType(l->f16, 4));
    write_packed(l, results, texel);
    write_operand(l, &insn->operands[1], ir_bool(l, true)); /* nothing is sparse */
    return NULL;
}

value lower_texture_query(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)in;
    value object = ir_to_integer(l, operand_pointer(l, &insn->operands[1], W_global), l->i64);
    enum word query = opcode_find(insn->opcode, W_width, W_num_mipmap_levels);
    if (query == W_num_mipmap_levels)
        return ir_i32(l, 1);
    if (query == W_normalized_coords)
        return ir_andi(l, read_field(l, object, offsetof(struct texture, flags)),
                       TEXTURE_NORMALIZED_COORDINATES);
    if (query == W_array_size)
        return read_field(l, object, offsetof(struct texture, size[2]));
    return read_field(
        l, object, offsetof(struct texture, reported_size) + (query - W_width) * sizeof(uint32_t));
}

/* Opens a block that runs if the access lands inside the surface; returns what end_if takes. */
static LLVMBasicBlockRef begin_access(struct lowering *l, const struct insn *insn,
                                      const struct operand *list, value *object, value *pointer)
{
    struct place at;
    value address = *object = ir_i64(l, 0);
    if (read_place(l, insn, list, &at)) {
        unsigned bytes =
            has(insn, W_p) ? 0 : insn->opcode->vector * type_bits(insn->opcode->types[0]) / 8;
        address = call_helper(l, "surface_address", *object = at.object, at.coordinates[0],
                              at.coordinates[1], ir_or(l, at.coordinates[2], at.layer),
                              ir_i32(l, bytes), ir_bool(l, has(insn, W_clamp)));
    }
    if (has(insn, W_trap)) {
        LLVMBasicBlockRef after = begin_if(l, ir_eqi(l, address, 0));
        call_helper_with(l, "fault_trap", NULL, 0);
        end_if(l, after);
    }
    *pointer = ir_to_pointer(l, address, ir_pointer_type(l, AS_GLOBAL));
    return begin_if(l, ir_nei(l, address, 0));
}

static unsigned alignment_of(LLVMTypeRef type)
{
    return ir_width(type) / 8;
}

value lower_suld(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)in;
    value object, pointer;
    LLVMTypeRef type = packed_type(l, insn->operands);
    value result = new_variable(l, type);
    ir_set(l, result, LLVMConstNull(type));
    LLVMBasicBlockRef after = begin_access(l, insn, &insn->operands[1], &object, &pointer);
    value loaded = ir_load(l, type, pointer, alignment_of(type));
    LLVMSetVolatile(loaded, has(insn, W_cg) || has(insn, W_cv));
    ir_set(l, result, loaded);
    end_if(l, after);
    write_packed(l, insn->operands, ir_get(l, result));
    return NULL;
}

value lower_sust(struct lowering *l, const struct insn *insn, const value *in)
{
    (void)in;
    value object, pointer;
    const struct operand *source = &insn->operands[1];
    LLVMBasicBlockRef after = begin_access(l, insn, insn->operands, &object, &pointer);
    if (has(insn, W_p)) {
        value texel = LLVMConstNull(LLVMVectorType(l->i32, 4));
        for (uint32_t i = 0; i < operand_length(source); i++)
            texel = ir_insert(l, texel, i, read_operand(l, operand_item(source, i)));
        call_helper(l, "surface_store", object, ir_to_integer(l, pointer, l->i64), texel);
    } else {
        value stored = read_packed(l, source);
        ir_store(l, stored, pointer, alignment_of(LLVMTypeOf(stored)));
    }
    end_if(l, after);
    return NULL;
}

static void reduce(struct lowering *l, const struct insn *insn, value pointer, value operand,
                   bool is_signed)
{
    LLVMAtomicRMWBinOp operation =
        has(insn, W_add)   ? LLVMAtomicRMWBinOpAdd
        : has(insn, W_and) ? LLVMAtomicRMWBinOpAnd
        : has(insn, W_or)  ? LLVMAtomicRMWBinOpOr
        : has(insn, W_min) ? (is_signed ? LLVMAtomicRMWBinOpMin : LLVMAtomicRMWBinOpUMin)
                           : (is_signed ? LLVMAtomicRMWBinOpMax : LLVMAtomicRMWBinOpUMax);
    LLVMBuildAtomicRMWSyncScope(l->builder, operation, pointer, operand,
                                LLVMAtomicOrderingMonotonic, sync_scope(l, "agent"));
}

/* With .p, the surface's format says whether the numbers are signed. */
value lower_sured(struct lowering *l, const struct insn *insn, const value *in)
{
    value object, pointer;
    LLVMBasicBlockRef after = begin_access(l, insn, insn->operands, &object, &pointer);
    value is_signed =
        has(insn, W_p)
            ? ir_eqi(l, read_field(l, object, offsetof(struct texture, kind)), TEXEL_SIGNED)
            : ir_bool(l, type_is_signed(insn->opcode->types[0]));
    for (int sign = 0; sign < 2; sign++) {
        LLVMBasicBlockRef next = begin_if(l, ir_eqi(l, is_signed, sign));
        reduce(l, insn, pointer, in[1], sign);
        end_if(l, next);
    }
    end_if(l, after);
    return NULL;
}
