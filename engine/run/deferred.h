// The instructions of a grouped loop that wait for a run of iterations: see LW_SPAN_RUN.
#pragma once

#include "run/executor.h"

// Notes that the step runs in the slot's current iteration.
bool lw_put_off(struct lw_executor *executor, const struct lw_step *step,
                const struct lw_slot *slot, struct lw_error *error);

// Notes that each step that ran in the iteration before the slot's current one runs so many more.
void lw_put_off_again(struct lw_executor *executor, const struct lw_slot *slot, int64_t times);

// Queues all that was put off. Nothing stays put off, even on failure; then `blamed` is its step.
bool lw_catch_up(struct lw_executor *executor, const struct lw_slot *slot,
                 const struct lw_step **blamed, struct lw_error *error);

void lw_forget_put_off(struct lw_executor *executor);
