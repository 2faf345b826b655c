#include <float.h>
#include <math.h>

#include "formula/promotion.h"
#include "node/builder.h"
#include "node/infer.h"
#include "nodes/nodes.h"

enum memory {
    MEMORY_DEVICE,
    MEMORY_MANAGED
};

struct allocate {
    enum lw_dtype dtype;
    struct lw_shape shape;
    struct lw_number fill;
    enum memory memory;
};

static void provide(void *config, const struct lw_request *request)
{
    struct allocate *allocate = config;
    allocate->dtype = request->array->dtype;
    allocate->shape = request->array->shape;
}

static bool part_fits(double part, enum lw_dtype dtype)
{
    return lw_dtype_real(dtype) == LW_F64 || !isfinite(part) || fabs(part) <= FLT_MAX;
}

static bool holds(enum lw_dtype dtype, struct lw_number number)
{
    if (number.imag != 0 && lw_dtype_kind(dtype) != LW_COMPLEX)
        return false;
    if (lw_dtype_is_floating(dtype))
        return part_fits(number.real, dtype) && part_fits(number.imag, dtype);
    int64_t integer = 0;
    return lw_scalar_whole(lw_scalar_real(number.real), &integer) && lw_dtype_holds(dtype, integer);
}

static void infer(struct lw_infer *infer)
{
    const struct allocate *config = infer->config;
    bool past_exact = !lw_dtype_is_floating(config->dtype) && fabs(config->fill.real) >= 0x1p53;
    if (past_exact)
        lw_infer_error(infer, "fill", "an integer fill must lie between -2**53 and 2**53");
    else if (!holds(config->dtype, config->fill))
        lw_infer_error(infer, "fill", "%s cannot hold this fill", lw_dtype_name(config->dtype));
    lw_infer_result(infer, &(struct lw_array){.dtype = config->dtype, .shape = config->shape});
}

static struct lw_operand lower(struct lw_builder *builder)
{
    const struct allocate *config = builder->config;
    lw_build_acquire_buffer(builder, config->memory == MEMORY_MANAGED);
    const struct lw_expr *fill = lw_expr_constant(builder->arena, config->fill, config->dtype);
    return lw_build_map(builder, &config->shape, fill, NULL, 0);
}

static const struct lw_port ports[] = {
    {.key = "device", .kind = LW_PORT_DEVICE, .help = "The InitDevice whose memory it takes."},
    {0},
};

static const char *const memories[] = {"device", "managed", NULL};

static const struct lw_param params[] = {
    {.key = "dtype",
     LW_FIELD(LW_PARAM_DTYPE, struct allocate, dtype),
     .required = true,
     .help = "The type of the elements."},
    {.key = "shape",
     LW_FIELD(LW_PARAM_SHAPE, struct allocate, shape),
     .max = LW_MAX_RANK,
     .required = true,
     .help = "A length, or a list of them."},
    {.key = "fill",
     LW_FIELD(LW_PARAM_NUMBER, struct allocate, fill),
     .preset = "0",
     .help = "What each element holds until it is written."},
    {.key = "memory",
     LW_FIELD(LW_PARAM_CHOICE, struct allocate, memory),
     .choices = memories,
     .preset = "device",
     .help = "Managed memory must fit the device's free memory too."},
    {0},
};

const struct lw_node_type lw_node_allocate = {
    .name = "Allocate",
    .summary = "Takes a buffer of device memory.",
    .ports = ports,
    .params = params,
    .config_size = sizeof(struct allocate),
    .role = LW_ROLE_ALLOCATE,
    .site = LW_SITE_DEVICE,
    .gives_value = true,
    .provide = provide,
    .infer = infer,
    .lower = lower,
};
