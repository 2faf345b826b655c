#include "io/formats/tdms/structure.h"

enum {
    FIRST_BYTES = 1024,
    SHORT_JUMP = 4096, // reading so much costs no more than another system call
};

bool lw_tdms_cache_move(struct lw_tdms_cache *cache, int64_t position, int64_t bytes,
                        struct lw_error *error)
{
    bool in_order = cache->begin <= position && position <= cache->end + SHORT_JUMP;
    int64_t ahead = MAX(in_order ? 2 * (cache->end - cache->begin) : 0, FIRST_BYTES);
    bytes = MIN(MAX(bytes, MIN(ahead, LW_TDMS_CACHE_BYTES)), cache->file->size - position);
    bool filled = lw_file_read(cache->file, position, (size_t)bytes, cache->bytes, error);
    cache->begin = position;
    cache->end = filled ? position + bytes : position;
    return filled;
}
