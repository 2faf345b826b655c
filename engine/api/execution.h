// One check and run of a graph, from reading its file to its report.
#pragma once

#include <jansson.h>

#include "api/front.h"
#include "mpi/team.h"

// What an execution is lent.
struct lw_means {
    const struct lw_cancel *stop;
    struct lw_pool *pool;
    struct lw_depot *depot;                   // or NULL
    const struct lw_machine *_Atomic machine; // of the execution that is under way, or NULL
};

struct lw_execution {
    struct lw_front front;
    struct lw_means *means;
    double began;
    enum labwire_status start_status;
    struct lw_run *run;   // NULL if the graph was refused
    struct lw_team *team; // NULL unless the run is split among ranks
    size_t warnings_told;
};

// Checks and plans the graph, and acquires nothing. `setting` is a further NAME=VALUE, or NULL.
// Close the execution whatever happens.
void lw_execution_start(struct lw_execution *execution, const struct lw_options *options,
                        const char *setting, struct lw_means *means);

// The same for `labwire fit`: see run/run.h.
void lw_execution_rehearse(struct lw_execution *execution, const struct lw_options *options,
                           const char *setting, struct lw_means *means);

// Tells the listener of each new warning. False once the run has ended.
bool lw_execution_step(struct lw_execution *execution);

enum labwire_status lw_execution_status(const struct lw_execution *execution);

// The report of an execution that has ended. NULL if memory ran out.
json_t *lw_execution_report(const struct lw_execution *execution);

// The run, if there is one, must have ended or not begun. Takes a zeroed one, and leaves it so.
void lw_execution_close(struct lw_execution *execution);
