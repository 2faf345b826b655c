// An outermost loop with several groups of iterations in flight. Each passes three stages in a slot
// of its own: its blocks are requested, its work is issued to the devices, and it is committed.
// Only the last has effects, and it takes the iterations strictly in order.
#pragma once

#include "run/executor.h"

struct lw_pipeline {
    struct lw_executor *executor;
    const struct lw_step *loop;
    struct lw_feed *feeds;
    size_t feed_count;
    struct lw_cancel cancel; // of the feeds
    bool is_flowing;         // it has what it needs, and has started

    struct lw_slot slots[LW_MAX_SLOTS];
    size_t slot_count;
    size_t shift; // the slot of group 0, from which the groups take them in turn
    size_t ahead_until;

    // The groups that have passed each stage, and the most that will.
    int64_t requested, issued, committed, limit;
    int64_t iterations_issued, iterations_committed;
    int64_t length; // the most iterations that it can have
    bool is_live;   // a source is, and so a group may be short without being the last
    bool has_input; // that a program pushes to
    bool ran_out;
    struct lw_feed *spent; // the source that had no block for a group, or NULL
    bool has_result;       // unless it has failed
    bool is_late;          // the current iteration of a loop with a period
    double began, watched; // when its outputs were last looked after
};

// The loop must have been admitted. `feeds` are those of its block sources.
void lw_pipeline_start(struct lw_pipeline *pipeline, struct lw_executor *executor,
                       const struct lw_step *loop, struct lw_feed *feeds, size_t feed_count);

// Commits one group, unless a warning comes first. False if there is none left, and then the
// pipeline is closed.
bool lw_pipeline_advance(struct lw_pipeline *pipeline);
