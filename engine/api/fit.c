#include "api/fit.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "api/record.h"
#include "api/settings.h"
#include "api/spare_memory.h"
#include "api/messages.h"
#include "api/trial.h"

// No device has so many bytes, so a control that gets this far takes no memory.
#define ENDLESS (INT64_C(1) << 48)

struct fit {
    struct lw_front front; // for the control itself
    struct lw_trials trials;
    struct lw_search search;
    bool has_begun;
    int64_t value;
    char *record;
};

static int64_t held_to_range(double number)
{
    return (int64_t)fmin(fmax(number, 0), (double)ENDLESS);
}

// The search starts from the value that the author gave, since that is known to make a valid graph.
static void bound_search(void *context)
{
    struct fit *fit = context;
    struct lw_front *front = &fit->front;
    struct lw_search *search = &fit->search;
    const char *name = fit->trials.control;
    struct lw_diagnostics unheard = {.arena = front->diagnostics.arena}; // a trial will tell them
    struct lw_controls controls = lw_front_controls(front, &unheard);
    const struct lw_control *control = lw_names_find(&controls.by_name, name);
    if (!control && !controls.are_unknown) {
        lw_front_refuse(front, "--control: the graph has no control %s", lw_quoted(name).text);
        lw_suggest(&front->diagnostics, name, &controls.names, NULL);
    }
    if (!control)
        return;
    if (control->max.written)
        search->most = held_to_range(floor(control->max.number.real));
    search->least =
        control->min.written ? held_to_range(ceil(control->min.number.real)) : MIN(1, search->most);
    search->most = MAX(search->most, search->least);
    if (control->value && control->value->kind != LW_YAML_INVALID &&
        !lw_whole_number(control->value, &search->first))
        lw_front_refuse(front, "--control: '%s' is %s, and only a whole number can be fitted", name,
                        lw_yaml_phrase(control->value).text);
    search->first = MIN(MAX(search->first, search->least), search->most);
}

// Whether there is anything to search for.
static bool begin(struct fit *fit)
{
    struct lw_execution *execution = &fit->trials.execution;
    fit->has_begun = true;
    execution->front.options = fit->front.options;
    lw_tell_devices(execution);
    return execution->run->executor.machine.devices.count > 0;
}

static enum lw_verdict try_value(void *context, enum lw_trial trial, int64_t value)
{
    static const char *const words[] = {"fits", "is too large", "makes an invalid graph"};
    struct fit *fit = context;
    if (lw_cancel_requested(fit->trials.means->stop))
        return LW_BROKEN;
    enum lw_verdict verdict = lw_trial_make(&fit->trials, trial, value);
    if (!fit->has_begun && fit->trials.execution.run && !begin(fit))
        return LW_BROKEN;
    if (verdict != LW_BROKEN && fit->has_begun)
        lw_tell(&fit->front.options, LABWIRE_NOTE, "%s %s%s", fit->trials.setting,
                trial == LW_TRY_RUNNING && verdict == LW_FITS ? "runs" : words[verdict],
                fit->trials.host_is_short ? " for the host's memory" : "");
    return verdict;
}

static bool reset(void *context)
{
    struct fit *fit = context;
    const struct lw_options *options = &fit->front.options;
    struct lw_error error;
    if (lw_cancel_requested(fit->trials.means->stop))
        return false;
    lw_tell(options, LABWIRE_WARNING, "warning: %s no longer works, so the device is reset",
            fit->trials.setting);
    bool is_reset = lw_trial_reset(&fit->trials, &error);
    if (!is_reset)
        lw_tell(options, LABWIRE_ERROR, "error %d: %s", error.code, error.message);
    return is_reset;
}

static void write_record(void *context)
{
    struct fit *fit = context;
    struct lw_execution *execution = &fit->trials.execution;
    fit->record = strdup(lw_record_text(&execution->front, execution->run->executor.plan,
                                        fit->trials.control, fit->value));
    if (!fit->record)
        lw_arena_give_up(execution->front.diagnostics.arena);
}

static enum labwire_status succeed(struct fit *fit)
{
    const struct lw_options *options = &fit->front.options;
    struct lw_execution *execution = &fit->trials.execution;
    if (fit->value == ENDLESS) {
        lw_tell(options, LABWIRE_ERROR,
                "error: no value of '%s' is too large, since the graph's memory does not grow with "
                "it; fit another control, or give it a 'max'",
                fit->trials.control);
        return LABWIRE_REFUSED;
    }
    if (!execution->run) // the latest trial was of an invalid value
        lw_trial_make(&fit->trials, LW_TRY_EQUIPPING, fit->value);
    execution->front.options = *options;
    return execution->run && lw_front_guard(&execution->front, write_record, fit) ? LABWIRE_OK
                                                                                  : LABWIRE_FAILED;
}

static enum labwire_status fail(struct fit *fit, enum lw_finding finding)
{
    const struct lw_options *options = &fit->front.options;
    const char *name = fit->trials.control;
    if (finding == LW_ENDS_INVALID || finding == LW_NOTHING_FITS)
        lw_trial_make(&fit->trials, LW_TRY_RUNNING, fit->value); // it may not have been the latest
    enum labwire_status status = lw_trial_tell(&fit->trials, options);
    if (finding == LW_NOTHING_FITS)
        lw_tell(options, LABWIRE_ERROR, "error: the graph does not fit even with %s=%" PRId64, name,
                fit->value);
    else if (finding == LW_ENDS_INVALID && fit->value != fit->search.first)
        lw_tell(options, LABWIRE_ERROR,
                "error: %s=%" PRId64 " fits, but the next value makes an invalid graph; give the "
                "control a 'max', or fit one of which every value is valid",
                name, fit->value - 1);
    else if (fit->has_begun)
        lw_tell(options, LABWIRE_ERROR, "error: the search ended at %s=%" PRId64, name, fit->value);
    if (finding != LW_DEVICE_SPOILT && status != LABWIRE_DEVICE_LOST)
        return status;
    lw_tell(options, LABWIRE_ERROR, "%s", lw_device_is_lost);
    return LABWIRE_DEVICE_LOST;
}

static enum labwire_status search(struct fit *fit)
{
    enum lw_finding finding = lw_search(&fit->search, &fit->value);
    const struct lw_run *latest = fit->trials.execution.run;
    if (lw_cancel_requested(fit->trials.means->stop)) {
        lw_tell(&fit->front.options, LABWIRE_NOTE, "stopped, with no record");
        return LABWIRE_FAILED;
    }
    if (latest && latest->executor.machine.devices.count == 0) {
        lw_tell(&fit->front.options, LABWIRE_ERROR, "error: the graph uses no device to fit");
        return LABWIRE_REFUSED;
    }
    return finding == LW_FOUND ? succeed(fit) : fail(fit, finding);
}

enum labwire_status lw_fit(const struct lw_options *options, const char *control,
                           struct lw_means *means, char **record)
{
    struct fit fit = {.trials = {*options, means, control, .spare_memory = lw_spare_memory()},
                      .search = {1, 1, ENDLESS, try_value, reset, &fit}};
    fit.trials.options.listen = NULL;
    enum labwire_status status =
        lw_front_open(&fit.front, options) && lw_front_guard(&fit.front, bound_search, &fit)
            ? lw_front_tell(&fit.front, false)
            : LABWIRE_FAILED;
    if (status == LABWIRE_OK)
        status = search(&fit);
    lw_trials_close(&fit.trials);
    lw_front_close(&fit.front);
    *record = fit.record;
    return status;
}
