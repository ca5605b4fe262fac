/* A GPU, and the code that it has decoded. */
#pragma once

#include "os/lock.h"
#include "sim/gpu/inst.h"

#include <llvm-c/Disassembler.h>

enum { CODE_BUCKETS = 1 << 16, MAX_TEXT = 256 };

struct gpu {
    const struct gpu_model *model;
    gpu_find_range *find_range;
    void *context;
    struct os_lock lock;                   /* over what follows */
    LLVMDisasmContextRef disassemblers[2]; /* for wave32 and wave64 */
    struct block *buckets[CODE_BUCKETS];
};

/* Machine code that may be read up to `end`. */
struct code {
    const struct gpu_model *model;
    LLVMDisasmContextRef disassembler;
    unsigned lanes;
    uint64_t end;
};

/* The block at `address`, decoded on first use. NULL outside every allocation. */
const struct block *code_block(struct gpu *gpu, uint64_t address, unsigned lanes);

/* Appends the instruction at `address` as text. */
void code_print(struct gpu *gpu, uint64_t address, unsigned lanes, struct buffer *text);

/* Returns the instruction's size, or 0 if there is none. */
size_t disassemble(const struct code *code, uint64_t address, char text[MAX_TEXT]);

/* The caller frees it. What cannot be decoded becomes an instruction that faults. */
struct block *decode_block(const struct code *code, uint64_t address);
