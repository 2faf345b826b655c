#include "io/storage.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "eval/vectors.h"
#include "formula/promotion.h"

enum {
    FEW = 16, // so few clipped numbers are fatal only if there is little else

    // Limits on the ratio of the peak to the largest rounding error. Below the first the loss is
    // fatal, and below the second it gets a warning.
    FATAL_BELOW = 4,
    COARSE_BELOW = 32,
};

struct range {
    double low, high;
};

static bool is_float(const struct lw_storage *storage)
{
    return lw_dtype_is_floating(storage->dtype);
}

static struct range range_of(enum lw_dtype dtype)
{
    if (lw_dtype_is_floating(dtype))
        return (struct range){-FLT_MAX, FLT_MAX};
    double span = ldexp(1, 8 * (int)lw_dtype_size(dtype));
    double low = lw_dtype_kind(dtype) == LW_SIGNED ? -span / 2 : 0;
    return (struct range){low, low + span - 1};
}

// Full scale itself is one step over the greatest integer, and is not clipping.
static struct range unclipped(const struct lw_storage *storage)
{
    struct range range = range_of(storage->dtype);
    return (struct range){range.low - storage->zero - 0.5,
                          range.high - storage->zero + (storage->full_scale != 0 ? 1 : 0.5)};
}

bool lw_storage_can_lose(const struct lw_storage *storage, enum lw_dtype dtype)
{
    if (storage->dtype == LW_BOOL || dtype == LW_BOOL)
        return false;
    if (is_float(storage))
        return lw_dtype_is_floating(dtype) && lw_dtype_real(dtype) == LW_F64 &&
               lw_dtype_real(storage->dtype) == LW_F32;
    return !lw_dtype_is_integer(dtype) || storage->zero != 0 ||
           lw_promote(dtype, storage->dtype) != storage->dtype;
}

struct counts {
    int64_t nonzero, within;
};

#define DEFINE_COUNTER(attributes, name, ...)                                                 \
    attributes static struct counts name(const double *x, size_t count, struct range range)   \
    {                                                                                         \
        int64_t nonzero = 0;                                                                  \
        int64_t within = 0;                                                                   \
        _Pragma("omp simd reduction(+ : nonzero, within)") for (size_t i = 0; i < count; i++) \
        {                                                                                     \
            nonzero += x[i] != 0 ? 1 : 0;                                                     \
            within += ((x[i] >= range.low) & (x[i] <= range.high)) ? 1 : 0;                   \
        }                                                                                     \
        return (struct counts){nonzero, within};                                              \
    }
LW_DEFINE_VERSIONS(DEFINE_COUNTER, count_numbers, )

static struct counts (*const counters[])(const double *, size_t,
                                         struct range) = LW_VERSIONS(count_numbers);

// A float holds NaN and infinity as they are.
static void note_outlier(struct lw_loss *loss, const struct lw_storage *storage, double x)
{
    if (is_float(storage) && !isfinite(x))
        return;
    *(isnan(x) ? &loss->nans : &loss->clipped) += 1;
    if (isfinite(x)) {
        loss->least = fmin(loss->least, x);
        loss->greatest = fmax(loss->greatest, x);
    }
}

// Once the peak is ample no rounding matters, and most blocks need only be counted.
void lw_loss_measure(struct lw_loss *loss, const struct lw_storage *storage, const double *numbers,
                     size_t count)
{
    struct range range = unclipped(storage);
    struct counts counts = counters[lw_vectors_widest()](numbers, count, range);
    loss->count += (int64_t)count;
    loss->nonzero += counts.nonzero;
    bool rounds = !is_float(storage);
    bool is_ample = loss->peak >= (rounds ? COARSE_BELOW : FLT_MIN);
    if (counts.nonzero == 0 || (is_ample && counts.within == (int64_t)count))
        return;
    for (const double *x = numbers; x < numbers + count; x++) {
        if (!(*x >= range.low && *x <= range.high)) {
            note_outlier(loss, storage, *x);
        } else if (!is_ample && *x != 0) {
            double error =
                fabs(*x - (rounds ? rint(*x + storage->zero) - storage->zero : (float)*x));
            loss->peak = fabs(*x) > loss->peak ? fabs(*x) : loss->peak;
            loss->rounding = error > loss->rounding ? error : loss->rounding;
        }
    }
}

void lw_loss_add(struct lw_loss *loss, const struct lw_loss *more)
{
    *loss = (struct lw_loss){loss->count + more->count,      loss->nonzero + more->nonzero,
                             loss->clipped + more->clipped,  loss->nans + more->nans,
                             fmin(loss->least, more->least), fmax(loss->greatest, more->greatest),
                             fmax(loss->peak, more->peak),   fmax(loss->rounding, more->rounding)};
}

// Zeros are left out, so that silence hides nothing.
static bool is_clipped_away(const struct lw_loss *loss)
{
    return loss->clipped > FEW ? 4 * loss->clipped > loss->nonzero
                               : loss->clipped == loss->nonzero && 2 * loss->clipped > loss->count;
}

static bool is_mostly_missing(const struct lw_loss *loss)
{
    return 2 * loss->nans > loss->count;
}

bool lw_loss_is_fatal(const struct lw_loss *loss)
{
    return is_clipped_away(loss) || is_mostly_missing(loss) ||
           FATAL_BELOW * loss->rounding > loss->peak;
}

static double scale_of(const struct lw_storage *storage)
{
    return storage->full_scale != 0 ? storage->full_scale : 1;
}

// The range that fits, in the graph's values.
static struct lw_phrase range_phrase(const struct lw_storage *storage)
{
    struct range range = range_of(storage->dtype);
    struct lw_phrase phrase = {""};
    if (storage->full_scale != 0)
        lw_phrase_add(&phrase, "the full scale of -1 to 1");
    else
        lw_phrase_add(&phrase, is_float(storage) ? "%.2g to %.2g" : "%.10g to %.10g",
                      range.low - storage->zero, range.high - storage->zero);
    return phrase;
}

// A power of two that brings a value of this size within the limit.
static double factor_for(double size, double limit)
{
    return exp2(floor(log2(limit / size)));
}

// Large values for a WAV file are most often 16-bit ADC counts.
static struct lw_phrase fix_for_clipping(const struct lw_loss *loss,
                                         const struct lw_storage *storage)
{
    struct range range = unclipped(storage);
    double size = fmax(-loss->least, loss->greatest);
    struct lw_phrase fix = {""};
    if (is_float(storage) || size == 0) {
        lw_phrase_add(&fix, "leave 'stored' out");
    } else if (loss->least < 0 && range.low > -1) {
        lw_phrase_add(&fix, "store a signed type, or add an offset with a Formula");
    } else {
        double divisor = 1 / factor_for(size, range.high);
        bool are_counts = storage->full_scale != 0 && divisor > COARSE_BELOW;
        lw_phrase_add(&fix, "put a Formula such as 'x / %.10g' before the Write, or store %s",
                      are_counts ? fmax(divisor, -INT16_MIN) : divisor,
                      storage->full_scale != 0 ? "f32" : "a wider type");
    }
    return fix;
}

// Values within 1 are most often fractions of full scale.
static struct lw_phrase fix_for_rounding(const struct lw_loss *loss,
                                         const struct lw_storage *storage)
{
    struct lw_phrase fix = {""};
    struct range range = range_of(storage->dtype);
    double full = range.low < 0 ? -range.low : floor(range.high - storage->zero);
    bool are_shares =
        storage->full_scale == 0 && loss->peak <= 1 && loss->peak * full >= COARSE_BELOW;
    if (!is_float(storage))
        lw_phrase_add(&fix, "put a Formula such as 'x * %.10g' before the Write, or ",
                      are_shares ? full : factor_for(loss->peak, full));
    lw_phrase_add(&fix, "leave 'stored' out");
    return fix;
}

static struct lw_phrase type_phrase(const struct lw_storage *storage)
{
    struct lw_phrase phrase = {""};
    lw_phrase_add(&phrase, "%s%s", storage->paired ? "c" : "", lw_dtype_name(storage->dtype));
    return phrase;
}

static void describe_fatal(const struct lw_loss *loss, const struct lw_storage *storage,
                           struct lw_error *message)
{
    struct lw_phrase cause = {""};
    struct lw_phrase fix = {"leave 'stored' out, or replace them with a Formula"};
    if (is_clipped_away(loss)) {
        double extreme = -loss->least > loss->greatest ? loss->least : loss->greatest;
        lw_phrase_add(&cause, "%" PRId64 " of %" PRId64 " numbers lie outside %s, as far as %.6g",
                      loss->clipped, loss->count, range_phrase(storage).text,
                      extreme != 0 ? extreme / scale_of(storage) : INFINITY);
        fix = fix_for_clipping(loss, storage);
    } else if (is_mostly_missing(loss)) {
        lw_phrase_add(&cause, "%" PRId64 " of %" PRId64 " numbers are NaN, which become 0",
                      loss->nans, loss->count);
    } else {
        lw_phrase_add(&cause, "its numbers reach only %.3g, and rounding leaves next to nothing",
                      loss->peak / scale_of(storage));
        fix = fix_for_rounding(loss, storage);
    }
    lw_error_set(message, LW_CODE_BAD_ARGUMENT, "storing as %s destroys the signal: %s; %s",
                 type_phrase(storage).text, cause.text, fix.text);
}

bool lw_loss_describe(const struct lw_loss *loss, const struct lw_storage *storage,
                      struct lw_error *message)
{
    if (lw_loss_is_fatal(loss)) {
        describe_fatal(loss, storage, message);
        return true;
    }
    struct lw_phrase list = {""};
    if (loss->clipped > 0)
        lw_phrase_add(&list, "; %" PRId64 " outside %s %s", loss->clipped,
                      range_phrase(storage).text,
                      is_float(storage) ? "became infinite" : "clipped");
    if (loss->nans > 0)
        lw_phrase_add(&list, "; %" PRId64 " NaN became 0", loss->nans);
    if (COARSE_BELOW * loss->rounding > loss->peak)
        lw_phrase_add(&list, "; rounding changed them by up to %.3g, and they reach only %.3g",
                      loss->rounding / scale_of(storage), loss->peak / scale_of(storage));
    if (list.text[0])
        lw_error_set(message, LW_CODE_INEXACT, "of %" PRId64 " numbers stored as %s:%s",
                     loss->count, type_phrase(storage).text, list.text + 1);
    return list.text[0];
}
