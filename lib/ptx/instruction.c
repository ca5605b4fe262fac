/* One instruction: its guard, its mnemonic, and an operand for each slot of its form. */
#include "ptx/parser.h"

#include <string.h>

const struct opcode *parser_opcode(struct parser *p, struct name *mnemonic, const char *at)
{
    if (!mnemonic->opcode) {
        struct opcode opcode;
        p->scratch.size = 0;
        if (!opcode_decode(mnemonic->text, &opcode, &p->scratch))
            parser_fail(p, at, "%s", (char *)p->scratch.data);
        mnemonic->opcode = arena_copy(p->arena, &opcode, sizeof opcode);
    }
    if (mnemonic->opcode->lowest_sm > p->sm)
        parser_fail(p, at, "'%s' needs .target sm_%u or later", mnemonic->text,
                    mnemonic->opcode->lowest_sm);
    return mnemonic->opcode;
}

static struct name *parse_mnemonic(struct parser *p)
{
    if (p->token.kind != TOKEN_NAME)
        parser_expected(p, "an instruction");
    struct token token = parser_take(p);
    if (p->token.kind != TOKEN_DIRECTIVE)
        return names_intern(p->names, token.text, token.end - token.text);
    for (p->scratch.size = 0;; token = parser_take(p)) { /* spaces may part the modifiers */
        buffer_append(&p->scratch, token.text, token.end - token.text);
        if (p->token.kind != TOKEN_DIRECTIVE)
            return names_intern(p->names, (char *)p->scratch.data, p->scratch.size);
    }
}

static void parse_guard(struct parser *p, struct insn *insn)
{
    const char *at = p->token.text;
    struct operand guard = parse_operand(p);
    if (guard.kind != OPERAND_REGISTER || guard.type != W_pred || guard.is_address)
        parser_fail(p, at, "a guard must be a predicate register");
    insn->guard = guard.index;
    insn->guard_negated = guard.negated;
}

static bool is_predicate(const struct operand *operand)
{
    return operand->kind == OPERAND_REGISTER && operand->type == W_pred;
}

/* Returns the last slot that it filled: `bar.red` and `cp.async` leave out one before their last.
 */
static unsigned parse_slot(struct parser *p, struct insn *insn, unsigned i)
{
    const struct slot *slots = insn->opcode->slots;
    const char *at = p->token.text;
    if (slots[i].flags & SLOT_LABEL) {
        if (slots[i].flags & SLOT_LIST)
            insn->operands[i] =
                parse_symbol(p, SYMBOL_BRANCH_TARGETS, "a .branchtargets label")->targets;
        else
            parse_label_use(p, &insn->operands[i]);
        return i;
    }
    struct operand operand = parse_operand(p);
    if (slots[i].flags & SLOT_OPTIONAL && i + 1 < insn->count && p->token.kind != ',' &&
        (slots[i + 1].flags & SLOT_OPTIONAL
             ? !is_predicate(&operand) && type_bits(operand.type) == 64
             : true))
        i++;
    check_operand(p, insn, &operand, slots[i], at);
    insn->operands[i] = operand;
    return i;
}

static void parse_operands(struct parser *p, struct insn *insn)
{
    insn->count = insn->opcode->slot_count;
    insn->operands = arena_new(p->arena, struct operand, insn->count);
    for (unsigned i = 0; i < insn->count; i++) {
        struct slot slot = insn->opcode->slots[i];
        if (slot.flags & SLOT_CARRY)
            insn->operands[i] = (struct operand){.kind = OPERAND_REGISTER,
                                                 .type = W_pred,
                                                 .index = CARRY_REGISTER,
                                                 .written = slot.flags & SLOT_WRITTEN};
        else if (!i || parser_accept(p, slot.flags & SLOT_AFTER_BAR ? '|' : ','))
            i = parse_slot(p, insn, i);
        else if (!(slot.flags & (SLOT_OPTIONAL | SLOT_AFTER_BAR)))
            parser_expected(p, "',' and another operand");
    }
}

void parser_imply(struct parser *p, const char *mnemonic, const struct operand *operands,
                  const char *at)
{
    struct insn insn = {.at = at};
    insn.opcode = parser_opcode(p, names_intern(p->names, mnemonic, strlen(mnemonic)), at);
    insn.count = insn.opcode->slot_count;
    insn.operands = arena_copy(p->arena, operands, insn.count * sizeof *operands);
    for (unsigned i = 0; i < insn.count; i++)
        check_operand(p, &insn, &insn.operands[i], insn.opcode->slots[i], at);
    vec_push(&p->insns, insn);
}

static void read_variadic_as_local(struct parser *p, struct insn *insn)
{
    const struct opcode *opcode = insn->opcode;
    if (opcode->op != OP_LD || opcode->space != W_param ||
        insn->operands[1].kind != OPERAND_REGISTER ||
        insn->operands[1].index != p->variadic_register)
        return;
    struct opcode local = *opcode;
    local.space = W_local;
    local.hash = ~opcode->hash;
    insn->opcode = arena_copy(p->arena, &local, sizeof local);
}

void parse_instruction(struct parser *p)
{
    struct insn insn = {0};
    if (parser_accept(p, '@'))
        parse_guard(p, &insn);
    insn.at = p->token.text;
    insn.opcode = parser_opcode(p, parse_mnemonic(p), insn.at);
    if (insn.opcode->op == OP_CALL)
        parse_call(p, &insn);
    else
        parse_operands(p, &insn);
    if (p->token.kind != ';')
        parser_expected(p, "';'");
    check_instruction(p, &insn);
    read_variadic_as_local(p, &insn);
    parser_take(p);
    vec_push(&p->insns, insn);
}
