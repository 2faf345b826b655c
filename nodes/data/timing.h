// The keys by which a Read says what its file's samples stand for, in place of what the file says.
#pragma once

#include "io/formats/format.h"
#include "node/infer.h"

enum lw_gaps {
    LW_GAPS_KEEP,
    LW_GAPS_JOIN,
    LW_GAPS_SPLIT
};

struct lw_timing_keys {
    int64_t time_axis;
    double rate, centre;
    enum lw_gaps gaps;
};

// Makes the axis at `time_axis` the reader's last. False after an error.
bool lw_infer_time_axis(struct lw_infer *infer, const struct lw_timing_keys *keys,
                        struct lw_reader *reader);

// Labels the last axis of what the reader gives. False after an error.
bool lw_infer_timing(struct lw_infer *infer, const struct lw_timing_keys *keys,
                     struct lw_reader *reader);
