// Lengthens a WAV file in place and changes nothing of its header but the sizes. libsndfile would
// write the header anew, and drop what other programs have put there.
#pragma once

#include "nodes/data/file.h"

struct lw_riff {
    struct lw_file *file;
    bool wide; // RF64, whose sizes have 64 bits
    int64_t data_start, data_end, frame_bytes;
};

// Writes nothing. Fails unless the samples are the file's last chunk.
bool lw_riff_resume(struct lw_riff *riff, struct lw_file *file, int64_t data_start, int64_t frames,
                    int64_t frame_bytes, struct lw_error *error);

// Keeps whole items, also on failure.
bool lw_riff_append(struct lw_riff *riff, int64_t count, size_t item_bytes, const void *from,
                    struct lw_error *error);
