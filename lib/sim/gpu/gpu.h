/* An interpreter of AMD GPU machine code. GPU addresses are host addresses. */
#pragma once

#include "support/buffer.h"

struct gpu_model {
    const char *name;      /* "gfx90a" */
    unsigned version;      /* major, minor and stepping as hexadecimal digits: 0x90a, 0xb51 */
    unsigned elf_mach;     /* EF_AMDGPU_MACH */
    const char *generic;   /* the generic target that covers it, or NULL */
    unsigned generic_mach; /* that target's EF_AMDGPU_MACH, or 0 */
    unsigned wave_size;    /* the default; each kernel's descriptor chooses its own */
    bool has_xnack;        /* the feature exists, and is off */
    bool has_sramecc;      /* the feature exists, and is on */
};

extern const struct gpu_model gpu_models[];
extern const size_t gpu_model_count;

/* NULL for an unknown name. */
const struct gpu_model *gpu_model_find(const char *name);

/* Where flat addresses reach LDS and scratch; each spans 4 GiB. gfx8 code reads their upper
 * halves from amd_queue_t's group_ and private_segment_aperture_base_hi. */
#define GPU_SHARED_APERTURE UINT64_C(0x1000000000000)
#define GPU_PRIVATE_APERTURE UINT64_C(0x2000000000000)

enum { GPU_LDS_SIZE = 65536, GPU_CLOCK_HZ = 100000000 /* of s_memrealtime */ };

struct gpu_range {
    uint64_t base, size;
    bool writable;
};

/* Describes the allocation that holds `address`, or returns false. Code, kernel arguments, the
 * packet and the queue count as allocations too. Answers are cached until the dispatch ends. */
typedef bool gpu_find_range(void *context, uint64_t address, struct gpu_range *range);

struct gpu_dispatch {
    const char *kernel_name;
    uint64_t descriptor, kernarg, packet, queue, id;
    uint32_t grid[3]; /* in work-items, as in the packet */
    uint32_t workgroup[3];
    uint32_t lds_size;     /* per workgroup, static and dynamic */
    uint32_t scratch_size; /* per work-item; the interpreter allocates it */
};

enum gpu_class {
    GPU_SALU,
    GPU_SMEM,
    GPU_BRANCH,
    GPU_WAIT, /* waits, barriers and hints */
    GPU_VALU,
    GPU_MATRIX,
    GPU_LDS,
    GPU_VMEM,
    GPU_SCRATCH,
    GPU_CLASS_COUNT
};

extern const char *const gpu_class_names[GPU_CLASS_COUNT];

struct gpu_stats {
    uint64_t instructions[GPU_CLASS_COUNT]; /* one for each wavefront that executes it */
    uint64_t wavefronts;
};

struct gpu *gpu_create(const struct gpu_model *model, gpu_find_range *find_range, void *context);
void gpu_destroy(struct gpu *gpu);

/* Runs a kernel to its end and adds to `stats`. After a fault it returns false and appends one
 * line, with no newline, that names the kernel, the address, the instruction and the cause.
 * Several threads may run dispatches on one GPU at once. */
bool gpu_run(struct gpu *gpu, const struct gpu_dispatch *dispatch, struct gpu_stats *stats,
             struct buffer *fault);

/* Drops what was decoded from code that is being unloaded, and that no dispatch is running. */
void gpu_forget_code(struct gpu *gpu, uint64_t base, uint64_t size);
