#include "nodes/signal/signal.h"

#include <float.h>
#include <math.h>

enum {
    MOST_COSINES = 5,
    LARGEST_BETA = 700, // the Bessel function overflows a double soon after
};

const char *const lw_taper_names[] = {"hann",    "hamming", "blackman", "blackmanharris",
                                      "flattop", "kaiser",  "rect",     NULL};

// The amplitudes of the harmonics, with the middle of the window at phase 0.
static const double cosines[][MOST_COSINES] = {
    [LW_TAPER_HANN] = {0.5, 0.5},
    [LW_TAPER_HAMMING] = {0.54, 0.46},
    [LW_TAPER_BLACKMAN] = {0.42, 0.5, 0.08},
    [LW_TAPER_BLACKMAN_HARRIS] = {0.35875, 0.48829, 0.14128, 0.01168},
    [LW_TAPER_FLAT_TOP] = {0.21557895, 0.41663158, 0.277263158, 0.083578947, 0.006947368},
    [LW_TAPER_RECT] = {1},
};

static bool check_beta(struct lw_infer *infer, const struct lw_taper *taper)
{
    bool given = lw_infer_given(infer, "beta");
    if (taper->kind != LW_TAPER_KAISER) {
        if (given)
            lw_infer_warning(infer, "beta", "'beta' shapes only a kaiser window, and this is %s",
                             lw_taper_names[taper->kind]);
        return true;
    }
    if (given && taper->beta >= 0 && taper->beta <= LARGEST_BETA)
        return true;
    lw_infer_error(infer, given ? "beta" : "window", "a kaiser window needs a 'beta' from 0 to %d",
                   LARGEST_BETA);
    lw_diagnose_fix(infer->diagnostics, "'beta: 8.6' is much like a blackman window");
    return false;
}

bool lw_taper_check(struct lw_infer *infer, const struct lw_taper *taper)
{
    const struct lw_argument *input = lw_infer_argument(infer, "in");
    if (input->array.shape.rank > 0)
        return check_beta(infer, taper);
    lw_infer_error(infer, "in", "it works along the last axis, but '%s' is %s, which has none",
                   input->from, lw_array_phrase(&input->array).text);
    return false;
}

// The modified Bessel function of order 0, by its power series, in which nothing cancels.
static double bessel_i0(double x)
{
    double sum = 1;
    double term = 1;
    for (int k = 1; term > sum * DBL_EPSILON; k++) {
        term *= x * x / (4.0 * k * k);
        sum += term;
    }
    return sum;
}

// `place` runs from -1 to 1 across the window, which is not yet scaled.
static double height(const struct lw_taper *taper, double place)
{
    if (taper->kind == LW_TAPER_KAISER)
        return bessel_i0(taper->beta * sqrt(1 - place * place));
    double sum = 0;
    for (int k = 0; k < MOST_COSINES && cosines[taper->kind][k] != 0; k++)
        sum += cosines[taper->kind][k] * cos(k * M_PI * place);
    return sum;
}

double *lw_taper_weights(struct lw_arena *arena, const struct lw_taper *taper, int64_t length,
                         bool periodic)
{
    double *weights = LW_NEW_ARRAY(arena, double, (size_t)length);
    double span = (double)(periodic ? length : length - 1);
    double scale = taper->kind == LW_TAPER_KAISER ? bessel_i0(taper->beta) : 1;
    for (int64_t i = 0; i < length; i++)
        weights[i] = length == 1 ? 1 : height(taper, (2 * (double)i - span) / span) / scale;
    return weights;
}

struct lw_operand lw_taper_apply(struct lw_builder *builder, struct lw_operand input,
                                 const double *weights)
{
    struct lw_arena *arena = builder->arena;
    const struct lw_shape *shape = &input.view.shape;
    enum lw_dtype real = lw_dtype_real(builder->result->dtype);
    enum lw_dtype dtype = lw_dtype_kind(input.view.dtype) == LW_COMPLEX ? input.view.dtype : real;
    struct lw_operand inputs[] = {input,
                                  lw_build_along(builder, real, shape, shape->rank - 1, weights)};

    const struct lw_expr *x = lw_expr_cast(arena, lw_expr_input(arena, 0, input.view.dtype), dtype);
    const struct lw_expr *weight = lw_expr_cast(arena, lw_expr_input(arena, 1, real), dtype);
    return lw_build_map(builder, shape, lw_expr_binary(arena, LW_EXPR_MULTIPLY, x, weight), inputs,
                        LW_COUNT(inputs));
}
