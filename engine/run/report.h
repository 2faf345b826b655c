// The JSON report of a run, and its trace.
#pragma once

#include <jansson.h>

#include "run/run.h"

#define LW_REPORT_STYLE (JSON_INDENT(2) | JSON_REAL_PRECISION(9))

struct lw_report {
    const struct lw_run *run;       // NULL if nothing ran
    const struct lw_cluster *error; // NULL if there was none
    double seconds;
    bool is_stopped; // a stop request cut it short
};

// The outermost loops' iterations so far.
int64_t lw_run_iterations(const struct lw_run *run);

// How busy an outermost loop kept the disk, the link and the devices, and its bottleneck.
struct lw_load_factors lw_loop_load(const struct lw_executor *executor, const struct lw_step *loop);

// These give NULL if memory ran out. Bytes that are not UTF-8 are left out.
json_t *lw_report_json(const struct lw_report *report);
json_t *lw_cluster_json(const struct lw_cluster *cluster); // NULL stands for no error
json_t *lw_json_text(const char *bytes);

// Writes the run's timeline in the Chrome trace format, which Perfetto opens. `began` is the run's
// start by lw_clock_seconds.
bool lw_trace_write(const struct lw_runtime *runtime, double began, const char *path,
                    struct lw_error *error);
