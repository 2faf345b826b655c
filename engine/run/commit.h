// What iterations and closing passes are both made of.
#pragma once

#include "run/executor.h"

// One run of a step.
struct lw_turn {
    const struct lw_step *step;
    const struct lw_slot *slot;
    bool takes_input; // false when it only closes its group
    bool completes;   // its group
};

// For a step that was admitted, and is no loop. Whether it went well.
bool lw_take_turn(struct lw_executor *executor, const struct lw_turn *turn);

// For any step of a loop that was admitted. In a closing pass, a group is complete however short.
void lw_execute_admitted(struct lw_executor *executor, const struct lw_step *step,
                         const struct lw_slot *slot, bool closing);

// Waits for the slot's work, and enters a failure in the ledger. Whether there was none.
bool lw_finish_queued(struct lw_executor *executor, const struct lw_slot *slot);
