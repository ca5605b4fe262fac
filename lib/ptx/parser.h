/* What the parts of the parser share. */
#pragma once

#include "ptx/lexer.h"
#include "ptx/names.h"

#include <setjmp.h>

/* docs/limits.md lists these. */
enum {
    MAX_NESTING = 256,
    MAX_REGISTERS = 1 << 22,
    MAX_KERNEL_PARAM_BYTES = 32764,
    MAX_INITIALISED_BYTES = 1 << 28,
    MAX_LOCAL_BYTES = 512 << 10,
    MAX_ALIGNMENT = 1 << 20,
    MAX_NUMBERED_NAMES = 1 << 12,
};
#define MAX_VARIABLE_BYTES (1ULL << 36)

/* Owns all that a parse allocates outside the arena, since errors unwind with longjmp. */
struct parser {
    struct ptx_module *module;
    struct source_file *file;
    struct names *names;
    struct arena *arena;
    struct diag *diag;
    struct token token; /* the next one */
    jmp_buf *on_error;
    unsigned nesting;
    unsigned sm; /* from the latest .target, which a body may also have */
    struct buffer scratch;
    VEC(struct operand) operands; /* a stack of unfinished lists */
    VEC(struct symbol *) signature;

    /* Within a body: */
    struct ptx_function *function;
    struct arena numbering; /* of the registers, which is not needed afterwards */
    VEC(struct insn) insns;
    VEC(uint8_t) register_types;
    size_t registers_declared;
    uint32_t variadic_register; /* or 0 */
    VEC(struct label_use {
        struct operand *operand;
        struct name *name;
        const char *at;
    })
    label_uses;
};

/* parser.c */
void parser_start(struct parser *p, struct ptx_module *module, struct source_file *file,
                  const char *text, struct diag *diag);
void parser_finish(struct parser *p);
_Noreturn void parser_fail(struct parser *p, const char *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
_Noreturn void parser_expected(struct parser *p, const char *what);
void parser_expect(struct parser *p, int mark);
void parser_descend(struct parser *p); /* undone by p->nesting-- */
/* The next token's word, if it is a directive. */
enum word parser_word(struct parser *p);
bool parser_accept_word(struct parser *p, enum word word);
bool parser_at_name(const struct parser *p, const char *text);
struct name *parser_identifier(struct parser *p);
/* Makes the name mean the symbol in the current scope. */
void parser_declare(struct parser *p, struct binding *binding, struct symbol *symbol);
/* One of the names that `prefix<N>` stands for. */
struct name *parser_numbered_name(struct parser *p, const struct name *prefix, uint64_t number);
/* The N of a following `<N>`, or 0. */
uint64_t parser_range(struct parser *p);
struct symbol *parser_new_symbol(struct parser *p, enum symbol_kind kind, const struct name *name,
                                 const char *at);
/* .pragma, .file, .loc and .section do not change code. Returns whether one was next. */
bool parser_skip_annotation(struct parser *p);

static inline struct token parser_take(struct parser *p)
{
    struct token token = p->token;
    p->token = lex(token.end);
    return token;
}

static inline bool parser_accept(struct parser *p, int kind)
{
    if (p->token.kind != kind)
        return false;
    parser_take(p);
    return true;
}

/* expression.c */
struct constant {
    enum word type; /* s64, u64, f32 or f64 */
    uint64_t bits;
};

struct constant parse_constant(struct parser *p);
uint64_t parse_integer(struct parser *p);
/* An integer literal alone, where a following `>` or `(` is not part of it. */
uint64_t parse_literal(struct parser *p);
/* Gives the constant's bits as `type`, or returns false if PTX does not allow that. */
bool constant_convert(struct constant constant, enum word type, uint64_t *bits);

/* module.c */
/* What follows `.target`. */
void parse_target(struct parser *p);

/* variable.c */
/* What follows `.attribute`. Returns whether it is .managed. */
bool parse_attribute(struct parser *p);
/* A declaration from its state space to its semicolon. */
void parse_variables(struct parser *p, enum linkage linkage);
struct symbol *parse_parameter(struct parser *p);

/* initialiser.c */
enum { MAX_DIMENSIONS = 8 };
/* dimensions[0] may be 0, and is then set from the number of elements. */
void parse_initialiser(struct parser *p, struct symbol *variable, uint64_t *dimensions,
                       unsigned rank);

/* function.c */
void parse_function(struct parser *p, enum linkage linkage);
struct ptx_function *parse_prototype(struct parser *p);

/* body.c */
bool parse_body(struct ptx_module *module, struct ptx_function *function, struct diag *diag);

/* operand.c */
struct operand parse_operand(struct parser *p);
struct operand register_operand(struct parser *p, struct symbol *symbol, uint32_t number);
/* A new register that holds the address of a variable. */
struct operand address_in_register(struct parser *p, struct operand variable, const char *at);
struct symbol *parse_symbol(struct parser *p, enum symbol_kind kind, const char *what);
void parse_label_use(struct parser *p, struct operand *operand);
/* Moves the operands pushed since `first` into a list. */
struct operand finish_list(struct parser *p, size_t first);

/* instruction.c, call.c */
void parse_instruction(struct parser *p);
const struct opcode *parser_opcode(struct parser *p, struct name *mnemonic, const char *at);
/* Adds an instruction that the text only implies, before the one being read. */
void parser_imply(struct parser *p, const char *mnemonic, const struct operand *operands,
                  const char *at);
void parse_call(struct parser *p, struct insn *insn);

/* check.c */
void check_operand(struct parser *p, const struct insn *insn, struct operand *operand,
                   struct slot slot, const char *at);
void check_instruction(struct parser *p, const struct insn *insn);
void check_matrix(struct parser *p, const struct insn *insn); /* matrix.c */

/* link.c, data.c: these record errors without unwinding. */
void link_files(struct ptx_module *module, struct diag *diag);
void lay_out_data(struct ptx_module *module, struct diag *diag);
