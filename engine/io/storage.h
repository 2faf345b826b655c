// How an array lies in a file, and the maps between that and its values.
#pragma once

#include "node/builder.h"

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

// Where an axis of the array stands among the stored axes, the slowest first.
int lw_stored_axis(enum lw_order order, int rank, int axis);

// The numbers of values before and after `axis` in stored order: [outer, extent, inner].
struct lw_nesting {
    int64_t outer, inner;
};
struct lw_nesting lw_storage_nesting(enum lw_order order, const struct lw_shape *shape, int axis);

// The values of the source's items, as `builder->result`, through at most one map.
struct lw_operand lw_build_decoded(struct lw_builder *builder, const struct lw_source *source,
                                   const struct lw_storage *storage);

// What a sink must be given to store `values`.
struct lw_operand lw_build_encoded(struct lw_builder *builder, struct lw_operand values,
                                   const struct lw_storage *storage);
