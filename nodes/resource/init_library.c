#include "node/builder.h"
#include "node/infer.h"
#include "nodes/fft/fft.h"
#include "nodes/nodes.h"

struct init_library {
    enum lw_library_kind kind;
    int transform;
    struct lw_shape size;
    int64_t batch;
};

static void provide(void *config, const struct lw_request *request)
{
    const struct lw_library *library = request->library;
    struct init_library *own = config;
    own->kind = library->kind;
    if (library->kind == LW_LIBRARY_FFT)
        *own = (struct init_library){library->kind, lw_transform_of(library), library->size,
                                     library->batch};
}

static void refuse_plan_keys(struct lw_infer *infer)
{
    static const char *const keys[] = {"transform", "size", "batch"};
    for (size_t i = 0; i < LW_COUNT(keys); i++)
        if (lw_infer_given(infer, keys[i]))
            lw_infer_error(infer, keys[i], "'%s' belongs to kind fft, and this is kind blas",
                           keys[i]);
}

static void infer(struct lw_infer *infer)
{
    const struct init_library *config = infer->config;
    struct lw_library *library = LW_NEW(infer->arena, struct lw_library);
    library->kind = config->kind;
    if (config->kind == LW_LIBRARY_BLAS) {
        refuse_plan_keys(infer);
    } else {
        lw_transform_apply(config->transform, library);
        library->size = config->size;
        library->batch = config->batch;
        struct lw_shape all = config->size;
        all.extent[all.rank++] = config->batch;
        if (config->size.rank == 0)
            lw_infer_error(infer, NULL, "kind fft needs 'size': a length, or a list of 2 or 3");
        else if (!lw_shape_fits(&all, lw_dtype_complex(library->from)))
            lw_infer_error(infer, "size", "size times batch overflows 63 bits");
    }
    infer->result->library = library;
    infer->result->known = true;
}

static struct lw_operand lower(struct lw_builder *builder)
{
    lw_build_acquire_library(builder);
    return (struct lw_operand){0};
}

static const struct lw_port ports[] = {
    {.key = "device", .kind = LW_PORT_DEVICE, .help = "The InitDevice that it runs on."},
    {0},
};

static const struct lw_param params[] = {
    {.key = "kind",
     LW_FIELD(LW_PARAM_CHOICE, struct init_library, kind),
     .choices = lw_library_kind_names,
     .preset = "fft",
     .help = "An FFT plan or a BLAS handle."},
    {.key = "transform",
     LW_FIELD(LW_PARAM_CHOICE, struct init_library, transform),
     .choices = lw_transform_names,
     .preset = "c2c",
     .help = "From and to: c is c64, r is f32, z is c128 and d is f64."},
    {.key = "size",
     LW_FIELD(LW_PARAM_SHAPE, struct init_library, size),
     .min = 1,
     .max = 3,
     .help = "The length, or two or three lengths; those of the real side if there is one."},
    {.key = "batch",
     LW_FIELD(LW_PARAM_INT, struct init_library, batch),
     .min = 1,
     .preset = "1",
     .help = "The transforms in one call."},
    {0},
};

const struct lw_node_type lw_node_init_library = {
    .name = "InitLibrary",
    .summary = "Plans an FFT, or sets up BLAS.",
    .ports = ports,
    .params = params,
    .config_size = sizeof(struct init_library),
    .role = LW_ROLE_INIT_LIBRARY,
    .provide = provide,
    .infer = infer,
    .lower = lower,
};
