/* Looking after a whole store. */
#pragma once

#include "os/file.h"
#include "store/entry.h"
#include "support/diag.h"

struct store_entry {
    struct entry_name name;
    struct entry_facts facts;
    const char *path;
    struct os_status status;
};

typedef void store_visitor(void *context, const struct store_entry *entry);

/* Visits the entries in the order of their names, and passes over any other file. A store that does
 * not exist is empty. Returns false if something in it could not be listed. */
bool store_each(const char *store, store_visitor *visit, void *context, struct diag *diag);

struct store_amount {
    size_t count;
    uint64_t bytes;
};

struct store_census {
    struct store_amount kernels[TARGET_COUNT]; /* parallel to target_table */
    struct store_amount kinds[ENTRY_USE + 1], outdated, total;
};

bool store_count(const char *store, struct store_census *census, struct diag *diag);

/* Reads every entry, and records an error for each that is damaged. */
bool store_verify(const char *store, struct store_amount *sound, struct diag *diag);

/* Damaged and outdated entries always go. */
struct store_pruning {
    bool all;
    bool unused;    /* also code that no program has used */
    int64_t before; /* also what was neither written nor used since this calendar time */
};

bool store_prune(const char *store, const struct store_pruning *pruning,
                 struct store_amount *removed, struct diag *diag);

/* Adds the entries of another store. */
bool store_merge(const char *store, const char *other, struct store_census *added,
                 struct diag *diag);

void store_census_add(struct store_census *census, const struct entry_facts *facts, uint64_t bytes);
bool store_was_used(const char *store, const struct entry_facts *facts, int64_t *when);
/* entry_write, with the failure as an error. */
bool store_put(const char *store, const struct entry_name *name, struct span contents,
               struct diag *diag);
