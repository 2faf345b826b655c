// Cuts a stored array into items along one axis.
#pragma once

#include "io/formats/format.h"

// The array is [rows, length, record_bytes], and an item is [rows, size, record_bytes].
// Item k starts at record k * hop - lead. Records outside the array are zeros.
struct lw_cut {
    int64_t rows, length, record_bytes;
    int64_t size, hop, lead;
    int64_t before, after; // records at the ends of each stored row that are no part of the array
};

// The records of the array that come before the start and the end of an item.
int64_t lw_cut_begin(const struct lw_cut *cut, int64_t item);
int64_t lw_cut_end(const struct lw_cut *cut, int64_t item);

// Splits a large range over the pool, which may be NULL. Several may run at once.
bool lw_cut_read(const struct lw_cut *cut, const struct lw_reader *reader, struct lw_pool *pool,
                 int64_t first, int64_t count, void *into, struct lw_error *error);
