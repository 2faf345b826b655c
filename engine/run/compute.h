// Starts compute instructions on an equipped machine, and waits for them.
#pragma once

#include "run/machine.h"

// Waits for the inputs that another device, or any device for the host, is still making.
bool lw_await_inputs(struct lw_machine *machine, const struct lw_instruction *instruction,
                     size_t slot, struct lw_error *error);

// For the first iteration alone.
struct lw_bindings lw_bindings_of(struct lw_machine *machine,
                                  const struct lw_instruction *instruction, size_t slot);

// A device may do the work later; the host does it at once. Only an instruction that spans a group
// runs for more than the range's first iteration, but any sees the range's end as LW_EXPR_END.
bool lw_compute(struct lw_machine *machine, const struct lw_instruction *instruction, size_t slot,
                struct lw_range range, struct lw_error *error);

// Waits for all the slot's work on every device. On failure, `blamed` is the step that queued the
// last of the work that was lost.
bool lw_await_slot(struct lw_machine *machine, size_t slot, const struct lw_step **blamed,
                   struct lw_error *error);
