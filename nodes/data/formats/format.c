#include "nodes/data/formats/format.h"

#include <strings.h>

#ifndef LW_HAVE_SNDFILE
const struct lw_format lw_format_wav = {
    .extensions = (const char *const[]){".wav", NULL},
    .missing_package = "libsndfile1-dev",
};
#endif

const char *const lw_format_choices[] = {"npy", "raw", "csv", "wav", NULL};
const struct lw_format *const lw_formats[] = {&lw_format_npy, &lw_format_raw, &lw_format_csv,
                                              &lw_format_wav, NULL};
_Static_assert(LW_COUNT(lw_format_choices) == LW_COUNT(lw_formats), "each format has one name");

static bool claims(const struct lw_format *format, const char *path)
{
    if (lw_path_is_standard(path))
        return format == &lw_format_raw;
    for (const char *const *extension = format->extensions; *extension; extension++)
        if (strcasecmp(*extension, lw_path_extension(path)) == 0)
            return true;
    return false;
}

static bool choose_by_extension(const char *path, int *choice, struct lw_error *error)
{
    struct lw_phrase known = {""};
    for (*choice = 0; lw_formats[*choice]; ++*choice) {
        if (claims(lw_formats[*choice], path))
            return true;
        lw_phrase_add(&known, "%s%s", *choice ? ", " : "", lw_format_choices[*choice]);
    }
    return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                   "the name '%s' does not tell the file's format; set 'format' to one of %s", path,
                   known.text);
}

const struct lw_format *lw_format_find(int choice, const char *path, struct lw_error *error)
{
    if (choice == LW_FORMAT_BY_EXTENSION && !choose_by_extension(path, &choice, error))
        return NULL;
    const struct lw_format *format = lw_formats[choice];
    if (!format->missing_package)
        return format;
    lw_error_set(error, LW_CODE_FILE_IO,
                 "this build cannot handle %s files such as '%s'; install %s and build again",
                 lw_format_choices[choice], path, format->missing_package);
    return NULL;
}

bool lw_format_can_read(const struct lw_format *format, const char *path, struct lw_error *error)
{
    return format->open ||
           lw_fail(error, LW_CODE_BAD_ARGUMENT,
                   "Labwire writes %s files but cannot read them; convert '%s' to npy",
                   format->extensions[0], path);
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
    struct lw_axis *time = LW_NEW(arena, struct lw_axis);
    *time = (struct lw_axis){.start = start, .step = 1 / rate, .unit = "s"};
    array->axes[array->shape.rank - 1] = time;
}
