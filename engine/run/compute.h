// Starts compute instructions on an equipped machine, and waits for them.
#pragma once

#include "run/runtime.h"

// Waits for each input that is still being made on a device other than the instruction's own.
bool lw_await_inputs(struct lw_machine *machine, const struct lw_instruction *instruction,
                     size_t slot, struct lw_error *error);

// The instruction's memory in this slot, bound for one iteration.
struct lw_bindings lw_bindings_of(struct lw_machine *machine,
                                  const struct lw_instruction *instruction, size_t slot);

// Queues an op on its device, or evaluates it at once on the host. Only an instruction that spans a
// group runs for more than the range's first iteration, but each sees the range's end as
// LW_EXPR_END.
bool lw_compute(struct lw_machine *machine, const struct lw_instruction *instruction, size_t slot,
                struct lw_range range, struct lw_error *error);

// Waits for all the slot's work on every device. On failure, `blamed` is the step that queued the
// last of the work that was lost.
bool lw_await_slot(struct lw_machine *machine, size_t slot, const struct lw_step **blamed,
                   struct lw_error *error);
