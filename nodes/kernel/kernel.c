#include <string.h>

#include "node/builder.h"
#include "node/infer.h"
#include "nodes/kernel/kernel.h"
#include "nodes/nodes.h"

struct kernel {
    const char *entry;
    struct lw_text cuda, opencl;
    enum lw_dtype dtype;
    struct lw_shape shape, grid, group;
    struct lw_records args;

    struct lw_user_kernel user; // for lower
};

static bool check_entry(struct lw_infer *infer, const char *entry)
{
    if (lw_name_length(entry) == strlen(entry))
        return true;
    lw_infer_error(infer, "entry", "'%.60s' is not the name of a function", entry);
    lw_diagnose_fix(infer->diagnostics, "give the name alone, in letters, digits and '_'");
    return false;
}

static bool check_inputs(struct lw_infer *infer, const struct kernel *config)
{
    const struct lw_argument *inputs = lw_infer_argument(infer, "inputs");
    size_t count = lw_infer_wire_count(infer, "inputs");
    if (count > LW_MAX_INPUTS) {
        lw_infer_error(infer, "inputs", "it has %zu inputs, but the most is %d", count,
                       LW_MAX_INPUTS);
        lw_diagnose_fix(infer->diagnostics, "join some with a Concat");
        return false;
    }
    for (size_t i = 0; i < count && lw_shape_count(&config->shape) > 0; i++) {
        if (lw_shape_count(&inputs[i].array.shape) > 0)
            continue;
        lw_infer_error(infer, "inputs", "'%s' is %s, and has nothing for the kernel to read",
                       inputs[i].from, lw_array_phrase(&inputs[i].array).text);
        lw_infer_note_input(infer, &inputs[i]);
        return false;
    }
    return true;
}

static bool read_sources(struct lw_infer *infer, struct kernel *config)
{
    if (!config->cuda.text && !config->opencl.text) {
        lw_infer_error(infer, NULL, "it has no source");
        lw_diagnose_fix(infer->diagnostics,
                        "add 'cuda' or 'opencl', with the source or the name of a .cu or .cl file");
        return false;
    }
    bool opencl =
        lw_kernel_read_source(infer, "opencl", &config->opencl, ".cl", &config->user.opencl);
    return lw_kernel_read_source(infer, "cuda", &config->cuda, ".cu", &config->user.cuda) && opencl;
}

static int64_t length_along(const struct lw_shape *lengths, int axis)
{
    return axis < lengths->rank ? lengths->extent[axis] : 1;
}

// A thread for each element. The axes before the last two share z.
static struct lw_shape default_grid(const struct lw_shape *shape)
{
    struct lw_shape grid = {LW_GRID_AXES, {1, 1, 1}};
    for (int back = 0; back < shape->rank; back++)
        grid.extent[back < LW_GRID_AXES ? back : LW_GRID_AXES - 1] *=
            shape->extent[shape->rank - 1 - back];
    return grid;
}

static void infer(struct lw_infer *infer)
{
    struct kernel *config = infer->config;
    struct lw_user_kernel *user = &config->user;
    bool sound = check_entry(infer, config->entry);
    sound &= check_inputs(infer, config);
    sound &= read_sources(infer, config);
    sound &= lw_kernel_read_args(infer, &config->args, user);
    if (!sound)
        return;

    user->entry = config->entry;
    struct lw_shape grid = config->grid.rank ? config->grid : default_grid(&config->shape);
    for (int axis = 0; axis < LW_GRID_AXES; axis++) {
        user->grid[axis] = length_along(&grid, axis);
        user->work_group[axis] = config->group.rank ? length_along(&config->group, axis) : 0;
    }
    lw_infer_result(infer, &(struct lw_array){.dtype = config->dtype, .shape = config->shape});
}

static struct lw_operand lower(struct lw_builder *builder)
{
    const struct kernel *config = builder->config;
    struct lw_operand inputs[LW_MAX_INPUTS];
    size_t count = 0;
    while (count < LW_MAX_INPUTS &&
           (inputs[count] = lw_build_input_at(builder, "inputs", count)).value)
        count++;
    const struct lw_array *result = builder->result;
    struct lw_op op = {LW_OP_KERNEL, lw_view_dense(result->dtype, &result->shape),
                       .kernel = &config->user};
    return *lw_build_op(builder, &op, inputs, count);
}

static const struct lw_port ports[] = {
    {.key = "inputs",
     .arity = LW_WIRE_LIST,
     .optional = true,
     .help = "The arrays that the kernel's first parameters point to."},
    LW_RESULT_PORTS,
    {0},
};

static const struct lw_param params[] = {
    {.key = "entry",
     LW_FIELD(LW_PARAM_STRING, struct kernel, entry),
     .required = true,
     .help = "The name of the kernel's function."},
    {.key = "cuda",
     LW_FIELD(LW_PARAM_TEXT, struct kernel, cuda),
     .help = "CUDA source, or the name of a .cu file."},
    {.key = "opencl",
     LW_FIELD(LW_PARAM_TEXT, struct kernel, opencl),
     .help = "OpenCL source, or the name of a .cl file."},
    {.key = "dtype",
     LW_FIELD(LW_PARAM_DTYPE, struct kernel, dtype),
     .required = true,
     .help = "The type of the output's elements."},
    {.key = "shape",
     LW_FIELD(LW_PARAM_SHAPE, struct kernel, shape),
     .required = true,
     .help = "The shape of the output."},
    {.key = "args",
     LW_FIELD(LW_PARAM_RECORDS, struct kernel, args),
     .fields = lw_kernel_arg_fields,
     .record_size = sizeof(struct lw_text),
     .help = "The numbers passed after the output, each under its type: [{i32: 3}]."},
    {.key = "grid",
     LW_FIELD(LW_PARAM_SHAPE, struct kernel, grid),
     .min = 1,
     .max = LW_GRID_AXES,
     .help = "The threads in all, x first. By default, the shape reversed."},
    {.key = "group",
     LW_FIELD(LW_PARAM_SHAPE, struct kernel, group),
     .min = 1,
     .max = LW_GRID_AXES,
     .help = "The threads of a block or work-group. The grid is rounded up to it."},
    {0},
};

const struct lw_node_type lw_node_kernel = {
    .name = "Kernel",
    .summary = "Runs a CUDA or OpenCL kernel of your own.",
    .ports = ports,
    .params = params,
    .config_size = sizeof(struct kernel),
    .site = LW_SITE_DEVICE,
    .gives_value = true,
    .infer = infer,
    .lower = lower,
};
