// Presents a sparse matrix as a dense one. It holds only the entries, and makes zeros as it reads.
#pragma once

#include "io/formats/format.h"

#define LW_INSTEAD_OF_MAT "a .h5 file, which MATLAB reads with h5read(NAME, '/data')"

struct lw_sparse_entry {
    int64_t row, column; // from 0
    struct lw_number value;
};

struct lw_sparse {
    int64_t rows, columns;
    enum lw_dtype dtype;
    LW_LIST(struct lw_sparse_entry) entries; // in any order; those in one place are summed
};

// Fills the reader, for as long as `sparse` lives. False if the shape is impossible or an entry
// lies outside it.
bool lw_reader_use_sparse(struct lw_reader *reader, struct lw_sparse *sparse);
