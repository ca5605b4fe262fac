/* trap and assert leave a note for the runtime and end the wavefront. s_trap would end the
 * process on most versions of HIP. */
#include "device/device.h"

INLINE bool claim(enum fault_kind kind)
{
    uint32_t none = FAULT_NONE;
    return __scoped_atomic_compare_exchange_n(&services()->fault.kind, &none, kind, false,
                                              __ATOMIC_RELAXED, __ATOMIC_RELAXED, GPU_SCOPE);
}

/* As assembly these seem to return, which keeps the callers' control flow simple. */
INLINE void stop(void)
{
    if (!services())
        __asm__ volatile("s_trap 2");
    __asm__ volatile("s_endpgm");
}

void fault_trap(void)
{
    if (services())
        claim(FAULT_TRAP);
    stop();
}

void fault_assertion(uint64_t message, uint64_t file, uint32_t line, uint64_t function)
{
    if (services() && claim(FAULT_ASSERT)) {
        GLOBAL struct fault *fault = &services()->fault;
        fault->line = line;
        fault->message = message;
        fault->file = file;
        fault->function = function;
        fault->block[0] = __builtin_amdgcn_workgroup_id_x();
        fault->block[1] = __builtin_amdgcn_workgroup_id_y();
        fault->block[2] = __builtin_amdgcn_workgroup_id_z();
        fault->thread[0] = __builtin_amdgcn_workitem_id_x();
        fault->thread[1] = __builtin_amdgcn_workitem_id_y();
        fault->thread[2] = __builtin_amdgcn_workitem_id_z();
    }
    stop();
}
