// What a program has asked of a graph's check, query or run.
#pragma once

#include <stdint.h>

#include "base/arena.h"

// A text that was not given is NULL.
struct lw_options {
    const char *path; // of the graph's file
    const char *text; // the graph itself, which `path` then only names

    LW_LIST(const char *) settings; // each NAME=VALUE, for a control
    const char *each;               // NAME=GLOB, to run once for each file
    const char *fit;                // the path of a batch record, which sets its control
    const char *device;             // replaces every InitDevice's own
    const char *report, *trace;     // the paths of the JSON report and the timeline

    int64_t iterations;      // after which each outermost loop ends; INT64_MAX for no bound
    double duration, period; // that loop's time limit and period in seconds; 0 for none
    bool plain;              // one node at a time, with no optimisation
    bool mpi;                // the work is shared among the ranks of MPI
    bool colour;             // a graph's problems come with a terminal's escape sequences

    // For queries.
    const char *format, *encoding;
    bool json, expanded;
};

// Whether this NAME=VALUE, which may be NULL, is for that control.
bool lw_setting_is(const char *setting, const char *control);

// Whether any of the options' settings is for that control.
bool lw_options_set(const struct lw_options *options, const char *control);
