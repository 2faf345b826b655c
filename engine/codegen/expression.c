// Each node becomes one variable, however often the tree refers to it.
#include "codegen/expression.h"

#include <inttypes.h>
#include <string.h>

#include "codegen/cast.h"
#include "codegen/operators.h"

static uint64_t bits_of(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

// Bit patterns serve for NaN and the infinities too. The kernel's compiler folds the cast.
static const char *constant(struct lw_arena *arena, const struct lw_expr *node)
{
    const char *exact =
        lw_arena_format(arena, "c128_of(f64_from_bits(%#" PRIx64 "), f64_from_bits(%#" PRIx64 "))",
                        bits_of(node->constant.real), bits_of(node->constant.imag));
    return lw_source_cast(arena, exact, LW_C128, node->dtype);
}

static void add_value(struct lw_source_text *source, const struct lw_op *map,
                      const struct lw_expr *node, const char *const *args)
{
    // In memory, any byte but 0 is true.
    const char *truth = node->dtype == LW_BOOL ? " != 0" : "";
    switch (node->kind) {
    case LW_EXPR_INPUT:
        lw_source_add(source, "x%zu%s", node->input, truth);
        break;
    case LW_EXPR_GATHER:
        lw_source_add(source, "at%zu[min(max(%s, (i64)0), (i64)%" PRId64 ") * %" PRId64 "]%s",
                      node->input, args[0], map->inputs[node->input].gather_extent - 1,
                      map->inputs[node->input].gather_stride, truth);
        break;
    case LW_EXPR_CONSTANT:
        lw_source_add(source, "%s", constant(source->arena, node));
        break;
    case LW_EXPR_INTEGER:
        lw_source_add(source, "(%s)%#" PRIx64, lw_source_type(node->dtype), node->integer);
        break;
    case LW_EXPR_INDEX:
        lw_source_add(source, "index%d", node->axis);
        break;
    case LW_EXPR_ITERATION:
        lw_source_add(source, "iteration");
        break;
    case LW_EXPR_CAST:
        lw_source_add(source, "%s",
                      lw_source_cast(source->arena, args[0], node->args[0]->dtype, node->dtype));
        break;
    default:
        lw_source_add_operator(source, node, args);
    }
}

static void add_variable(struct lw_source_text *source, const struct lw_op *map,
                         const struct lw_needs *needs, size_t place)
{
    const struct lw_expr *node = needs->nodes.items[place];
    const char *args[LW_COUNT(node->args)]; // those that it lacks are never used
    for (size_t i = 0; i < LW_COUNT(args); i++)
        args[i] = lw_arena_format(source->arena, "v%zu", lw_needs_find(needs, node->args[i]));
    lw_source_add(source, "    const %s v%zu = ", lw_source_type(node->dtype), place);
    add_value(source, map, node, args);
    lw_source_add(source, ";\n");
}

static void add_called_functions(struct lw_source_text *source, const struct lw_needs *needs)
{
    bool called[LW_DTYPE_COUNT] = {0};
    LW_EACH (node, needs->nodes)
        if (lw_operator_calls_function(*node))
            called[(*node)->args[0]->dtype] = true;
    for (int dtype = 0; dtype < LW_DTYPE_COUNT; dtype++)
        if (called[dtype])
            lw_source_add_functions(source, (enum lw_dtype)dtype);
}

static void add_parameters(struct lw_source_text *source, const struct lw_op *map,
                           const struct lw_needs *needs)
{
    lw_source_add(source, "i64 iteration");
    for (size_t i = 0; i < map->input_count; i++) {
        const char *type = lw_source_type(map->inputs[i].dtype);
        if (needs->read[i])
            lw_source_add(source, ", %s x%zu", type, i);
        if (needs->gathered[i])
            lw_source_add(source, ", GLOBAL const %s *at%zu", type, i);
    }
    for (int axis = 0; axis < LW_MAX_RANK; axis++)
        if (needs->index[axis])
            lw_source_add(source, ", i64 index%d", axis);
}

void lw_source_add_element(struct lw_source_text *source, const struct lw_op *map,
                           const struct lw_needs *needs)
{
    add_called_functions(source, needs);
    lw_source_add(source, "FUNCTION %s element(", lw_source_type(map->map->dtype));
    add_parameters(source, map, needs);
    lw_source_add(source, ")\n{\n");
    for (size_t place = 0; place < needs->nodes.count; place++)
        add_variable(source, map, needs, place);
    lw_source_add(source, "    return v%zu;\n}\n\n", needs->nodes.count - 1);
}
