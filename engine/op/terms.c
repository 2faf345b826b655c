#include "op/op.h"

struct listing {
    struct lw_arena *arena;
    lw_terms terms;
    size_t *slots; // a hash table of indices into `terms` plus one, at most half full
    int slot_bits;
};

// The slot that holds the expression, or the empty one that would.
static size_t *slot_of(const struct listing *listing, const struct lw_expr *expr)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    size_t at = (size_t)((uintptr_t)expr * golden_ratio >> (64 - listing->slot_bits));
    while (listing->slots[at] && listing->terms.items[listing->slots[at] - 1].expr != expr)
        at = (at + 1) % ((size_t)1 << listing->slot_bits);
    return &listing->slots[at];
}

static void double_slots(struct listing *listing)
{
    listing->slots = LW_NEW_ARRAY(listing->arena, size_t, (size_t)1 << ++listing->slot_bits);
    for (size_t i = 0; i < listing->terms.count; i++)
        *slot_of(listing, listing->terms.items[i].expr) = i + 1;
}

static size_t place_of(struct listing *listing, const struct lw_expr *expr)
{
    size_t known = *slot_of(listing, expr);
    if (known)
        return known - 1;
    struct lw_term term = {.expr = expr};
    for (; term.arg_count < LW_COUNT(term.args) && expr->args[term.arg_count]; term.arg_count++)
        term.args[term.arg_count] = place_of(listing, expr->args[term.arg_count]);
    LW_PUSH(listing->arena, listing->terms, term);
    *slot_of(listing, expr) = listing->terms.count;
    if (2 * listing->terms.count > (size_t)1 << listing->slot_bits)
        double_slots(listing);
    return listing->terms.count - 1;
}

lw_terms lw_terms_of(struct lw_arena *arena, const struct lw_expr *expr)
{
    struct listing listing = {.arena = arena, .slot_bits = 3};
    double_slots(&listing);
    place_of(&listing, expr);
    return listing.terms;
}
