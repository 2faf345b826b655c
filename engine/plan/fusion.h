// A map that is being rewritten. It has its own copy of the expression, and changes that in place,
// so that absorbing a chain of maps takes time in proportion to the chain.
#pragma once

#include "node/program.h"
#include "plan/reindex.h"

struct lw_draft {
    struct lw_arena *arena;
    struct lw_shape domain;
    int kept_rank; // the axes before the fold's
    enum lw_fold_kind fold;
    bool is_rigid; // its axes must not be cut up

    const struct lw_expr *expr;
    LW_LIST(struct lw_expr *) leaves; // every term that names an input or an axis is among them
    size_t term_count;

    struct lw_operand inputs[LW_MAX_INPUTS + 1];
    size_t input_count;
};

// Whether an instruction is a map, or a copy that could be one, and is not empty.
bool lw_instruction_maps(const struct lw_instruction *instruction);

// The expression of such an instruction.
const struct lw_expr *lw_instruction_expr(struct lw_arena *arena,
                                          const struct lw_instruction *instruction);

void lw_draft_of(struct lw_draft *draft, struct lw_arena *arena, const struct lw_instruction *map);

// A map that only reads this operand.
void lw_draft_reading(struct lw_draft *draft, struct lw_arena *arena, struct lw_operand input);

// How many elements of an input it takes for each of its domain, and whether it gathers any.
size_t lw_draft_reads(const struct lw_draft *draft, size_t input, bool *gathers);

// Gives the domain the shape of a reindexing of one of its views.
void lw_draft_cut(struct lw_draft *draft, const struct lw_reindexing *reindexing);

// Computes an input with the expression of the map that makes it, which has no fold. NULL, or why
// it cannot; then nothing has changed.
const char *lw_draft_absorb(struct lw_draft *draft, size_t input,
                            const struct lw_instruction *maker);

void lw_draft_swap_inputs(struct lw_draft *draft, size_t a, size_t b);

// The draft as an op of one iteration, with views of its own.
struct lw_op lw_draft_op(const struct lw_draft *draft);
