// What a check or a run is asked to do.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "labwire/labwire.h"

// All that it points to must outlive the check or the run.
struct lw_options {
    const char *graph; // the path of the file
    const char *text;  // if not NULL, the graph itself, which `graph` only names
    const struct lw_registry *nodes;

    const char *const *settings; // each NAME=VALUE, for a control
    size_t setting_count;
    const char *each;   // NAME=GLOB, to run once for each file; may be NULL
    const char *fit;    // the path of a batch record, which sets its control; may be NULL
    const char *device; // replaces every InitDevice's own; may be NULL

    bool is_bounded; // each outermost loop ends after `iterations`
    int64_t iterations;
    double duration, period; // likewise its seconds, and those between two iterations; 0 for none
    bool plain;              // one node at a time, with no optimisation
    const char *report;      // where to write the JSON report; may be NULL
    const char *trace;       // likewise for the timeline

    // The work is shared among the ranks of MPI. The runner sets the other two in its own copy.
    bool mpi;
    struct lw_ranks *ranks; // NULL without them
    const char *obstacle;   // why this rank cannot run, or NULL

    struct lw_listings *listings; // that a batch sets in its copy for each run; otherwise NULL

    bool has_host; // a program will push to the Inputs and pull from the Outputs

    labwire_listener listen; // may be NULL
    void *context;
    bool colour; // whether the problems of a graph come with a terminal's escape sequences
};

// An option that is set from text, by the command's flag or by labwire_option.
struct lw_option {
    const char *name; // NULL ends the table
    size_t offset;

    // Gives NULL, or what the option takes if `value` is not that. It may keep `value`.
    const char *(*take)(struct lw_options *options, void *field, const char *value);
};

extern const struct lw_option lw_option_table[];

// NULL if there is none of that name.
const struct lw_option *lw_option_find(const char *name);

// Gives what `take` does. A value that is refused changes nothing.
const char *lw_option_set(struct lw_options *options, const struct lw_option *option,
                          const char *value);

// The same for a length of time that is no option.
const char *lw_take_time(double *seconds, const char *value);
