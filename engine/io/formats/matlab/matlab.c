// MATLAB's files. Those of version 7.3 are HDF5, and libmatio reads the older ones.
#include "io/formats/module.h"
#include "io/formats/support.h"

static const struct lw_codec *codec_for(const struct lw_file *file, struct lw_error *error)
{
    return lw_format_module_load(lw_hdf5_has_signature(file) ? "hdf5" : "mat", LW_CODE_FILE_IO,
                                 error);
}

static bool open_reader(struct lw_arena *arena, const struct lw_file *file,
                        const struct lw_read_options *options, struct lw_reader *reader,
                        struct lw_error *error)
{
    const struct lw_codec *codec = codec_for(file, error);
    return codec && codec->open(arena, file, options, reader, error);
}

static bool list(struct lw_arena *arena, const struct lw_file *file, struct lw_contents *contents,
                 struct lw_error *error)
{
    const struct lw_codec *codec = codec_for(file, error);
    return codec && codec->list(arena, file, contents, error);
}

const struct lw_codec lw_mat_codec = {.open = open_reader, .list = list};
