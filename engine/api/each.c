#include "api/each.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "api/run_object.h"
#include "base/text.h"
#include "check/files.h"
#include "os/path.h"

// A check of the graph with every file, before any is run.
struct precheck {
    struct lw_run_object *graph;
    const char *name, *pattern;
    struct lw_file_uses uses;
    const char *common_refusal; // the first problem with every file so far, or NULL
};

static bool split(struct precheck *precheck)
{
    const struct lw_options *options = &precheck->graph->options;
    struct lw_diagnostics *diagnostics = &precheck->graph->diagnostics;
    const char *typed = options->each;
    size_t length = strcspn(typed, "=");
    if (length == 0 || !typed[length] || !typed[length + 1]) {
        lw_refuse_options(diagnostics,
                          "--each takes NAME=GLOB, such as 'input=data/*.npy', not '%s'", typed);
        return false;
    }
    precheck->name = lw_arena_string(diagnostics->arena, typed, length);
    precheck->pattern = typed + length + 1;
    if (lw_options_set(options, precheck->name))
        lw_refuse_options(diagnostics, "--each and --set both set '%s'", precheck->name);
    if (options->trace)
        lw_refuse_options(diagnostics,
                          "--trace shows one run; use it with --set in place of --each");
    return diagnostics->errors == 0;
}

// A setting is YAML if it starts like it and loses the spaces at its ends, and "-" is no file.
static const char *setting_for(struct lw_arena *arena, const char *name, const char *path)
{
    if (strchr("[{\"' ", path[0]) || path[strlen(path) - 1] == ' ')
        return lw_arena_format(arena, "%s='%s'", name, lw_replace(arena, path, '\'', "''"));
    return lw_arena_format(arena, "%s=%s%s", name, strcmp(path, "-") == 0 ? "./" : "", path);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void free_found(void *found)
{
    lw_glob_free(found);
}

static void find_files(struct precheck *precheck)
{
    struct lw_run_object *graph = precheck->graph;
    struct lw_arena *arena = graph->diagnostics.arena;
    struct lw_glob *found = LW_NEW(arena, struct lw_glob);
    lw_arena_defer(arena, free_found, found);
    if (!lw_glob(precheck->pattern, found)) {
        if (errno == ENOMEM)
            lw_arena_give_up(arena);
        lw_refuse_options(&graph->diagnostics, "--each: no file matches '%s'", precheck->pattern);
        return;
    }
    char **paths = found->paths;
    qsort(paths, found->count, sizeof *paths, by_name);
    for (size_t i = 0; i < found->count; i++)
        if (i == 0 || strcmp(paths[i - 1], paths[i]) != 0)
            LW_PUSH(arena, graph->each.files,
                    (struct lw_each_file){paths[i],
                                          .setting = setting_for(arena, precheck->name, paths[i])});
}

static void note_refusal(struct precheck *precheck, bool is_first)
{
    const struct lw_diagnostic *problem =
        lw_first_problem(&precheck->graph->instance.diagnostics, LW_SEVERITY_ERROR);
    if (problem && is_first)
        precheck->common_refusal = lw_arena_format(precheck->uses.arena, "%s", problem->message);
    if (!problem ||
        (precheck->common_refusal && strcmp(precheck->common_refusal, problem->message) != 0))
        precheck->common_refusal = NULL;
}

// A file of the pattern is an input even if its run, whose uses start at `first`, does not read it.
static void protect(struct lw_file_uses *uses, size_t first, const char *path)
{
    for (size_t i = first; i < uses->list.count; i++)
        if (!uses->list.items[i].writes && strcmp(uses->list.items[i].path, path) == 0)
            return;
    LW_PUSH(uses->arena, uses->list, (struct lw_file_use){path, .user = "--each"});
}

// A file's own problems are told when its turn comes.
static void check_with(struct precheck *precheck, const struct lw_each_file *file)
{
    struct lw_run_object *graph = precheck->graph;
    graph->is_muted = true;
    lw_instance_open(graph, LW_GOAL_CHECK, file->setting);
    graph->is_muted = false;
    if (!graph->instance.diagnostics.arena)
        lw_arena_give_up(precheck->uses.arena);
    size_t first = precheck->uses.list.count;
    if (graph->instance.checked.graph)
        lw_file_uses_add(&precheck->uses, graph->instance.checked.graph, file->path);
    protect(&precheck->uses, first, file->path);
    note_refusal(precheck, file == graph->each.files.items);
    lw_instance_close(graph);
}

// Ranks would append to one file at the same time and in any order. Returns whether any file was to
// be shared.
static bool forbid_sharing(struct lw_file_uses *uses)
{
    bool any = false;
    LW_EACH (use, uses->list) {
        any |= use->shares;
        use->shares = false;
    }
    return any;
}

static void check_files(struct precheck *precheck)
{
    struct lw_run_object *graph = precheck->graph;
    const struct lw_options *options = &graph->options;
    struct lw_each *each = &graph->each;
    struct lw_check check = {.load.path = options->path,
                             .report_path = options->report,
                             .fit_path = options->fit,
                             .listings = each->listings};
    size_t errors = graph->diagnostics.errors;
    bool would_share = options->mpi && each->files.count > 1 && forbid_sharing(&precheck->uses);
    each->can_report = lw_file_uses_check(&precheck->uses, &check, true, &graph->diagnostics);
    if (each->can_report && graph->diagnostics.errors > errors)
        lw_diagnose_fix(&graph->diagnostics,
                        "%sname each output after its input, as in 'results/$(stem(%s)).npy', and "
                        "keep it out of the pattern",
                        would_share ? "with --mpi, runs cannot print or append to one file; " : "",
                        precheck->name);
}

// Only rank 0 looks for the files.
static enum labwire_status check_batch(struct lw_run_object *graph, const void *stop)
{
    struct lw_each *each = &graph->each;
    struct precheck precheck = {graph, .uses.arena = graph->diagnostics.arena};
    each->listings = LW_NEW(graph->diagnostics.arena, struct lw_listings);
    each->listings->arena = graph->diagnostics.arena;
    if (graph->ranks && graph->ranks->rank > 0)
        return LABWIRE_OK;
    if (split(&precheck))
        find_files(&precheck);
    LW_EACH (file, each->files)
        if (!lw_cancel_requested(stop))
            check_with(&precheck, file);
    check_files(&precheck);
    if (precheck.common_refusal && each->files.count > 1) {
        each->refused_alike = each->files.count;
        each->files.count = 1;
    }
    return lw_tell_problems(graph, &graph->diagnostics, 0, false);
}

enum labwire_status lw_each_open(struct lw_run_object *graph, const struct lw_cancel *stop)
{
    struct lw_each *each = &graph->each;
    each->reports = json_array();
    enum labwire_status status = lw_guard(graph, graph->diagnostics.arena, check_batch, stop);
    if (graph->ranks)
        status = lw_each_share_out(graph, status);
    if (status != LABWIRE_OK) {
        each->files.count = 0;
        json_array_append_new(each->reports, lw_report_with_problems((struct lw_report){0},
                                                                     &graph->diagnostics, status));
    }
    return status;
}

// How many files before this one have ended. It counts the later ones, which are few.
static size_t place_of(const struct lw_each *each, size_t file)
{
    size_t place = each->ended;
    for (size_t later = file + 1; later < each->reach; later++)
        place -= each->files.items[later].has_ended;
    return place;
}

void lw_each_enter(struct lw_run_object *graph, const struct lw_each_outcome *outcome)
{
    struct lw_each *each = &graph->each;
    size_t file = outcome->file;
    json_t *report = outcome->report;
    const char *path = each->files.items[file].path;
    size_t place = place_of(each, file);
    each->files.items[file].has_ended = true;
    each->ended++;
    each->reach = MAX(each->reach, file + 1);
    each->worst = MAX(each->worst, outcome->status);
    if (outcome->status != LABWIRE_OK) {
        each->failed++;
        lw_tell(graph, LABWIRE_ERROR, "error: the run for '%s' failed", path);
    } else if (json_is_true(json_object_get(report, "stopped"))) {
        each->stopped++;
        lw_tell(graph, LABWIRE_WARNING,
                "warning: the run for '%s' was stopped part way, so its outputs stay partial",
                path);
    } else if (json_array_size(json_object_get(report, "warnings")) > 0) {
        each->warned++;
    }
    int failures = 0;
    if (graph->ranks) {
        failures += json_object_set_new(report, "rank", json_integer(outcome->rank));
        failures += json_object_set_new(report, "ranks", json_integer(graph->ranks->size));
    }
    failures += json_object_set_new(report, "file", lw_json_text(path));
    failures += json_object_set_new(report, "status", json_integer(outcome->status));
    if (json_array_insert_new(each->reports, place, report) + failures != 0) {
        json_decref(each->reports);
        each->reports = NULL;
    }
}

void lw_each_tell_summary(struct lw_run_object *graph)
{
    const struct lw_each *each = &graph->each;
    if (each->refused_alike > 0) {
        lw_tell(graph, LABWIRE_ERROR, "error: all %zu files are refused alike",
                each->refused_alike);
        return;
    }
    size_t count = each->files.count;
    size_t done = each->ended - each->failed - each->stopped;
    struct lw_phrase summary = {""};
    lw_phrase_add(&summary, "%zu of %zu file%s done", done, count, count == 1 ? "" : "s");
    if (each->failed > 0)
        lw_phrase_add(&summary, ", %zu failed", each->failed);
    if (each->stopped > 0)
        lw_phrase_add(&summary, ", %zu stopped part way", each->stopped);
    size_t next = 0;
    while (next < count && each->files.items[next].has_ended)
        next++;
    if (next < count)
        lw_phrase_add(&summary, ", %zu not started, %s '%s'%s", count - each->ended,
                      next == each->ended ? "from" : "the first being",
                      each->files.items[next].path, next == each->ended ? " on" : "");
    if (each->warned > 0)
        lw_phrase_add(&summary, "; %zu of those done had warnings", each->warned);
    if (count > 0)
        lw_tell(graph, done < count ? LABWIRE_WARNING : LABWIRE_NOTE, "%s", summary.text);
}
