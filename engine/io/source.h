// A reader as a source: the whole array, or its blocks.
#pragma once

#include "io/formats/format.h"

enum lw_tail {
    LW_TAIL_AUTO,
    LW_TAIL_DROP,
    LW_TAIL_PAD,
    LW_TAIL_ERROR
};

struct lw_block_keys {
    int64_t size; // 0 for the whole array as one item
    int axis;
    int64_t overlap, lead;
    enum lw_tail tail;
    bool splits;      // the blocks start anew with each segment of the axis's timebase
    const char *noun; // for what lies along the axis: "sample"
};

// NULL for the whole array.
struct lw_blocking *lw_reader_blocking(struct lw_arena *arena, const struct lw_reader *reader,
                                       const struct lw_block_keys *keys);

// The reader and its blocks must outlive the source. Of a pipe, only the axis of its records can be
// cut.
struct lw_source lw_reader_source(struct lw_arena *arena, const struct lw_reader *reader,
                                  const struct lw_block_keys *keys, struct lw_blocking *blocks);
