/* The contract between compiled kernels and the runtime. Device code includes it too.
 *
 * A kernel's arguments are its PTX parameters and AMD's hidden arguments, and nothing else. What
 * else it needs it reads from its code object's `struct imports`, which the runtime fills in, in a
 * copy of the image, before HIP loads it. */
#pragma once

#include <stdint.h>

#define IMPORTS_SYMBOL "ptx2gcn.imports"
#define DATA_SYMBOL "ptx2gcn.data"

struct imports {
    /* The module's data block. A relocation sets it in an object that holds the block itself. */
    uint64_t data;
    /* A struct services in device memory. Where it stays 0, under a plain hipModuleLoad, printf
     * prints nothing, malloc returns NULL and a fault executes s_trap. */
    uint64_t services;
};

enum fault_kind { FAULT_NONE, FAULT_TRAP, FAULT_ASSERT };

/* The first thread to fault claims `kind` atomically and fills in the rest. */
struct fault {
    uint32_t kind;
    uint32_t line;
    uint64_t message, file, function; /* device addresses of NUL-terminated strings */
    uint32_t block[3], thread[3];
};

/* Zeroed at the start, but for the addresses and sizes. */
struct services {
    struct fault fault;
    /* Records lie back to back: a 32-bit size that counts itself and is a multiple of 4, the format
     * with its NUL, then one item per `*` and conversion, unaligned: a string with its NUL for %s,
     * else 8 bytes (an int zero-extended). `print_used` grows past `print_size` when records are
     * dropped; a size of 0 then ends the list, if there is room for one. */
    uint64_t print_buffer;
    uint32_t print_size, print_used;
    /* The heap starts zeroed; its layout belongs to lib/device/heap.c. */
    uint64_t heap, heap_size;
    uint32_t grid_sync[2]; /* cooperative groups' barrier for a whole grid */
    uint32_t lock;         /* over the heap and 128-bit atomics */
};
