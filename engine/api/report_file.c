// Writes the file of a run's report.
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "api/messages.h"
#include "base/utf8.h"
#include "os/path.h"
#include "os/thread.h"

// A stream gets only the final report. A descriptor's name counts as one, since it may lead to a
// file that others hold open.
static bool is_stream(const char *path)
{
    struct lw_stat status;
    return strcmp(path, "-") == 0 || lw_path_names_descriptor(path) ||
           (lw_path_stat(path, &status) && status.kind != LW_FILE_REGULAR);
}

static bool put(const char *text, FILE *file)
{
    return fputs(text, file) != EOF && fputc('\n', file) != EOF && fflush(file) == 0 &&
           !ferror(file);
}

static bool send(const char *text, const char *path)
{
    if (strcmp(path, "-") == 0)
        return put(text, stdout);
    FILE *file = lw_fopen(path, "w");
    bool sent = file && put(text, file);
    return file && fclose(file) == 0 && sent;
}

// Takes over the descriptor, which may be -1. The file is truncated last, so that a full disk
// cannot take its blocks.
static bool fill(int descriptor, const char *text)
{
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!file && descriptor >= 0)
        lw_fd_close(descriptor);
    bool filled = file && put(text, file) && lw_fd_truncate(descriptor, ftell(file)) &&
                  lw_fd_sync(descriptor);
    return file && fclose(file) == 0 && filled;
}

static bool replace(const char *text, const char *path)
{
    char target[PATH_MAX];
    char fresh[PATH_MAX + 32];
    struct lw_stat old;
    bool exists = lw_link_stat(path, &old);
    if (exists && !(lw_path_resolve(path, target) && lw_path_stat(target, &old)))
        return false;
    path = exists ? target : path;
    snprintf(fresh, sizeof fresh, "%s.%ld", path, lw_thread_number());
    int descriptor = lw_fd_open(fresh, LW_OPEN_NEW);
    if (descriptor < 0)
        return false;
    if (exists)
        lw_fd_copy_permissions(descriptor, &old);
    if (fill(descriptor, text) && lw_path_rename(fresh, path))
        return true;
    lw_path_remove(fresh);
    return false;
}

// A full disk, or a folder that takes no new file, still lets the old one be written over.
static bool save(const json_t *report, const char *path, struct lw_error *error)
{
    char *raw = json_dumps(report, LW_REPORT_STYLE);
    char *text = raw ? lw_escape_json(raw) : NULL;
    free(raw);
    if (!text)
        return lw_fail_memory(error);
    bool saved = is_stream(path)
                     ? send(text, path)
                     : replace(text, path) || fill(lw_fd_open(path, LW_OPEN_OVERWRITE), text);
    if (!saved)
        lw_error_set_errno(error, errno, "cannot write the report '%s'", path);
    free(text);
    return saved;
}

// Leaves a report of nothing but the error, which is `cause` unless that is NULL, or else no file.
static void save_error(const struct lw_options *options, json_t *cause, struct lw_error *error)
{
    if (is_stream(options->report))
        return;
    struct lw_cluster cluster = {.status = true, .code = error->code, .source = error->message};
    json_t *report = lw_report_json(&(struct lw_report){.error = &cluster});
    if (cause)
        json_object_set(report, "error", cause);
    report = options->each ? json_pack("[o]", report) : report;
    struct lw_error ignored; // the report's own failure is told
    char target[PATH_MAX];
    if (!save(report, options->report, &ignored) && lw_path_resolve(options->report, target))
        lw_path_remove(target);
    json_decref(report);
}

bool lw_report_file_is_old(const struct lw_options *options)
{
    const char *path = options->report;
    FILE *file = !path || is_stream(path) ? NULL : lw_fopen(path, "r");
    if (!file)
        return false;
    int matched = 0;
    (void)!fscanf(file, "%*[[{ \n]\"error\": { \"status\":%n", &matched);
    fclose(file);
    return matched > 0;
}

void lw_report_file_begin(const struct lw_options *options)
{
    struct lw_error error;
    lw_error_set(&error, LW_CODE_STOPPED,
                 "the run is unfinished: it is still going, or was killed");
    save_error(options, NULL, &error);
}

void lw_report_file_refuse(const struct lw_options *options, const char *reason)
{
    struct lw_error error;
    lw_error_set(&error, LW_CODE_BAD_ARGUMENT, "%s", reason);
    if (lw_report_file_is_old(options))
        save_error(options, NULL, &error);
}

bool lw_report_file_write(const struct lw_options *options, const json_t *report, json_t *cause,
                          struct lw_error *error)
{
    if (save(report, options->report, error))
        return true;
    save_error(options, cause, error);
    return false;
}
