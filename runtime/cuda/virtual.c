/* Virtual memory management. From 6.2 on HIP has it, with CUDA's structures. */
#include "cuda/memory.h"

enum { GRANULARITY = 2 << 20 };

static int enter(CUcontext *context)
{
    int supported;
    TRY(context_for_device(ptx2gcn_cuda_device(), context));
    TRY(context_bind(*context));
    TRY(cuDeviceGetAttribute(&supported, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED,
                             (*context)->device));
    return supported ? 0 : LACKS("virtual memory management with this GPU and version of HIP");
}

static int locate_for_hip(CUmemLocation *location)
{
    struct gpu *gpu;
    if (location->type != CU_MEM_LOCATION_TYPE_DEVICE)
        return LACKS("virtual memory management for host memory");
    TRY(device_gpu(location->id, &gpu));
    location->id = gpu->ordinal;
    return 0;
}

CUresult cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *properties,
                                       int option)
{
    (void)option;
    return ANSWER(properties ? granularity : NULL, GRANULARITY);
}

CUresult cuMemAddressReserve(CUdeviceptr *address, size_t size, size_t alignment,
                             CUdeviceptr wanted, unsigned long long flags)
{
    CUcontext context;
    void *start;
    TRY(enter(&context));
    if (!address)
        return CUDA_ERROR_INVALID_VALUE;
    TRY(HIP(MemAddressReserve, &start, size, alignment, as_pointer(wanted), flags));
    *address = (uintptr_t)start;
    return 0;
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size)
{
    CUcontext context;
    if (hip.gone)
        return 0;
    TRY(enter(&context));
    return HIP(MemAddressFree, as_pointer(address), size);
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size,
                     const CUmemAllocationProp *properties, unsigned long long flags)
{
    CUcontext context;
    void *created;
    TRY(enter(&context));
    if (!handle || !properties || size % GRANULARITY)
        return CUDA_ERROR_INVALID_VALUE;
    CUmemAllocationProp for_hip = {.type = properties->type, .location = properties->location};
    TRY(locate_for_hip(&for_hip.location));
    TRY(HIP(MemCreate, &created, size, &for_hip, flags));
    *handle = (uintptr_t)created;
    return 0;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle)
{
    CUcontext context;
    if (hip.gone)
        return 0;
    TRY(enter(&context));
    return HIP(MemRelease, as_pointer(handle));
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long flags)
{
    CUcontext context;
    TRY(enter(&context));
    TRY(HIP(MemMap, as_pointer(address), size, offset, as_pointer(handle), flags));
    allocation_add(context, (struct allocation){
                                .kind = MEMORY_MAPPED, .start = as_pointer(address), .size = size});
    return 0;
}

/* CUDA lets a range span several mappings, but HIP takes one at a time. */
static int find_mapping(CUdeviceptr address, CUdeviceptr end, struct allocation *mapping)
{
    bool whole = allocation_find(as_pointer(address), mapping) && mapping->kind == MEMORY_MAPPED &&
                 mapping->start == as_pointer(address) && mapping->size <= end - address;
    return whole ? 0 : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size)
{
    struct allocation mapping;
    for (CUdeviceptr end = address + size; address < end; address += mapping.size) {
        TRY(find_mapping(address, end, &mapping));
        TRY(allocation_remove(mapping.start, 1 << MEMORY_MAPPED, NULL));
    }
    return 0;
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc *users,
                        size_t count)
{
    CUcontext context;
    struct allocation mapping;
    TRY(enter(&context));
    if (!users)
        return CUDA_ERROR_INVALID_VALUE;
    for (CUdeviceptr end = address + size; address < end; address += mapping.size) {
        TRY(find_mapping(address, end, &mapping));
        for (size_t i = 0; i < count; i++) {
            CUmemAccessDesc user = users[i];
            TRY(locate_for_hip(&user.location));
            TRY(HIP(MemSetAccess, mapping.start, mapping.size, &user, 1));
        }
    }
    return 0;
}
