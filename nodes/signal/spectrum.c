#include <inttypes.h>
#include <math.h>

#include "base/unit.h"
#include "node/labels.h"
#include "node/units.h"
#include "nodes/fft/fft.h"
#include "nodes/nodes.h"
#include "nodes/signal/signal.h"

enum scaling {
    SCALING_DENSITY,
    SCALING_SPECTRUM
};

struct spectrum {
    struct lw_taper taper;
    enum scaling scaling;

    struct lw_library plan;
    double rate; // 0 if it is not known
};

static bool is_one_sided(const struct lw_library *plan)
{
    return plan->from != plan->to;
}

static bool make_plan(struct lw_infer *infer, const struct lw_argument *input)
{
    struct spectrum *config = infer->config;
    const struct lw_shape *shape = &input->array.shape;
    struct lw_shape leading = lw_shape_slice(shape, 0, shape->rank - 1);
    config->plan = (struct lw_library){.kind = LW_LIBRARY_FFT,
                                       .from = lw_array_floating(&input->array),
                                       .to = lw_dtype_complex(lw_array_floating(&input->array)),
                                       .size = lw_shape_slice(shape, leading.rank, shape->rank),
                                       .batch = lw_shape_count(&leading)};
    if (config->plan.size.extent[0] > 0)
        return true;
    lw_infer_error(infer, "in", "'%s' is %s, which has no samples to transform", input->from,
                   lw_array_phrase(&input->array).text);
    return false;
}

static struct lw_phrase keys_phrase(const struct lw_library *plan)
{
    struct lw_phrase phrase = {""};
    lw_phrase_add(&phrase, "'transform: %s, size: %s, batch: %" PRId64 "'",
                  lw_transform_names[lw_transform_of(plan)], lw_shape_phrase(&plan->size).text,
                  plan->batch);
    return phrase;
}

static bool check_library(struct lw_infer *infer, const struct lw_argument *input,
                          const struct lw_library *needed)
{
    const struct lw_argument *wire = lw_infer_argument(infer, "library");
    const struct lw_library *wired = wire ? wire->library : NULL;
    if (!wired || (wired->from == needed->from && wired->to == needed->to &&
                   lw_shape_equal(&wired->size, &needed->size) && wired->batch == needed->batch))
        return true;
    lw_infer_error(infer, "library", "'%s' is %s, which the plan '%s' does not transform",
                   input->from, lw_array_phrase(&input->array).text, wire->from);
    lw_diagnose_note(infer->diagnostics, wire->from_at, "'%s' has %s", wire->from,
                     keys_phrase(wired).text);
    lw_diagnose_fix(infer->diagnostics, "set %s in '%s', or leave 'library' out",
                    keys_phrase(needed).text, wire->from);
    return false;
}

// `per` is the unit that it is a density in, or "".
static const char *power_unit(struct lw_arena *arena, const char *unit, const void *per)
{
    return lw_unit_quotient(arena, lw_unit_power(arena, unit, 2), per);
}

static void state_result(struct lw_infer *infer, const struct lw_argument *input)
{
    const struct spectrum *config = infer->config;
    int64_t length = config->plan.size.extent[0];
    struct lw_array result = input->array;
    int last = result.shape.rank - 1;
    result.dtype = lw_dtype_real(config->plan.from);
    result.shape.extent[last] = is_one_sided(&config->plan) ? length / 2 + 1 : length;
    infer->result->takes_short = !lw_axis_is_counted(result.axes[last]);
    result.axes[last] =
        lw_bins_of(infer->arena, result.axes[last], length, is_one_sided(&config->plan));
    const char *per = lw_axis_unit(result.axes[last]);
    lw_array_lose_phase(infer->arena, &result);
    lw_derive_units(infer->arena, &result, power_unit,
                    config->scaling == SCALING_SPECTRUM ? ""
                    : per && *per                       ? per
                                                        : NULL);
    result.is_power = true;
    lw_infer_measured(infer, &result);
    infer->result->library = config->plan.batch > 0 ? &config->plan : NULL;
}

static void infer(struct lw_infer *infer)
{
    struct spectrum *config = infer->config;
    const struct lw_argument *input = lw_infer_argument(infer, "in");
    if (!lw_infer_library_is(infer, LW_LIBRARY_FFT) || !lw_taper_check(infer, &config->taper) ||
        !make_plan(infer, input) || !check_library(infer, input, &config->plan) ||
        !lw_infer_samples_last(infer, input) ||
        !lw_infer_even(infer, input, input->array.shape.rank - 1))
        return;
    double step = lw_axis_step(lw_array_last_axis(&input->array));
    config->rate = step != 0 ? lw_rate_of_step(step) : 0;
    if (config->rate == 0 && config->scaling == SCALING_DENSITY) {
        lw_infer_warning(
            infer, "in",
            "its input has no known rate, so the density is per cycle a sample, and has no unit");
        lw_diagnose_fix(infer->diagnostics, "set 'rate' in the source or in a Label");
    }
    state_result(infer, input);
}

// The root of the scale goes into the window, so that no square overflows unless the result does.
static const double *scaled_weights(struct lw_arena *arena, const struct spectrum *config)
{
    int64_t length = config->plan.size.extent[0];
    double *weights = lw_taper_weights(arena, &config->taper, length, true);
    double sum = 0;
    double energy = 0;
    for (int64_t i = 0; i < length; i++) {
        sum += weights[i];
        energy += weights[i] * weights[i];
    }
    double rate = config->rate > 0 ? config->rate : 1;
    double divisor = config->scaling == SCALING_DENSITY ? sqrt(rate * energy) : sum;
    for (int64_t i = 0; i < length; i++)
        weights[i] /= divisor;
    return weights;
}

// Each bin also stands for its negative frequency, but for those at 0 and at half the rate.
static const struct lw_expr *add_mirror_image(struct lw_arena *arena, const struct lw_expr *power,
                                              int axis, int64_t length)
{
    const struct lw_expr *bin = lw_expr_index(arena, axis);
    const struct lw_expr *above_zero =
        lw_expr_binary(arena, LW_EXPR_LESS, lw_expr_integer(arena, 0, LW_I64), bin);
    const struct lw_expr *below_half =
        lw_expr_with(arena, LW_EXPR_AT_MOST, bin, (uint64_t)(length - 1) / 2);
    return lw_expr_where(arena, lw_expr_binary(arena, LW_EXPR_BIT_AND, above_zero, below_half),
                         lw_expr_scale(arena, power, 2), power);
}

static struct lw_operand lower(struct lw_builder *builder)
{
    const struct spectrum *config = builder->config;
    const struct lw_library *plan = &config->plan;
    const struct lw_shape *shape = &builder->result->shape;
    struct lw_arena *arena = builder->arena;
    struct lw_operand tapered =
        lw_taper_apply(builder, lw_build_input(builder, "in"), scaled_weights(arena, config));
    struct lw_op fft = {LW_OP_FFT, lw_view_dense(plan->to, shape), .fft.size = plan->size};
    struct lw_operand bins = *lw_build_op(builder, &fft, &tapered, 1);
    const struct lw_expr *power = lw_squared_magnitude(arena, lw_expr_input(arena, 0, plan->to));
    if (is_one_sided(plan))
        power = add_mirror_image(arena, power, shape->rank - 1, plan->size.extent[0]);
    return lw_build_apply(builder, power, bins);
}

static const struct lw_port ports[] = {
    {.key = "in", .floating = true, .help = "The signal. Leading axes are a batch."},
    {.key = "library", .kind = LW_PORT_LIBRARY, .optional = true, .help = "The FFT plan to use."},
    LW_RESULT_PORTS,
    {0},
};

static const char *const scalings[] = {"density", "spectrum", NULL};

static const struct lw_param params[] = {
    LW_TAPER_PARAMS(struct spectrum),
    {.key = "scaling",
     LW_FIELD(LW_PARAM_CHOICE, struct spectrum, scaling),
     .choices = scalings,
     .preset = "density",
     .help = "Power per unit of frequency, which suits noise, or power, which suits tones."},
    {0},
};

static const struct lw_hint name_hints[] = {
    {"PSD", "write 'type: Spectrum'"},
    {"Periodogram", "write 'type: Spectrum'"},
    {"Welch", "give Read a 'block' and half that as 'overlap', and wire it to a Spectrum and then "
              "an Accumulate; nothing is detrended"},
    {"Spectrogram", "wire a Frame to a Spectrum, and that to a Plot with 'kind: image'"},
    {"STFT", "wire a Frame to a Window, and that to an FFT"},
    {0},
};

const struct lw_node_type lw_node_spectrum = {
    .name = "Spectrum",
    .summary = "The power spectrum, as scipy.signal.periodogram gives it with no detrending.",
    .ports = ports,
    .params = params,
    .name_hints = name_hints,
    .config_size = sizeof(struct spectrum),
    .site = LW_SITE_DEVICE,
    .gives_value = true,
    .infer = infer,
    .lower = lower,
};
