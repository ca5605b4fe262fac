/* A store's compiled code as one file, to ship with an application. See docs/store.md. */
#pragma once

#include "store/upkeep.h"
#include "target/names.h"

struct store_selection {
    const struct target_list *targets; /* code that runs on these; NULL for all */
    bool used;                         /* only what a program has used */
};

bool store_export(const char *store, const struct store_selection *selection, const char *path,
                  struct store_census *exported, struct diag *diag);

/* Checks the whole archive first, so that a damaged one adds nothing. */
bool store_import(const char *store, struct span archive, const char *name,
                  struct store_census *imported, struct diag *diag);
