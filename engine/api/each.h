// The batch of --each: its files, and the reports of those that have ended.
#pragma once

#include <jansson.h>

#include "base/cancel.h"
#include "labwire/labwire.h"
#include "node/numbered.h"

struct lw_run_object;

struct lw_each_file {
    const char *path;
    const char *setting; // NAME=path
    bool has_ended;
};

// The arena of the graph's diagnostics owns all but the JSON. Zeroed is no batch.
struct lw_each {
    LW_LIST(struct lw_each_file) files;
    struct lw_listings *listings;          // of folders, which the instances share
    bool can_report;                       // the report's path is no file of any run
    size_t ended, failed, stopped, warned; // no file is counted in two of the last three
    enum labwire_status worst;             // of the files that have ended
    size_t refused_alike; // the number of files if all have one fault; only the first is run
    size_t reach;         // no file from this one on has ended
    json_t *reports; // of those that have ended, in the order of the files; NULL if memory ran out

    json_t *unsent;  // on a rank other than 0: the messages of the current file
    int ended_ranks; // on rank 0: the others that will start no more files
};

struct lw_each_outcome {
    size_t file;
    int rank;
    enum labwire_status status;
    json_t *report; // NULL if memory ran out
};

// Finds the files, and refuses them all if one run's output is any file of another run. Tells the
// problems, and lists no file unless it returns LABWIRE_OK. `stop` is NULL for a mere check.
enum labwire_status lw_each_open(struct lw_run_object *graph, const struct lw_cancel *stop);

// Counts a file as ended, and takes over its report.
void lw_each_enter(struct lw_run_object *graph, const struct lw_each_outcome *outcome);

void lw_each_tell_summary(struct lw_run_object *graph);

// Under MPI, rank 0 is sent the outcome and the messages of each file that is not its own.

// Every rank calls this, and rank 0 passes the outcome of its check. On success the other ranks
// have rank 0's list of files.
enum labwire_status lw_each_share_out(struct lw_run_object *graph, enum labwire_status status);

// The other ranks hold each message back, send a file's messages with its outcome, and say when
// they have ended.
void lw_each_relay(struct lw_run_object *graph, enum labwire_message kind, const char *text);
void lw_each_send_outcome(struct lw_run_object *graph, const struct lw_each_outcome *outcome);
void lw_each_send_end(struct lw_run_object *graph);

// Rank 0 tells the messages and enters the outcomes that have arrived. Other ranks do nothing.
void lw_each_receive_outcomes(struct lw_run_object *graph);
