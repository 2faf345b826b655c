#include "io/formats/hdf5/internal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"

struct lw_phrase lw_hdf5_axis_key(int axis, const char *what)
{
    struct lw_phrase key = {""};
    lw_phrase_add(&key, "axis%d_%s", axis, what);
    return key;
}

// Negative unless the attribute exists and has `count` elements.
static hid_t open_attribute(hid_t object, const char *key, int64_t count)
{
    if (H5Aexists(object, key) <= 0)
        return H5I_INVALID_HID;
    LW_HDF5_LOCAL attribute = H5Aopen(object, key, H5P_DEFAULT);
    LW_HDF5_LOCAL space = H5Aget_space(attribute);
    return H5Sget_simple_extent_npoints(space) == count && H5Iinc_ref(attribute) > 0
               ? attribute
               : H5I_INVALID_HID;
}

double lw_hdf5_number(hid_t object, const char *key)
{
    LW_HDF5_LOCAL attribute = open_attribute(object, key, 1);
    double number = 0;
    bool read = attribute >= 0 && H5Aread(attribute, H5T_NATIVE_DOUBLE, &number) >= 0;
    return read && isfinite(number) ? number : 0;
}

// An attribute's strings, of either fixed or variable length.
struct strings {
    int64_t count;
    size_t size; // of each, or 0 if `values` are pointers
    void *values;
};

static void free_strings(void *object)
{
    struct strings *strings = object;
    for (int64_t i = 0; strings->values && strings->size == 0 && i < strings->count; i++)
        H5free_memory(((char **)strings->values)[i]);
    free(strings->values);
}

// free_strings follows even on failure.
static bool read_strings(struct lw_hdf5_file *hdf5, hid_t object, const char *key, int64_t count,
                         struct strings *strings)
{
    *strings = (struct strings){.count = count};
    LW_HDF5_LOCAL attribute = open_attribute(object, key, count);
    LW_HDF5_LOCAL type = attribute >= 0 ? H5Aget_type(attribute) : H5I_INVALID_HID;
    if (count == 0 || type < 0 || H5Tget_class(type) != H5T_STRING)
        return false;
    LW_HDF5_LOCAL terminated = H5Tcopy(type);
    if (H5Tis_variable_str(type) <= 0) {
        strings->size = H5Tget_size(type) + 1;
        H5Tset_size(terminated, strings->size);
        H5Tset_strpad(terminated, H5T_STR_NULLTERM);
    } else if (!lw_hdf5_strings_are_sound(hdf5, attribute, count)) {
        return false;
    }
    strings->values = calloc((size_t)count, strings->size ? strings->size : sizeof(char *));
    return strings->values && H5Aread(attribute, terminated, strings->values) >= 0;
}

static const char *string_at(const struct strings *strings, int64_t index)
{
    const char *text = strings->size ? (char *)strings->values + (size_t)index * strings->size
                                     : ((char **)strings->values)[index];
    return text ? text : "";
}

struct lw_phrase lw_hdf5_word(struct lw_hdf5_file *hdf5, hid_t object, const char *key)
{
    struct lw_phrase word = {""};
    struct strings strings;
    if (read_strings(hdf5, object, key, 1, &strings))
        lw_phrase_add(&word, "%s", string_at(&strings, 0));
    free_strings(&strings);
    return word;
}

struct lw_hdf5_numbers lw_hdf5_numbers(struct lw_arena *arena, struct lw_hdf5_file *hdf5,
                                       hid_t object, const char *key)
{
    struct lw_hdf5_numbers none = {0};
    if (H5Aexists(object, key) <= 0)
        return none;
    struct lw_phrase word = lw_hdf5_word(hdf5, object, key);
    char *end;
    double number = strtod(word.text, &end);
    if (end > word.text && !end[strspn(end, " ")])
        return (struct lw_hdf5_numbers){lw_arena_copy(arena, &number, sizeof number), 1, LW_F64};

    LW_HDF5_LOCAL attribute = H5Aopen(object, key, H5P_DEFAULT);
    LW_HDF5_LOCAL space = H5Aget_space(attribute);
    LW_HDF5_LOCAL type = H5Aget_type(attribute);
    struct lw_storage storage;
    LW_HDF5_LOCAL as_numbers = lw_hdf5_memory_type(type, &storage);
    hssize_t count = H5Sget_simple_extent_npoints(space);
    if (as_numbers < 0 || count <= 0 || count > hdf5->file->size)
        return none;
    double *items = LW_NEW_ARRAY(arena, double, (size_t)count);
    return H5Aread(attribute, H5T_NATIVE_DOUBLE, items) >= 0
               ? (struct lw_hdf5_numbers){items, (size_t)count, storage.dtype}
               : none;
}

const char *const *lw_hdf5_texts(struct lw_arena *arena, struct lw_hdf5_file *hdf5, hid_t object,
                                 const char *key, int64_t count)
{
    struct strings *strings = LW_NEW(arena, struct strings);
    lw_arena_defer(arena, free_strings, strings);
    if (!read_strings(hdf5, object, key, count, strings))
        return NULL;
    const char **list = LW_NEW_ARRAY(arena, const char *, (size_t)count);
    for (int64_t i = 0; i < count; i++)
        list[i] = lw_utf8_text(arena, string_at(strings, i), strlen(string_at(strings, i)));
    return list;
}

const char *lw_hdf5_text(struct lw_arena *arena, struct lw_hdf5_file *hdf5, hid_t object,
                         const char *key)
{
    const char *const *list = lw_hdf5_texts(arena, hdf5, object, key, 1);
    return list && list[0][0] ? list[0] : NULL;
}

bool lw_hdf5_unset(hid_t object, const char *key)
{
    return H5Aexists(object, key) == 0 || H5Adelete(object, key) >= 0;
}

// Writes a list if `count` is not NULL, and otherwise a scalar.
static bool write_attribute(hid_t object, const char *key, hid_t type, const hsize_t *count,
                            const void *values)
{
    if (!lw_hdf5_unset(object, key))
        return false;
    LW_HDF5_LOCAL space = H5Screate_simple(count ? 1 : 0, count, NULL);
    LW_HDF5_LOCAL attribute = H5Acreate2(object, key, type, space, H5P_DEFAULT, H5P_DEFAULT);
    return attribute >= 0 && H5Awrite(attribute, type, values) >= 0;
}

bool lw_hdf5_set_number(hid_t object, const char *key, double number)
{
    return write_attribute(object, key, H5T_NATIVE_DOUBLE, NULL, &number);
}

bool lw_hdf5_set_integer(hid_t object, const char *key, int number)
{
    return write_attribute(object, key, H5T_NATIVE_INT, NULL, &number);
}

static bool write_strings(hid_t object, const char *key, const hsize_t *count,
                          const char *const *strings)
{
    LW_HDF5_LOCAL type = H5Tcopy(H5T_C_S1);
    return H5Tset_size(type, H5T_VARIABLE) >= 0 && H5Tset_cset(type, H5T_CSET_UTF8) >= 0 &&
           write_attribute(object, key, type, count, strings);
}

bool lw_hdf5_set_text(hid_t object, const char *key, const char *text)
{
    return write_strings(object, key, NULL, &text);
}

bool lw_hdf5_set_texts(hid_t object, const char *key, const char *const *texts, int64_t count)
{
    const char **strings = calloc((size_t)count + 1, sizeof *strings);
    for (int64_t i = 0; strings && i < count; i++)
        strings[i] = texts[i] ? texts[i] : "";
    bool written = strings && write_strings(object, key, &(hsize_t){(hsize_t)count}, strings);
    free(strings);
    return written;
}
