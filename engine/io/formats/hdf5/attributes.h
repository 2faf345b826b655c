// Attributes of numbers and of text. One that is not of the kind asked for counts as absent.
#pragma once

#include "base/dtype.h"
#include "io/formats/hdf5/driver.h"

// Such as "axis1_start".
struct lw_phrase lw_hdf5_axis_key(int axis, const char *what);

// 0 if it is no finite number.
double lw_hdf5_number(hid_t object, const char *key);

// All of an attribute's numbers, with their dtype in the file. Text that is a number counts.
struct lw_hdf5_numbers {
    const double *items;
    size_t count;
    enum lw_dtype dtype;
};
struct lw_hdf5_numbers lw_hdf5_numbers(struct lw_arena *arena, struct lw_hdf5_file *hdf5,
                                       hid_t object, const char *key);

// One short string, or else empty.
struct lw_phrase lw_hdf5_word(struct lw_hdf5_file *hdf5, hid_t object, const char *key);

// NULL unless it is one string that is not empty.
const char *lw_hdf5_text(struct lw_arena *arena, struct lw_hdf5_file *hdf5, hid_t object,
                         const char *key);

// NULL unless there are so many.
const char *const *lw_hdf5_texts(struct lw_arena *arena, struct lw_hdf5_file *hdf5, hid_t object,
                                 const char *key, int64_t count);

// Each replaces any of that name. A NULL among the texts is written as an empty one.
bool lw_hdf5_set_number(hid_t object, const char *key, double number);
bool lw_hdf5_set_integer(hid_t object, const char *key, int number);
bool lw_hdf5_set_text(hid_t object, const char *key, const char *text);
bool lw_hdf5_set_texts(hid_t object, const char *key, const char *const *texts, int64_t count);

// Takes one that is absent.
bool lw_hdf5_unset(hid_t object, const char *key);
