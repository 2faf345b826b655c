#include "io/storage.h"

const char *const lw_stored_choices[] = {
    "i8",   "u8",   "i16", "u16", "i32",  "u32", "i64", "u64", "f32", "f64", "c64",
    "c128", "bool", "ci8", "cu8", "ci16", "SGL", "DBL", "CSG", "CDB", NULL,
};

// A choice that is not a dtype is "c" followed by the dtype of its parts.
struct lw_storage lw_storage_of_choice(int choice)
{
    const char *name = lw_stored_choices[choice];
    struct lw_storage storage = {0};
    if (!lw_dtype_parse(name, &storage.dtype))
        storage.paired = lw_dtype_parse(name + 1, &storage.dtype);
    if (storage.paired && storage.dtype == LW_U8)
        storage.zero = UINT8_MAX / 2.0;
    return storage;
}

int64_t lw_storage_size(const struct lw_storage *storage)
{
    return (int64_t)lw_dtype_size(storage->dtype) * (storage->paired ? 2 : 1);
}

int lw_stored_axis(enum lw_order order, int rank, int axis)
{
    if (order == LW_COLUMN_MAJOR)
        return rank - 1 - axis;
    return order == LW_INTERLEAVED ? (axis + 1) % rank : axis;
}

struct lw_nesting lw_storage_nesting(enum lw_order order, const struct lw_shape *shape, int axis)
{
    struct lw_nesting nesting = {1, 1};
    int place = lw_stored_axis(order, shape->rank, axis);
    for (int other = 0; other < shape->rank; other++) {
        int other_place = lw_stored_axis(order, shape->rank, other);
        if (other_place < place)
            nesting.outer *= shape->extent[other];
        else if (other_place > place)
            nesting.inner *= shape->extent[other];
    }
    return nesting;
}
