// A split depends on the op alone and not on the GPU, so sums round alike on all of them.
#include "codegen/layout.h"

enum {
    WARP_THREADS = 32,
    ENOUGH_WORK_GROUPS = 4096, // to fill the largest GPU several times over
    LEAST_ROUNDS = 4,          // to make a part worth its share of a second stage
    PART_STEPS = 4,
};

static int64_t work_groups_for_a_part(const struct lw_fold_split *split)
{
    return howmany(split->rows, LW_WORK_GROUP_SIZE / split->lanes);
}

// Starts from the fewest lanes with which a warp reads neighbouring elements, since each doubling
// costs a barrier, and adds more while the GPU has too few work-groups.
static void choose_lanes(struct lw_fold_split *split, int64_t fewest, int64_t most)
{
    int64_t useful = lw_covering_power(howmany(split->length, split->steps), most);
    split->lanes = MIN(fewest, useful);
    while (split->lanes < useful && work_groups_for_a_part(split) < ENOUGH_WORK_GROUPS)
        split->lanes *= 2;
    split->steps = MIN(split->steps, howmany(split->length, split->lanes));
    split->rounds = howmany(split->length, split->lanes * split->steps);
}

static void choose_parts(struct lw_fold_split *split)
{
    int64_t all_rounds = split->rounds;
    int64_t wanted = howmany(ENOUGH_WORK_GROUPS, work_groups_for_a_part(split));
    split->rounds = MIN(all_rounds, MAX(howmany(all_rounds, wanted), LEAST_ROUNDS));
    split->parts = howmany(all_rounds, split->rounds);
}

static bool runs_across_rows(const struct lw_layout *layout, const struct lw_op *fold)
{
    for (size_t i = 0; i < fold->input_count; i++)
        if (layout->needs.read[i] && lw_layout_closest_axis(layout, i) == layout->kept_rank - 1)
            return true;
    return false;
}

struct lw_fold_split lw_fold_split_of(const struct lw_layout *layout, const struct lw_op *fold)
{
    struct lw_fold_split split = {
        .rows = lw_shape_count(&fold->output.shape),
        .length = lw_shape_count(&fold->fold.shape),
        .steps = layout->steps,
        .across = runs_across_rows(layout, fold),
    };
    if (split.across) {
        int64_t side_by_side = layout->extent[layout->kept_rank - 1];
        choose_lanes(&split,
                     LW_WORK_GROUP_SIZE / lw_covering_power(side_by_side, LW_WORK_GROUP_SIZE),
                     LW_WORK_GROUP_SIZE / lw_covering_power(side_by_side, WARP_THREADS));
    } else {
        choose_lanes(&split, WARP_THREADS, LW_WORK_GROUP_SIZE);
    }
    choose_parts(&split);
    return split;
}

struct lw_fold_split lw_fold_split_of_parts(const struct lw_fold_split *first)
{
    struct lw_fold_split split = {
        .rows = first->rows, .length = first->parts, .parts = 1, .steps = PART_STEPS};
    choose_lanes(&split, WARP_THREADS, LW_WORK_GROUP_SIZE);
    return split;
}

struct lw_grid lw_fold_split_grid(const struct lw_fold_split *split)
{
    return (struct lw_grid){split->rows, LW_WORK_GROUP_SIZE / split->lanes, split->parts};
}
