// The batch of --each: its files, and the reports of those that have ended.
#pragma once

#include <jansson.h>

#include "base/cancel.h"
#include "labwire/labwire.h"
#include "node/numbered.h"

struct lw_open_graph;

struct lw_each_file {
    const char *path;
    const char *setting; // NAME=path
    bool has_ended;
};

// The arena of the graph's diagnostics owns all but the JSON. Zeroed is no batch.
struct lw_each {
    LW_LIST(struct lw_each_file) files;
    struct lw_listings *listings;          // of folders, which the instances share
    bool can_report;                       // without costing a file of any run
    size_t ended, failed, stopped, warned; // no file is counted in two of the last three
    enum labwire_status worst;             // of the files that have ended
    size_t refused_alike; // files, if they all have one fault, which only the first is run to tell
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

// Finds the files, and refuses them all if an output of one run is any file of another. It tells
// the problems, and leaves no file unless it gives LABWIRE_OK. `stop` is NULL for a mere check.
enum labwire_status lw_each_open(struct lw_open_graph *graph, const struct lw_cancel *stop);

// Counts a file as ended, and takes over its report.
void lw_each_enter(struct lw_open_graph *graph, const struct lw_each_outcome *outcome);

void lw_each_tell_summary(struct lw_open_graph *graph);

// Under MPI, rank 0 is sent the outcome and the messages of each file that is not its own.

// Every rank calls it, rank 0 with the files and the outcome of their check. Gives the others the
// same files, unless it fails.
enum labwire_status lw_each_share_out(struct lw_open_graph *graph, enum labwire_status status);

// The other ranks keep each message, send those with the file's outcome, and at last their end.
void lw_each_relay(struct lw_open_graph *graph, enum labwire_message kind, const char *text);
void lw_each_send_outcome(struct lw_open_graph *graph, const struct lw_each_outcome *outcome);
void lw_each_send_end(struct lw_open_graph *graph);

// Rank 0 tells and enters what has arrived. On other ranks it does nothing.
void lw_each_receive_outcomes(struct lw_open_graph *graph);
