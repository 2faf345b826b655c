// The executor's parts: firing a step, deferring a grouped loop's totals and exports, and salvaging
// the final totals after a failure.
#pragma once

#include "run/executor.h"

// One run of a step, in an iteration or in a closing pass.
struct lw_firing {
    const struct lw_step *step;
    const struct lw_slot *slot;
    bool takes_input; // false if the firing only closes the step's window
    bool completes;   // the step's window ends with this firing
};

// Runs a step that was admitted and is no loop. Returns whether it succeeded.
bool lw_fire(struct lw_executor *executor, const struct lw_firing *firing);

// Runs any step of a loop that was admitted. A closing pass completes a window however short.
void lw_execute_admitted(struct lw_executor *executor, const struct lw_step *step,
                         const struct lw_slot *slot, bool closing);

// Waits for the slot's work, and enters a failure in the ledger. Returns whether there was none.
bool lw_finish_queued(struct lw_executor *executor, const struct lw_slot *slot);

// Adds the slot's current iteration to the range of the step's LW_SPAN_DEFERRED work.
bool lw_deferred_add(struct lw_executor *executor, const struct lw_step *step,
                     const struct lw_slot *slot, struct lw_error *error);

// Lengthens by `times` the range of each step that ran in the slot's previous iteration.
void lw_deferred_repeat(struct lw_executor *executor, const struct lw_slot *slot, int64_t times);

// Queues all deferred work. None stays deferred, even if the step `blamed` fails.
bool lw_deferred_flush(struct lw_executor *executor, const struct lw_slot *slot,
                       const struct lw_step **blamed, struct lw_error *error);

void lw_deferred_discard(struct lw_executor *executor);

// Completes the loop's final totals from what they hold. Call just before an outermost loop ends in
// the ledger.
void lw_salvage_totals(struct lw_executor *executor, const struct lw_step *loop);

// Takes a salvaged total through a top-level step that is no loop. Call after the step ran or was
// skipped.
void lw_salvage_step(struct lw_executor *executor, const struct lw_step *step);
