#include "api/each.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "api/each_ranks.h"
#include "api/settings.h"
#include "base/buffer.h"
#include "check/files.h"
#include "run/report.h"

struct survey {
    struct lw_each *each;
    const struct lw_cancel *stop;
    const char *name, *pattern;
    glob_t found;
    struct lw_file_uses uses;
    struct lw_front look; // at the graph with one file

    const char *common_refusal; // the first problem with every file so far, or NULL
};

static bool split(struct survey *survey)
{
    struct lw_front *front = &survey->each->front;
    const char *typed = front->options.each;
    size_t length = strcspn(typed, "=");
    if (length == 0 || !typed[length] || !typed[length + 1]) {
        lw_front_refuse(front, "--each takes NAME=GLOB, such as 'input=data/*.npy', not '%s'",
                        typed);
        return false;
    }
    survey->name = lw_arena_string(front->diagnostics.arena, typed, length);
    survey->pattern = typed + length + 1;
    if (lw_options_set(&front->options, survey->name))
        lw_front_refuse(front, "--each and --set both set '%s'", survey->name);
    if (front->options.trace)
        lw_front_refuse(front, "--trace shows one run; use it with --set in place of --each");
    return front->diagnostics.errors == 0;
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

static void find_files(struct survey *survey)
{
    struct lw_each *each = survey->each;
    struct lw_arena *arena = each->front.diagnostics.arena;
    int failure =
        glob(survey->pattern, GLOB_BRACE | GLOB_TILDE | GLOB_NOSORT, NULL, &survey->found);
    if (failure == GLOB_NOSPACE)
        lw_arena_give_up(arena);
    if (failure) {
        lw_front_refuse(&each->front, "--each: no file matches '%s'", survey->pattern);
        return;
    }
    char **paths = survey->found.gl_pathv;
    qsort(paths, survey->found.gl_pathc, sizeof *paths, by_name);
    for (size_t i = 0; i < survey->found.gl_pathc; i++)
        if (i == 0 || strcmp(paths[i - 1], paths[i]) != 0)
            LW_PUSH(arena, each->files,
                    (struct lw_each_file){lw_arena_format(arena, "%s", paths[i]),
                                          .setting = setting_for(arena, survey->name, paths[i])});
}

static void note_refusal(struct survey *survey, bool is_first)
{
    const struct lw_diagnostic *problem = lw_front_problem(&survey->look, LW_SEVERITY_ERROR);
    if (problem && is_first)
        survey->common_refusal = lw_arena_format(survey->uses.arena, "%s", problem->message);
    if (!problem ||
        (survey->common_refusal && strcmp(survey->common_refusal, problem->message) != 0))
        survey->common_refusal = NULL;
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
static void look_at(struct survey *survey, const struct lw_each_file *file)
{
    struct lw_options options = survey->each->front.options;
    options.listen = NULL;
    options.report = NULL;
    if (!lw_front_open(&survey->look, &options))
        lw_arena_give_up(survey->uses.arena);
    survey->look.setting = file->setting;
    lw_front_check(&survey->look, NULL);
    size_t first = survey->uses.list.count;
    if (survey->look.checked.graph)
        lw_file_uses_add(&survey->uses, survey->look.checked.graph, file->path);
    protect(&survey->uses, first, file->path);
    note_refusal(survey, file == survey->each->files.items);
    lw_front_close(&survey->look);
}

// Ranks would add to one file in any order, and at the same time. Whether any use would have.
static bool forbid_sharing(struct lw_file_uses *uses)
{
    bool any = false;
    LW_EACH (use, uses->list) {
        any |= use->shares;
        use->shares = false;
    }
    return any;
}

static void check_files(struct survey *survey)
{
    struct lw_front *front = &survey->each->front;
    struct lw_check check = {.load.path = front->options.graph,
                             .report_path = front->options.report,
                             .fit_path = front->options.fit,
                             .listings = &survey->each->listings};
    size_t errors = front->diagnostics.errors;
    bool would_share =
        front->options.mpi && survey->each->files.count > 1 && forbid_sharing(&survey->uses);
    front->checked.can_report =
        lw_file_uses_check(&survey->uses, &check, true, &front->diagnostics);
    if (front->checked.can_report && front->diagnostics.errors > errors)
        lw_diagnose_fix(&front->diagnostics,
                        "%sname each output after its input, as in 'results/$(stem(%s)).npy', and "
                        "keep it out of the pattern",
                        would_share ? "with --mpi, runs cannot print or append to one file; " : "",
                        survey->name);
}

static void take_survey(void *context)
{
    struct survey *survey = context;
    struct lw_each *each = survey->each;
    if (split(survey))
        find_files(survey);
    LW_EACH (file, each->files)
        if (!lw_cancel_requested(survey->stop))
            look_at(survey, file);
    check_files(survey);
    if (survey->common_refusal && each->files.count > 1) {
        each->refused_alike = each->files.count;
        each->files.count = 1;
    }
}

static enum labwire_status survey_files(struct lw_each *each, const struct lw_cancel *stop)
{
    struct survey survey = {each, stop, .uses.arena = each->front.diagnostics.arena};
    enum labwire_status status = lw_front_guard(&each->front, take_survey, &survey)
                                     ? lw_front_tell(&each->front, false)
                                     : LABWIRE_FAILED;
    lw_front_close(&survey.look);
    globfree(&survey.found);
    return status;
}

enum labwire_status lw_each_open(struct lw_each *each, const struct lw_options *options,
                                 const struct lw_cancel *stop)
{
    *each = (struct lw_each){.stride = 1, .reports = json_array()};
    enum labwire_status status = lw_front_open(&each->front, options) ? LABWIRE_OK : LABWIRE_FAILED;
    each->listings.arena = each->front.diagnostics.arena;
    each->front.options.listings = &each->listings;
    if (status == LABWIRE_OK && !(options->ranks && options->ranks->rank > 0))
        status = survey_files(each, stop);
    if (options->ranks)
        status = lw_each_share_out(each, status);
    if (status != LABWIRE_OK) {
        each->files.count = 0;
        json_array_append_new(each->reports, lw_front_refusal(&each->front, status, 0));
    }
    return status;
}

// How many files before this one have ended. Few after it have.
static size_t place_of(const struct lw_each *each, size_t file)
{
    size_t place = each->ended;
    for (size_t later = file + 1; later < each->reach; later++)
        place -= each->files.items[later].has_ended;
    return place;
}

void lw_each_enter(struct lw_each *each, size_t file, enum labwire_status status, json_t *report)
{
    const char *path = each->files.items[file].path;
    size_t place = place_of(each, file);
    each->files.items[file].has_ended = true;
    each->ended++;
    each->reach = MAX(each->reach, file + 1);
    if (status != LABWIRE_OK) {
        each->failed++;
        lw_tell(&each->front.options, LABWIRE_ERROR, "error: the run for '%s' failed", path);
    } else if (json_is_true(json_object_get(report, "stopped"))) {
        each->stopped++;
        lw_tell(&each->front.options, LABWIRE_WARNING,
                "warning: the run for '%s' was stopped part way, so its outputs stay partial",
                path);
    } else if (json_array_size(json_object_get(report, "warnings")) > 0) {
        each->warned++;
    }
    int failures = json_object_set_new(report, "file", lw_json_text(path));
    failures += json_object_set_new(report, "status", json_integer(status));
    if (json_array_insert_new(each->reports, place, report) + failures != 0) {
        json_decref(each->reports);
        each->reports = NULL;
    }
}

void lw_each_tell_summary(const struct lw_each *each)
{
    if (each->refused_alike > 0) {
        lw_tell(&each->front.options, LABWIRE_ERROR, "error: all %zu files are refused alike",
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
        lw_tell(&each->front.options, done < count ? LABWIRE_WARNING : LABWIRE_NOTE, "%s",
                summary.text);
}

void lw_each_close(struct lw_each *each)
{
    json_decref(each->reports);
    lw_front_close(&each->front);
}
