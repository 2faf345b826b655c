// What outlasts a loop's iterations, and so passes between ranks: the totals of its final
// Accumulates, and the latest values that leave it. Ranks know them by their steps, since ranks
// with different devices have different instructions.
#pragma once

#include "run/machine.h"

// Each gives NULL for a step that has none.
const struct lw_value *lw_step_total(const struct lw_step *step);
const struct lw_value *lw_step_export(const struct lw_step *step);

// A copy on the host, which the caller frees. NULL on failure. No work may be queued.
void *lw_value_fetch(struct lw_machine *machine, const struct lw_value *value,
                     struct lw_error *error);

// `bytes` is from lw_host_alloc, as is `later` below.
bool lw_value_store(struct lw_machine *machine, const struct lw_value *value, void *bytes,
                    struct lw_error *error);

// Folds the total of later iterations into the step's own, in the total's precision.
bool lw_total_merge(struct lw_machine *machine, const struct lw_step *step, const void *later,
                    struct lw_error *error);
