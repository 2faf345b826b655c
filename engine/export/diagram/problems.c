// Finds the node and the wire that each error of the check is about.
#include "check/relations.h"
#include "export/diagram/sheet.h"

enum {
    MOST_PROBLEMS = 20
};

static bool is_written_at(const struct lw_node *node, struct lw_position at)
{
    bool found = lw_same_position(node->at, at);
    LW_EACH (wire, node->wires)
        found |= lw_same_position(wire->at, at);
    LW_EACH (cut, node->cut_wires)
        found |= lw_same_position(cut->wire.at, at);
    for (size_t i = 0; node->type && i < lw_type_param_count(node->type); i++)
        found |= lw_same_position(node->param_at[i], at);
    return found;
}

static bool starts_before(struct lw_position a, struct lw_position b)
{
    return a.call == b.call && (a.line != b.line ? a.line < b.line : a.column < b.column);
}

// The node that has a key at this very place. Otherwise the place is within a value or at an
// unknown key, and so in the last node that starts before it, or in a loop round that. NULL if none
// of those can be at fault, as for a control.
static const struct lw_node *node_at(const struct lw_sheet *sheet, struct lw_position at)
{
    const struct lw_node *nearest = NULL;
    LW_EACH (item, sheet->graph->nodes) {
        const struct lw_node *node = *item;
        if (is_written_at(node, at))
            return node;
        if (starts_before(node->at, at) && (!nearest || starts_before(nearest->at, node->at)))
            nearest = node;
    }
    while (nearest && !nearest->broken && lw_node_role(nearest) != LW_ROLE_SUBGRAPH)
        nearest = nearest->loop;
    return nearest || !at.call ? nearest : lw_names_find(&sheet->graph->ids, at.call->id);
}

void lw_sheet_mark_problems(struct lw_sheet *sheet, const struct lw_diagnostics *diagnostics)
{
    LW_EACH (diagnostic, diagnostics->list) {
        if (diagnostic->severity != LW_SEVERITY_ERROR)
            continue;
        if (sheet->problems.count == MOST_PROBLEMS) {
            sheet->further_problems++;
            continue;
        }
        LW_PUSH(sheet->arena, sheet->problems, diagnostic);
        const struct lw_node *node = diagnostic->at.line ? node_at(sheet, diagnostic->at) : NULL;
        if (!node)
            continue;
        struct lw_sheet_node *drawn =
            lw_sheet_node_of(sheet, lw_sheet_node_of(sheet, node)->shown_as);
        LW_PUSH(sheet->arena, drawn->problems, sheet->problems.count);
    }
}

bool lw_sheet_has_problem_at(const struct lw_sheet *sheet, struct lw_position at)
{
    LW_EACH (problem, sheet->problems)
        if (lw_same_position((*problem)->at, at))
            return true;
    return false;
}
