/* The rules on operands that the forms in ops.def state, and the few that they cannot. */
#include "ptx/parser.h"

struct site {
    struct parser *p;
    const struct insn *insn;
    const char *at;
};

static _Noreturn void reject(struct site site, const char *expected)
{
    parser_fail(site.p, site.at, "'%s' takes %s here", site.insn->opcode->text, expected);
}

/* PTX ISA 9.4: bits go with anything, signed with unsigned, and floats only with themselves. */
static bool register_fits(enum word declared, struct slot slot)
{
    enum word type = slot.type;
    if (declared == type)
        return true;
    if (declared == W_pred || type == W_pred)
        return false;
    bool may_be_wider = slot.flags & SLOT_WIDER && word_infos[type].class != CLASS_OTHER;
    if (may_be_wider ? type_bits(declared) < type_bits(type)
                     : type_bits(declared) != type_bits(type))
        return false;
    if (word_infos[declared].class == CLASS_BITS || word_infos[type].class == CLASS_BITS)
        return true;
    return type_is_integer(declared) && type_is_integer(type);
}

static void check_register(struct site site, const struct operand *operand, struct slot slot)
{
    if (operand->selector_size && !(slot.flags & SLOT_SELECTOR))
        reject(site, "a whole register");
    if (operand->negated && !(slot.flags & SLOT_NEGATABLE))
        reject(site, "no negated operand");
    if (!register_fits(operand->type, slot))
        parser_fail(site.p, site.at, "'%s' takes a .%s here, not a .%s register",
                    site.insn->opcode->text, word_infos[slot.type].spelling,
                    word_infos[operand->type].spelling);
}

static void check_special(struct site site, const struct operand *operand, struct slot slot)
{
    /* Old code reads the thread's coordinates as 16 bits, and %gridid as 32. */
    bool may_be_narrower = operand->index <= SPECIAL_nctaid || operand->index == SPECIAL_gridid;
    if (!(slot.flags & SLOT_SPECIAL))
        reject(site, "no special register");
    slot.flags |= may_be_narrower ? SLOT_WIDER : 0;
    check_register(site, operand, slot);
}

static void check_symbol(struct site site, const struct operand *operand, struct slot slot)
{
    if (!(slot.flags & SLOT_NAME) || !type_is_integer(slot.type))
        reject(site, "a register or a constant");
    const struct symbol *symbol = operand->symbol;
    if (symbol->space == W_global && type_bits(slot.type) != 64)
        reject(site, "no 64-bit address");
    if (symbol->kind == SYMBOL_FUNCTION)
        symbol->definition->function->address_taken = true;
}

static void check_scalar(struct site site, struct operand *operand, struct slot slot)
{
    if (operand->is_address || operand->kind == OPERAND_LIST)
        reject(site, "a single value");
    operand->written = slot.flags & SLOT_WRITTEN;
    if (operand->written && operand->kind != OPERAND_REGISTER && operand->kind != OPERAND_ABSENT)
        reject(site, "a register");
    if (slot.flags & SLOT_CONSTANT && operand->kind != OPERAND_CONSTANT)
        reject(site, "a constant");
    if (!slot.type)
        slot.type = operand->kind == OPERAND_REGISTER ? operand->type
                    : type_is_float(operand->type)    ? W_f32
                                                      : W_u32;
    switch (operand->kind) {
    case OPERAND_ABSENT:
        if (!(slot.flags & SLOT_SINK))
            reject(site, "no sink");
        break;
    case OPERAND_REGISTER: check_register(site, operand, slot); break;
    case OPERAND_SPECIAL: check_special(site, operand, slot); break;
    case OPERAND_SYMBOL: check_symbol(site, operand, slot); break;
    default:
        if (!constant_convert((struct constant){operand->type, operand->bits}, slot.type,
                              &operand->bits))
            parser_fail(site.p, site.at, "'%s' takes a .%s here, which this constant is not",
                        site.insn->opcode->text, word_infos[slot.type].spelling);
    }
    operand->type = slot.type;
}

static void check_list(struct site site, struct operand *list, struct slot slot)
{
    unsigned widths = 0;
    for (uint32_t i = 0; i < list->index; i++) {
        widths |= list->items[i].kind == OPERAND_REGISTER ? type_bits(list->items[i].type) : 0;
        check_scalar(site, &list->items[i], slot);
    }
    if (widths & (widths - 1))
        reject(site, "registers of one size");
    list->type = slot.type;
    list->written = slot.flags & SLOT_WRITTEN;
}

/* mov.b64 d, {a, b} packs, and mov.b64 {a, b}, d unpacks. */
static void check_packed(struct site site, struct operand *list, struct slot slot)
{
    unsigned steps = list->index == 2 ? 1 : list->index == 4 ? 2 : 0;
    if (word_infos[slot.type].class != CLASS_BITS || !steps || slot.type - steps < W_b8)
        reject(site, "a single value, or two or four equal parts of one");
    check_list(site, list,
               (struct slot){slot.flags & SLOT_WRITTEN ? SLOT_WRITTEN | SLOT_SINK : SLOT_SPECIAL,
                             slot.type - steps});
}

static void check_address(struct site site, struct operand *address, struct slot slot)
{
    /* `name[index]` is an address too. */
    address->is_address |=
        address->kind == OPERAND_SYMBOL && *site.at != '[' && site.p->token.text[-1] == ']';
    if (!address->is_address || (address->kind == OPERAND_LIST) != !!(slot.flags & SLOT_LIST))
        reject(site, "an address in brackets");
    if (address->kind == OPERAND_LIST) {
        check_scalar(site, &address->items[0], (struct slot){0, W_u64});
        for (uint32_t i = 1; i < address->index; i++)
            check_scalar(site, &address->items[i], (struct slot){0, slot.type});
    } else if (address->kind == OPERAND_SYMBOL
                   ? address->symbol->kind != SYMBOL_VARIABLE
                   : !type_is_integer(address->type) || type_bits(address->type) > 64) {
        reject(site, "the address of a variable, or an integer");
    }
}

void check_operand(struct parser *p, const struct insn *insn, struct operand *operand,
                   struct slot slot, const char *at)
{
    struct site site = {p, insn, at};
    unsigned length = slot.flags & SLOT_VECTOR ? insn->opcode->vector : 1;
    bool is_list = operand->kind == OPERAND_LIST && !operand->is_address;
    if (slot.flags & SLOT_ADDRESS) {
        check_address(site, operand, slot);
    } else if (slot.flags & SLOT_LIST || length > 1) {
        if (operand->kind == OPERAND_ABSENT && insn->opcode->op == OP_ATOM) { /* one sink for all */
            *operand = (struct operand){.kind = OPERAND_LIST,
                                        .index = length,
                                        .items = arena_new(p->arena, struct operand, length)};
            is_list = true;
        }
        if (!is_list || (length > 1 && operand->index != length))
            reject(site, length > 1 ? "a vector as long as its .v modifier" : "a list in braces");
        check_list(site, operand, slot);
    } else if (is_list && operand->index > 1 && insn->opcode->op == OP_MOV) {
        check_packed(site, operand, slot);
    } else {
        if (is_list && operand->index == 1)
            *operand = operand->items[0];
        check_scalar(site, operand, slot);
    }
}

static void check_spaces(struct site site)
{
    const struct opcode *opcode = site.insn->opcode;
    for (unsigned i = 0; i < site.insn->count; i++) {
        const struct operand *operand = &site.insn->operands[i];
        enum word space = opcode->op == OP_CP_ASYNC ? (i ? W_global : W_shared) : opcode->space;
        bool is_shared =
            opcode->op == OP_LDMATRIX || opcode->op == OP_STMATRIX; /* even if generic */
        if (operand->kind == OPERAND_REGISTER && operand->is_address && !is_shared &&
            type_bits(operand->type) != 64 && (space == W_global || space == W_generic))
            reject(site, "a 64-bit address");
        if (operand->kind == OPERAND_CONSTANT && operand->is_address && space != W_local)
            reject(site, "a constant address only in .local");
        bool is_indexed = operand->kind == OPERAND_REGISTER && operand->symbol;
        if (is_indexed && space == W_generic && operand->symbol->space != W_global)
            reject(site, "a state space, to index this array");
        if (!is_indexed &&
            (operand->kind != OPERAND_SYMBOL || (!operand->is_address && opcode->op != OP_CVTA)))
            continue;
        const struct symbol *variable = operand->symbol;
        bool is_local_param =
            variable->space == W_param && !variable->is_kernel_param && space == W_local;
        if ((space != W_generic || variable->space == W_param) && variable->space != space &&
            !is_local_param)
            parser_fail(site.p, site.at, "'%s' is in .%s, which '%s' does not reach",
                        variable->name, word_infos[variable->space].spelling, opcode->text);
        if (opcode->op == OP_ST && (variable->is_kernel_param || variable->space == W_const))
            parser_fail(site.p, site.at, "'%s' is read-only", variable->name);
    }
}

static void check_barrier(struct site site)
{
    const struct operand *name = &site.insn->operands[site.insn->opcode->op == OP_BAR_RED],
                         *threads = name + 1;
    if (name->kind == OPERAND_CONSTANT && name->bits > 15)
        reject(site, "a barrier from 0 to 15");
    if (threads->kind == OPERAND_CONSTANT && threads->bits % 32)
        reject(site, "a thread count that is a multiple of 32");
}

static void check_cp_async(struct site site)
{
    const struct operand *operands = site.insn->operands;
    uint64_t size = operands[2].bits;
    if (size != 16 && (opcode_has(site.insn->opcode, W_cg) || (size != 4 && size != 8)))
        reject(site, "a size of 16 bytes, or with .ca also 4 or 8");
    if (operands[3].kind != OPERAND_ABSENT && operands[3].type != W_pred &&
        (!type_is_integer(operands[3].type) || type_bits(operands[3].type) != 32))
        reject(site, "a predicate or a 32-bit source size");
}

static void check_alloca(struct site site)
{
    uint64_t alignment = site.insn->operands[2].bits;
    if (alignment & (alignment - 1) || alignment > MAX_ALIGNMENT)
        reject(site, "an alignment that is a power of two");
}

static void check_vmad(struct site site)
{
    const struct operand *in = site.insn->operands;
    bool negates_product = in[1].negated != in[2].negated;
    if (opcode_has(site.insn->opcode, W_po) && (in[1].negated || in[2].negated || in[3].negated))
        reject(site, "no negated operand");
    if (negates_product && in[3].negated)
        reject(site, "a negated product or a negated term, not both");
}

void check_instruction(struct parser *p, const struct insn *insn)
{
    struct site site = {p, insn, insn->at};
    const struct opcode *opcode = insn->opcode;
    if (opcode->vector * type_bits(opcode->types[0]) > 128 && opcode->op <= OP_RED)
        reject(site, "at most 128 bits");
    if ((opcode->op == OP_CVTA || opcode->op == OP_ISSPACEP) && opcode->space == W_param &&
        p->sm < 70)
        parser_fail(p, insn->at, "'%s' needs .target sm_70 or later", opcode->text);
    check_spaces(site);
    if (opcode_is(opcode, BARRIER))
        check_barrier(site);
    else if (opcode_is(opcode, ALIGNED))
        check_matrix(p, insn);
    else if (opcode->op == OP_CP_ASYNC)
        check_cp_async(site);
    else if (opcode->op == OP_VMAD)
        check_vmad(site);
    else if (opcode->op == OP_ALLOCA)
        check_alloca(site);
    else if (opcode->op == OP_MOV && opcode->vector == 1 &&
             insn->operands[0].kind == OPERAND_LIST && insn->operands[1].kind == OPERAND_LIST)
        reject(site, "a list on one side only");
}
