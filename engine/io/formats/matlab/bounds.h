// libmatio allocates whatever a header claims, gives zeros for what a file lacks, and ignores
// zlib's checksum. So a variable reaches it only once each of its sizes is known to fit.
#pragma once

#include "io/file.h"

struct lw_mat_place {
    const struct lw_file *file;
    bool is_version_4, swapped;
    int64_t start, end;  // of a variable
    bool is_checked;     // all of it, and not just its header
    bool has_rare_types; // so the library can read only a mended copy
};

// Gives the place that ends where the first variable starts.
bool lw_mat_check_header(const struct lw_file *file, struct lw_mat_place *place,
                         struct lw_error *error);

// Moves on to the next variable. The numbers of a lone compressed array are left for later.
bool lw_mat_check_next(struct lw_mat_place *place, struct lw_error *error);

// Checks those too.
bool lw_mat_check_rest(struct lw_mat_place *place, struct lw_error *error);

// Adds the variable to `copy`, uncompressed and with the usual types. An empty one gets the header.
bool lw_mat_copy_mended(struct lw_mat_place *place, struct lw_file *copy, struct lw_error *error);
