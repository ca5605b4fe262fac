/* What the agents say about themselves. Every GPU is a small card of its generation. */
#include "sim/hsa/system.h"

#include <stdio.h>
#include <string.h>

enum agent_attribute {
    AGENT_NAME = 0,
    AGENT_VENDOR_NAME = 1,
    AGENT_PROFILE = 4,
    AGENT_WAVEFRONT_SIZE = 6,
    AGENT_WORKGROUP_MAX_DIM = 7,
    AGENT_WORKGROUP_MAX_SIZE = 8,
    AGENT_QUEUE_MAX_SIZE = 14,
    AGENT_NODE = 16,
    AGENT_DEVICE = 17,
    AGENT_CACHE_SIZE = 18,
    AGENT_EXTENSIONS = 20,
    AGENT_VERSION_MAJOR = 21,
    AGENT_VERSION_MINOR = 22,
    AGENT_CHIP_ID = 0xa000,
    AGENT_CACHE_LINE_SIZE = 0xa001,
    AGENT_COMPUTE_UNITS = 0xa002,
    AGENT_CLOCK_MHZ = 0xa003,
    AGENT_DRIVER_NODE = 0xa004,
    AGENT_PCI_LOCATION = 0xa006,
    AGENT_MEMORY_WIDTH = 0xa007,
    AGENT_MEMORY_CLOCK_MHZ = 0xa008,
    AGENT_PRODUCT_NAME = 0xa009,
    AGENT_WAVES_PER_UNIT = 0xa00a,
    AGENT_SIMDS_PER_UNIT = 0xa00b,
    AGENT_HDP_FLUSH = 0xa00e,
    AGENT_PCI_DOMAIN = 0xa00f,
    AGENT_COOPERATIVE_QUEUES = 0xa010,
    AGENT_UUID = 0xa011,
    AGENT_ASIC_REVISION = 0xa012,
    AGENT_DIRECT_HOST_ACCESS = 0xa013,
    AGENT_COOPERATIVE_UNITS = 0xa014,
    AGENT_MEMORY_AVAILABLE = 0xa015,
    AGENT_TIMESTAMP_FREQUENCY = 0xa016,
    AGENT_COPY_ENGINES = 0xa10a,
    AGENT_CHIPLETS = 0xa111,
    AGENT_NEAREST_CPU = 0xa113,
    AGENT_MEMORY_PROPERTIES = 0xa114,
    AGENT_SCRATCH_LIMIT_MAX = 0xa116,
    AGENT_SCRATCH_LIMIT = 0xa117,
};

enum { NAME_SIZE = 64, UUID_SIZE = 21, EXTENSIONS_SIZE = 128, MEMORY_PROPERTY_APU = 1 << 1 };

/* Programs size their grids by this, and every wavefront costs time here. */
enum { COMPUTE_UNITS = 8 };

static hsa_status answer_bytes(void *value, const void *bytes, size_t size)
{
    memcpy(value, bytes, size);
    return HSA_SUCCESS;
}

static hsa_status answer_name(void *value, const char *prefix, const char *name)
{
    snprintf(value, NAME_SIZE, "%s%s", prefix, name);
    return HSA_SUCCESS;
}

static hsa_status gpu_info(struct agent *agent, enum agent_attribute attribute, void *value)
{
    const struct gpu_model *model = agent->card.model;
    switch (attribute) {
    case AGENT_NAME: return answer_name(value, "", model->name);
    case AGENT_VENDOR_NAME: return answer_name(value, "", "AMD");
    case AGENT_PRODUCT_NAME: return answer_name(value, "Simulated ", model->name);
    case AGENT_UUID: snprintf(value, UUID_SIZE, "GPU-%016x", agent->node); return HSA_SUCCESS;
    case AGENT_CHIP_ID: return ANSWER(value, uint32_t, model->version);
    case AGENT_PCI_LOCATION: return ANSWER(value, uint32_t, agent->node << 8);
    case AGENT_WAVEFRONT_SIZE: return ANSWER(value, uint32_t, model->wave_size);
    case AGENT_SIMDS_PER_UNIT: return ANSWER(value, uint32_t, model->wave_size / 16);
    case AGENT_WAVES_PER_UNIT: return ANSWER(value, uint32_t, 32);
    case AGENT_WORKGROUP_MAX_DIM: return answer_bytes(value, (uint16_t[]){1024, 1024, 1024}, 6);
    case AGENT_WORKGROUP_MAX_SIZE: return ANSWER(value, uint32_t, 1024);
    case AGENT_QUEUE_MAX_SIZE: return ANSWER(value, uint32_t, 1 << 17);
    case AGENT_CACHE_SIZE: return answer_bytes(value, (uint32_t[4]){16 << 10, 2 << 20}, 16);
    case AGENT_CACHE_LINE_SIZE: return ANSWER(value, uint32_t, 64);
    case AGENT_COMPUTE_UNITS:
    case AGENT_COOPERATIVE_UNITS: return ANSWER(value, uint32_t, COMPUTE_UNITS);
    case AGENT_CLOCK_MHZ:
    case AGENT_MEMORY_CLOCK_MHZ: return ANSWER(value, uint32_t, 1000);
    case AGENT_MEMORY_WIDTH: return ANSWER(value, uint32_t, 256);
    case AGENT_TIMESTAMP_FREQUENCY: return ANSWER(value, uint64_t, GPU_CLOCK_HZ);
    case AGENT_MEMORY_AVAILABLE:
        return ANSWER(value, uint64_t, AGENT_MEMORY_SIZE - agent->memory_used);
    case AGENT_MEMORY_PROPERTIES:
        return answer_bytes(value, (uint8_t[8]){agent->card.integrated * MEMORY_PROPERTY_APU}, 8);
    case AGENT_SCRATCH_LIMIT_MAX:
    case AGENT_SCRATCH_LIMIT: return ANSWER(value, uint64_t, AGENT_MEMORY_SIZE);
    case AGENT_NEAREST_CPU: return ANSWER(value, struct agent *, &system_agents[0]);
    case AGENT_COPY_ENGINES: return ANSWER(value, uint32_t, 2);
    case AGENT_CHIPLETS: return ANSWER(value, uint32_t, 1);
    case AGENT_VERSION_MAJOR:
    case AGENT_VERSION_MINOR: return ANSWER(value, uint16_t, 1);
    case AGENT_PROFILE:
    case AGENT_PCI_DOMAIN:
    case AGENT_ASIC_REVISION: return ANSWER(value, uint32_t, 0);
    /* On earlier GPUs HIP would set up a global wave sync, which the interpreter lacks. */
    case AGENT_COOPERATIVE_QUEUES: return ANSWER(value, bool, model->version >= 0xb00);
    case AGENT_DIRECT_HOST_ACCESS: return ANSWER(value, bool, false);
    case AGENT_HDP_FLUSH: return answer_bytes(value, (void *[2]){0}, 2 * sizeof(void *));
    case AGENT_EXTENSIONS: memset(value, 0, EXTENSIONS_SIZE); return HSA_SUCCESS;
    default: return HSA_INVALID_ARGUMENT;
    }
}

HSA_API hsa_status hsa_agent_get_info(struct agent *agent, enum agent_attribute attribute,
                                      void *value)
{
    switch (attribute) {
    case AGENT_DEVICE: return ANSWER(value, uint32_t, agent->gpu != NULL);
    case AGENT_NODE:
    case AGENT_DRIVER_NODE: return ANSWER(value, uint32_t, agent->node);
    default: return agent->gpu ? gpu_info(agent, attribute, value) : HSA_INVALID_ARGUMENT;
    }
}

HSA_API hsa_status hsa_agent_iterate_isas(struct agent *agent,
                                          hsa_status (*visit)(const struct gpu_model *, void *),
                                          void *data)
{
    return agent->gpu ? visit(agent->card.model, data) : HSA_SUCCESS;
}

enum isa_attribute { ISA_NAME_LENGTH, ISA_NAME };

HSA_API hsa_status hsa_isa_get_info_alt(const struct gpu_model *model, enum isa_attribute attribute,
                                        void *value)
{
    char name[NAME_SIZE];
    uint32_t size =
        1 + snprintf(name, sizeof name, "amdgcn-amd-amdhsa--%s%s%s", model->name,
                     model->has_sramecc ? ":sramecc+" : "", model->has_xnack ? ":xnack-" : "");
    switch (attribute) {
    case ISA_NAME_LENGTH: return ANSWER(value, uint32_t, size);
    case ISA_NAME: return answer_bytes(value, name, size);
    }
    return HSA_INVALID_ARGUMENT;
}
