#include "io/formats/tiff/internal.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

// ImageJ numbers its functions. The first are the polynomials, from the straight line on.
enum {
    MOST_DEGREE = 4,
    NO_FUNCTION = 20,
    COUNTS_AT_ONCE = 16 * 1024, // how many are read at a time
};

struct lw_imagej_calibration {
    int degree;
    double coefficients[MOST_DEGREE + 1]; // the constant first
    bool clips_at_zero;
    const char *unit; // or NULL
};

// The rest of the line "key=...", or NULL.
static const char *value_of(struct lw_arena *arena, const char *description, const char *key)
{
    const char *line = strstr(description, lw_arena_format(arena, "\n%s=", key));
    const char *value = line ? strchr(line, '=') + 1 : NULL;
    return value ? lw_arena_format(arena, "%.*s", (int)strcspn(value, "\r\n"), value) : NULL;
}

// NaN if the text is no number. Java writes numbers, and escapes letters, as JSON does.
static double number_of(const char *text)
{
    json_t *json = text ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    double number = json_is_number(json) ? json_number_value(json) : NAN;
    json_decref(json);
    return number;
}

static const char *unit_of(struct lw_arena *arena, const char *text)
{
    if (!text || !*text || strcasecmp(text, "Gray Value") == 0)
        return NULL;
    json_t *json = json_loads(lw_arena_format(arena, "\"%s\"", text), JSON_DECODE_ANY, NULL);
    struct lw_phrase unit = {""};
    lw_phrase_add(&unit, "%s", json ? json_string_value(json) : "");
    json_decref(json);
    return unit.text[0] ? lw_arena_format(arena, "%s", unit.text) : NULL;
}

static bool only_adds(const struct lw_imagej_calibration *calibration, double constant)
{
    return calibration->degree == 1 && calibration->coefficients[0] == constant &&
           calibration->coefficients[1] == 1 && !calibration->clips_at_zero;
}

const char *lw_imagej_find_calibration(struct lw_arena *arena, const char *description,
                                       const struct lw_array *page,
                                       const struct lw_imagej_calibration **calibration)
{
    const char *stated = value_of(arena, description, "cf");
    double function = number_of(stated);
    if (!stated || function == NO_FUNCTION)
        return NULL;
    if (!(function >= 0 && function < MOST_DEGREE))
        return lw_arena_format(arena,
                               "has counts for ImageJ's calibration function %s, and only "
                               "polynomials are applied",
                               stated);
    struct lw_imagej_calibration found = {
        (int)function + 1, .clips_at_zero = strstr(description, "\nzeroclip=true") != NULL,
        .unit = unit_of(arena, value_of(arena, description, "vunit"))};
    for (int i = 0; i <= found.degree; i++) {
        const char *key = lw_arena_format(arena, "c%d", i);
        found.coefficients[i] = number_of(value_of(arena, description, key));
        if (isnan(found.coefficients[i]))
            return lw_arena_format(arena, "has no number for '%s' of its ImageJ calibration", key);
    }
    if (only_adds(&found, 0))
        return NULL;
    if (page->shape.rank > 2 || (page->dtype != LW_U8 && page->dtype != LW_U16))
        return "has an ImageJ calibration, which only grey images of u8 or u16 can have";
    *calibration = lw_arena_copy(arena, &found, sizeof found);
    return NULL;
}

struct calibrated {
    struct lw_reader counts;
    struct lw_imagej_calibration calibration;
    enum lw_dtype dtype;
};

static double evaluate(const struct lw_imagej_calibration *calibration, double count)
{
    double value = 0;
    for (int i = calibration->degree; i >= 0; i--)
        value = value * count + calibration->coefficients[i];
    return calibration->clips_at_zero && value < 0 ? 0 : value;
}

static bool read_values(void *state, int64_t position, size_t bytes, void *into,
                        struct lw_error *error)
{
    const struct calibrated *image = state;
    const struct lw_reader *counts = &image->counts;
    size_t size = lw_dtype_size(counts->storage.dtype);
    size_t first = (size_t)position / lw_dtype_size(image->dtype);
    size_t total = bytes / lw_dtype_size(image->dtype);
    uint16_t batch[COUNTS_AT_ONCE];
    for (size_t done = 0; done < total; done += COUNTS_AT_ONCE) {
        size_t some = MIN(total - done, COUNTS_AT_ONCE);
        if (!counts->read(counts->state, (int64_t)((first + done) * size), some * size, batch,
                          error))
            return false;
        for (size_t i = 0; i < some; i++) {
            int count = size == 1                 ? ((const uint8_t *)batch)[i]
                        : counts->storage.swapped ? bswap_16(batch[i])
                                                  : batch[i];
            if (image->dtype == LW_I16)
                ((int16_t *)into)[done + i] = (int16_t)(count + INT16_MIN);
            else
                ((double *)into)[done + i] = evaluate(&image->calibration, count);
        }
    }
    return true;
}

// ImageJ has no signed integers, and keeps them as counts from the lowest.
void lw_imagej_calibrate(struct lw_arena *arena, const struct lw_imagej_calibration *calibration,
                         struct lw_reader *reader)
{
    struct calibrated image = {*reader, *calibration,
                               only_adds(calibration, INT16_MIN) ? LW_I16 : LW_F64};
    reader->array.dtype = image.dtype;
    reader->array.unit = calibration->unit;
    reader->storage = (struct lw_storage){.dtype = image.dtype};
    reader->is_scaled = image.dtype == LW_F64;
    reader->read = read_values;
    reader->state = lw_arena_copy(arena, &image, sizeof image);
}
