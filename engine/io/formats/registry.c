#include "io/formats/registry.h"

#include <string.h>

#include "io/formats/module.h"
#include "io/formats/sigmf/sigmf.h"
#include "os/path.h"

const char *const lw_format_choices[] = {"npy",   "raw",  "csv", "lvm",  "tdms", "wav",
                                         "sigmf", "hdf5", "png", "tiff", "mat",  NULL};
// clang-format off
const struct lw_format lw_formats[] = {
    {"npy", &lw_npy_codec, {".npy"}, .read_keys = {"time_axis"}},
    {"raw", &lw_raw_codec, {".bin", ".dat", ".raw"}, .read_keys =
     {"stored", "byte_order", "offset", "interleaved", "shape", "prefixed", "time_axis"}},
    {"csv", &lw_csv_codec, {".csv", ".tsv", ".txt"}, .read_keys =
     {"separator", "decimal", "skip", "time", "date_order", "encoding"}},
    {"lvm", &lw_lvm_codec, {".lvm"}, .read_keys = {"date_order", "encoding"},
     .instead = "CSV or TDMS"},
    {"tdms", &lw_tdms_codec, {".tdms"}, .read_keys = {"group"}},
    {"wav", .extensions = {".wav"}},
    {"sigmf", &lw_sigmf_codec, .extensions = {LW_SIGMF_META, LW_SIGMF_DATA, ".sigmf"}},
    {"hdf5", .extensions = {".h5", ".hdf5", ".hdf", ".nxs", ".nc", ".nwb"},
     .read_keys = {"dataset", "time_axis"}},
    {"png", .extensions = {".png"}},
    {"tiff", .extensions = {".tif", ".tiff", ".btf"}, .read_keys = {"dataset"}},
    {"mat", &lw_mat_codec, {".mat"}, .read_keys = {"dataset", "time_axis"},
     .instead = LW_INSTEAD_OF_MAT},
    {0},
};
// clang-format on
_Static_assert(LW_COUNT(lw_format_choices) == LW_COUNT(lw_formats), "each format is one choice");

// Formats that people will try, and that get their own advice: told to set 'format', users would
// read headers or text as raw numbers.
static const struct foreign_format {
    const char *name;
    const char *extensions[4];
    const char *advice[2]; // for each purpose
} foreign_formats[] = {
    {"npz", {".npz"}, {"unzip it, and read one of its npy files", "write npy or HDF5"}},
    {"Spreadsheet", {".xls", ".xlsx", ".ods"}, {"save the sheet as CSV", "write CSV"}},
    {"JPEG", {".jpg", ".jpeg"}, {"convert it to PNG", "write PNG"}},
    {"TDMS index", {".tdms_index"}, {"read the .tdms file beside it", "write a .tdms file"}},
    {"Compressed", {".gz", ".zip", ".xz"}, {"unpack it first", "write to a pipe that compresses"}},
};

static bool has_extension(const char *path, const char *const *extensions)
{
    for (; *extensions; extensions++)
        if (strcasecmp(*extensions, lw_path_extension(path)) == 0)
            return true;
    return false;
}

static bool check_not_foreign(const char *path, enum lw_purpose purpose, struct lw_error *error)
{
    for (size_t i = 0; i < LW_COUNT(foreign_formats); i++) {
        const struct foreign_format *format = &foreign_formats[i];
        if (has_extension(path, format->extensions))
            return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                           "%s files such as '%s' are not supported; %s", format->name, path,
                           format->advice[purpose]);
    }
    return true;
}

static bool serves(const struct lw_format *format, enum lw_purpose purpose)
{
    return purpose == LW_TO_READ || !format->instead;
}

static bool choose_by_extension(const char *path, enum lw_purpose purpose, int *choice,
                                struct lw_error *error)
{
    struct lw_phrase known = {""};
    for (*choice = 0; lw_formats[*choice].name; ++*choice) {
        const struct lw_format *format = &lw_formats[*choice];
        if (lw_path_is_standard(path) ? format->built_in == &lw_raw_codec
                                      : has_extension(path, format->extensions))
            return true;
        if (serves(format, purpose))
            lw_phrase_add(&known, "%s%s", *choice ? ", " : "", format->name);
    }
    struct lw_stat status;
    if (lw_path_stat(path, &status) && status.kind == LW_FILE_FOLDER)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT, "'%s' is a folder; name a file in it%s", path,
                       purpose == LW_TO_READ ? ", or run on each with --each 'CONTROL=FOLDER/*'"
                                             : "");
    return check_not_foreign(path, purpose, error) &&
           lw_fail(error, LW_CODE_BAD_ARGUMENT,
                   "the name '%s' does not tell the file's format; set 'format' to one of %s "
                   "(raw is binary numbers with no header)",
                   path, known.text);
}

const struct lw_format *lw_format_find(int choice, const char *path, enum lw_purpose purpose,
                                       struct lw_error *error)
{
    if (choice == LW_FORMAT_BY_EXTENSION && !choose_by_extension(path, purpose, &choice, error))
        return NULL;
    const struct lw_format *format = &lw_formats[choice];
    if (serves(format, purpose))
        return format;
    lw_error_set(error, LW_CODE_BAD_ARGUMENT, "%s files such as '%s' cannot be written; write %s",
                 format->name, path, format->instead);
    return NULL;
}

const struct lw_codec *lw_format_codec(const struct lw_format *format, enum lw_purpose purpose,
                                       struct lw_error *error)
{
    int code = purpose == LW_TO_WRITE ? LW_CODE_BAD_ARGUMENT : LW_CODE_FILE_IO;
    return format->built_in ? format->built_in : lw_format_module_load(format->name, code, error);
}

bool lw_format_takes_key(const struct lw_format *format, const char *key)
{
    for (const char *const *own = format->read_keys; *own; own++)
        if (strcmp(*own, key) == 0)
            return true;
    return false;
}
