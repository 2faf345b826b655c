#include <stdio.h>
#include <stdlib.h>

#include "api/runner.h"
#include "base/terminal.h"
#include "command.h"
#include "stop.h"

struct search {
    struct lw_cancel stop;
    struct lw_runner *runner;
};

static void stop(void *context)
{
    struct search *search = context;
    lw_cancel_request(&search->stop);
}

static const char *running_kernel(void *context)
{
    const struct search *search = context;
    return lw_runner_kernel(search->runner);
}

static enum labwire_status print_record(struct search *search, const struct arguments *arguments)
{
    const struct work work = {search, stop, running_kernel};
    char *record = NULL;
    catch_signals(&work);
    enum labwire_status status = lw_runner_fit(search->runner, arguments->control, &record);
    catch_signals(NULL);
    if (record) {
        lw_put_json(record, stdout);
        putchar('\n');
    }
    free(record);
    return status;
}

static enum labwire_status fit(const struct arguments *arguments)
{
    struct search search;
    struct lw_error error;
    if (!lw_cancel_open(&search.stop, &error)) {
        fprintf(stderr, "error: %s\n", error.message);
        return LABWIRE_FAILED;
    }
    search.runner = lw_runner_create(&arguments->options, &search.stop);
    enum labwire_status status = search.runner ? print_record(&search, arguments) : LABWIRE_FAILED;
    lw_runner_destroy(search.runner);
    lw_cancel_close(&search.stop);
    pass_on_stop_signal();
    return status;
}

const struct command fit_command = {
    .name = "fit",
    .summary = "Find the largest value of a control with which a graph fits its device.",
    .takes_graph = true,
    .flags = FLAG_CONTROL | FLAG_SET | FLAG_DEVICE | FLAG_PLAIN | FLAG_QUIET,
    .required_flags = FLAG_CONTROL,
    .run = fit,
};
