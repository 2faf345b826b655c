#include "api/fit.h"

#include <inttypes.h>
#include <math.h>

#include "api/search.h"
#include "base/utf8.h"
#include "os/resources.h"

// No device has so many bytes, so a control that gets this far takes no memory.
#define ENDLESS (INT64_C(1) << 48)

struct fit {
    struct lw_run_object *graph;
    const char *control;
    struct lw_search search;
    int64_t value;  // that the search ended at
    bool has_begun; // a trial has had a run

    // What a trial may take of the host's memory. Linux overcommits, and kills a process that uses
    // too much, so a trial cannot count on an allocation failing.
    size_t spare_memory;
    bool host_is_short; // for the latest trial, which therefore tried nothing
};

// The host memory that a plan takes besides its devices' buffers and scratch memory.
static size_t host_bytes(const struct lw_plan *plan)
{
    double bytes = 0;
    LW_EACH (allocation, plan->allocations)
        bytes += allocation->buffer ? 0 : (double)allocation->bytes;
    LW_EACH (item, plan->program.instructions)
        if ((*item)->action == LW_ACTION_COMPUTE && (*item)->device &&
            lw_lives_on_host(plan, (*item)->device))
            bytes += lw_op_plan_bytes(&(*item)->op);
    return bytes < 0x1p63 ? (size_t)bytes : SIZE_MAX;
}

// Gives the devices that live on the host equal parts of what is left there. False if nothing is.
static bool share_out_host(struct lw_runtime *runtime, size_t spare_memory)
{
    size_t taken = host_bytes(runtime->plan);
    size_t host_devices = 0;
    LW_EACH (device, runtime->devices)
        host_devices += lw_lives_on_host(runtime->plan, *device);
    if (taken >= spare_memory - host_devices)
        return false;
    runtime->host_limit = host_devices ? (spare_memory - taken) / host_devices : 0;
    return true;
}

static enum lw_verdict judge_run(struct fit *fit, struct lw_run *run, enum lw_trial trial)
{
    run->executor.runtime.keeps_margin = true;
    fit->host_is_short = !share_out_host(&run->executor.runtime, fit->spare_memory);
    if (fit->host_is_short)
        return LW_TOO_LARGE;
    if (trial == LW_TRY_PREPARING)
        lw_dry_run_prepare(run);
    for (bool more = true; more;)
        more = lw_instance_step(fit->graph);
    const struct lw_ledger *ledger = &run->executor.ledger;
    for (size_t i = 0; i < ledger->error_count; i++)
        if (ledger->errors[i]->code != LW_CODE_OUT_OF_MEMORY)
            return LW_BROKEN;
    return ledger->device_lost ? LW_BROKEN : ledger->error_count ? LW_TOO_LARGE : LW_FITS;
}

// Tells no message. The instance stays open for the caller, with all its resources released.
static enum lw_verdict make_trial(struct fit *fit, enum lw_trial trial, int64_t value)
{
    struct lw_run_object *graph = fit->graph;
    const char *setting =
        lw_arena_format(graph->diagnostics.arena, "%s=%" PRId64, fit->control, value);
    fit->host_is_short = false;
    graph->is_muted = true;
    enum labwire_status status = lw_instance_open(graph, LW_GOAL_TRIAL, setting);
    enum lw_verdict verdict = graph->instance.run ? judge_run(fit, graph->instance.run, trial)
                              : status == LABWIRE_REFUSED ? LW_INVALID
                                                          : LW_BROKEN;
    graph->is_muted = false;
    return verdict;
}

// Tells the errors of the latest trial, and gives its status.
static enum labwire_status tell_trial(const struct fit *fit)
{
    struct lw_run_object *graph = fit->graph;
    struct lw_error error;
    if (fit->host_is_short) {
        lw_error_set(&error, LW_CODE_OUT_OF_MEMORY, "the host has only %s of memory to spare",
                     lw_bytes_phrase(fit->spare_memory).text);
        lw_tell_error(graph, &error);
    } else if (graph->instance.run) {
        lw_tell_errors(graph);
    } else if (lw_tell_problems(graph, &graph->instance.diagnostics, 0, false) == LABWIRE_OK) {
        lw_tell_failure(graph, LW_CODE_OUT_OF_MEMORY, "the host is out of memory");
    }
    return MAX(lw_instance_status(&graph->instance), LABWIRE_FAILED);
}

static bool lacks_devices(const struct lw_run_object *graph)
{
    return graph->instance.run && graph->instance.run->executor.runtime.devices.count == 0;
}

static enum lw_verdict try_value(void *context, enum lw_trial trial, int64_t value)
{
    static const char *const words[] = {"fits", "is too large", "makes an invalid graph"};
    struct fit *fit = context;
    struct lw_run_object *graph = fit->graph;
    if (lw_cancel_requested(&graph->stop))
        return LW_BROKEN;
    enum lw_verdict verdict = make_trial(fit, trial, value);
    if (!fit->has_begun && graph->instance.run) {
        fit->has_begun = true;
        lw_tell_devices(graph);
        verdict = lacks_devices(graph) ? LW_BROKEN : verdict;
    }
    if (verdict != LW_BROKEN && fit->has_begun)
        lw_tell(graph, LABWIRE_NOTE, "%s %s%s", graph->instance.setting,
                trial == LW_TRY_RUNNING && verdict == LW_FITS ? "runs" : words[verdict],
                fit->host_is_short ? " for the host's memory" : "");
    return verdict;
}

static bool reset_devices(void *context)
{
    struct lw_run_object *graph = ((struct fit *)context)->graph;
    const struct lw_runtime *runtime = graph->runtime;
    if (lw_cancel_requested(&graph->stop))
        return false;
    lw_tell(graph, LABWIRE_WARNING, "warning: %s no longer works, so the device is reset",
            graph->instance.setting);
    for (size_t i = 0; runtime && i < runtime->devices.count; i++) {
        const struct lw_binding *binding =
            runtime->plan->bindings[runtime->devices.items[i]->index];
        const struct lw_device_choice *choice = &binding->choice;
        struct lw_error error;
        if (binding->found && choice->backend->reset &&
            !choice->backend->reset(choice->index, &error)) {
            lw_tell_error(graph, &error);
            return false;
        }
    }
    return true;
}

static int64_t clamp_to_range(double number)
{
    return (int64_t)fmin(fmax(number, 0), (double)ENDLESS);
}

// The search starts from the value that the author gave, since that is known to make a valid graph.
static void bound_search(struct fit *fit)
{
    struct lw_diagnostics *diagnostics = &fit->graph->diagnostics;
    struct lw_search *search = &fit->search;
    const char *name = fit->control;
    struct lw_diagnostics ignored = {.arena = diagnostics->arena}; // a trial will tell them
    struct lw_controls controls = lw_read_controls(fit->graph, &ignored);
    const struct lw_control *control = lw_names_find(&controls.by_name, name);
    if (!control && !controls.are_unknown) {
        lw_refuse_options(diagnostics, "--control: the graph has no control %s",
                          lw_quoted(name).text);
        lw_suggest(diagnostics, name, &controls.names, NULL);
    }
    if (!control)
        return;
    if (control->max.written)
        search->most = clamp_to_range(floor(control->max.number.real));
    search->least = control->min.written ? clamp_to_range(ceil(control->min.number.real))
                                         : MIN(1, search->most);
    search->most = MAX(search->most, search->least);
    if (control->value && control->value->kind != LW_YAML_INVALID &&
        !lw_whole_number(control->value, &search->first))
        lw_refuse_options(diagnostics,
                          "--control: '%s' is %s, and only a whole number can be fitted", name,
                          lw_yaml_phrase(control->value).text);
    search->first = MIN(MAX(search->first, search->least), search->most);
}

static enum labwire_status succeed(struct fit *fit)
{
    struct lw_run_object *graph = fit->graph;
    struct lw_arena *arena = graph->diagnostics.arena;
    if (fit->value == ENDLESS) {
        lw_tell_failure(graph, LW_CODE_BAD_ARGUMENT,
                        "no value of '%s' is too large, since the graph's memory does not grow "
                        "with it; fit another control, or give it a 'max'",
                        fit->control);
        return LABWIRE_REFUSED;
    }
    if (!graph->instance.run) // the latest trial was of an invalid value
        make_trial(fit, LW_TRY_PREPARING, fit->value);
    if (!graph->instance.run)
        return tell_trial(fit);
    const char *record = lw_record_text(graph, arena, fit->control, fit->value);
    char *escaped = lw_arena_adopt(arena, lw_escape_json(record));
    lw_tell_text(graph, LABWIRE_ANSWER, lw_arena_format(arena, "%s\n", escaped));
    return LABWIRE_OK;
}

static enum labwire_status fail(struct fit *fit, enum lw_finding finding)
{
    struct lw_run_object *graph = fit->graph;
    const char *name = fit->control;
    if (finding == LW_ENDS_INVALID || finding == LW_NOTHING_FITS)
        make_trial(fit, LW_TRY_RUNNING, fit->value); // it may not have been the latest
    enum labwire_status status = tell_trial(fit);
    if (finding == LW_NOTHING_FITS)
        lw_tell(graph, LABWIRE_ERROR, "error: the graph does not fit even with %s=%" PRId64, name,
                fit->value);
    else if (finding == LW_ENDS_INVALID && fit->value != fit->search.first)
        lw_tell(graph, LABWIRE_ERROR,
                "error: %s=%" PRId64 " fits, but the next value makes an invalid graph; give the "
                "control a 'max', or fit one of which every value is valid",
                name, fit->value - 1);
    else if (fit->has_begun)
        lw_tell(graph, LABWIRE_ERROR, "error: the search ended at %s=%" PRId64, name, fit->value);
    if (finding != LW_DEVICE_SPOILT && status != LABWIRE_DEVICE_LOST)
        return status;
    lw_tell_failure(graph, LW_CODE_DEVICE, "%s", lw_device_is_lost);
    return LABWIRE_DEVICE_LOST;
}

enum labwire_status lw_fit(struct lw_run_object *graph, const void *control)
{
    struct lw_error error;
    if (!lw_start_pool(graph, &error)) {
        lw_tell_error(graph, &error);
        return LABWIRE_FAILED;
    }
    struct fit fit = {graph, control, .search = {1, 1, ENDLESS, try_value, reset_devices, &fit},
                      .spare_memory = lw_available_memory() / 4 * 3};
    bound_search(&fit);
    if (lw_tell_problems(graph, &graph->diagnostics, 0, false) != LABWIRE_OK)
        return LABWIRE_REFUSED;
    enum lw_finding finding = lw_search(&fit.search, &fit.value);
    if (lw_cancel_requested(&graph->stop)) {
        static const char stopped[] = "stopped, with no record";
        lw_tell(graph, LABWIRE_NOTE, "%s", stopped);
        lw_note_failure(graph, LW_CODE_STOPPED, stopped);
        return LABWIRE_FAILED;
    }
    if (lacks_devices(graph)) {
        lw_tell_failure(graph, LW_CODE_BAD_ARGUMENT, "the graph uses no device to fit");
        return LABWIRE_REFUSED;
    }
    return finding == LW_FOUND ? succeed(&fit) : fail(&fit, finding);
}
