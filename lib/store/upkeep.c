#include "store/upkeep.h"

#include "os/clock.h"
#include "os/folder.h"
#include "os/output.h"
#include "support/memory.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { DRAFT_LIFETIME = 3600 }; /* in seconds; a younger draft may still be being written */

struct listing {
    size_t prefix;
    store_visitor *visit;
    void *context;
    struct diag *diag;
    bool complete;
};

static void list_file(void *context, const char *path, const struct os_status *status)
{
    struct listing *listing = context;
    if (!status && errno != ENOENT) {
        diag_error(listing->diag, path, "%s", os_error());
        listing->complete = false;
    }
    if (!status || status->kind != OS_FILE)
        return;
    const char *name = path + listing->prefix;
    struct store_entry entry = {.facts = name_parse(name), .path = path, .status = *status};
    if (entry.facts.kind == ENTRY_NONE)
        return;
    snprintf(entry.name.text, sizeof entry.name.text, "%s", name);
    listing->visit(listing->context, &entry);
}

static void walk_store(const char *store, os_visitor *visit, void *context)
{
    char *root = xformat("%s/" STORE_LAYOUT, store);
    os_walk(root, false, visit, context);
    free(root);
}

bool store_each(const char *store, store_visitor *visit, void *context, struct diag *diag)
{
    struct listing listing = {strlen(store) + 1, visit, context, diag, true};
    walk_store(store, list_file, &listing);
    return listing.complete;
}

static void add(struct store_amount *amount, uint64_t bytes)
{
    amount->count++;
    amount->bytes += bytes;
}

void store_census_add(struct store_census *census, const struct entry_facts *facts, uint64_t bytes)
{
    add(&census->total, bytes);
    add(facts->outdated ? &census->outdated : &census->kinds[facts->kind], bytes);
    if (facts->kind == ENTRY_KERNEL && !facts->outdated && facts->target)
        add(&census->kernels[facts->target - target_table], bytes);
}

static void count_entry(void *census, const struct store_entry *entry)
{
    store_census_add(census, &entry->facts, entry->status.size);
}

bool store_count(const char *store, struct store_census *census, struct diag *diag)
{
    return store_each(store, count_entry, census, diag);
}

bool store_was_used(const char *store, const struct entry_facts *facts, int64_t *when)
{
    char *path = entry_path(store, &facts->use);
    struct os_status status;
    bool used = *facts->use.text && os_status(path, &status);
    if (used && when)
        *when = status.modified;
    free(path);
    return used;
}

bool store_put(const char *store, const struct entry_name *name, struct span contents,
               struct diag *diag)
{
    if (entry_write(store, name, contents))
        return true;
    diag_error(diag, store, "cannot write to the kernel store: %s", os_error());
    return false;
}

struct upkeep {
    const char *store;
    struct diag *diag;
    struct store_amount *amount;
    const struct store_pruning *pruning;
    const char *destination;
    struct store_census *census;
    bool stopped;
};

static bool visit_all(struct upkeep *upkeep, store_visitor *visit)
{
    unsigned before = upkeep->diag->errors;
    store_each(upkeep->store, visit, upkeep, upkeep->diag);
    return upkeep->diag->errors == before;
}

static bool read_sound(struct upkeep *upkeep, const struct store_entry *entry,
                       struct buffer *contents)
{
    enum entry_state state = entry_read(upkeep->store, &entry->name, contents);
    if (state == ENTRY_DAMAGED)
        diag_error(upkeep->diag, entry->path, "damaged; `ptx2gcn store prune` removes it");
    else if (state == ENTRY_MISSING && errno != ENOENT)
        diag_error(upkeep->diag, entry->path, "%s", os_error());
    return state == ENTRY_SOUND;
}

static void verify_entry(void *context, const struct store_entry *entry)
{
    struct upkeep *upkeep = context;
    if (read_sound(upkeep, entry, NULL))
        add(upkeep->amount, entry->status.size);
}

bool store_verify(const char *store, struct store_amount *sound, struct diag *diag)
{
    return visit_all(&(struct upkeep){store, diag, .amount = sound}, verify_entry);
}

static bool is_unwanted(const struct upkeep *upkeep, const struct store_entry *entry)
{
    const struct store_pruning *pruning = upkeep->pruning;
    bool is_record = entry->facts.kind == ENTRY_SOURCE || entry->facts.kind == ENTRY_USE;
    int64_t last_use = INT64_MIN;
    bool used = is_record || store_was_used(upkeep->store, &entry->facts, &last_use);
    return pruning->all || entry->facts.outdated || (pruning->unused && !used) ||
           (entry->status.modified < pruning->before && last_use < pruning->before) ||
           entry_read(upkeep->store, &entry->name, NULL) == ENTRY_DAMAGED;
}

static void prune_entry(void *context, const struct store_entry *entry)
{
    struct upkeep *upkeep = context;
    if (!is_unwanted(upkeep, entry))
        return;
    if (os_remove(entry->path))
        add(upkeep->amount, entry->status.size);
    else if (errno != ENOENT)
        diag_error(upkeep->diag, entry->path, "cannot remove: %s", os_error());
}

static void sweep(void *context, const char *path, const struct os_status *status)
{
    (void)context;
    const char *suffix = strrchr(path, '.');
    bool is_draft = suffix && !strcmp(suffix, OS_DRAFT_SUFFIX);
    /* Folders go only when empty. An hour's grace keeps this out of the way of writers. */
    if (status && (is_draft || status->kind == OS_FOLDER) &&
        status->modified < os_calendar_time() - DRAFT_LIFETIME)
        os_remove(path);
}

bool store_prune(const char *store, const struct store_pruning *pruning,
                 struct store_amount *removed, struct diag *diag)
{
    walk_store(store, sweep, NULL);
    struct upkeep upkeep = {store, diag, .amount = removed, .pruning = pruning};
    return visit_all(&upkeep, prune_entry);
}

static void merge_entry(void *context, const struct store_entry *entry)
{
    struct upkeep *upkeep = context;
    struct buffer contents = {0};
    if (!upkeep->stopped && read_sound(upkeep, entry, &contents)) {
        upkeep->stopped =
            !store_put(upkeep->destination, &entry->name, buffer_span(&contents), upkeep->diag);
        if (!upkeep->stopped)
            store_census_add(upkeep->census, &entry->facts, entry->status.size);
    }
    buffer_free(&contents);
}

bool store_merge(const char *store, const char *other, struct store_census *added,
                 struct diag *diag)
{
    struct upkeep upkeep = {other, diag, .destination = store, .census = added};
    return visit_all(&upkeep, merge_entry);
}
