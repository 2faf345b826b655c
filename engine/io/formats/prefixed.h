// Raw frames that each follow their sizes, as LabVIEW's Write to Binary File saves arrays.
#pragma once

#include "io/formats/format.h"

// The bytes before each frame; 0 unless the options say that there are any.
int64_t lw_prefix_bytes(const struct lw_read_options *options);

// Turns a reader of the file's bytes into one of the frames alone, which fails at any frame whose
// sizes are not the options' shape. The first is checked at once if `known_bytes` cover its sizes.
bool lw_reader_skip_prefixes(struct lw_arena *arena, struct lw_reader *reader,
                             const struct lw_read_options *options, int64_t known_bytes,
                             struct lw_error *error);
