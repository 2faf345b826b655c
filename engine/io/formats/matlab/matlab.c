// MATLAB's files. Those of version 7.3 are HDF5, and libmatio reads the older ones.
#include "io/formats/hdf5/signature.h"
#include "io/formats/matlab/reader.h"

#ifdef LW_HAVE_MATIO
static const struct lw_format before_7_3 = {.open = lw_mat_open_reader, .list = lw_mat_list};
#else
static const struct lw_format before_7_3 = {.missing_package = "libmatio-dev"};
#endif

static const struct lw_format *format_of(const struct lw_file *file, struct lw_error *error)
{
    const struct lw_format *format = lw_hdf5_has_signature(file) ? &lw_format_hdf5 : &before_7_3;
    if (!format->missing_package)
        return format;
    lw_error_set(
        error, LW_CODE_FILE_IO,
        "this build cannot handle MAT files of the version of %s; install %s and build again",
        file->name, format->missing_package);
    return NULL;
}

static bool open_reader(struct lw_arena *arena, const struct lw_file *file,
                        const struct lw_read_options *options, struct lw_reader *reader,
                        struct lw_error *error)
{
    const struct lw_format *format = format_of(file, error);
    return format && format->open(arena, file, options, reader, error);
}

static bool list(struct lw_arena *arena, const struct lw_file *file, struct lw_contents *contents,
                 struct lw_error *error)
{
    const struct lw_format *format = format_of(file, error);
    return format && format->list(arena, file, contents, error);
}

const struct lw_format lw_format_mat = {
    .extensions = (const char *const[]){".mat", NULL},
    .read_keys = (const char *const[]){"dataset", "time_axis", NULL},
    .open = open_reader,
    .list = list,
    .instead = "a .h5 file, which MATLAB reads with h5read(NAME, '/data')",
};
