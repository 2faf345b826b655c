// The messages between the leader, rank 0, and the followers. After each loop a follower sends its
// loop report, and then obeys orders for its outputs and values until it is dismissed.
#pragma once

#include "mpi/team.h"

enum lw_leader_order {
    LW_HALT,        // end the loop; may arrive after the loop report was sent
    LW_SEND_PARCEL, // send the spool's next parcel
    LW_SEND_TOTAL,  // these three name a value by its "step" and "index", and give its "bytes"
    LW_SEND_EXPORT,
    LW_TAKE_EXPORT, // the value follows the order
    LW_DISMISS,     // with the "results" of the loop's steps, if another loop follows
};

// Called now and then while the loop runs.
void lw_leader_listen(struct lw_team *team);
void lw_follower_listen(struct lw_team *team);

// These fill the leader's and a follower's struct lw_loop_hook.
void lw_leader_gather(void *context, const struct lw_step *loop);
void lw_leader_dismiss(void *context, const struct lw_step *loop);
void lw_follower_serve(void *context, const struct lw_step *loop);

// Ends this rank's loop as a stop request would, and leaves the rest of the run alone.
void lw_team_halt(struct lw_team *team);

// How many iterations of the loop are this rank's.
int64_t lw_team_share(const struct lw_team *team, const struct lw_step *loop);

// Notes which rank a message with an error came from.
void lw_team_blame(struct lw_team *team, const json_t *message);

// Whether the loop did all `share` iterations, and nothing in them ended it.
bool lw_share_is_whole(const struct lw_ledger *ledger, const struct lw_step *loop, int64_t share);

// A loop report: a rank's ledger for an outermost loop that has ended or was skipped. Never NULL.
// Its flag "whole" is lw_share_is_whole, and "stopped" says that a stop request cut the rank short.
json_t *lw_loop_report_of(const struct lw_ranks *ranks, const struct lw_executor *executor,
                          const struct lw_step *loop, int64_t share);

// The errors of the ledger's releases, as a list for lw_adopt_errors.
json_t *lw_release_errors(const struct lw_ledger *ledger);

bool lw_loop_report_has_failed(const json_t *report);

// One step's entry: "present", "truth", and for a total the runs "folded" into it.
const json_t *lw_loop_report_entry(const json_t *report, const struct lw_step *loop,
                                   const struct lw_step *step);

// Adds the loop report's counts and warnings to the ledger.
void lw_loop_report_enter(struct lw_ledger *ledger, const struct lw_step *loop,
                          const json_t *report);

// Raises each of a message's "errors" as it was worded. Unless `loop` is NULL, an error from before
// the loop is raised on the loop.
void lw_adopt_errors(struct lw_ledger *ledger, const struct lw_step *loop, const json_t *message);

// A step's final totals, and its exports, which are the values that leave the loop. Ranks name them
// by step and index, since their instructions may differ. NULL past the last.
const struct lw_state *lw_step_total(const struct lw_step *step, size_t index);
const struct lw_value *lw_step_export(const struct lw_step *step, size_t index);

// A copy on the host, which the caller frees. NULL on failure. No work may be queued.
void *lw_value_fetch(struct lw_runtime *runtime, const struct lw_value *value,
                     struct lw_error *error);

// Overwrites the value. `bytes` must come from lw_host_alloc.
bool lw_value_store(struct lw_runtime *runtime, const struct lw_value *value, void *bytes,
                    struct lw_error *error);

// Folds the total of later iterations into this rank's own, in the total's precision. `later` must
// come from lw_host_alloc.
bool lw_total_merge(struct lw_runtime *runtime, const struct lw_state *total, const void *later,
                    struct lw_error *error);
