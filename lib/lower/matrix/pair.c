/* Fuses two products that share A into one of 16 columns. */
#include "lower/matrix/matrix.h"

#include <string.h>

enum { MAX_DISTANCE = 64 }; /* in products */

static void read_operands(const struct placeholder *placeholder, unsigned first, unsigned count,
                          value *words)
{
    for (unsigned i = 0; i < count; i++)
        words[i] = without_casts(LLVMGetOperand(placeholder->call, first + i));
}

void read_product(const struct placeholder *first, struct product *product)
{
    const struct product_kind *kind = &first->kind;
    unsigned tiles = kind->height * kind->depth;
    *product = (struct product){.kind = *kind, .width = first->partner ? 2 : 1};
    read_operands(first, 0, tiles, product->a);
    for (size_t n = 0; n < product->width; n++) {
        const struct placeholder *part = n ? first->partner : first;
        read_operands(part, tiles, kind->depth, product->b[n]);
        read_operands(part, tiles + kind->depth, sums_of(kind), product->c + n * sums_of(kind));
    }
}

static bool share_rows(const struct placeholder *x, const struct placeholder *y)
{
    for (unsigned i = 0; i < x->kind.height * x->kind.depth; i++)
        if (memcmp(&x->kind, &y->kind, sizeof x->kind) != 0 ||
            without_casts(LLVMGetOperand(x->call, i)) != without_casts(LLVMGetOperand(y->call, i)))
            return false;
    return true;
}

/* `places` numbers the block's instructions from 1. Anything else has 0. */

static bool can_sink(struct map *places, value call, uintptr_t place)
{
    each_use (field, call)
        each_use (use, LLVMGetUser(field)) {
            uintptr_t read_at = *map_at(places, LLVMGetUser(use));
            if (read_at && read_at <= place && !LLVMIsAPHINode(LLVMGetUser(use)))
                return false;
        }
    return true;
}

static bool can_hoist(struct map *places, value call, uintptr_t place)
{
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        if (*map_at(places, LLVMGetOperand(call, i)) >= place)
            return false;
    return true;
}

static void move_before(struct lowering *l, struct map *places, value call, value anchor)
{
    value moved[1 + MAX_FRAGMENT] = {call};
    uintptr_t place = *map_at(places, anchor);
    LLVMPositionBuilderBefore(l->builder, anchor);
    for (unsigned i = 0, fields = opaque_results(call, moved + 1); i <= fields; i++)
        if (moved[i]) {
            ir_move_here(l, moved[i]);
            *map_at(places, moved[i]) = place;
        }
}

static void fuse(struct lowering *l, struct map *places, struct placeholder *first,
                 struct placeholder *second)
{
    if (!second || first->partner)
        return;
    bool sinks = can_sink(places, first->call, *map_at(places, second->call));
    if (!sinks && !can_hoist(places, second->call, *map_at(places, first->call)))
        return;
    first->place = second->place = sinks ? first->call : second->call;
    move_before(l, places, first->place, sinks ? second->call : first->call);
    first->partner = second;
    second->partner = first;
    second->is_second = true;
}

/* A portable product's arguments must fit in registers. */
static bool wants_partner(const struct placeholder *product)
{
    return product->is_native || (product->kind.depth <= 2 && product->kind.sum != W_f64);
}

struct candidate {
    struct placeholder *product, *partner;
    bool is_chosen; /* as a partner */
};

static void choose_partners(struct candidate *candidates, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct candidate *first = &candidates[i];
        for (size_t j = i + 1;
             j < count && j < i + MAX_DISTANCE && !first->is_chosen && !first->partner; j++)
            if (!candidates[j].is_chosen && share_rows(first->product, candidates[j].product)) {
                first->partner = candidates[j].product;
                candidates[j].is_chosen = true;
            }
    }
}

void pair_products(struct lowering *l, LLVMBasicBlockRef block)
{
    VEC(struct candidate) candidates = {0};
    struct map places = {0};
    each_instruction (at, block) {
        struct placeholder *placeholder = placeholder_at(l, at);
        uintptr_t place = places.count + 1;
        *map_at(&places, at) = place;
        if (placeholder && !placeholder->is_load && wants_partner(placeholder))
            vec_push(&candidates, (struct candidate){.product = placeholder});
    }
    choose_partners(candidates.items, candidates.count);
    /* In a chain of products, one can rise only after those before it, and sink only after those
     * behind it. */
    vec_each (each, &candidates)
        fuse(l, &places, each->product, each->partner);
    for (size_t i = candidates.count; i--;)
        fuse(l, &places, candidates.items[i].product, candidates.items[i].partner);
    free(candidates.items);
    free(places.entries);
}
