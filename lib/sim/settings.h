/* What ptx2gcn-sim tells the processes under it, through their environment. */
#pragma once

#include "sim/gpu/gpu.h"

#define SIM_GPUS_VARIABLE "PTX2GCN_SIM_GPUS"   /* a list for sim_parse_cards */
#define SIM_STATS_VARIABLE "PTX2GCN_SIM_STATS" /* an absolute path */

#define SIM_EMPTY_STATS "{\"version\": 1, \"kernels\": {}}\n"

enum { SIM_MAX_CARDS = 16 };

struct sim_card {
    const struct gpu_model *model;
    bool integrated;
    bool no_pcie_atomics;
};

struct sim_cards {
    struct sim_card items[SIM_MAX_CARDS];
    size_t count;
};

/* Parses a list such as "gfx1103:integrated,gfx803". Returns NULL, or a message to free. */
char *sim_parse_cards(const char *list, struct sim_cards *cards);
