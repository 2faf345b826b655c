// The JSON report of a run.
#pragma once

#include "run/run.h"

struct lw_report {
    const struct lw_run *run;       // NULL if nothing ran
    const struct lw_cluster *error; // NULL if there was none
    double seconds;
};

// The outermost loops' iterations so far.
int64_t lw_run_iterations(const struct lw_run *run);

// "-" is standard output.
bool lw_report_write(const struct lw_report *report, const char *path, struct lw_error *error);
