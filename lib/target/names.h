/* Targets as users name them. */
#pragma once

#include "support/diag.h"
#include "target/target.h"

/* Distinct targets, in the order in which they were added. A zeroed list is empty. */
struct target_list {
    const struct target *items[TARGET_COUNT];
    size_t count;
};

void target_list_add(struct target_list *list, const struct target *target);

/* Adds this machine's GPUs, or records why it cannot and returns false. */
typedef bool target_native_fn(struct target_list *list, struct diag *diag);

/* Adds a comma-separated list of processors, generic targets, cards, `native` and `all`. */
bool target_list_parse(struct target_list *list, const char *text, target_native_fn *native,
                       struct diag *diag);

/* Whether `all` includes it. */
bool target_in_all(const struct target *target);

/* The cards that have this processor, separated by ", "; empty if we know none. */
const char *target_cards(const struct target *target);
