#include "api/instance.h"

#include <string.h>

#include "api/fit.h"
#include "api/run_object.h"
#include "graph/file.h"
#include "nodes/nodes.h"
#include "os/thread.h"

static struct lw_strings all_settings(const struct lw_run_object *graph, struct lw_arena *arena)
{
    LW_LIST(const char *) all = {0};
    LW_EACH (setting, graph->options.settings)
        LW_PUSH(arena, all, *setting);
    if (graph->instance.setting)
        LW_PUSH(arena, all, graph->instance.setting);
    if (graph->instance.recorded_setting)
        LW_PUSH(arena, all, graph->instance.recorded_setting);
    return (struct lw_strings){all.items, all.count};
}

struct lw_controls lw_read_controls(const struct lw_run_object *graph,
                                    struct lw_diagnostics *diagnostics)
{
    const char *path = graph->options.path;
    const struct lw_yaml *root =
        lw_graph_file_open(path, graph->options.text, &(struct lw_yaml_size){0}, diagnostics);
    if (!root)
        return (struct lw_controls){.are_unknown = true};
    struct lw_keys keys = lw_graph_file_keys(root, diagnostics);
    return lw_controls_read(lw_graph_file_controls(&keys, diagnostics->arena),
                            all_settings(graph, diagnostics->arena), path, diagnostics);
}

// Whether the ranks share out the iterations of one run, and not the files of a batch.
static bool splits_loops(const struct lw_run_object *graph)
{
    return graph->options.mpi && !graph->options.each;
}

// Ranks that each kept their own time limit would leave gaps between their ranges.
static void check_options(struct lw_run_object *graph)
{
    const struct lw_options *options = &graph->options;
    struct lw_diagnostics *diagnostics = &graph->instance.diagnostics;
    struct lw_error error;
    if (options->device && !lw_device_spec_parse(options->device, &graph->instance.device, &error))
        lw_refuse_options(diagnostics, "%s", error.message);
    if (graph->obstacle.code)
        lw_refuse_options(diagnostics, "--mpi: %s", graph->obstacle.message);
    if (splits_loops(graph) && options->duration > 0)
        lw_refuse_options(diagnostics,
                          "--mpi gives each rank a range of iterations, which --duration "
                          "would cut short; use --iterations");
    if (splits_loops(graph) && options->period > 0)
        lw_refuse_options(diagnostics,
                          "--mpi runs iterations side by side, so they cannot have a --period");
    if (options->fit)
        lw_record_read(graph);
}

// A batch checks the path of its report itself, and a diagram reads the report.
static enum labwire_status check(struct lw_run_object *graph)
{
    const struct lw_options *options = &graph->options;
    struct lw_instance *instance = &graph->instance;
    struct lw_diagnostics *diagnostics = &instance->diagnostics;
    bool draws = instance->goal == LW_GOAL_DRAW;
    bool runs = instance->goal == LW_GOAL_RUN;
    bool is_bare_check = instance->goal == LW_GOAL_CHECK && !options->mpi && !options->each;
    check_options(graph);
    struct lw_check request = {.load = {.path = options->path,
                                        .text = options->text,
                                        .settings = all_settings(graph, diagnostics->arena),
                                        .registry = lw_standard_nodes(),
                                        .may_be_subgraph = draws || is_bare_check},
                               .will_run = runs,
                               .stop = runs ? &graph->stop : NULL,
                               .report_path = options->each || draws ? NULL : options->report,
                               .trace_path = options->trace,
                               .fit_path = options->fit,
                               .is_dry_run = instance->goal == LW_GOAL_TRIAL,
                               .is_one_of_many = options->mpi,
                               .ends_loops =
                                   options->iterations < INT64_MAX || options->duration > 0,
                               .listings = graph->each.listings};
    lw_check(&request, diagnostics, &instance->checked);
    const struct lw_diagnostic *problem = lw_first_problem(diagnostics, LW_SEVERITY_DATA);
    instance->is_stopped =
        lw_cancel_requested(request.stop) && problem && problem->code == LW_CODE_END_OF_FILE;
    return lw_tell_problems(graph, diagnostics, 0, draws || (runs && instance->checked.can_run));
}

// Only a run reads a pipe, so any other instance lacks a shape that only the pipe's data tells.
static enum labwire_status check_shapes(struct lw_run_object *graph)
{
    struct lw_diagnostics *diagnostics = &graph->instance.diagnostics;
    size_t told = diagnostics->list.count;
    LW_EACH (item, graph->instance.checked.order) {
        const struct lw_node *node = *item;
        if (node->type->gives_value && !node->inferred.known) {
            lw_diagnose(diagnostics, node->at, "there can be no plan without the shape of '%s'",
                        node->id);
            lw_diagnose_fix(diagnostics, "give it a file of that shape in place of the pipe");
            break;
        }
    }
    return lw_tell_problems(graph, diagnostics, told, true);
}

static void refuse_endpoints(struct lw_instance *instance)
{
    LW_EACH (item, instance->plan->program.instructions) {
        const struct lw_step *step = (*item)->step;
        if (!lw_instruction_connection(*item))
            continue;
        lw_diagnose(&instance->diagnostics, step->at,
                    "%s '%s' has no program to %s, and no Subgraph calls this file",
                    step->type_name, step->id,
                    (*item)->action == LW_ACTION_READ ? "push to it" : "pull from it");
        lw_diagnose_fix(&instance->diagnostics,
                        "name this file in a Subgraph node of another graph, or have a program "
                        "call labwire_start, with no 'each'");
    }
}

// Only labwire_start leaves the program a thread in which to push and pull.
static enum labwire_status plan(struct lw_run_object *graph)
{
    const struct lw_options *options = &graph->options;
    struct lw_instance *instance = &graph->instance;
    struct lw_plan_options choices = {options->device ? &instance->device : NULL,
                                      options->iterations,
                                      .plain = options->plain,
                                      .traced = options->trace != NULL,
                                      .duration = options->duration,
                                      .period = options->period,
                                      .device_turn =
                                          graph->ranks ? (size_t)graph->ranks->local_rank : 0};
    size_t told = instance->diagnostics.list.count;
    instance->plan = lw_plan(&instance->checked, &choices);
    if (splits_loops(graph))
        lw_split_check(instance->plan, &instance->diagnostics);
    else if (instance->goal == LW_GOAL_RUN && (!graph->has_own_thread || options->each))
        refuse_endpoints(instance);
    if (instance->record && instance->goal != LW_GOAL_CHECK)
        lw_record_check_devices(graph);
    return lw_tell_problems(graph, &instance->diagnostics, told, true);
}

static enum labwire_status check_devices(struct lw_run_object *graph)
{
    const struct lw_plan *plan = graph->instance.plan;
    struct lw_diagnostics *diagnostics = &graph->instance.diagnostics;
    size_t told = diagnostics->list.count;
    LW_EACH (device, plan->program.resources) {
        const struct lw_binding *binding = plan->bindings[(*device)->index];
        if (!binding || !binding->is_unable)
            continue;
        lw_diagnose_as(diagnostics, LW_SEVERITY_DATA, binding->error.code, (struct lw_position){0},
                       binding->error.message);
        lw_diagnose_fix(diagnostics, "name another device, or let 'auto' choose one");
    }
    return told == diagnostics->list.count ? LABWIRE_OK
                                           : lw_tell_problems(graph, diagnostics, told, false);
}

static void tell_device_note(void *graph, const char *text)
{
    lw_tell(graph, LABWIRE_NOTE, "%s", text);
}

static void tell_of_printing(void *context, const struct lw_step *step, bool begins)
{
    struct lw_run_object *graph = context;
    const char *path = graph->instance.checked.order.items[step->index]->inferred.path;
    if (path && strcmp(path, "-") == 0)
        lw_tell_text(graph, begins ? LABWIRE_WILL_PRINT : LABWIRE_HAS_PRINTED, "");
}

static void create_run(struct lw_run_object *graph)
{
    struct lw_instance *instance = &graph->instance;
    if (instance->goal == LW_GOAL_TRIAL)
        lw_dry_run_arrange(instance->plan);
    instance->run = lw_run_create(instance->plan, graph->pool, &graph->stop);
    struct lw_executor *executor = &instance->run->executor;
    executor->is_dry_run = instance->goal == LW_GOAL_TRIAL;
    executor->streams.needs_whole_run = graph->options.each != NULL;
    executor->runtime.listener = (struct lw_listener){tell_device_note, graph};
    executor->runtime.device_cache = graph->each.files.count > 0 ? &graph->device_cache : NULL;
    executor->write_hook = (struct lw_write_hook){tell_of_printing, graph};
    if (graph->ranks && splits_loops(graph))
        instance->team = lw_team_create(graph->ranks, instance->plan, instance->run);
}

// Goes as far as the goal needs.
static enum labwire_status prepare(struct lw_run_object *graph, const void *setting)
{
    enum lw_goal goal = graph->instance.goal;
    graph->instance.setting = setting;
    enum labwire_status status = check(graph);
    if (status == LABWIRE_OK && (goal == LW_GOAL_EXPLAIN || goal == LW_GOAL_TRIAL))
        status = check_shapes(graph);
    if (status == LABWIRE_OK &&
        (goal >= LW_GOAL_EXPLAIN || (goal == LW_GOAL_CHECK && splits_loops(graph))))
        status = plan(graph);
    if (status == LABWIRE_OK && goal >= LW_GOAL_TRIAL)
        status = check_devices(graph);
    if (status == LABWIRE_OK && goal >= LW_GOAL_TRIAL)
        create_run(graph);
    return status;
}

enum labwire_status lw_instance_open(struct lw_run_object *graph, enum lw_goal goal,
                                     const char *setting)
{
    struct lw_instance *instance = &graph->instance;
    lw_instance_close(graph);
    *instance =
        (struct lw_instance){goal, lw_clock_seconds(), .diagnostics.arena = lw_arena_create()};
    instance->status = lw_guard(graph, instance->diagnostics.arena, prepare, setting);
    if (graph->ranks && splits_loops(graph))
        instance->status = lw_agree(graph, &instance->diagnostics, instance->status,
                                    instance->team ? instance->team->fingerprint : 0);
    if (instance->status != LABWIRE_OK) {
        instance->run = NULL;
        instance->team = NULL;
    }
    graph->runtime = instance->run ? &instance->run->executor.runtime : NULL;
    return instance->status;
}

bool lw_instance_step(struct lw_run_object *graph)
{
    struct lw_instance *instance = &graph->instance;
    if (!instance->run ||
        !(instance->team ? lw_team_step(instance->team) : lw_run_step(instance->run)))
        return false;
    const struct lw_ledger *ledger = &instance->run->executor.ledger;
    for (; instance->warnings_told < ledger->warning_count; instance->warnings_told++)
        lw_tell_cluster(graph, &ledger->warnings[instance->warnings_told].first);
    return true;
}

enum labwire_status lw_instance_status(const struct lw_instance *instance)
{
    if (!instance->run)
        return instance->status;
    const struct lw_ledger *ledger = &instance->run->executor.ledger;
    if (ledger->error_count == 0)
        return LABWIRE_OK;
    return ledger->device_lost ? LABWIRE_DEVICE_LOST : LABWIRE_FAILED;
}

json_t *lw_instance_report(const struct lw_instance *instance)
{
    struct lw_report report = {instance->run, NULL, lw_clock_seconds() - instance->began,
                               instance->is_stopped};
    if (instance->run) {
        const struct lw_executor *executor = &instance->run->executor;
        report.error = executor->ledger.error_count ? executor->ledger.errors[0] : NULL;
        report.is_stopped |= executor->streams.is_stopped;
    }
    json_t *json = lw_report_with_problems(report, &instance->diagnostics, instance->status);
    if (!json || !instance->team || lw_team_complete_report(instance->team, json))
        return json;
    json_decref(json);
    return NULL;
}

void lw_instance_close(struct lw_run_object *graph)
{
    graph->runtime = NULL;
    lw_arena_destroy(graph->instance.diagnostics.arena);
    graph->instance = (struct lw_instance){0};
}
