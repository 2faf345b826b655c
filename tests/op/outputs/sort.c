#include "op/outputs/sort.h"

#include <stdlib.h>
#include <string.h>

#include "device/choose.h"
#include "device/cpu/work.h"
#include "node/builder.h"
#include "node/infer.h"
#include "nodes/nodes.h"

static const char *check(struct lw_arena *arena, const struct lw_op *op)
{
    (void)arena;
    return op->input_count == 1 && op->inputs->dtype == LW_F32 ? NULL : "a sort takes one f32";
}

static void sign(struct lw_op_clone *clone, struct lw_op *op)
{
    (void)clone, (void)op;
}

// A trap: the sort goes wrong in place, and the engine must not ask an op with several outputs.
static bool may_overwrite(const struct lw_op *op, size_t input)
{
    (void)input;
    return op->extra_output_count > 0;
}

static const struct lw_op_descriptor descriptor = {
    .name = "sort",
    .check = check,
    .sign = sign,
    .extra_outputs = 1,
    .optional_outputs = 1,
    .is_single_pass = true,
    .may_overwrite = may_overwrite,
};

static void run(const struct cpu_work *work, struct lw_pool *pool, const struct cpu_call *call)
{
    (void)pool;
    int64_t length = work->op->output.shape.extent[0];
    for (int64_t iteration = 0; iteration < call->iterations; iteration++) {
        const float *x =
            (const float *)call->inputs[0] + iteration * work->op->inputs->iteration_stride;
        for (int64_t i = 0; i < length; i++) {
            int64_t place = iteration * length;
            for (int64_t j = 0; j < length; j++)
                place += x[j] < x[i] || (x[j] == x[i] && j < i);
            ((float *)call->outputs[0])[place] = x[i];
            if (work->op->extra_output_count > 0)
                ((int64_t *)call->outputs[1])[place] = i;
        }
    }
}

static void destroy(struct cpu_work *work)
{
    free(work);
}

static struct cpu_work *create(const struct lw_op *op, size_t threads, struct lw_error *error)
{
    (void)threads;
    struct cpu_work *work = malloc(sizeof *work);
    if (!work) {
        (void)lw_fail_memory(error);
        return NULL;
    }
    *work = (struct cpu_work){.run = run, .destroy = destroy, .op = op};
    return work;
}

static const struct cpu_op_kind implementation = {.create = create};

struct sort {
    enum {
        VALUES,
        ORDER,
        BOTH
    } give;
};

static void infer(struct lw_infer *infer)
{
    const struct sort *config = infer->config;
    struct lw_array result = lw_infer_argument(infer, "in")->array;
    result.dtype = config->give == ORDER ? LW_I64 : LW_F32;
    lw_infer_result(infer, &result);
}

static struct lw_operand lower(struct lw_builder *builder)
{
    const struct sort *config = builder->config;
    struct lw_arena *arena = builder->arena;
    const struct lw_shape *shape = &builder->result->shape;
    struct lw_operand input = lw_build_input(builder, "in");
    struct lw_view order = lw_view_dense(LW_I64, shape);
    struct lw_op sort = {TEST_OP_SORT, lw_view_dense(LW_F32, shape), .extra_outputs = &order,
                         .extra_output_count = 1};
    const struct lw_operand *outputs = lw_build_op(builder, &sort, &input, 1);
    if (config->give != BOTH)
        return outputs[config->give];
    const struct lw_expr *hundreds =
        lw_expr_with(arena, LW_EXPR_MULTIPLY, lw_expr_input(arena, 1, LW_I64), 100);
    const struct lw_expr *both = lw_expr_binary(
        arena, LW_EXPR_ADD, lw_expr_cast(arena, hundreds, LW_F32), lw_expr_input(arena, 0, LW_F32));
    return lw_build_map(builder, shape, both, outputs, 2);
}

static const struct lw_port ports[] = {{.key = "in", .help = "The vector."}, LW_RESULT_PORTS, {0}};

static const struct lw_param params[] = {
    {.key = "give",
     LW_FIELD(LW_PARAM_CHOICE, struct sort, give),
     .choices = (const char *const[]){"values", "order", "both", NULL},
     .help = "The result."},
    {0},
};

static const struct lw_node_type node_type = {
    .name = "TestSort",
    .summary = "Sorts a vector.",
    .ports = ports,
    .params = params,
    .config_size = sizeof(struct sort),
    .site = LW_SITE_DEVICE,
    .gives_value = true,
    .infer = infer,
    .lower = lower,
};

// The linker sends the engine's calls of these four functions here.
// NOLINTBEGIN(bugprone-reserved-identifier)
__typeof__(lw_op_descriptor) __real_lw_op_descriptor, __wrap_lw_op_descriptor;
__typeof__(cpu_op_kind) __real_cpu_op_kind, __wrap_cpu_op_kind;
__typeof__(lw_backend_load) __real_lw_backend_load, __wrap_lw_backend_load;
__typeof__(lw_standard_nodes) __wrap_lw_standard_nodes;

const struct lw_op_descriptor *__wrap_lw_op_descriptor(enum lw_op_kind kind)
{
    return kind == TEST_OP_SORT ? &descriptor : __real_lw_op_descriptor(kind);
}

const struct cpu_op_kind *__wrap_cpu_op_kind(enum lw_op_kind kind)
{
    return kind == TEST_OP_SORT ? &implementation : __real_cpu_op_kind(kind);
}

const struct lw_backend *__wrap_lw_backend_load(const char *name, struct lw_error *error)
{
    return strcmp(name, BACKEND) == 0 ? &lw_backend : __real_lw_backend_load(name, error);
}

#define ADDRESS(name) &lw_node_##name,

const struct lw_registry *__wrap_lw_standard_nodes(void)
{
    static const struct lw_node_type *const types[] = {&node_type, LW_NODE_TYPES(ADDRESS) NULL};
    static const struct lw_registry registry = {.types = types};
    return &registry;
}
// NOLINTEND(bugprone-reserved-identifier)
