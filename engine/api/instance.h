// The graph with one set of values for its controls: checked, and perhaps planned and run.
#pragma once

#include "graph/controls.h"
#include "labwire/labwire.h"
#include "mpi/team.h"

struct lw_run_object;

enum lw_goal {
    // These only check the graph.
    LW_GOAL_CHECK,  // under `mpi` it is also planned, to see if its loops can be split
    LW_GOAL_EXPAND, // a file that is only a subgraph is refused
    LW_GOAL_DRAW,   // a missing data file is not told, and is no failure

    // These plan it too, and the last two make a run of the plan.
    LW_GOAL_EXPLAIN,
    LW_GOAL_TRIAL, // for `fit`: see run/run.h
    LW_GOAL_RUN,
};

struct lw_instance {
    enum lw_goal goal;
    double began;
    struct lw_diagnostics diagnostics; // its arena owns the whole instance

    const char *setting;          // a NAME=VALUE after those of the options, or NULL
    json_t *record;               // the options' batch record, or NULL
    const char *recorded_setting; // the NAME=VALUE of that record
    struct lw_device_spec device; // of the options

    struct lw_checked checked;
    bool is_stopped;            // a stop request ended the check's wait for a pipe
    enum labwire_status status; // of the check and the plan
    struct lw_plan *plan;
    struct lw_run *run;   // NULL unless `status` is LABWIRE_OK
    struct lw_team *team; // NULL unless the run is split among ranks
    size_t warnings_told;
};

// Replaces the graph's instance, and tells its problems. It acquires no device. For a run, a
// missing data file is left for its node to report.
enum labwire_status lw_instance_open(struct lw_run_object *graph, enum lw_goal goal,
                                     const char *setting);

// Takes one step of the run, and tells its new warnings. False at the end, or with no run.
bool lw_instance_step(struct lw_run_object *graph);

// These two are for an instance that has ended. The report is NULL if memory ran out.
enum labwire_status lw_instance_status(const struct lw_instance *instance);
json_t *lw_instance_report(const struct lw_instance *instance);

// The instance's run must have ended or not begun. May be repeated.
void lw_instance_close(struct lw_run_object *graph);

// The graph's controls, with all of its settings. Call under the guard of the diagnostics' arena.
struct lw_controls lw_read_controls(const struct lw_run_object *graph,
                                    struct lw_diagnostics *diagnostics);
