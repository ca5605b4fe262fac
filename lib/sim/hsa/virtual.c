/* Virtual memory management. Physical memory is a file in memory, so it can be mapped twice. */
#include "sim/hsa/ranges.h"

#include <sys/mman.h>
#include <unistd.h>

enum { UNBACKED = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };

struct physical {
    int file;
    size_t size;
    struct agent *agent;
    atomic_uint references; /* the handle, and each mapping */
};

struct access {
    uint32_t permissions;
    struct agent *agent;
};

/* It owns a mapping until someone is given access. */
static struct agent nobody = {.gpu = (struct gpu *)&nobody};

HSA_API hsa_status hsa_amd_vmem_address_reserve(void **start, size_t size, uint64_t wanted,
                                                uint64_t flags)
{
    (void)flags;
    *start = mmap((void *)wanted, size, PROT_NONE, UNBACKED, -1, 0);
    return *start == MAP_FAILED ? HSA_OUT_OF_RESOURCES : HSA_SUCCESS;
}

HSA_API hsa_status hsa_amd_vmem_address_free(void *start, size_t size)
{
    return munmap(start, size) ? HSA_INVALID_ALLOCATION : HSA_SUCCESS;
}

/* A pool starts with its agent. */
HSA_API hsa_status hsa_amd_vmem_handle_create(struct agent *const *pool, size_t size, int type,
                                              uint64_t flags, struct physical **handle)
{
    (void)type, (void)flags;
    if (size > AGENT_MEMORY_SIZE - (*pool)->memory_used)
        return HSA_OUT_OF_RESOURCES;
    int file = memfd_create("ptx2gcn-sim", MFD_CLOEXEC);
    if (file < 0 || ftruncate(file, size))
        system_fail("cannot create a file in memory");
    /* HIP takes the handle for the start of `size` addresses that nothing else has. */
    *handle = mmap(NULL, size, PROT_READ | PROT_WRITE, UNBACKED, -1, 0);
    if (*handle == MAP_FAILED) {
        close(file);
        return HSA_OUT_OF_RESOURCES;
    }
    (*pool)->memory_used += size;
    **handle = (struct physical){file, size, *pool, 1};
    return HSA_SUCCESS;
}

HSA_API hsa_status hsa_amd_vmem_handle_release(struct physical *handle)
{
    if (!--handle->references) {
        close(handle->file);
        handle->agent->memory_used -= handle->size;
        munmap(handle, handle->size);
    }
    return HSA_SUCCESS;
}

HSA_API hsa_status hsa_amd_vmem_map(void *start, size_t size, size_t offset,
                                    struct physical *handle, uint64_t flags)
{
    (void)flags, (void)offset; /* HIP passes the offset in the address range, and ROCr ignores it */
    if (size > handle->size || mmap(start, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                                    handle->file, 0) == MAP_FAILED)
        return HSA_INVALID_ARGUMENT;
    handle->references++;
    ranges_add((struct range){start, size, RANGE_MAPPED, &nobody, .origin = handle});
    return HSA_SUCCESS;
}

HSA_API hsa_status hsa_amd_vmem_unmap(void *start, size_t size)
{
    struct range range;
    if (!ranges_find((uintptr_t)start, &range) || range.size != size ||
        !ranges_remove(start, RANGE_MAPPED, NULL))
        return HSA_INVALID_ALLOCATION;
    if (mmap(start, size, PROT_NONE, UNBACKED | MAP_FIXED, -1, 0) == MAP_FAILED)
        return HSA_OUT_OF_RESOURCES;
    return hsa_amd_vmem_handle_release((struct physical *)range.origin);
}

HSA_API hsa_status hsa_amd_vmem_set_access(void *start, size_t size, const struct access *users,
                                           size_t count)
{
    struct range range;
    if (!ranges_find((uintptr_t)start, &range) || range.base != start || range.size != size)
        return HSA_INVALID_ALLOCATION;
    for (size_t i = 0; i < count; i++) {
        uint32_t bit = 1U << users[i].agent->node;
        range.guests = users[i].permissions ? range.guests | bit : range.guests & ~bit;
    }
    ranges_set_guests((uintptr_t)start, range.guests);
    return HSA_SUCCESS;
}
