// The engine's side of the builder: the step being filled, and what its node is wired to.
#pragma once

#include "node/program.h"

struct lw_wired_operand {
    const char *port;
    struct lw_operand operand;
};

struct lw_lowering {
    struct lw_program *program;
    struct lw_step *step;
    LW_LIST(struct lw_wired_operand) inputs;
    struct lw_resource *buffer;   // that holds the new values; NULL puts them on the host
    struct lw_resource *library;  // or NULL
    struct lw_resource *resource; // that the node acquires or releases, or NULL

    enum lw_phase phase;
    size_t choice;
    struct lw_operand state; // the node's, for its tail
};

// Appends an op to the step, with a new value for each output. It runs where those are, unless it
// is a copy to the host.
struct lw_instruction *lw_lowering_compute(struct lw_lowering *lowering, const struct lw_op *op,
                                           const struct lw_operand *inputs, size_t input_count);

// As lw_build_copy.
struct lw_operand lw_lowering_copy(struct lw_lowering *lowering, struct lw_operand input);

// Whether the operand is all of a value that this step makes.
bool lw_lowering_owns(const struct lw_lowering *lowering, struct lw_operand operand);

// The two updates of lw_build_total.
void lw_lowering_add_to_total(struct lw_lowering *lowering, struct lw_operand total,
                              struct lw_operand item);

// Enters in the ledger whether the step's result, one element on the host, is true.
void lw_lowering_test(struct lw_lowering *lowering, struct lw_operand result);
