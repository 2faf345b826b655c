// What the two fusion passes share. A reader runs only if its inputs' steps did, so moving work to
// its reader is right under any guard, as long as the inputs of that work are still there.
#pragma once

#include "node/program.h"

// NULL if `reader` may read the inputs of `maker` in its stead, and else why not.
const char *lw_deferral_obstacle(const struct lw_program *program,
                                 const struct lw_instruction *maker,
                                 const struct lw_instruction *reader);

// Records, for the explanation of the plan, that `reader` now does the work of `maker`. What
// `maker` had absorbed passes to the first such reader.
void lw_note_absorbed(struct lw_arena *arena, struct lw_instruction *reader,
                      struct lw_instruction *maker);

// One step of a view's axis is `steps` along the array's `axis`. It does not move if that is 0.
struct lw_motion {
    int axis;
    int64_t steps;
};

// Says, of a view of a dense array, which of the array's axes each of the view's axes moves along.
// That is what it takes to compute an element where it is read.
struct lw_reindexing {
    // The view's shape, in which an axis that would run across several of the array's is cut up.
    struct lw_shape shape;
    struct lw_motion cut_from[LW_MAX_RANK]; // each axis's motion along the view's own

    struct lw_motion motion[LW_MAX_RANK], gather;
    int64_t origin[LW_MAX_RANK]; // the array's indices of the view's first element
};

// False if the array's indices are no linear function of the view's.
bool lw_reindex(const struct lw_view *view, const struct lw_shape *array,
                struct lw_reindexing *reindexing);

// A map that is being rewritten. It has its own copy of the expression, and changes that in place,
// so that absorbing a chain of maps takes time in proportion to the chain.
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
