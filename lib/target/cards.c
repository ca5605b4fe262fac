/* Which processor each card has, after "Processors" in LLVM's AMDGPUUsage, ROCm's hardware
 * specifications, and the cards that share a range of PCI IDs with those in libdrm's amdgpu.ids. */
#include "target/names.h"

#include <string.h>

static const struct {
    const char *processor, *cards;
} CARDS[] = {
    {"gfx803", "RX 460, RX 470, RX 480, RX 540, RX 550, RX 560, RX 570, RX 580, RX 580 2048SP, "
               "RX 590, RX 590 GME, RX 640, R9 Nano, R9 Fury, R9 Fury X, Pro Duo, Pro WX 2100, "
               "Pro WX 3100, Pro WX 3200, Pro WX 4100, Pro WX 5100, Pro WX 7100, MI6, MI8"},
    {"gfx900", "RX Vega 56, RX Vega 64, Vega Frontier Edition, Pro WX 8200, Pro WX 9100, "
               "Pro V340, MI25"},
    {"gfx902", "Ryzen 3 2200G, Ryzen 5 2400G"},
    {"gfx904", "Pro Vega 16, Pro Vega 20"},
    {"gfx906", "Radeon VII, MI50, MI60"},
    {"gfx908", "MI100"},
    {"gfx90a", "MI210, MI250, MI250X"},
    {"gfx90c", "Ryzen 3 4300G, Ryzen 5 4600G, Ryzen 7 4700G, Ryzen 5 5600G, Ryzen 7 5700G"},
    {"gfx942", "MI300A, MI300X, MI308X, MI325X"},
    {"gfx950", "MI350X, MI355X"},
    {"gfx1010", "RX 5600, RX 5600 XT, RX 5600M, RX 5700, RX 5700 XT, RX 5700M, Pro W5700"},
    {"gfx1011", "Pro 5600M, Pro V520, Pro V540"},
    {"gfx1012", "RX 5300, RX 5300M, RX 5500, RX 5500 XT, RX 5500M, Pro W5500"},
    {"gfx1013", "BC-250"},
    {"gfx1030", "RX 6800, RX 6800 XT, RX 6900 XT, RX 6950 XT, Pro W6800, Pro V620"},
    {"gfx1031", "RX 6700, RX 6700 XT, RX 6700M, RX 6750 GRE, RX 6750 XT, RX 6800M"},
    {"gfx1032", "RX 6600, RX 6600 XT, RX 6600M, RX 6600S, RX 6650 XT, RX 6650M, RX 6700S, "
                "RX 6750 GRE, RX 6800S, Pro W6600"},
    {"gfx1033", "Steam Deck"},
    {"gfx1034", "RX 6300, RX 6300M, RX 6400, RX 6500, RX 6500 XT, RX 6500M, RX 6550M, Pro W6300, "
                "Pro W6400"},
    {"gfx1035", "660M, 680M"},
    {"gfx1100", "RX 7900 GRE, RX 7900 XT, RX 7900 XTX, RX 7900M, Pro W7800, Pro W7900"},
    {"gfx1101", "RX 7700, RX 7700 XT, RX 7800 XT, RX 7800M, Pro W7700, Pro V710"},
    {"gfx1102", "RX 7600, RX 7600 XT, RX 7600M, RX 7600M XT, RX 7600S, RX 7650 GRE, RX 7700S, "
                "Pro W7500, Pro W7600"},
    {"gfx1103", "740M, 760M, 780M"},
    {"gfx1150", "880M, 890M"},
    {"gfx1151", "8040S, 8050S, 8060S"},
    {"gfx1152", "840M, 860M"},
    {"gfx1153", "820M, 840M"},
    {"gfx1200", "RX 9060, RX 9060 XT"},
    {"gfx1201", "RX 9070, RX 9070 GRE, RX 9070 XT, AI Pro R9700"},
};

const char *target_cards(const struct target *target)
{
    for (size_t i = 0; i < COUNT_OF(CARDS); i++)
        if (strcmp(CARDS[i].processor, target->name) == 0)
            return CARDS[i].cards;
    return "";
}
