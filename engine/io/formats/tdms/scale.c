#include "io/formats/tdms/channel.h"

#include <math.h>
#include <string.h>

enum {
    MOST_SCALES = 64,
    MOST_STEPS = MOST_SCALES + 2, // with the stored values themselves, and a change of unit
    TILE = 64,                    // values that go through the steps together
};

#define RAW_INPUT ((double)UINT32_MAX)
#define NO_WAY_BACK "has scales that do not lead back to its data"
#define UNCOMBINED "has several DAQmx inputs, and no scale says which to take"

// Follows the scales back from the last, which is the result. Each names those that feed it.
struct tracer {
    struct lw_arena *arena;
    const struct lw_tdms_object *channel, *owner;
    int count;
    struct lw_tdms_scale *result;
    struct {
        bool is_begun, is_done;
        size_t step;
    } seen[MOST_SCALES + 1]; // by scale, and then for the stored values
    const char *problem;     // the first one
};

static bool is_index(double number, int limit)
{
    return number >= 0 && number < limit && number == floor(number);
}

// Some writers leave the number out.
static double scale_count(const struct lw_tdms_object *owner)
{
    double count = lw_tdms_number_of(owner, "NI_Number_Of_Scales");
    for (int scale = MOST_SCALES; isnan(count) && scale > 0; scale--)
        if (lw_tdms_scale_type(owner, scale - 1))
            count = scale;
    return isnan(count) ? 0 : count;
}

static size_t give_up(struct tracer *tracer, const char *problem)
{
    tracer->problem = tracer->problem ? tracer->problem : problem;
    return 0;
}

static size_t add_step(struct tracer *tracer, struct lw_tdms_scaling step)
{
    LW_PUSH(tracer->arena, tracer->result->steps, step);
    return tracer->result->steps.count - 1;
}

static size_t add_stored(struct tracer *tracer)
{
    if (tracer->channel->inputs.count > 1)
        return give_up(tracer, UNCOMBINED);
    return add_step(tracer,
                    (struct lw_tdms_scaling){LW_TDMS_INPUT, .input.type = tracer->channel->type});
}

// A scale with no type stands for the DAQmx input of that number.
static size_t add_input(struct tracer *tracer, int scale)
{
    LW_EACH (input, tracer->channel->inputs)
        if (input->scale == (uint32_t)scale && !input->type->not_numbers)
            return add_step(tracer, (struct lw_tdms_scaling){LW_TDMS_INPUT, .input = *input});
    return give_up(tracer, lw_arena_format(tracer->arena, "lacks its scale %d", scale));
}

static size_t trace(struct tracer *tracer, double source);

static size_t add_scale(struct tracer *tracer, int scale)
{
    const char *type = lw_tdms_scale_type(tracer->owner, scale);
    if (!type)
        return add_input(tracer, scale);
    struct lw_tdms_calibration fields = {tracer->arena, tracer->owner, scale, type, NULL};
    bool is_sum = strcmp(type, "Add") == 0;
    if (is_sum || strcmp(type, "Subtract") == 0) {
        // The left operand is taken from the right one, as in npTDMS.
        size_t right = trace(tracer, lw_tdms_scale_field(&fields, "Right_Operand_Input_Source"));
        size_t left = trace(tracer, lw_tdms_scale_field(&fields, "Left_Operand_Input_Source"));
        return add_step(tracer, (struct lw_tdms_scaling){is_sum ? LW_TDMS_SUM : LW_TDMS_DIFFERENCE,
                                                         .operands = {right, left}});
    }
    double source = lw_tdms_scale_field(&fields, "Input_Source");
    source = isnan(source) ? RAW_INPUT : source;
    if (strcmp(type, "AdvancedAPI") == 0)
        return trace(tracer, source);
    struct lw_tdms_scaling step = {LW_TDMS_CURVE, .curve = lw_tdms_curve_of(&fields)};
    if (fields.problem)
        return give_up(tracer, fields.problem);
    step.operands[0] = trace(tracer, source);
    return add_step(tracer, step);
}

// Returns the step that has the values of `source`, and adds it after its operands if it is new.
static size_t trace(struct tracer *tracer, double source)
{
    bool is_stored = source == RAW_INPUT || source == -1;
    if (!is_stored && !is_index(source, tracer->count))
        return give_up(tracer, NO_WAY_BACK);
    int scale = is_stored ? MOST_SCALES : (int)source;
    if (tracer->seen[scale].is_begun)
        return tracer->seen[scale].is_done ? tracer->seen[scale].step
                                           : give_up(tracer, NO_WAY_BACK);
    tracer->seen[scale].is_begun = true;
    tracer->seen[scale].step = is_stored ? add_stored(tracer) : add_scale(tracer, scale);
    tracer->seen[scale].is_done = true;
    return tracer->seen[scale].step;
}

const char *lw_tdms_scale_of(struct lw_arena *arena, const struct lw_tdms_object *channel,
                             struct lw_tdms_scale *scale)
{
    bool has_several_inputs = channel->inputs.count > 1;
    for (const struct lw_tdms_object *owner = channel; owner; owner = owner->parent) {
        const char *status = lw_tdms_text_of(owner, "NI_Scaling_Status");
        if (status && strcmp(status, "scaled") == 0)
            break;
        double count = owner->properties.count ? scale_count(owner) : 0;
        if (!is_index(count, MOST_SCALES + 1))
            return lw_arena_format(arena, "claims %g scales", count);
        if (count == 0)
            continue;
        struct tracer tracer = {arena, channel, owner, (int)count, .result = scale};
        trace(&tracer, count - 1);
        bool changes_nothing = scale->steps.count == 1 && !has_several_inputs;
        if (tracer.problem || changes_nothing)
            scale->steps.count = 0;
        return tracer.problem;
    }
    return has_several_inputs ? UNCOMBINED : NULL;
}

struct lw_tdms_scale lw_tdms_scale_then(struct lw_arena *arena,
                                        const struct lw_tdms_object *channel,
                                        const struct lw_tdms_scale *scale, double slope,
                                        double intercept)
{
    struct lw_tdms_scale longer = {0};
    LW_EACH (step, scale->steps)
        LW_PUSH(arena, longer.steps, *step);
    if (longer.steps.count == 0)
        LW_PUSH(arena, longer.steps,
                (struct lw_tdms_scaling){LW_TDMS_INPUT, .input.type = channel->type});
    const double line[] = {intercept, slope};
    struct lw_tdms_curve curve = {
        LW_TDMS_POLYNOMIAL,
        .coefficients = {lw_arena_copy(arena, line, sizeof line), LW_COUNT(line)}};
    struct lw_tdms_scaling last = {LW_TDMS_CURVE, {longer.steps.count - 1}, .curve = curve};
    LW_PUSH(arena, longer.steps, last);
    return longer;
}

static void take_step(const struct lw_tdms_scaling *step, struct lw_tdms_stored rows, int64_t count,
                      double (*earlier)[TILE], double *values)
{
    const double *a = earlier[step->operands[0]];
    const double *b = earlier[step->operands[1]];
    switch (step->kind) {
    case LW_TDMS_INPUT:
        rows.bytes += step->input.shift;
        rows.dtype = step->input.type->dtype;
        lw_tdms_copy(&rows, count, LW_F64, (char *)values, sizeof *values);
        break;
    case LW_TDMS_CURVE:
        lw_tdms_curve_apply(&step->curve, a, count, values);
        break;
    case LW_TDMS_SUM:
    case LW_TDMS_DIFFERENCE:
        for (int64_t i = 0; i < count; i++)
            values[i] = step->kind == LW_TDMS_SUM ? a[i] + b[i] : a[i] - b[i];
        break;
    }
}

void lw_tdms_scale_copy(const struct lw_tdms_scale *scale, const struct lw_tdms_stored *from,
                        int64_t count, enum lw_dtype dtype, char *into, int64_t step)
{
    if (scale->steps.count == 0) {
        lw_tdms_copy(from, count, dtype, into, step);
        return;
    }
    double tiles[MOST_STEPS][TILE];
    struct lw_tdms_stored result = {(const char *)tiles[scale->steps.count - 1], sizeof(double),
                                    .dtype = LW_F64};
    for (int64_t done = 0; done < count; done += TILE) {
        int64_t length = MIN(TILE, count - done);
        struct lw_tdms_stored rows = *from;
        rows.bytes += done * rows.stride;
        for (size_t i = 0; i < scale->steps.count; i++)
            take_step(&scale->steps.items[i], rows, length, tiles, tiles[i]);
        lw_tdms_copy(&result, length, dtype, into + done * step, step);
    }
}
