// Channels that lie scattered over segments, as one dense array.
#pragma once

#include "io/formats/tdms/channel.h"

// Sets the storage and the `read` of a reader whose array has these channels.
void lw_tdms_gather(struct lw_arena *arena, struct lw_tdms *tdms,
                    const struct lw_tdms_channels *channels, struct lw_reader *reader);
