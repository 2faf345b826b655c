#include "io/formats/format.h"

#include <stdlib.h>
#include <string.h>

#ifndef LW_HAVE_SNDFILE
const struct lw_format lw_format_wav = {
    .extensions = (const char *const[]){".wav", NULL},
    .missing_package = "libsndfile1-dev",
};
#endif

const char *const lw_format_choices[] = {"npy",   "raw",  "csv", "lvm",  "tdms", "wav",
                                         "sigmf", "hdf5", "png", "tiff", "mat",  NULL};
const struct lw_format *const lw_formats[] = {&lw_format_npy,   &lw_format_raw,  &lw_format_csv,
                                              &lw_format_lvm,   &lw_format_tdms, &lw_format_wav,
                                              &lw_format_sigmf, &lw_format_hdf5, &lw_format_png,
                                              &lw_format_tiff,  &lw_format_mat,  NULL};
_Static_assert(LW_COUNT(lw_format_choices) == LW_COUNT(lw_formats), "each format has one name");

// Formats that people will try. Told to set 'format', they would read headers or text as raw
// numbers.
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
    return purpose == LW_TO_WRITE ? format->writer.open != NULL : format->open != NULL;
}

static bool choose_by_extension(const char *path, enum lw_purpose purpose, int *choice,
                                struct lw_error *error)
{
    struct lw_phrase known = {""};
    for (*choice = 0; lw_formats[*choice]; ++*choice) {
        const struct lw_format *format = lw_formats[*choice];
        if (lw_path_is_standard(path) ? format == &lw_format_raw
                                      : has_extension(path, format->extensions))
            return true;
        if (serves(format, purpose))
            lw_phrase_add(&known, "%s%s", *choice ? ", " : "", lw_format_choices[*choice]);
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
    const struct lw_format *format = lw_formats[choice];
    if (format->missing_package)
        lw_error_set(error, purpose == LW_TO_WRITE ? LW_CODE_BAD_ARGUMENT : LW_CODE_FILE_IO,
                     "this build cannot handle %s files such as '%s'; install %s and build again",
                     lw_format_choices[choice], path, format->missing_package);
    else if (!serves(format, purpose))
        lw_error_set(error, LW_CODE_BAD_ARGUMENT,
                     "%s files such as '%s' cannot be written; write %s", lw_format_choices[choice],
                     path, format->instead ? format->instead : "CSV or TDMS");
    else
        return format;
    return NULL;
}

bool lw_format_takes_key(const struct lw_format *format, const char *key)
{
    for (const char *const *own = format->read_keys; own && *own; own++)
        if (strcmp(*own, key) == 0)
            return true;
    return false;
}

int lw_plan_axis(const struct lw_write_plan *plan)
{
    return plan->joined ? plan->item.shape.rank - 1 : 0;
}

size_t lw_plan_item_bytes(const struct lw_write_plan *plan)
{
    return (size_t)(lw_shape_count(&plan->item.shape) * lw_storage_size(&plan->storage));
}

void lw_label_time(struct lw_arena *arena, struct lw_array *array, double start, double rate)
{
    array->axes[array->shape.rank - 1] =
        lw_axis_over(arena, lw_timebase_even(arena, start, 1 / rate, "s"));
}

int lw_reader_channel_axis(const struct lw_reader *reader)
{
    const struct lw_axis *const *axes = reader->array.axes;
    int rank = reader->array.shape.rank;
    if (reader->is_image && rank > 2)
        return reader->image_channel_axis;
    if (rank < 2 || lw_axis_names(axes[rank - 2]))
        return rank - 2;
    for (int axis = 0; axis < rank; axis++)
        if (lw_axis_names(axes[axis]))
            return axis;
    bool has_samples_first =
        rank == 2 && lw_axis_is_time(axes[0]) && !lw_axis_has_coordinates(axes[1]);
    return has_samples_first ? 1 : rank - 2;
}

void lw_label_channels(struct lw_arena *arena, struct lw_reader *reader, const char *const *names,
                       const char *const *units)
{
    struct lw_array *array = &reader->array;
    int axis = lw_reader_channel_axis(reader);
    const char **known =
        units ? LW_NEW_ARRAY(arena, const char *, (size_t)array->shape.extent[axis]) : NULL;
    for (int64_t i = 0; units && i < array->shape.extent[axis]; i++)
        known[i] = units[i] && *units[i] ? units[i] : NULL;
    array->axes[axis] = lw_axis_named(arena, names, NULL);
    if (units)
        lw_array_set_units(arena, array, axis, known);
}

// -1 unless exactly one name is that word and a unit, as "Force (N)" is for "Force".
static int64_t index_without_unit(const char *const *names, int64_t count, const char *wanted)
{
    size_t length = strlen(wanted);
    int64_t found = -1;
    for (int64_t i = 0; names && length > 0 && i < count; i++) {
        if (strncmp(names[i], wanted, length) != 0)
            continue;
        const char *unit = names[i] + length + strspn(names[i] + length, " ");
        if (*unit != '(' && *unit != '[')
            continue;
        if (found >= 0)
            return -1;
        found = i;
    }
    return found;
}

int64_t lw_channel_index(const char *const *names, int64_t count, const char *wanted)
{
    for (int64_t i = 0; names && i < count; i++)
        if (strcmp(names[i], wanted) == 0)
            return i;
    if (!wanted[0] || wanted[strspn(wanted, "0123456789")])
        return index_without_unit(names, count, wanted);
    int64_t number = strtoll(wanted, NULL, 10);
    return number < count ? number : -1;
}

void lw_part_describe(struct lw_arena *arena, struct lw_part *part, const struct lw_reader *reader,
                      const struct lw_error *error)
{
    if (reader)
        part->array = lw_arena_copy(arena, &reader->array, sizeof reader->array);
    else
        part->problem = lw_arena_format(arena, "%s", error->message);
}

void lw_reader_warn(struct lw_arena *arena, struct lw_reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = lw_arena_vformat(arena, format, arguments);
    va_end(arguments);
    reader->damage =
        reader->damage ? lw_arena_format(arena, "%s; %s", reader->damage, message) : message;
}

void lw_reader_note(struct lw_arena *arena, struct lw_reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = lw_arena_vformat(arena, format, arguments);
    va_end(arguments);
    LW_PUSH(arena, reader->notes, message);
}
