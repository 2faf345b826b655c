// A run as the caller holds it: one execution, or one for each file. It belongs to one thread at a
// time, and nothing here prints, exits or touches a signal.
#pragma once

#include <jansson.h>

#include "api/options.h"
#include "base/cancel.h"
#include "run/endpoint.h"

struct lw_runner;

struct lw_progress {
    double seconds;           // since the run was created
    int rank;                 // 0 without `mpi`
    size_t files, files_done; // 0 without `each`

    char loop[64];      // the id of the outermost loop that is running, or empty
    int64_t iterations; // that it has done
    int64_t length;     // the most that it can have; 0 if that is not known
    double loop_seconds;
};

// Reads nothing yet. A request on `stop` makes the run commit what it has started, and end. NULL,
// with a message to the listener, if the system is out of resources.
struct lw_runner *lw_runner_create(const struct lw_options *options, struct lw_cancel *stop);

// The first call checks the graph. Each later one runs a top-level node, or an iteration of an
// outermost loop, and may block on input. False once the run has ended.
bool lw_runner_step(struct lw_runner *run);

// After the first step: whether there is a graph to run.
bool lw_runner_is_planned(const struct lw_runner *run);

// Likewise: the graph's Inputs and Outputs, which last as long as the run.
struct lw_endpoints lw_runner_connectors(const struct lw_runner *run);

// Whether it is in a loop that has any of those, with all that the loop needs.
bool lw_runner_is_connected(const struct lw_runner *run);

// Safe in any thread, also while a step blocks.
struct lw_progress lw_runner_progress(struct lw_runner *run);

// The id of the Kernel node that is being called, or NULL. Safe in any thread and in a signal
// handler.
const char *lw_runner_kernel(const struct lw_runner *run);

// Steps to the end, writes the report and gives the outcome. Call it once.
enum labwire_status lw_runner_finish(struct lw_runner *run);

// After that: the report, which is a list with `each`. NULL if memory ran out.
const json_t *lw_runner_report(const struct lw_runner *run);

// Likewise a new reference to the first error or else warning, as a report has it; NULL for none.
json_t *lw_runner_cluster(const struct lw_runner *run);

// In place of any step: finds the largest value of the control with which the graph fits its
// devices, and sets `record` to the batch record, which the caller frees. It is NULL unless all
// went well. A stop request ends the search. It may reset a GPU, and with it all the process holds
// there.
enum labwire_status lw_runner_fit(struct lw_runner *run, const char *control, char **record);

// Stops a run that has not ended, so that all it holds is released. Takes NULL.
void lw_runner_destroy(struct lw_runner *run);
