#include "nodes/signal/signal.h"

#include <string.h>

#include "base/unit.h"
#include "formula/typing.h"
#include "node/labels.h"
#include "op/op.h"

static int unit_axis_in(const struct lw_array *input, const struct lw_array *result)
{
    int axis = lw_array_unit_axis(input);
    return axis < 0 ? -1 : axis + result->shape.rank - input->shape.rank;
}

// Where the inputs' channels have different names, a result is named after one that has its unit.
static void name_by_unit(struct lw_arena *arena, const struct lw_argument *const *inputs,
                         size_t count, int axis, struct lw_array *result)
{
    const char *const *first = lw_axis_names(result->axes[axis]);
    const char *unit = first && result->shape.extent[axis] > 0 ? lw_array_unit_at(result, 0) : NULL;
    const char *const *names = NULL;
    bool differ = false;
    for (size_t i = 0; i < count && unit; i++) {
        const struct lw_array *input = &inputs[i]->array;
        int own = lw_own_axis(input, &result->shape, axis);
        const char *const *given = own >= 0 ? lw_axis_names(input->axes[own]) : NULL;
        const char *given_unit = given ? lw_array_unit_at(input, 0) : NULL;
        differ |= given && strcmp(given[0], first[0]) != 0;
        if (!names && given_unit && lw_units_alike(given_unit, unit))
            names = given;
    }
    if (!differ)
        return;
    struct lw_axis *renamed = lw_axis_copy(arena, result->axes[axis]);
    renamed->names = names;
    result->axes[axis] = renamed;
}

bool lw_formula_label_values(struct lw_arena *arena, const struct lw_formula *formula,
                             const struct lw_formula_scope *scope,
                             const struct lw_argument *const *inputs, struct lw_array *result,
                             struct lw_syntax_error *error, const char **fix)
{
    int axis = -1;
    for (size_t i = 0; i < scope->input_count && axis < 0; i++)
        axis = unit_axis_in(&inputs[i]->array, result);
    int64_t count = axis < 0 ? 1 : result->shape.extent[axis];
    const char **units = LW_NEW_ARRAY(arena, const char *, (size_t)count);
    for (int64_t channel = 0; channel < count; channel++) {
        const char *given[LW_MAX_INPUTS] = {0};
        for (size_t i = 0; i < scope->input_count; i++) {
            const struct lw_array *input = &inputs[i]->array;
            given[i] = unit_axis_in(input, result) == axis ? lw_array_unit_at(input, channel)
                                                           : input->unit;
        }
        if (!lw_formula_unit(arena, formula->syntax, scope, given, &units[channel], error, fix))
            return false;
    }
    lw_array_set_units(arena, result, axis, result->dtype == LW_BOOL ? NULL : units);
    result->is_power = lw_formula_is_power(formula->syntax, scope);
    result->may_be_difference = true;
    for (int named = 0; named < result->shape.rank; named++)
        name_by_unit(arena, inputs, scope->input_count, named, result);
    return true;
}

// The inputs with each property along one axis of the result, a bit for each.
struct roles {
    uint32_t spanning, tuned, with_origin, with_stream_origin;
    const struct lw_axis *origin;
    bool centres_differ;
};

static struct roles roles_along(const struct lw_argument *const *inputs, size_t count,
                                const struct lw_array *result, int axis)
{
    struct roles roles = {0};
    for (size_t i = count; i-- > 0;) {
        int own = lw_own_axis(&inputs[i]->array, &result->shape, axis);
        const struct lw_axis *labels = own >= 0 ? inputs[i]->array.axes[own] : NULL;
        roles.spanning |= (uint32_t)(own >= 0) << i;
        if (labels && (labels->is_tuned || labels->tuning)) {
            roles.tuned |= 1U << i;
            roles.centres_differ |=
                lw_axis_centre(labels, 0, 0) != lw_axis_centre(result->axes[axis], 0, 0);
        }
        if (!labels || !labels->origin)
            continue;
        if (labels->origin->blocks || !roles.with_stream_origin)
            roles.origin = labels->origin;
        roles.with_origin |= 1U << i;
        roles.with_stream_origin |= (uint32_t)(labels->origin->blocks != NULL) << i;
    }
    return roles;
}

// Beside a stream, a spectrum with a date of its own is a filter's response.
void lw_formula_label_phase(struct lw_arena *arena, const struct lw_formula *formula,
                            const struct lw_formula_scope *scope,
                            const struct lw_argument *const *inputs, struct lw_array *result)
{
    for (int axis = 0; axis < result->shape.rank; axis++) {
        struct roles roles = roles_along(inputs, scope->input_count, result, axis);
        if (!roles.tuned && !roles.origin)
            continue;
        struct lw_axis *labels = lw_axis_copy(arena, result->axes[axis]);
        uint32_t carriers = roles.with_stream_origin ? roles.with_stream_origin : roles.with_origin;
        labels->origin =
            lw_formula_keeps_phase(formula->syntax, scope, carriers, NULL) ? roles.origin : NULL;
        if (roles.centres_differ ||
            !(lw_axis_is_spectral(labels) ||
              lw_formula_keeps_phase(formula->syntax, scope, roles.tuned, &roles.spanning))) {
            labels->is_tuned = false;
            labels->tuning = NULL;
        }
        result->axes[axis] = labels;
    }
}
