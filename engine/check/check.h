// Everything that can be told of a graph without a device.
#pragma once

#include "graph/load.h"
#include "node/numbered.h"

struct lw_check {
    struct lw_load load;
    bool will_run;                // false for a mere check, which must not consume a pipe
    const char *report_path;      // or NULL
    const char *trace_path;       // or NULL
    const char *fit_path;         // or NULL
    bool is_dry_run;              // a source takes the size of the buffer that it feeds
    bool is_one_of_many;          // other processes read the same files
    const struct lw_cancel *stop; // ends a wait for a pipe; may be NULL
    bool ends_loops;              // the run's options end each outermost loop
    struct lw_listings *listings; // shared by the runs of a batch; NULL makes a new one
};

// How an Allocate's buffer is used.
struct lw_buffer_use {
    size_t writers;
    bool carried; // a loop reads what its previous iteration left there
};

struct lw_checked {
    struct lw_graph *graph;        // written out; NULL if it could not be loaded
    lw_node_list order;            // in which the nodes run; a loop's own follow it
    struct lw_buffer_use *buffers; // by node index

    // The graph has no error. A data file that is missing for a node fails only that node, when it
    // runs, unless the file is to take the result of a loop.
    bool can_run;
    bool can_report; // the report can be written, and replaces no file of the graph
};

// Reports every problem that it finds. Call under a guard of the diagnostics' arena.
void lw_check(const struct lw_check *check, struct lw_diagnostics *diagnostics,
              struct lw_checked *checked);

// A loop's closing pass completes the windows that its end left short. These find the values of the
// last iteration that it may need, and that must be kept.

struct lw_closing;

const struct lw_closing *lw_closing_find(const struct lw_checked *checked);

// Whether a short window may reach the node by another way than this wire.
bool lw_closing_needs(const struct lw_closing *closing, struct lw_node *node,
                      const struct lw_wire *wire);
