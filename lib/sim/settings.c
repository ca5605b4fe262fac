#include "sim/settings.h"

#include "support/memory.h"

#include <string.h>

static char *unknown_gpu(const char *name)
{
    struct buffer text = {0};
    buffer_printf(&text, "unknown GPU '%s'; the simulator has", name);
    for (size_t i = 0; i < gpu_model_count; i++)
        buffer_printf(&text, " %s", gpu_models[i].name);
    return (char *)text.data;
}

static char *parse_card(char *text, struct sim_card *card)
{
    const char *name = strsep(&text, ":");
    *card = (struct sim_card){.model = gpu_model_find(name)};
    if (!card->model)
        return unknown_gpu(name);
    for (const char *trait; (trait = strsep(&text, ":"));) {
        if (!strcmp(trait, "integrated"))
            card->integrated = true;
        else if (!strcmp(trait, "no-pcie-atomics"))
            card->no_pcie_atomics = true;
        else
            return xformat("unknown trait '%s'; expected integrated or no-pcie-atomics", trait);
    }
    return NULL;
}

char *sim_parse_cards(const char *list, struct sim_cards *cards)
{
    char *copy = xformat("%s", list), *rest = copy, *error = NULL;
    cards->count = 0;
    while (rest && !error) {
        if (cards->count == SIM_MAX_CARDS)
            error = xformat("more than %d GPUs", SIM_MAX_CARDS);
        else
            error = parse_card(strsep(&rest, ","), &cards->items[cards->count++]);
    }
    free(copy);
    return error;
}
