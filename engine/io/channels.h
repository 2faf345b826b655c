// Keeps some of a file's channels.
#pragma once

#include "io/formats/format.h"

// Turns the reader into one of just these channels, each a name or a number from 0, in this order.
bool lw_reader_pick_channels(struct lw_arena *arena, struct lw_reader *reader,
                             const struct lw_strings *wanted, struct lw_error *error);
