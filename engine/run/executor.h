// Runs steps one after another and enters each in the ledger. This is the meaning of a program:
// whatever a pipeline has done ahead only saves the executor the work.
#pragma once

#include "run/compute.h"
#include "run/feed.h"
#include "run/streams.h"

struct lw_executor {
    const struct lw_plan *plan;
    const struct lw_cancel *stop;
    struct lw_ledger ledger;
    struct lw_machine machine;
    struct lw_streams streams;
    struct lw_feed **feeds; // by position; NULL for all but block sources
};

// One iteration of an outermost loop. Zeroed serves for a step outside any loop.
struct lw_slot {
    size_t number;
    size_t done_until; // the position up to which all but the effects have been started

    bool has_failed;   // the instruction at `done_until` did
    bool work_is_lost; // a device failed while it had the slot's work
    struct lw_error failure;
};

enum lw_outcome {
    LW_OUTCOME_DONE,
    LW_OUTCOME_NOTHING, // a stop request came before the value
    LW_OUTCOME_FAILED
};

// Does one instruction, with no regard to the ledger unless it is an effect.
enum lw_outcome lw_perform(struct lw_executor *executor, const struct lw_instruction *instruction,
                           size_t slot, int64_t iteration, struct lw_error *error);

// For all but the phase that completes a group.
bool lw_phase_applies(const struct lw_instruction *instruction, int64_t earlier_runs,
                      size_t choice);

// Runs a top-level step that is no loop.
void lw_execute_step(struct lw_executor *executor, const struct lw_step *step);

// Runs one iteration of a loop, and leaves no work queued in the slot.
void lw_execute_iteration(struct lw_executor *executor, const struct lw_step *loop,
                          int64_t iteration, const struct lw_slot *slot);

// After a loop's last iteration: unless it failed, gives each group that is short to its readers.
void lw_execute_closing(struct lw_executor *executor, const struct lw_step *loop,
                        int64_t iterations, size_t slot_number);
