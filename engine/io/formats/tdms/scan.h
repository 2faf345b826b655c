// The first walk through a TDMS file, which reads every header and no data.
#pragma once

#include "io/formats/tdms/marks.h"

struct lw_tdms {
    struct lw_tdms_catalog catalog;
    struct lw_tdms_marks *marks;
    int64_t segments, header_bytes;
    int64_t cut_at, uneven_at; // the start of the first such segment, or -1
    struct lw_tdms_walk walk;
};

// NULL on failure. The result has at least the file's own object.
struct lw_tdms *lw_tdms_scan(struct lw_arena *arena, const struct lw_file *file,
                             struct lw_error *error);
