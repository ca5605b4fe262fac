/* Parsed and checked PTX. Names are resolved, and every operand has the type that it is used as. */
#pragma once

#include "ptx/opcode.h"
#include "ptx/ptx.h"
#include "support/arena.h"
#include "support/memory.h"

/* clang-format off */
enum special {
#define SPECIAL(name, bits, is_vector) SPECIAL_##name,
#include "ptx/specials.def"
};
/* clang-format on */

enum operand_kind {
    OPERAND_ABSENT,   /* an optional operand that was left out, or the sink `_` */
    OPERAND_REGISTER, /* index; `bits` holds an offset or a selector, `symbol` an indexed array */
    OPERAND_CONSTANT, /* bits */
    OPERAND_SYMBOL,   /* the address of `symbol`, plus `bits` */
    OPERAND_SPECIAL,  /* index is an enum special, `bits` its component or number */
    OPERAND_LABEL,    /* index of the instruction that it marks */
    OPERAND_LIST,     /* `index` operands at `items` */
};

struct operand {
    uint8_t kind;
    uint8_t type; /* enum word */
    bool written : 1, negated : 1, is_address : 1;
    uint8_t selector_size; /* video instructions: 8 for .b3210, 16 for .h10, 0 for neither */
    uint32_t index;
    uint64_t bits;
    union {
        struct symbol *symbol;
        struct operand *items;
    };
};

/* A selector's digits lie in `bits`, four bits each and the last one lowest, under their count. */
enum { SELECTOR_COUNT_SHIFT = 16 };

/* A call's operands. The lists hold registers, constants and .param variables. */
enum { CALL_RESULTS, CALL_CALLEE, CALL_ARGUMENTS, CALL_OPERANDS };

enum { NO_GUARD = 0, CARRY_REGISTER = 1, FIRST_REGISTER = 2 };

struct insn {
    const struct opcode *opcode;
    struct operand *operands; /* one for each slot of the form */
    const char *at;           /* in the source text */
    uint32_t guard;           /* a predicate register, or NO_GUARD */
    bool guard_negated;
    uint8_t count;
};

struct body {
    struct insn *insns; /* ends in an unguarded `ret` */
    uint32_t insn_count;
    uint8_t *register_types; /* enum word; registers are numbered in order of first use */
    uint32_t register_count;
};

enum symbol_kind {
    SYMBOL_VARIABLE,
    SYMBOL_FUNCTION,
    SYMBOL_REGISTER,
    SYMBOL_SPECIAL,
    SYMBOL_LABEL,
    SYMBOL_BRANCH_TARGETS,
    SYMBOL_CALL_TARGETS, /* .calltargets or .callprototype */
};

enum linkage { LINKAGE_INTERNAL, LINKAGE_EXTERN, LINKAGE_WEAK, LINKAGE_VISIBLE };

/* A field of an initialiser that holds `size` bytes of an address, from bit `shift` on. */
struct address_field {
    struct address_field *next;
    struct symbol *symbol;
    const char *at;
    uint64_t offset, addend;
    uint8_t size, shift;
    bool generic;
};

struct symbol {
    enum symbol_kind kind;
    enum linkage linkage;
    const char *name, *at;
    struct symbol *definition; /* itself, unless it is an alias or is defined elsewhere */

    enum word space, type;
    uint8_t vector;
    bool managed, is_kernel_param, in_function;
    bool is_variadic; /* a parameter without a size: a register with the arguments' local address */
    uint32_t alignment;
    uint64_t size;
    uint64_t offset; /* in the data block, or among the kernel's parameters */
    struct span initial;
    struct address_field *fields;

    uint32_t index;      /* of a special register or a label's instruction; a range's length */
    uint32_t *registers; /* the number of each register declared; 0 until it is used */
    struct operand targets;
    struct ptx_function *function;
};

enum builtin { BUILTIN_NONE, BUILTIN_VPRINTF, BUILTIN_ASSERTFAIL, BUILTIN_MALLOC, BUILTIN_FREE };

struct ptx_function {
    struct symbol *symbol;
    struct source_file *file;
    bool is_kernel, address_taken, defines_data, reads_warp_size;
    bool reached; /* by some unit, which has reported its errors */
    enum builtin builtin;
    uint32_t number; /* within the module */
    uint32_t max_threads, required_block[3];
    bool is_tuned; /* it says how many threads or registers it has */

    /* Results, then parameters: as declared, and as operands once the body is parsed. */
    struct symbol **signature;
    struct operand *formals;
    uint32_t result_count, param_count;

    const char *text; /* the body's opening brace, or NULL for a declaration */
    enum { BODY_UNREAD, BODY_VALID, BODY_INVALID } state;
    struct body body;
    const char *errors; /* of an invalid body */
};

struct source_file {
    struct source source;
    struct names *names;
    unsigned sm, isa_version;
};

struct ptx_module {
    struct arena arena;
    struct source_file *files;
    size_t file_count;
    VEC(struct symbol *) symbols; /* at module scope */
    VEC(struct ptx_function *) functions, kernels;
    VEC(const char *) unresolved, exported;
    const struct address_field *unresolved_field; /* in an initialiser */
    uint64_t const_size;                          /* .const variables open the data block */
    struct module_info info;
};

/* A function pointer is a number: an indirect call compares it with each possible callee's, so
 * every unit is complete in itself. C++ member pointers need the low bit clear. */
static inline uint64_t function_pointer(const struct ptx_function *function)
{
    return 16 * ((uint64_t)function->number + 1);
}

static inline bool symbol_is_dynamic_shared(const struct symbol *symbol)
{
    return symbol->space == W_shared && symbol->linkage == LINKAGE_EXTERN;
}

static inline bool symbol_is_data(const struct symbol *symbol)
{
    return symbol->space == W_global || symbol->space == W_const;
}

bool ptx_is_defined(const struct symbol *symbol);

/* Whether the arguments and results have the sizes that the callee declares. */
bool ptx_call_fits(const struct insn *call, const struct ptx_function *callee);

/* Whether an indirect call can go to the function. */
static inline bool ptx_may_call(const struct insn *call, const struct ptx_function *callee)
{
    return callee->address_taken && ptx_is_defined(callee->symbol) && ptx_call_fits(call, callee);
}

/* Records an error at a place in any of the module's sources. `within` may be NULL. */
void ptx_verror(const struct ptx_module *module, struct diag *diag, const char *at,
                const struct ptx_function *within, const char *format, va_list args)
    __attribute__((format(printf, 5, 0)));
void ptx_error(const struct ptx_module *module, struct diag *diag, const char *at,
               const struct ptx_function *within, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

/* An operand is a list of scalars, or a list of one: itself. */
static inline uint32_t operand_length(const struct operand *operand)
{
    return operand->kind == OPERAND_LIST ? operand->index : 1;
}

static inline const struct operand *operand_item(const struct operand *operand, uint32_t i)
{
    return operand->kind == OPERAND_LIST ? &operand->items[i] : operand;
}

/* Visits each scalar operand of an instruction. `break` does not leave it. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `scalar` is a declarator. */
#define each_operand(scalar, insn)                                         \
    for (const struct operand *whole_ = (insn)->operands;                  \
         whole_ < (insn)->operands + (insn)->count; whole_++)              \
        for (const struct operand *scalar = operand_item(whole_, 0),       \
                                  *end_ = scalar + operand_length(whole_); \
             scalar < end_; scalar++)
/* NOLINTEND(bugprone-macro-parentheses) */
