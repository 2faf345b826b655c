// Appended files that gain an item in the same iterations are read side by side, row for row. This
// pass finds them, and refuses a run if the last one left them out of step.
#include <inttypes.h>
#include <string.h>

#include "check/passes.h"
#include "check/relations.h"
#include "os/path.h"

// Two nodes with the same rhythm have a value in the same iterations. NULL is every iteration.
struct rhythm {
    struct lw_node *last_appender;
};

struct finder {
    struct lw_arena *arena;
    struct lw_names known;   // rhythms, by how they are made
    struct rhythm **rhythms; // by node index
};

static struct rhythm *rhythm_for(struct finder *finder, const char *how, const void *from,
                                 int64_t detail)
{
    const char *key = lw_arena_format(finder->arena, "%s %p %" PRId64, how, from, detail);
    struct rhythm *fresh = LW_NEW(finder->arena, struct rhythm);
    struct rhythm *known = lw_names_add(&finder->known, finder->arena, key, fresh);
    return known ? known : fresh;
}

static struct rhythm *both(struct finder *finder, struct rhythm *a, struct rhythm *b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    bool in_order = (intptr_t)a < (intptr_t)b;
    return rhythm_for(finder, "and", in_order ? a : b, (intptr_t)(in_order ? b : a));
}

// A short block in mid-stream is an item to one file, and perhaps none to another.
static bool goes_its_own_way(const struct lw_node *node)
{
    const struct lw_partner *partner = node->inferred.partner;
    return node->inferred.chooses ||
           (partner && partner->blocks && partner->blocks->passage_count > 1);
}

static struct rhythm *find_rhythm(struct finder *finder, const struct lw_node *node)
{
    struct rhythm *rhythm = node->loop ? finder->rhythms[node->loop->index] : NULL;
    LW_EACH (wire, node->wires) {
        enum lw_port_kind kind = wire->port->kind;
        if (kind == LW_PORT_ERROR || lw_port_is_until(wire->port))
            continue;
        rhythm = both(finder, rhythm, finder->rhythms[wire->from->index]);
        if (kind == LW_PORT_CONDITION)
            rhythm = both(finder, rhythm, rhythm_for(finder, "when", wire->from, 0));
    }
    bool has_windows = lw_node_has_windows(node);
    if (goes_its_own_way(node) || (has_windows && node->inferred.array.every == 0))
        return rhythm_for(finder, "own", node, 0);
    return has_windows ? rhythm_for(finder, "every", rhythm, node->inferred.array.every) : rhythm;
}

static void join(struct lw_partner *last, struct lw_partner *added)
{
    if (!last->first) {
        last->first = last;
        last->unfinished = 1;
    }
    last->next = added;
    added->first = last->first;
    added->first->unfinished++;
}

// The names tell one set from another, whichever folder the graph is run from.
static void name_set(struct lw_partner *first)
{
    uint64_t set = 0;
    for (const struct lw_partner *each = first; each; each = each->next)
        set += lw_hash(lw_path_name(each->path), strlen(lw_path_name(each->path)));
    for (struct lw_partner *each = first; each; each = each->next)
        each->set = set;
}

static int64_t gained_by(const struct lw_partner *partner)
{
    return partner->left_by == partner->set ? partner->gained : 0;
}

// A file with data and no mark was not yet opened, if the others have only their first item.
// Otherwise someone has made it anew, and nothing is known.
static void check_step(const struct lw_pass *pass, const struct lw_partner *first)
{
    const struct lw_partner *ahead = first;
    for (const struct lw_partner *each = first; each; each = each->next)
        ahead = gained_by(each) > gained_by(ahead) ? each : ahead;
    for (const struct lw_partner *each = first; each; each = each->next) {
        int64_t lead = gained_by(ahead) - gained_by(each);
        if (lead == 0 || (each->has_data && each->left_by != each->set && lead > 1))
            continue;
        lw_diagnose(pass->diagnostics, ahead->at,
                    "an unfinished run left '%s' %" PRId64 " iteration%s ahead of '%s', so what "
                    "is appended now would not line up",
                    ahead->path, lead, lead == 1 ? "" : "s", each->path);
        lw_diagnose_note(pass->diagnostics, each->at, "'%s' is written here", each->path);
        lw_diagnose_fix(pass->diagnostics,
                        "move the files aside to start new ones, or remove what '%s' has too much",
                        ahead->path);
        return;
    }
}

void lw_find_partners(const struct lw_pass *pass, const lw_node_list *order)
{
    struct lw_arena *arena = pass->graph->arena;
    size_t appenders = 0;
    LW_EACH (node, *order)
        appenders += (*node)->inferred.partner != NULL;
    if (appenders < 2 || pass->diagnostics->errors > 0)
        return;
    struct finder finder = {arena, .rhythms = LW_NEW_ARRAY(arena, struct rhythm *, order->count)};
    LW_EACH (item, *order) {
        struct lw_node *node = *item;
        finder.rhythms[node->index] = find_rhythm(&finder, node);
        if (!node->inferred.partner)
            continue;
        struct rhythm *set =
            rhythm_for(&finder, "in", finder.rhythms[node->index], (intptr_t)node->loop);
        if (set->last_appender)
            join(set->last_appender->inferred.partner, node->inferred.partner);
        set->last_appender = node;
    }
    LW_EACH (node, *order) {
        struct lw_partner *partner = (*node)->inferred.partner;
        if (!partner || partner->first != partner)
            continue;
        name_set(partner);
        check_step(pass, partner);
    }
}
