#include "codegen/needs.h"

size_t lw_needs_find(const struct lw_needs *needs, const struct lw_expr *node)
{
    size_t place = 0;
    while (place < needs->nodes.count && needs->nodes.items[place] != node)
        place++;
    return place;
}

static void visit(struct lw_arena *arena, struct lw_needs *needs, const struct lw_expr *node)
{
    if (!node || lw_needs_find(needs, node) < needs->nodes.count)
        return;
    for (size_t i = 0; i < LW_COUNT(node->args); i++)
        visit(arena, needs, node->args[i]);
    LW_PUSH(arena, needs->nodes, node);
    if (node->kind == LW_EXPR_INPUT)
        needs->read[node->input] = true;
    else if (node->kind == LW_EXPR_GATHER)
        needs->gathered[node->input] = true;
    else if (node->kind == LW_EXPR_INDEX)
        needs->index[node->axis] = true;
    else if (node->kind == LW_EXPR_ITERATION)
        needs->iteration = true;
}

struct lw_needs lw_needs_of(struct lw_arena *arena, const struct lw_expr *expr)
{
    struct lw_needs needs = {0};
    visit(arena, &needs, expr);
    return needs;
}
