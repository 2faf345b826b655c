#include "io/sink.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define ASIDE ".old"

struct leftover {
    int64_t iteration;
    bool is_replaced;
};

struct lw_leftovers {
    const struct lw_template *paths;
    const char *companion_extension;
    LW_LIST(struct leftover) files; // sorted by iteration
};

static int by_iteration(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

struct lw_leftovers *lw_leftovers_find(struct lw_arena *arena, struct lw_listings *listings,
                                       const struct lw_template *paths,
                                       const char *companion_extension)
{
    lw_iteration_list named = lw_listings_match(listings, arena, paths);
    if (named.count == 0)
        return NULL;
    qsort(named.items, named.count, sizeof *named.items, by_iteration);
    struct lw_leftovers *leftovers = LW_NEW(arena, struct lw_leftovers);
    *leftovers = (struct lw_leftovers){paths, .companion_extension = companion_extension};
    for (size_t i = 0; i < named.count; i++)
        if (i == 0 || named.items[i] != named.items[i - 1])
            LW_PUSH(arena, leftovers->files, (struct leftover){.iteration = named.items[i]});
    return leftovers;
}

void lw_leftovers_replace(struct lw_leftovers *leftovers, int64_t iteration)
{
    struct leftover *file = leftovers ? bsearch(&iteration, leftovers->files.items,
                                                leftovers->files.count, sizeof *file, by_iteration)
                                      : NULL;
    if (file)
        file->is_replaced = true;
}

static bool set_aside(const char *path, struct lw_error *error)
{
    char aside[PATH_MAX + sizeof ASIDE];
    snprintf(aside, sizeof aside, "%s" ASIDE, path);
    return lw_path_rename(path, aside) || errno == ENOENT ||
           lw_fail_errno(error, errno, "cannot rename '%s', which is from an earlier run", path);
}

bool lw_leftovers_set_aside(const struct lw_leftovers *leftovers, struct lw_error *warning,
                            struct lw_error *error)
{
    int64_t count = 0;
    for (size_t i = 0; leftovers && i < leftovers->files.count; i++) {
        const struct leftover *file = &leftovers->files.items[i];
        const char *extension = leftovers->companion_extension;
        char path[PATH_MAX];
        char second[PATH_MAX];
        if (file->is_replaced ||
            !lw_template_fill(leftovers->paths, file->iteration, path, sizeof path) ||
            !lw_path_is_file(path))
            continue;
        if (!set_aside(path, error) ||
            (extension && lw_path_beside(path, extension, second) && !set_aside(second, error)))
            return false;
        count++;
        lw_error_set(warning, LW_CODE_FILE_IO,
                     "set aside %" PRId64 " file%s that only an earlier run wrote, up to '%s" ASIDE
                     "'",
                     count, count == 1 ? "" : "s", path);
    }
    return true;
}

static bool probe_iteration(const struct lw_writing *writing, int64_t iteration,
                            struct lw_error *error)
{
    struct lw_numbered_path numbered;
    struct lw_destination destination = writing->destination;
    return lw_destination_aim(&destination, &writing->paths, iteration, &numbered, error) &&
           lw_destination_probe(&destination, error);
}

int64_t lw_series_first_obstructed(struct lw_arena *arena, struct lw_listings *listings,
                                   const struct lw_writing *writing, struct lw_error *error)
{
    lw_iteration_list named = lw_listings_match(listings, arena, &writing->paths);
    int64_t first = -1;
    LW_EACH (iteration, named)
        if ((first < 0 || *iteration < first) && !probe_iteration(writing, *iteration, error))
            first = *iteration;
    return first;
}

struct numbered_sink {
    struct lw_writing writing; // of the latest file
    struct lw_stream_context io;
    struct lw_numbered_path path;
    int64_t files, last_iteration; // of the completed files
    int64_t accepted;              // items of the latest write
    struct lw_error unfinished;    // what is kept of a file that failed, if it has a code
    struct lw_error warning;       // still to be reported, if it has a code
};

static bool open_numbered(const void *settings, const struct lw_stream_context *io, void **state,
                          struct lw_error *error)
{
    struct numbered_sink *sink = malloc(sizeof *sink);
    if (!sink)
        return lw_fail_memory(error);
    *sink = (struct numbered_sink){.writing = *(const struct lw_writing *)settings, .io = *io};
    *state = sink;
    return true;
}

static bool write_file(struct numbered_sink *sink, int64_t iteration, const void *item,
                       struct lw_error *error)
{
    struct lw_writing *writing = &sink->writing;
    struct lw_sink one = lw_writer_sink(writing);
    void *file = NULL;
    if (!lw_destination_aim(&writing->destination, &writing->paths, iteration, &sink->path,
                            error) ||
        !one.open(writing, &sink->io, &file, error))
        return false;
    bool written = one.write(file, iteration, 1, item, error) && one.publish(file, error);
    if (written) {
        lw_leftovers_replace(writing->leftovers, iteration);
        sink->files++;
        sink->last_iteration = iteration;
    } else if (!one.kept(file, &sink->unfinished)) {
        sink->unfinished = (struct lw_error){0};
    }
    one.close(file);
    return written;
}

static bool write_numbered(void *state, int64_t first, int64_t count, const void *from,
                           struct lw_error *error)
{
    struct numbered_sink *sink = state;
    size_t item_bytes = lw_plan_item_bytes(&sink->writing.plan);
    for (sink->accepted = 0; sink->accepted < count; sink->accepted++)
        if (!write_file(sink, first + sink->accepted,
                        (const char *)from + (size_t)sink->accepted * item_bytes, error))
            return false;
    return true;
}

static int64_t accepted_numbered(void *state)
{
    return ((const struct numbered_sink *)state)->accepted;
}

static bool publish_numbered(void *state, struct lw_error *error)
{
    struct numbered_sink *sink = state;
    return lw_leftovers_set_aside(sink->writing.leftovers, &sink->warning, error);
}

static bool take_warning(void *state, struct lw_error *warning)
{
    return lw_error_take(&((struct numbered_sink *)state)->warning, warning);
}

static bool kept_numbered(void *state, struct lw_error *warning)
{
    const struct numbered_sink *sink = state;
    bool appends = sink->writing.destination.exists == LW_EXISTS_APPEND;
    *warning = sink->unfinished;
    if (sink->files > 0)
        lw_error_set(warning, LW_CODE_FILE_IO,
                     "%s %" PRId64 " file%s before the run was cut short, up to iteration %" PRId64
                     "%s%s%s",
                     appends ? "added to" : "completed", sink->files, sink->files == 1 ? "" : "s",
                     sink->last_iteration,
                     appends                   ? ", and another run would add the same again"
                     : sink->writing.leftovers ? ", and any others are from an earlier run"
                                               : "",
                     sink->unfinished.code ? "; " : "", sink->unfinished.message);
    return warning->code != 0;
}

struct lw_sink lw_series_sink(const struct lw_writing *writing)
{
    return (struct lw_sink){.settings = writing,
                            .open = open_numbered,
                            .write = write_numbered,
                            .accepted = accepted_numbered,
                            .warning = take_warning,
                            .publish = publish_numbered,
                            .kept = kept_numbered,
                            .close = free};
}
