/* Finds stretches of branchy code that inlining and unrolling have repeated, so that they compile
 * once. Two thirds of PyTorch's code repeats its switch over the types of tensors.
 *
 * A hash only picks the candidates. LLVM compares them exactly once they are functions. */
#include "lower/passes/stretch.h"

/* In instructions. A call costs 10 to 20 to run, and as much as 20 to compile; a function 100. A
 * stretch that starts with its branch may have a short way through, so it must be longer. */
enum { LEAST_ARM = 96, LEAST_BRANCH = 160, CALL_COST = 20, FUNCTION_COST = 100 };
enum { LEAST_BLOCKS = 4, MOST_BLOCKS = 512 };

struct candidate {
    struct stretch stretch;
    uint64_t hash;
    size_t size, saving;
    bool is_chosen;
};

struct search {
    struct survey survey;
    bool *is_taken; /* by block */
    VEC(struct candidate) candidates;
};

/* A branch reaches as far as its paths' first meeting, and an arm as far as it is the only way in.
 */
static void consider(struct search *search, size_t first, bool only_branch)
{
    struct candidate found = {0}, grown = {.stretch = {first, first, {first}, 1, only_branch}};
    struct stretch *stretch = &grown.stretch;
    size_t open_edges = 0, exit_edges = 0, last_source = first;
    bool goes_back = false;
    for (size_t b = first; !goes_back && b < search->survey.layout.count && b - first < MOST_BLOCKS;
         b++) {
        const struct summary *summary = &search->survey.summaries[b];
        if (b > first && (summary->first_source < first || !summary->entries))
            break;
        if (b > first) {
            open_edges -= summary->entries;
            last_source = summary->last_source > last_source ? summary->last_source : last_source;
        }
        if (b > first || !only_branch) {
            if (!summary->can_move)
                break;
            grown.hash = mix(grown.hash, summary->hash);
            grown.size += summary->size;
        }
        for (unsigned n = successor_count(search->survey.layout.blocks[b]); n--; open_edges++) {
            size_t target = layout_successor(&search->survey.layout, b, n);
            goes_back |= target <= first;
            exit_edges = (target > *stretch->exits ? 0 : exit_edges) + (target >= *stretch->exits);
            *stretch->exits = target > *stretch->exits ? target : *stretch->exits;
        }
        stretch->end = b + 1;
        if (!goes_back && last_source <= b && *stretch->exits > b && exit_edges == open_edges) {
            found = grown;
            if (only_branch)
                break;
        }
    }

    if (found.size >= (only_branch ? LEAST_BRANCH : LEAST_ARM) &&
        found.stretch.end - first >= LEAST_BLOCKS)
        vec_push(&search->candidates, found);
}

/* A branch that may skip straight to its join is better left, and its arms taken. */
static bool skips(struct search *search, size_t b)
{
    for (unsigned n = successor_count(search->survey.layout.blocks[b]); n--;)
        if (search->survey.summaries[layout_successor(&search->survey.layout, b, n)].entries > 1)
            return true;
    return false;
}

static int compare_positions(const void *a, const void *b)
{
    size_t left = ((const struct candidate *)a)->stretch.first,
           right = ((const struct candidate *)b)->stretch.first;
    return (left > right) - (left < right);
}

/* The greatest saving first. Hashes hold addresses, so they must not decide the order. */
static int compare_savings(const void *a, const void *b)
{
    const struct candidate *left = a, *right = b;
    if (left->saving != right->saving)
        return left->saving < right->saving ? 1 : -1;
    return compare_positions(a, b) ? compare_positions(a, b)
                                   : left->stretch.only_branch - right->stretch.only_branch;
}

static bool is_free(const struct search *search, const struct stretch *stretch)
{
    for (size_t b = stretch->first; b < stretch->end; b++)
        if (search->is_taken[b])
            return false;
    return true;
}

static void choose(struct search *search, struct candidate *candidate, bool is_chosen)
{
    candidate->is_chosen = is_chosen;
    for (size_t b = candidate->stretch.first; b < candidate->stretch.end; b++)
        search->is_taken[b] = is_chosen;
}

static size_t saving_of(size_t copies, size_t size)
{
    size_t gain = (copies - 1) * size, cost = copies * CALL_COST + FUNCTION_COST;
    return gain > cost ? gain - cost : 0;
}

/* Takes those copies that no better choice overlaps, if they still pay. */
static void choose_copies(struct search *search, struct candidate *first)
{
    struct candidate *end = search->candidates.items + search->candidates.count;
    size_t copies = 0;
    for (struct candidate *copy = first; copy < end && copy->saving == first->saving; copy++)
        if (copy->hash == first->hash && is_free(search, &copy->stretch)) {
            choose(search, copy, true);
            copies++;
        }
    if (saving_of(copies, first->size))
        return;
    for (struct candidate *copy = first; copy < end && copy->saving == first->saving; copy++)
        if (copy->hash == first->hash && copy->is_chosen)
            choose(search, copy, false);
}

/* A function that calls must save its return address in memory. */
static void inline_callees(struct lowering *l, value function)
{
    each_block (block, function)
        each_instruction (instruction, block)
            if (defined_callee(instruction))
                set_flag(l, instruction, "alwaysinline");
}

static bool outline_best(struct lowering *l, struct search *search)
{
    struct map copies = {0};
    vec_each (candidate, &search->candidates)
        ++*map_at(&copies, (void *)(uintptr_t)(candidate->hash | 1));
    vec_each (candidate, &search->candidates)
        candidate->saving =
            saving_of(*map_at(&copies, (void *)(uintptr_t)(candidate->hash | 1)), candidate->size);
    free(copies.entries);

    struct candidate *all = search->candidates.items;
    qsort(all, search->candidates.count, sizeof *all, compare_savings);
    vec_each (candidate, &search->candidates)
        if (candidate->saving && is_free(search, &candidate->stretch))
            choose_copies(search, candidate);

    qsort(all, search->candidates.count, sizeof *all, compare_positions);
    bool made = false;
    vec_each (candidate, &search->candidates) {
        value function =
            candidate->is_chosen ? outline(l, &search->survey.layout, &candidate->stretch) : NULL;
        if (function)
            inline_callees(l, function);
        made |= function != NULL;
    }
    return made;
}

bool outline_repeats(struct lowering *l, value function)
{
    struct search search = {.survey = survey_blocks(l, function)};
    const struct layout *layout = &search.survey.layout;
    search.is_taken = arena_new(&l->arena, bool, layout->count);
    for (size_t b = 0; b < layout->count; b++) {
        if (search.survey.summaries[b].entries == 1)
            consider(&search, b, false);
        if (successor_count(layout->blocks[b]) > 1 && !skips(&search, b))
            consider(&search, b, true);
    }
    bool made = search.candidates.count && outline_best(l, &search);
    free(search.candidates.items);
    free(layout->positions.entries);
    return made;
}
