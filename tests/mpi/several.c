// Gives a copy of the command two more node types, each with several results of its input's kind.
//   Parts   `doubled` and `squared`
//   Totals  `mean`, `least`, `squares` (their sum) and `last` (doubled), of `every` inputs or of
//   all
#include "node/builder.h"
#include "node/infer.h"
#include "nodes/nodes.h"

struct totals {
    int64_t every;
};

static const struct lw_result parts_results[] = {{"doubled", ""}, {"squared", ""}, {0}};
static const struct lw_result totals_results[] = {
    {"mean", ""}, {"least", ""}, {"squares", ""}, {"last", ""}, {0}};

static void infer_like_input(struct lw_infer *infer, const struct lw_result *results)
{
    const struct lw_array *in = &lw_infer_argument(infer, "in")->array;
    struct lw_array bare = {.dtype = in->dtype, .shape = in->shape};
    lw_infer_result(infer, &bare);
    while ((++results)->name)
        lw_infer_named(infer, results->name, &bare);
}

static void infer_parts(struct lw_infer *infer)
{
    infer_like_input(infer, parts_results);
}

static void infer_totals(struct lw_infer *infer)
{
    infer_like_input(infer, totals_results);
}

static struct lw_operand with_itself(struct lw_builder *builder, enum lw_expr_kind operation)
{
    struct lw_operand in = lw_build_input(builder, "in");
    const struct lw_expr *x = lw_expr_input(builder->arena, 0, in.view.dtype);
    return lw_build_apply(builder, lw_expr_binary(builder->arena, operation, x, x), in);
}

static struct lw_operand lower_parts(struct lw_builder *builder)
{
    lw_build_named(builder, "squared", with_itself(builder, LW_EXPR_MULTIPLY));
    return with_itself(builder, LW_EXPR_ADD);
}

// The mean is finished before the other totals are declared.
static struct lw_operand lower_totals(struct lw_builder *builder)
{
    struct lw_arena *arena = builder->arena;
    int64_t every = ((const struct totals *)builder->config)->every;
    struct lw_operand in = lw_build_input(builder, "in");
    struct lw_operand square = with_itself(builder, LW_EXPR_MULTIPLY);
    enum lw_dtype dtype = in.view.dtype;
    lw_build_named(builder, "last", with_itself(builder, LW_EXPR_ADD));
    const struct lw_expr *share =
        lw_expr_binary(arena, LW_EXPR_DIVIDE, lw_expr_input(arena, 0, dtype),
                       lw_expr_cast(arena, lw_expr_iteration(arena), dtype));
    struct lw_operand mean =
        lw_build_apply(builder, share, lw_build_total(builder, LW_FOLD_SUM, dtype, in, every));
    lw_build_named(builder, "least", lw_build_total(builder, LW_FOLD_MIN, dtype, in, every));
    lw_build_named(builder, "squares", lw_build_total(builder, LW_FOLD_SUM, dtype, square, every));
    return mean;
}

static bool is_final(const void *config)
{
    return ((const struct totals *)config)->every == 0;
}

static const struct lw_port ports[] = {{.key = "in"}, LW_RESULT_PORTS, {0}};
static const struct lw_param params[] = {
    {.key = "every", LW_FIELD(LW_PARAM_INT, struct totals, every), .min = 1}, {0}};

static const struct lw_node_type parts = {
    .name = "Parts",
    .ports = ports,
    .results = parts_results,
    .site = LW_SITE_DEVICE,
    .gives_value = true,
    .infer = infer_parts,
    .lower = lower_parts,
};

static const struct lw_node_type totals = {
    .name = "Totals",
    .ports = ports,
    .params = params,
    .config_size = sizeof(struct totals),
    .results = totals_results,
    .site = LW_SITE_DEVICE,
    .gives_value = true,
    .is_final = is_final,
    .infer = infer_totals,
    .lower = lower_totals,
};

#define ADDRESS(name) &lw_node_##name,

// The linker takes this definition, and so leaves the one in the nodes' archive.
const struct lw_registry *lw_standard_nodes(void)
{
    static const struct lw_node_type *const types[] = {&parts, &totals,
                                                       LW_NODE_TYPES(ADDRESS) NULL};
    static const struct lw_registry registry = {.types = types};
    return &registry;
}
