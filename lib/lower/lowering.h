/* What the parts of lowering share. */
#pragma once

#include "lower/analysis/routine.h"
#include "lower/lower.h"

typedef LLVMValueRef value;

/* LLVM's numbers for AMD's address spaces. */
enum { AS_FLAT = 0, AS_GLOBAL = 1, AS_SHARED = 3, AS_CONSTANT = 4, AS_PRIVATE = 5 };

enum { RESERVED_SHARED = 1024 }; /* bytes, as on sm_80 */

/* Offsets in the block's shared memory. Variables come first, then our own, then the dynamic part.
 */
struct shared_layout {
    struct map offsets; /* by symbol */
    uint32_t reserved;  /* what %reserved_smem_offset_* name */
    uint32_t barriers;  /* software barriers, or the counter of `bar.red` */
    uint32_t size;
};

struct lowering {
    const struct unit *unit;
    const struct target *target;
    struct diag *diag;

    struct arena arena;
    struct program program;

    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTypeRef i1, i8, i16, i32, i64, f16, f32, f64;
    VEC(struct helper_library {
        const struct device_bitcode *bitcode;
        LLVMModuleRef module;
    })
    libraries;

    /* Decided for the whole unit. */
    uint32_t op_counts[OP_COUNT];
    struct shared_layout shared;
    bool frame_is_mirror; /* see mirror.c */
    uint64_t mirror_offset;
    uint32_t most_threads;
    bool flushes_f32; /* the kernel's mode for single-precision subnormals */
    bool software_barriers, has_matrix_operations, reads_warp_size;

    /* Found while lowering. */
    bool has_pending_shuffles;
    bool has_helpers;        /* that want inlining */
    bool has_frames;         /* variables in .local or .param */
    bool has_generic_frames; /*  a generic address may point to local memory */

    /* The routine being lowered. */
    const struct routine *routine;
    LLVMBasicBlockRef entry, *blocks;
    value *registers; /* the current value, or the variable that holds it */
    value guard;      /* while it is set, writes keep the old value where it is false */
    struct map frame; /* by symbol: .local and .param variables */
    struct map entry_values;
    struct scheduler *scheduler, **schedulers; /* of the current block; by segment */
    struct matrices *matrices;
};

/* Each returns the value of its first operand, or NULL if it has written its results itself.
 * in[i] is the value of operand i where that is a scalar source, and NULL otherwise. */
/* clang-format off */
#define OP(identifier, mnemonic, traits, lowering_function, forms) \
    value lowering_function(struct lowering *l, const struct insn *insn, const value *in);
#include "ptx/ops.def"
/* clang-format on */

static inline bool has(const struct insn *insn, enum word word)
{
    return opcode_has(insn->opcode, word);
}

static inline const struct ptx_function *kernel_of(const struct lowering *l)
{
    return l->unit->functions[0];
}

/* plan.c: returns false after recording an error. */
bool plan_unit(struct lowering *l);

/* unit.c */
void lower_error(struct lowering *l, const struct insn *insn, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void set_attribute(struct lowering *l, value function, const char *name, const char *setting);

void set_flag(struct lowering *l, value function_or_call, const char *name);
void set_common_attributes(struct lowering *l, value function);
bool has_flag(value function, const char *name);
value add_function(struct lowering *l, const char *name, LLVMTypeRef type); /* never inlined */

/* passes/ */
void optimise(struct lowering *l, LLVMTargetMachineRef machine);

/* matrix/bounds.c: the most threads that the kernel is compiled for. */
uint32_t thread_bound(const struct lowering *l);

/* function.c */
void lower_routine(struct lowering *l, struct routine *routine);
/* Runs an instruction whose guard holds. */
void lower_operation(struct lowering *l, const struct insn *insn, const value *in);
LLVMBasicBlockRef new_block(struct lowering *l);
/* Opens a block that runs if the condition holds; returns the one that follows, for end_if. */
LLVMBasicBlockRef begin_if(struct lowering *l, value condition);
void end_if(struct lowering *l, LLVMBasicBlockRef after);
value new_variable(struct lowering *l, LLVMTypeRef type);
/* What `make` gives, computed once at the start of the routine; once that is lowered, in place. */
value entry_value(struct lowering *l, value (*make)(struct lowering *l));

/* operand.c. bf16 is held as i16, and tf32 and the packed 8-bit floats as integers too. */
LLVMTypeRef type_of(struct lowering *l, enum word type);
value read_register(struct lowering *l, uint32_t index);
value read_operand(struct lowering *l, const struct operand *operand);
void write_operand(struct lowering *l, const struct operand *operand, value result);
/* A list's items side by side in one value, and the reverse. A scalar is a list of one. */
LLVMTypeRef packed_type(struct lowering *l, const struct operand *list);
value read_packed(struct lowering *l, const struct operand *list);
void write_packed(struct lowering *l, const struct operand *list, value packed);

/* address.c */
unsigned pointer_space(value pointer);
/* The pointer behind an address operand in a state space, as specific as is known. */
value operand_pointer(struct lowering *l, const struct operand *address, enum word space);
value shared_pointer(struct lowering *l, uint32_t offset);
value symbol_address(struct lowering *l, const struct symbol *symbol); /* within its space; i64 */
value generic_address(struct lowering *l, value pointer);              /* i64 */
value lies_in_aperture(struct lowering *l, value address, enum word space);
value frame_variable(struct lowering *l, const struct symbol *symbol);
value kernel_arguments(struct lowering *l);
value imported_address(struct lowering *l, size_t field); /* of struct imports; i64 */

/* memory.c */
unsigned sync_scope(struct lowering *l, const char *name);
void build_fence(struct lowering *l, LLVMAtomicOrdering ordering, const char *scope);
const char *scope_name(const struct insn *insn, const char *otherwise);
value load_invariant(struct lowering *l, LLVMTypeRef type, value pointer, unsigned alignment);

/* call.c */
LLVMTypeRef routine_type(struct lowering *l, const struct routine *routine);
void receive_parameters(struct lowering *l);
void leave_routine(struct lowering *l, value exits);

/* helpers.c: calls a function of lib/device. Integers and pointers are converted to fit. */
value call_helper_with(struct lowering *l, const char *name, const value *arguments, size_t count);
#define call_helper(l, name, ...)                     \
    call_helper_with(l, name, (value[]){__VA_ARGS__}, \
                     sizeof((value[]){__VA_ARGS__}) / sizeof(value))
void link_helpers(struct lowering *l);

/* special.c */
value read_special(struct lowering *l, const struct operand *operand);
/* A word at an offset from the pointer that an intrinsic gives. */
value load_input(struct lowering *l, const char *intrinsic, unsigned offset);
value wave_lane(struct lowering *l); /* 0 to 63; for entry_value */
value warp_lane(struct lowering *l); /* 0 to 31 */
value block_threads(struct lowering *l);

/* warp.c */
void finish_shuffles(struct lowering *l);
value warp_ballot(struct lowering *l, value condition);
/* The 32-bit value that the given lane of this warp holds. */
value warp_read(struct lowering *l, value word, value lane);
/* Lane i reads lane ((i & keep) | set) ^ flip. */
value warp_swizzle(struct lowering *l, value word, unsigned keep, unsigned set, unsigned flip);

/* matrix/plan.c: completes the routine's matrix instructions, and leaves it in SSA form. */
void matrices_finish(struct lowering *l);

/* barrier.c, schedule.c */
void block_barrier(struct lowering *l);
void start_software_barriers(struct lowering *l);
value barrier_vote(struct lowering *l, const struct insn *insn, const value *in);
value barrier_result(struct lowering *l, const struct insn *insn, value votes);
enum { SCHEDULER_REGISTERS = 3 };                                       /* past the routine's own */
void scheduler_enter(struct lowering *l, struct scheduler **scheduler); /* creates it if NULL */
void scheduler_yield(struct lowering *l, const struct insn *insn, const value *in);
void scheduler_leave(struct lowering *l, value exits);
void scheduler_finish(struct lowering *l);

/* integer.c, compare.c */
value integer_extreme(struct lowering *l, bool is_max, bool is_signed, value a, value b);
value integer_compare(struct lowering *l, enum word comparison, bool is_signed, value a, value b);
value clamp_to_type(struct lowering *l, value wide, bool is_signed, enum word type);
