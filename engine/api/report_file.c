#include "api/report_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/terminal.h"
#include "run/report.h"

// A stream gets only the final report. A descriptor's name counts as one, since it may lead to a
// file that others hold open.
static bool is_stream(const char *path)
{
    static const char *const descriptors[] = {"/dev/std", "/dev/fd/", "/proc/"};
    for (size_t i = 0; i < LW_COUNT(descriptors); i++)
        if (strncmp(path, descriptors[i], strlen(descriptors[i])) == 0)
            return true;
    struct stat status;
    return strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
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
    FILE *file = fopen(path, "we");
    bool sent = file && put(text, file);
    return file && fclose(file) == 0 && sent;
}

// Takes over the descriptor, which may be -1. The file is cut last, and so keeps its blocks.
static bool fill(int descriptor, const char *text)
{
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!file && descriptor >= 0)
        close(descriptor);
    bool filled = file && put(text, file) && ftruncate(descriptor, ftello(file)) == 0 &&
                  fsync(descriptor) == 0;
    return file && fclose(file) == 0 && filled;
}

static bool replace(const char *text, const char *path)
{
    char target[PATH_MAX];
    char fresh[PATH_MAX + 32];
    struct stat old;
    bool exists = lstat(path, &old) == 0;
    if (exists && !(realpath(path, target) && stat(target, &old) == 0))
        return false;
    path = exists ? target : path;
    snprintf(fresh, sizeof fresh, "%s.%d", path, gettid());
    int descriptor = open(fresh, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    if (descriptor < 0)
        return false;
    if (exists)
        fchmod(descriptor, old.st_mode & ACCESSPERMS);
    if (fill(descriptor, text) && rename(fresh, path) == 0)
        return true;
    unlink(fresh);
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
                     : replace(text, path) ||
                           fill(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE), text);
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
    struct lw_error unheard; // the report's own failure is told
    char target[PATH_MAX];
    if (!save(report, options->report, &unheard) && realpath(options->report, target))
        unlink(target);
    json_decref(report);
}

bool lw_report_file_is_old(const struct lw_options *options)
{
    const char *path = options->report;
    FILE *file = !path || is_stream(path) ? NULL : fopen(path, "re");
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
