#include "sim/gpu/gpu.h"

#include <string.h>

/* What a family shares: its generic target by name and number, the wavefront size and XNACK. */
#define IN_GFX9 "gfx9-generic", 0x51, 64, true
#define IN_GFX9_4 "gfx9-4-generic", 0x5f, 64, true
#define IN_GFX10_1 "gfx10-1-generic", 0x52, 32, true
#define IN_GFX10_3 "gfx10-3-generic", 0x53, 32, false
#define IN_GFX11 "gfx11-generic", 0x54, 32, false
#define IN_GFX12 "gfx12-generic", 0x59, 32, false

const struct gpu_model gpu_models[] = {
    {"gfx803", 0x803, 0x2a, NULL, 0, 64, false, false},
    {"gfx900", 0x900, 0x2c, IN_GFX9, false},
    {"gfx902", 0x902, 0x2d, IN_GFX9, false},
    {"gfx904", 0x904, 0x2e, IN_GFX9, false},
    {"gfx906", 0x906, 0x2f, IN_GFX9, true},
    {"gfx908", 0x908, 0x30, NULL, 0, 64, true, true},
    {"gfx909", 0x909, 0x31, IN_GFX9, false},
    {"gfx90a", 0x90a, 0x3f, NULL, 0, 64, true, true},
    {"gfx90c", 0x90c, 0x32, IN_GFX9, false},
    {"gfx942", 0x942, 0x4c, IN_GFX9_4, true},
    {"gfx950", 0x950, 0x4f, IN_GFX9_4, true},
    {"gfx1010", 0xa10, 0x33, IN_GFX10_1, false},
    {"gfx1011", 0xa11, 0x34, IN_GFX10_1, false},
    {"gfx1012", 0xa12, 0x35, IN_GFX10_1, false},
    {"gfx1013", 0xa13, 0x42, IN_GFX10_1, false},
    {"gfx1030", 0xa30, 0x36, IN_GFX10_3, false},
    {"gfx1031", 0xa31, 0x37, IN_GFX10_3, false},
    {"gfx1032", 0xa32, 0x38, IN_GFX10_3, false},
    {"gfx1033", 0xa33, 0x39, IN_GFX10_3, false},
    {"gfx1034", 0xa34, 0x3e, IN_GFX10_3, false},
    {"gfx1035", 0xa35, 0x3d, IN_GFX10_3, false},
    {"gfx1036", 0xa36, 0x45, IN_GFX10_3, false},
    {"gfx1100", 0xb00, 0x41, IN_GFX11, false},
    {"gfx1101", 0xb01, 0x46, IN_GFX11, false},
    {"gfx1102", 0xb02, 0x47, IN_GFX11, false},
    {"gfx1103", 0xb03, 0x44, IN_GFX11, false},
    {"gfx1150", 0xb50, 0x43, IN_GFX11, false},
    {"gfx1151", 0xb51, 0x4a, IN_GFX11, false},
    {"gfx1152", 0xb52, 0x55, IN_GFX11, false},
    {"gfx1153", 0xb53, 0x58, IN_GFX11, false},
    {"gfx1200", 0xc00, 0x48, IN_GFX12, false},
    {"gfx1201", 0xc01, 0x4e, IN_GFX12, false},
};

const size_t gpu_model_count = COUNT_OF(gpu_models);

const char *const gpu_class_names[GPU_CLASS_COUNT] = {"salu",   "smem", "branch", "wait",   "valu",
                                                      "matrix", "lds",  "vmem",   "scratch"};

const struct gpu_model *gpu_model_find(const char *name)
{
    for (size_t i = 0; i < gpu_model_count; i++)
        if (!strcmp(gpu_models[i].name, name))
            return &gpu_models[i];
    return NULL;
}
