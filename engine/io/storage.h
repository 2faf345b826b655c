// How an array lies in a file.
#pragma once

#include "node/type.h"
#include "op/stream.h"

enum lw_order {
    LW_ROW_MAJOR,
    LW_COLUMN_MAJOR,
    LW_INTERLEAVED, // the last axis varies slowest
};

// A value is (stored number - zero) / full_scale. With the dtype alone set, it is the number.
struct lw_storage {
    enum lw_dtype dtype;
    enum lw_order order;
    bool swapped;      // not in this machine's byte order
    bool paired;       // a real part, then an imaginary part
    double zero;       // the number that stands for 0
    double full_scale; // 0 if numbers are not scaled
};

#define LW_HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

// The choices of the parameter `stored`, and the storage for the index of one.
extern const char *const lw_stored_choices[];
struct lw_storage lw_storage_of_choice(int choice);

// The bytes of one value.
int64_t lw_storage_size(const struct lw_storage *storage);

// The position of an array's axis among the stored axes, the slowest first.
int lw_stored_axis(enum lw_order order, int rank, int axis);

// The numbers of values before and after `axis` in stored order: [outer, extent, inner].
struct lw_nesting {
    int64_t outer, inner;
};
struct lw_nesting lw_storage_nesting(enum lw_order order, const struct lw_shape *shape, int axis);

// loss.c: what storing numbers in a narrower type does to them. Only counts and extremes are kept,
// so the verdict is the same however the numbers were cut into blocks.

// A zeroed struct has measured nothing. Magnitudes are in steps of the stored type, from the number
// that stands for 0.
struct lw_loss {
    int64_t count, nonzero;
    int64_t clipped, nans;
    double least, greatest; // of 0 and the clipped numbers
    double peak, rounding;  // the largest magnitude and error of the rest, until the peak is ample
};

// Whether this storage can clip or zero a value of the dtype.
bool lw_storage_can_lose(const struct lw_storage *storage, enum lw_dtype dtype);

// The numbers are already multiplied by the storage's full scale, but its zero is not yet added.
void lw_loss_measure(struct lw_loss *loss, const struct lw_storage *storage, const double *numbers,
                     size_t count);

void lw_loss_add(struct lw_loss *loss, const struct lw_loss *more);

// Whether the loss destroys the signal, and so must fail the run.
bool lw_loss_is_fatal(const struct lw_loss *loss);

// Words the cause and the fix of a fatal loss, or else what little was lost. False if nothing was.
bool lw_loss_describe(const struct lw_loss *loss, const struct lw_storage *storage,
                      struct lw_error *message);

// numbers.c: elements of arrays as the shortest text that reads back the same, in any locale.

// Complex elements count as two each, the real and the imaginary part. A bool is 0 or 1.
struct lw_phrase lw_element_phrase(enum lw_dtype dtype, const void *elements, int64_t index);

// lw_axis_label, without the digits that only rounding has put there.
double lw_rounded_label(const struct lw_axis *axis, int64_t iteration, int64_t index);

// Rounds to `digits` significant decimal digits.
double lw_round_to_digits(double x, int digits);
