#include "io/formats/support.h"

#include <stdlib.h>
#include <string.h>

static int64_t place_of(const struct lw_sparse *sparse, size_t entry)
{
    return sparse->entries.items[entry].column * sparse->rows + sparse->entries.items[entry].row;
}

static size_t first_from(const struct lw_sparse *sparse, int64_t place)
{
    size_t low = 0;
    for (size_t high = sparse->entries.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (place_of(sparse, middle) < place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool read_dense(void *state, int64_t position, size_t bytes, void *into,
                       struct lw_error *error)
{
    (void)error;
    const struct lw_sparse *sparse = state;
    int64_t parts = lw_dtype_kind(sparse->dtype) == LW_COMPLEX ? 2 : 1;
    int64_t first = position / (parts * (int64_t)sizeof(double));
    int64_t end = first + (int64_t)(bytes / sizeof(double)) / parts;
    memset(into, 0, bytes);
    for (size_t i = first_from(sparse, first);
         i < sparse->entries.count && place_of(sparse, i) < end; i++) {
        double *value = (double *)into + (place_of(sparse, i) - first) * parts;
        value[0] += sparse->entries.items[i].value.real;
        if (parts == 2)
            value[1] += sparse->entries.items[i].value.imag;
    }
    return true;
}

static int by_column(const void *first, const void *second)
{
    const struct lw_sparse_entry *a = first;
    const struct lw_sparse_entry *b = second;
    return a->column != b->column ? (a->column > b->column) - (a->column < b->column)
                                  : (a->row > b->row) - (a->row < b->row);
}

bool lw_reader_use_sparse(struct lw_reader *reader, struct lw_sparse *sparse)
{
    struct lw_shape shape = {2, {sparse->rows, sparse->columns}};
    if (sparse->rows < 0 || sparse->columns < 0 || !lw_shape_fits(&shape, LW_C128))
        return false;
    LW_EACH (entry, sparse->entries)
        if (entry->row < 0 || entry->row >= sparse->rows || entry->column < 0 ||
            entry->column >= sparse->columns)
            return false;
    if (sparse->entries.count > 0)
        qsort(sparse->entries.items, sparse->entries.count, sizeof *sparse->entries.items,
              by_column);
    reader->array = (struct lw_array){.dtype = sparse->dtype, .shape = shape};
    reader->storage =
        (struct lw_storage){.dtype = lw_dtype_kind(sparse->dtype) == LW_COMPLEX ? LW_C128 : LW_F64,
                            .order = LW_COLUMN_MAJOR};
    reader->read = read_dense;
    reader->state = sparse;
    reader->concurrent = true;
    return true;
}
