// What checking and running share: the graph with its problems, and the caller's listener.
#pragma once

#include <jansson.h>

#include "api/options.h"
#include "op/device_spec.h"
#include "plan/plan.h"

struct lw_front {
    struct lw_options options;
    struct lw_diagnostics diagnostics; // its arena is the owner of everything
    struct lw_checked checked;
    struct lw_device_spec device; // of the options
    bool needs_no_data;           // a missing data file is then not told, and is no failure
    bool takes_subgraph;          // the file may be one that only a caller can run
    bool is_rehearsal;            // for `labwire fit`
    bool is_stopped;              // a stop request ended the check's wait for a pipe
    const char *setting;          // a NAME=VALUE after those of the options, or NULL

    // Of the options' batch record, once it is read.
    json_t *record;
    const char *recorded_setting;
};

// False, having told the listener, if memory ran out.
bool lw_front_open(struct lw_front *front, const struct lw_options *options);

// Takes a zeroed one, and may be repeated.
void lw_front_close(struct lw_front *front);

// Calls body(context) under the arena's guard. False, having told the listener, if memory ran out.
bool lw_front_guard(struct lw_front *front, void (*body)(void *context), void *context);

// Checks the graph and tells the listener. A run is not told of a missing data file that its node
// will report. `stop` is the run's, or NULL for a mere check.
enum labwire_status lw_front_check(struct lw_front *front, const struct lw_cancel *stop);

// The second half of that: tells the listener of the problems found, and gives their outcome.
enum labwire_status lw_front_tell(struct lw_front *front, bool goes_on);

// The same, passing over the problems that have been told.
enum labwire_status lw_front_tell_from(struct lw_front *front, size_t first, bool goes_on);

// Adds a problem with the way that the graph was called. Call under the guard.
#define lw_front_refuse(front, ...) \
    lw_diagnose(&(front)->diagnostics, (struct lw_position){0}, __VA_ARGS__)

// The first of this severity, or NULL.
const struct lw_diagnostic *lw_front_problem(const struct lw_front *front,
                                             enum lw_severity severity);

// Every rank calls it, with the outcome of its check and a hash of its work. Gives LABWIRE_OK only
// if they can all start; otherwise rank 0 tells the listener why not.
enum labwire_status lw_front_agree(struct lw_front *front, enum labwire_status status,
                                   uint64_t outline);

// Puts the check's warnings before the run's. Takes over the report. NULL if memory ran out.
json_t *lw_front_add_warnings(const struct lw_front *front, json_t *report);

// The report of a graph that did not run, and ended with this status. NULL if memory ran out.
json_t *lw_front_refusal(const struct lw_front *front, enum labwire_status status, double seconds);

// A mere check reads no pipe, and so lacks a shape that only its data tells. False, having told the
// listener, if the graph cannot be planned for that. Call under the guard.
bool lw_front_knows_shapes(struct lw_front *front);

// Plans the checked graph as the options ask. Call under the guard.
struct lw_plan *lw_front_plan(struct lw_front *front);

// Adds the end of the line.
LW_PRINTF(3)
void lw_tell(const struct lw_options *options, enum labwire_message kind, const char *format, ...);
