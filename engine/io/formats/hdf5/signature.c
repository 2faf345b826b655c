#include <string.h>

#include "io/formats/format.h"
#include "io/formats/hdf5/signature.h"

#ifdef LW_HAVE_HDF5
#include "io/formats/hdf5/reader.h"
#include "io/formats/hdf5/writer.h"
#endif

enum {
    FIRST_USER_BLOCK = 512,
};

// The signature is at the start, or after a user block whose size is a power of two.
bool lw_hdf5_has_signature(const struct lw_file *file)
{
    static const char signature[] = "\x89HDF\r\n\x1A\n";
    char held[sizeof signature] = "";
    struct lw_error at_end;
    for (int64_t at = 0; lw_file_read(file, at, strlen(signature), held, &at_end);
         at = at ? 2 * at : FIRST_USER_BLOCK)
        if (strcmp(held, signature) == 0)
            return true;
    return false;
}

const struct lw_format lw_format_hdf5 = {
    .extensions = (const char *const[]){".h5", ".hdf5", ".hdf", ".nxs", ".nc", ".nwb", NULL},
    .read_keys = (const char *const[]){"dataset", "time_axis", NULL},
#ifdef LW_HAVE_HDF5
    .open = lw_hdf5_open_reader,
    .list = lw_hdf5_list,
    .writer = {.plan = lw_hdf5_plan,
               .open = lw_hdf5_open_writer,
               .add = lw_hdf5_add,
               .accepted = lw_hdf5_accepted,
               .length = lw_hdf5_length,
               .close = lw_hdf5_close_writer,
               .state_size = sizeof(struct lw_hdf5_output),
               .joins_short = true},
#else
    .missing_package = "libhdf5-dev",
#endif
};
