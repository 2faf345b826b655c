#include "progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "os/file.h"
#include "os/libc.h"
#include "os/process.h"
#include "os/thread.h"

enum {
    SECONDS_A_LINE = 60,
    BARS_A_SECOND = 4,
    USUAL_COLUMNS = 80,
    NARROWEST_BAR = 10,
    WIDEST_BAR = 30,
};

struct figures {
    double seconds, loop_seconds;
    int64_t iterations, length;
    size_t files, files_done;
    int rank;
    char loop[64];
};

static struct figures figures_of(labwire_graph graph)
{
    double all[LABWIRE_FIGURE_COUNT] = {0};
    struct figures now = {0};
    labwire_progress(graph, all, LABWIRE_FIGURE_COUNT, now.loop, sizeof now.loop);
    now.seconds = all[LABWIRE_SECONDS];
    now.loop_seconds = all[LABWIRE_LOOP_SECONDS];
    now.iterations = (int64_t)all[LABWIRE_ITERATIONS];
    now.length = (int64_t)fmin(all[LABWIRE_LENGTH], 0x1p62);
    now.files = (size_t)all[LABWIRE_FILES];
    now.rank = (int)all[LABWIRE_MPI_RANK];
    now.files_done = (size_t)all[LABWIRE_FILES_DONE];
    return now;
}

// How much of the loop is done, from 0 to 1, by its count or its duration, whichever ends it
// sooner. Negative if it has no known end.
static double share_of_loop(const struct figures *now, double duration)
{
    double by_count = now->length ? (double)now->iterations / (double)now->length : -1;
    double by_time = duration > 0 ? now->loop_seconds / duration : -1;
    return now->loop[0] ? fmin(fmax(by_count, by_time), 1) : -1;
}

static double share_of_run(const struct figures *now, double duration)
{
    double share = share_of_loop(now, duration);
    return now->files ? ((double)now->files_done + fmax(share, 0)) / (double)now->files : share;
}

// "0:07", "12:30", "8:00:00", and at most a century.
static struct phrase clock_phrase(double seconds)
{
    long whole = lround(fmin(fmax(seconds, 0), 100 * 365.25 * 86400));
    struct phrase phrase = {""};
    if (whole >= 3600)
        phrase_add(&phrase, "%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60, whole % 60);
    else
        phrase_add(&phrase, "%ld:%02ld", whole / 60, whole % 60);
    return phrase;
}

static struct phrase status_of(const struct figures *now, double share)
{
    struct phrase text = {""};
    double seconds = now->loop[0] && !now->files ? now->loop_seconds : now->seconds;
    if (share >= 0)
        phrase_add(&text, "%.0f%%, ", floor(100 * share));
    if (now->files)
        phrase_add(&text, "file %zu/%zu, ", MIN(now->files_done + 1, now->files), now->files);
    if (now->loop[0]) {
        double rate = (double)now->iterations / fmax(now->loop_seconds, 1e-9);
        phrase_add(&text, "'%s' %" PRId64, now->loop, now->iterations);
        if (now->length)
            phrase_add(&text, "/%" PRId64, now->length);
        phrase_add(&text, rate < 100 ? " at %.3g/s, " : " at %.0f/s, ", rate);
    }
    phrase_add(&text, "%s gone", clock_phrase(seconds).text);
    if (share > 0)
        phrase_add(&text, ", %s left", clock_phrase(seconds * (1 - share) / share).text);
    return text;
}

// A line that wrapped could not be erased, so the last column stays empty.
static void draw_bar(struct progress *progress, const char *status, double share)
{
    if (lw_fd_is_in_background(LW_STDERR))
        return;
    int columns = lw_fd_columns(LW_STDERR);
    columns = (columns ? columns : USUAL_COLUMNS) - 1;
    int room = columns - (int)strlen(status) - (int)strlen("[] ");
    int width = MIN(room / NARROWEST_BAR * NARROWEST_BAR, WIDEST_BAR);
    struct phrase line = {""};
    if (share >= 0 && width > 0) {
        phrase_add(&line, "[%*s] ", width, "");
        memset(line.text + 1, '#', (size_t)(share * width));
    }
    phrase_add(&line, "%s", status);
    fprintf(stderr, "\r%.*s\033[K", columns, line.text);
    progress->bar_is_drawn = true;
}

static void erase_bar(struct progress *progress)
{
    if (progress->bar_is_drawn)
        fputs("\r\033[K", stderr);
    progress->bar_is_drawn = false;
}

static void log_line(const char *status)
{
    char stamp[64] = "";
    struct tm local;
    if (localtime_r(&(time_t){time(NULL)}, &local))
        strftime(stamp, sizeof stamp, "%FT%T%z", &local);
    fprintf(stderr, "%s %s\n", stamp, status);
}

static void show(struct progress *progress)
{
    struct figures now = figures_of(progress->graph);
    if (now.rank != 0 || now.seconds <= 0) // until the run has begun, the rank is not known
        return;
    double share = share_of_run(&now, progress->arguments->duration);
    if (progress->has_bar)
        draw_bar(progress, status_of(&now, share).text, share);
    else
        log_line(status_of(&now, share).text);
}

// Gives up the lock until the progress is to be shown again. False if the run ends first.
static bool wait_for_tick(struct progress *progress)
{
    double usual = progress->has_bar ? 1.0 / BARS_A_SECOND : SECONDS_A_LINE;
    double seconds = progress->arguments->progress > 0 ? progress->arguments->progress : usual;
    double due = lw_clock_seconds() + seconds;
    while (!progress->has_ended && lw_condition_wait(&progress->ended, &progress->lock, due))
        ;
    return !progress->has_ended;
}

static void *tick(void *context)
{
    struct progress *progress = context;
    lw_mutex_lock(&progress->lock);
    while (wait_for_tick(progress))
        show(progress);
    lw_mutex_unlock(&progress->lock);
    return NULL;
}

static void pass_message(struct progress *progress, int32_t kind, const char *text)
{
    lw_mutex_lock(&progress->lock);
    erase_bar(progress);
    print_message(kind, text, progress->arguments->given & FLAG_QUIET);
    lw_mutex_unlock(&progress->lock);
}

// What goes into a pipe may come out on the terminal at any time, and so ends the bar for good.
static void guard_output(struct progress *progress, bool begins)
{
    if (begins) {
        lw_mutex_lock(&progress->lock);
        erase_bar(progress);
        progress->has_bar &= !progress->prints_to_pipe;
    }
    if (begins == progress->prints_to_pipe)
        lw_mutex_unlock(&progress->lock);
}

static void listen(void *context, int32_t kind, const char *text)
{
    struct progress *progress = context;
    if (kind != LABWIRE_WILL_PRINT && kind != LABWIRE_HAS_PRINTED)
        pass_message(progress, kind, text);
    else if (progress->shares_terminal)
        guard_output(progress, kind == LABWIRE_WILL_PRINT);
}

void progress_start(struct progress *progress, const struct arguments *arguments,
                    labwire_graph graph)
{
    const char *terminal = getenv("TERM");
    bool is_quiet = arguments->given & FLAG_QUIET;
    struct lw_stat output;
    *progress = (struct progress){.arguments = arguments,
                                  .graph = graph,
                                  .prints_to_pipe =
                                      lw_fd_stat(LW_STDOUT, &output) && output.kind == LW_FILE_PIPE,
                                  .has_bar = !is_quiet && lw_fd_is_terminal(LW_STDERR) &&
                                             !(terminal && strcmp(terminal, "dumb") == 0)};
    lw_mutex_init(&progress->lock);
    lw_condition_init(&progress->ended);
    progress->shares_terminal =
        progress->has_bar && (progress->prints_to_pipe || lw_fd_is_terminal(LW_STDOUT));
    labwire_listen(graph, listen, progress);
    progress->is_ticking = !is_quiet && lw_thread_start(&progress->thread, tick, progress) == 0;
}

void progress_end(struct progress *progress)
{
    if (!progress->is_ticking)
        return;
    lw_mutex_lock(&progress->lock);
    progress->has_ended = true;
    lw_condition_signal(&progress->ended);
    lw_mutex_unlock(&progress->lock);
    lw_thread_join(progress->thread);
    erase_bar(progress);
}
