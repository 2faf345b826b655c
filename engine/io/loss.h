// What storing numbers in a narrower type does to them. Only counts and extremes are kept, so the
// verdict is the same however the numbers were cut into blocks.
#pragma once

#include "io/storage.h"

// Zeroed has seen nothing. Sizes are in steps of the stored type, from the number that stands for
// 0.
struct lw_loss {
    int64_t count, nonzero;
    int64_t clipped, nans;
    double least, greatest; // of those that were clipped, and 0
    double peak, rounding;  // the largest size and error among the rest, until the peak is ample
};

// Whether this storage can clip or zero a value of the dtype.
bool lw_storage_can_lose(const struct lw_storage *storage, enum lw_dtype dtype);

// The numbers are multiplied by the storage's full scale already, and lack its zero.
void lw_loss_measure(struct lw_loss *loss, const struct lw_storage *storage, const double *numbers,
                     size_t count);

void lw_loss_add(struct lw_loss *loss, const struct lw_loss *more);

bool lw_loss_is_ruin(const struct lw_loss *loss);

// Gives the cause and the fix of a ruin, or else what little was lost. False if that is nothing.
bool lw_loss_describe(const struct lw_loss *loss, const struct lw_storage *storage,
                      struct lw_error *message);
