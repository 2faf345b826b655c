// Cuts a stored array into items along one axis.
#pragma once

#include "nodes/data/formats/format.h"

// The array is [rows, length, record_bytes], and an item is [rows, size, record_bytes].
// Item k starts at record k * hop - lead. Records outside the array are zeros.
struct lw_cut {
    int64_t rows, length, record_bytes;
    int64_t size, hop, lead;
};

// The records of the array that come before the start and the end of an item.
int64_t lw_cut_begin(const struct lw_cut *cut, int64_t item);
int64_t lw_cut_end(const struct lw_cut *cut, int64_t item);

// The items that end within the array.
int64_t lw_cut_whole_items(const struct lw_cut *cut);

// The records that none of the first so many items has.
int64_t lw_cut_remainder(const struct lw_cut *cut, int64_t items);

// Splits a large range over the pool, which may be NULL. Several may run at once.
bool lw_cut_read(const struct lw_cut *cut, const struct lw_reader *reader, struct lw_pool *pool,
                 int64_t first, int64_t count, void *into, struct lw_error *error);
