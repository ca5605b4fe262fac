/* The rest of what HIP 5.7 to 7.2 import. */
#include "sim/hsa/hsa.h"

#include <stdio.h>

/* Requests that change nothing in the simulator. */
#define ACCEPTED(name)            \
    HSA_API hsa_status name(void) \
    {                             \
        return HSA_SUCCESS;       \
    }

/* Images, interoperation, and memory that is shared: the agents do not advertise them. */
#define REFUSED(name)                                               \
    HSA_API hsa_status name(void)                                   \
    {                                                               \
        fputs("ptx2gcn-sim: " #name " is not simulated\n", stderr); \
        return HSA_ERROR;                                           \
    }

ACCEPTED(hsa_amd_agent_set_async_scratch_limit)
ACCEPTED(hsa_amd_coherency_set_type)
ACCEPTED(hsa_amd_enable_logging)
ACCEPTED(hsa_amd_profiling_async_copy_enable)
ACCEPTED(hsa_amd_profiling_set_profiler_enabled)
ACCEPTED(hsa_amd_queue_cu_set_mask)
ACCEPTED(hsa_amd_queue_set_priority)
ACCEPTED(hsa_amd_register_system_event_handler)
ACCEPTED(hsa_executable_freeze)
ACCEPTED(hsa_memory_deregister)
ACCEPTED(hsa_memory_register)
ACCEPTED(hsa_shut_down)
ACCEPTED(hsa_system_get_major_extension_table)

REFUSED(hsa_agent_extension_supported)
REFUSED(hsa_amd_ais_file_read)
REFUSED(hsa_amd_ais_file_write)
REFUSED(hsa_amd_image_create)
REFUSED(hsa_amd_interop_map_buffer)
REFUSED(hsa_amd_interop_unmap_buffer)
REFUSED(hsa_amd_ipc_memory_attach)
REFUSED(hsa_amd_ipc_memory_create)
REFUSED(hsa_amd_ipc_memory_detach)
REFUSED(hsa_amd_portable_export_dmabuf)
REFUSED(hsa_amd_signal_value_pointer)
REFUSED(hsa_amd_svm_attributes_get)
REFUSED(hsa_amd_svm_attributes_set)
REFUSED(hsa_amd_svm_prefetch_async)
REFUSED(hsa_amd_vmem_address_reserve_align)
REFUSED(hsa_amd_vmem_export_shareable_handle)
REFUSED(hsa_amd_vmem_get_access)
REFUSED(hsa_amd_vmem_import_shareable_handle)
REFUSED(hsa_amd_vmem_retain_alloc_handle)
REFUSED(hsa_executable_agent_global_variable_define)
REFUSED(hsa_ext_image_create)
REFUSED(hsa_ext_image_create_with_layout)
REFUSED(hsa_ext_image_data_get_info)
REFUSED(hsa_ext_image_destroy)
REFUSED(hsa_ext_image_export)
REFUSED(hsa_ext_image_import)
REFUSED(hsa_ext_sampler_create)
REFUSED(hsa_ext_sampler_create_v2)
REFUSED(hsa_ext_sampler_destroy)
REFUSED(hsa_system_extension_supported)
