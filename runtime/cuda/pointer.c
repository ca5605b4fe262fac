/* Questions and advice about addresses. */
#include "cuda/memory.h"

static bool on_host(const struct allocation *allocation)
{
    return allocation->kind == MEMORY_PINNED || allocation->kind == MEMORY_REGISTERED;
}

/* Where no allocation holds the address, `found` is zeroed and the answers are CUDA's defaults. */
static int answer(void *data, int attribute, const struct allocation *found, CUdeviceptr address)
{
    bool known = found->size, managed = found->kind == MEMORY_MANAGED;
    uintptr_t start = (uintptr_t)found->start;
    CUdeviceptr *wide = data;
    int *narrow = data;
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: return ANSWER((CUcontext *)data, found->context);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
        return ANSWER((void **)data, on_host(found) || managed ? as_pointer(address) : NULL);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID: return ANSWER(wide, found->id);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: return ANSWER(wide, start);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return ANSWER((size_t *)data, found->size);
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: return ANSWER((CUmemoryPool *)data, found->pool);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        return ANSWER(wide, known ? address - start + (uintptr_t)found->device_start : 0);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        return ANSWER(narrow, !known           ? 0
                              : on_host(found) ? CU_MEMORYTYPE_HOST
                                               : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        return ANSWER(narrow, known ? found->context->device : -2);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: return ANSWER(narrow, managed);
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS: return ANSWER(narrow, 0);
    case CU_POINTER_ATTRIBUTE_MAPPED: return ANSWER(narrow, known);
    default: return LACKS("this pointer attribute");
    }
}

CUresult cuPointerGetAttributes(unsigned count, const int *attributes, void **data,
                                CUdeviceptr address)
{
    struct allocation found = {0};
    if (!attributes || !data)
        return CUDA_ERROR_INVALID_VALUE;
    allocation_find(as_pointer(address), &found);
    for (unsigned i = 0; i < count; i++)
        TRY(answer(data[i], attributes[i], &found, address));
    return 0;
}

CUresult cuPointerGetAttribute(void *data, int attribute, CUdeviceptr address)
{
    struct allocation found;
    if (!data || !allocation_find(as_pointer(address), &found) ||
        (attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER && allocation_on_device(&found)))
        return CUDA_ERROR_INVALID_VALUE;
    return answer(data, attribute, &found, address);
}

CUresult cuMemGetAddressRange_v2(CUdeviceptr *start, size_t *size, CUdeviceptr address)
{
    struct allocation found;
    if (!allocation_find(as_pointer(address), &found))
        return CUDA_ERROR_NOT_FOUND;
    if (start)
        *start = (uintptr_t)found.start;
    if (size)
        *size = found.size;
    return 0;
}

CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *address, void *memory, unsigned flags)
{
    void *same;
    TRY(cuPointerGetAttribute((void *)&same, CU_POINTER_ATTRIBUTE_HOST_POINTER, (uintptr_t)memory));
    return cuPointerGetAttribute(flags ? NULL : address, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                                 (uintptr_t)memory);
}

CUresult cuMemHostGetFlags(unsigned *flags, void *memory)
{
    struct allocation found;
    return allocation_find(memory, &found) && on_host(&found)
               ? ANSWER(flags, found.flags | CU_MEMHOSTALLOC_DEVICEMAP)
               : CUDA_ERROR_INVALID_VALUE;
}

/* Managed memory is always within reach of both sides, so advice on where to keep it is only
 * checked. All forms of these functions start with the same parameters. */
CUresult cuMemAdvise(CUdeviceptr address, size_t size)
{
    struct allocation found;
    bool managed = allocation_find(as_pointer(address), &found) && found.kind == MEMORY_MANAGED;
    return managed && size <= (uintptr_t)found.start + found.size - address
               ? 0
               : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t size)
{
    return cuMemAdvise(address, size);
}

CUresult cuStreamAttachMemAsync(CUstream stream, CUdeviceptr address, size_t size)
{
    TRY(stream_find(&stream));
    return cuMemAdvise(address, size);
}
