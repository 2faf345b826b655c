// The parts of the HDF5 module, each under the name of its file.
#pragma once

#include <hdf5.h>
#include <limits.h>

#include "io/formats/support.h"

// library.c: calling libhdf5. It prints its errors unless told not to, and only some builds of it
// are thread safe, so every call to it, and every other function of this folder, needs the lock.

// The lock is not recursive. A crash while it is held is blamed on `file_name`, if not NULL.
void lw_hdf5_lock(const char *file_name);
void lw_hdf5_unlock(void);

// Calls body(context) under the lock, which is released also if the arena runs out of memory.
void lw_hdf5_with_arena(struct lw_arena *arena, const char *file_name, void (*body)(void *context),
                        void *context);

// Why the latest call failed, in the library's words. The next call clears that.
struct lw_phrase lw_hdf5_last_error(void);

#define LW_HDF5_FILTER_REMEDY                                                             \
    "put its plugin in a folder that HDF5_PLUGIN_PATH names, or save the data with gzip " \
    "compression"

// "needs ...; REMEDY" if the latest call met a valid file that this libhdf5 cannot read, or "".
struct lw_phrase lw_hdf5_unsupported(void);

struct lw_hdf5_path {
    char text[PATH_MAX];
};

// After an external link, an object's file differs from the one that was opened.
struct lw_hdf5_path lw_hdf5_file_of(hid_t object);
bool lw_hdf5_share_a_file(hid_t a, hid_t b);

// Closes anything but a file. Does nothing for a negative identifier.
void lw_hdf5_release(const hid_t *id);

// Declares an identifier that is closed when its block ends, which must be under the lock.
#define LW_HDF5_LOCAL __attribute__((cleanup(lw_hdf5_release))) const hid_t

// driver.c: an HDF5 file on a struct lw_file, through a file driver that makes changes safe.
//
// The library overwrites its metadata in any order, and cannot close a file after a write has
// failed. So the driver holds back changes to old metadata until a commit, and hides a failure from
// the library, dropping all later writes. The file always holds what the last commit left.

enum lw_hdf5_mode {
    LW_HDF5_READ,
    LW_HDF5_CREATE,
    LW_HDF5_UPDATE
};

// Must not move while it is open.
struct lw_hdf5_file {
    hid_t id;              // positive while it is open
    struct lw_file *file;  // NULL once it is closed
    uint64_t damaged_heap; // the address of a damaged heap whose text was skipped, or 0

    // The rest is private.
    hid_t driver;
    int64_t committed_size;
    struct lw_hdf5_change *changes;
    struct lw_error failure; // of a read or a write, if it has a code
};

// lw_hdf5_close follows even on failure.
bool lw_hdf5_open(struct lw_hdf5_file *hdf5, struct lw_file *file, enum lw_hdf5_mode mode,
                  struct lw_error *error);

// Writes out all changes since the last commit.
bool lw_hdf5_commit(struct lw_hdf5_file *hdf5, struct lw_error *error);

// Explains the failure of the library's latest call, and discards whatever is not committed.
// `action` is "read" or "write".
bool lw_hdf5_fail(struct lw_hdf5_file *hdf5, const char *action, struct lw_error *error);

// Whether a read or a write has failed, even if the library did not notice.
static inline bool lw_hdf5_has_failed(const struct lw_hdf5_file *hdf5)
{
    return hdf5->failure.code != 0;
}

// As lw_hdf5_fail, for a call that read `what`, a part of the file. The rest can still be read.
bool lw_hdf5_fail_to_read(struct lw_hdf5_file *hdf5, const char *what, struct lw_error *error);

// Closes the file's objects too. Does nothing if the file is zeroed or closed.
bool lw_hdf5_close(struct lw_hdf5_file *hdf5, struct lw_error *error);

// types.c: HDF5's types and shapes, and ours.

// The type of a dtype in memory, as h5py has it. The caller releases it.
hid_t lw_hdf5_type_for(enum lw_dtype dtype);

// A compound type of two `part`s with these names. The caller releases it.
hid_t lw_hdf5_pair_of(hid_t part, const char *real, const char *imaginary);

// The memory type in which to read values of the type `in_file`, and in `storage` its description.
// It differs from the file's type only where no storage can describe that. The caller releases it.
// Negative if the values are not numbers.
hid_t lw_hdf5_memory_type(hid_t in_file, struct lw_storage *storage);

// "text", "records": what the values are if not numbers.
const char *lw_hdf5_type_noun(hid_t type);

// A dataset with no dataspace is empty. False if it has too many axes, or its size overflows.
bool lw_hdf5_shape_of(hid_t dataset, struct lw_shape *shape);

struct lw_hdf5_extents {
    hsize_t of[LW_MAX_RANK];
};
struct lw_hdf5_extents lw_hdf5_extents(int rank, const int64_t *numbers);

// Selects a box of a dataspace. A scalar is selected as it is.
bool lw_hdf5_select(hid_t space, const int64_t *corner, const struct lw_shape *box);

// Reads a whole dataset as `type`. NULL, with a count of 0, if it is absent or damaged.
void *lw_hdf5_read_all(struct lw_arena *arena, hid_t group, const char *name, hid_t type,
                       int64_t *count);

// heap.c: strings of variable length lie in a file's global heaps. The library trusts every size
// and index there, so one damaged byte can crash it, and they are checked before it reads them.

// Whether an attribute's `count` strings are all there. If not, sets `hdf5->damaged_heap`.
// An attribute of a linked file is taken on trust.
bool lw_hdf5_strings_are_sound(struct lw_hdf5_file *hdf5, hid_t attribute, int64_t count);

// attributes.c: attributes of numbers and of text. One of the wrong kind counts as absent.

// Such as "axis1_start".
struct lw_phrase lw_hdf5_axis_key(int axis, const char *what);

// 0 unless the attribute is a finite number.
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

// NULL unless the attribute has `count` strings.
const char *const *lw_hdf5_texts(struct lw_arena *arena, struct lw_hdf5_file *hdf5, hid_t object,
                                 const char *key, int64_t count);

// Each replaces any attribute of that name. A NULL among the texts is written as an empty one.
bool lw_hdf5_set_number(hid_t object, const char *key, double number);
bool lw_hdf5_set_integer(hid_t object, const char *key, int number);
bool lw_hdf5_set_text(hid_t object, const char *key, const char *text);
bool lw_hdf5_set_texts(hid_t object, const char *key, const char *const *texts, int64_t count);

// Succeeds if the attribute is absent.
bool lw_hdf5_unset(hid_t object, const char *key);

// datasets.c: the datasets of an HDF5 file, and the choice among them.

// Opens a file to read, for as long as the arena lives. NULL on failure. Takes the lock itself.
struct lw_hdf5_file *lw_hdf5_open_input(struct lw_arena *arena, const struct lw_file *file,
                                        struct lw_error *error);

// Adds a part for each dataset, or with `numbers_only` for each that holds numbers.
bool lw_hdf5_find_datasets(struct lw_arena *arena, struct lw_hdf5_file *hdf5, bool numbers_only,
                           struct lw_contents *contents, struct lw_error *error);

// Opens the dataset at `*path`. If that is NULL, opens the file's only dataset and sets the path. A
// sparse matrix gives its group. Negative on failure. It is closed with the file.
hid_t lw_hdf5_choose_dataset(struct lw_arena *arena, struct lw_hdf5_file *hdf5, const char **path,
                             struct lw_error *error);

// Whether the dataset holds numbers. If not, `noun` says what it does hold.
bool lw_hdf5_holds_numbers(struct lw_hdf5_file *hdf5, hid_t dataset, const char **noun);

// layout.c: where a dataset's values are, and whether they can be read.

struct lw_hdf5_dataset {
    struct lw_hdf5_file *hdf5;
    const char *path;
    hid_t id;
    hid_t creation; // its creation properties
};

// Finds what the library would fail on only when it reads, or would silently take for zeros.
bool lw_hdf5_check_data(struct lw_arena *arena, const struct lw_hdf5_dataset *set,
                        struct lw_reader *reader, struct lw_error *error);

// Checks only the filters or the external files of a dataset that is not virtual.
bool lw_hdf5_check_stored(struct lw_arena *arena, const struct lw_hdf5_dataset *set,
                          struct lw_error *error);

// Where the dataset lies in the file as a plain array of that type, or 0 if it does not.
int64_t lw_hdf5_plain_start(const struct lw_hdf5_dataset *set, hid_t memory_type);

// unwritten.c: the parts of a dataset that have no storage, as when a program stopped early. The
// library reads them as the fill value.

// For a dataset that is not virtual: "was never written", "has ...", or NULL if it is all there.
const char *lw_hdf5_unwritten(struct lw_arena *arena, const struct lw_hdf5_dataset *set);

// For a dataset with unwritten parts: whether the box around this selection touches one.
bool lw_hdf5_selects_unwritten(const struct lw_hdf5_dataset *set, hid_t selection);

// sources.c: datasets whose values lie in other files. The library gives zeros for whatever it
// cannot find.

// Checks every source of a virtual dataset as a dataset in its own right.
bool lw_hdf5_check_virtual(struct lw_arena *arena, const struct lw_hdf5_dataset *set,
                           struct lw_reader *reader, struct lw_error *error);

// Checks the raw files of a dataset with external storage.
bool lw_hdf5_check_external(struct lw_arena *arena, const struct lw_hdf5_dataset *set,
                            struct lw_error *error);

// packing.c: numbers that must be scaled or masked, by the rules of netCDF (CF), NeXus or NWB.

// A value is number * scale * (its channel's factor) + offset, or NaN.
struct lw_hdf5_packing {
    enum lw_dtype dtype; // of the values, f32 or f64; the numbers are read as that too
    double scale, offset;
    double wrap; // added to a negative number that is meant to be unsigned

    LW_LIST(double) missing; // numbers that stand for no value
    double least, most;      // the valid range
    bool limits_are_values;

    const double *factors; // NULL, or one for each index of the second axis
};

// `*packing` is NULL if the numbers are the values. `array` is the dataset as it is stored.
bool lw_hdf5_find_packing(struct lw_arena *arena, const struct lw_hdf5_dataset *set,
                          const struct lw_array *array, const struct lw_hdf5_packing **packing,
                          struct lw_error *error);

// Whether the packing has a scale or an offset, and does not just mark missing values.
bool lw_hdf5_packing_scales(const struct lw_hdf5_packing *packing);

// Turns the numbers of a tile into values.
void lw_hdf5_unpack(const struct lw_hdf5_packing *packing, const struct lw_tiled_array *tiling,
                    const int64_t *corner, void *tile);

// Gives the first axis of an NWB time series its times.
void lw_hdf5_label_series(struct lw_arena *arena, const struct lw_hdf5_dataset *set,
                          struct lw_reader *reader);

// matlab.c: how MATLAB 7.3 keeps its variables in HDF5.

// Gives a reader of the dataset MATLAB's shape and dtype, if the dataset is a variable.
void lw_hdf5_take_matlab_view(struct lw_hdf5_file *hdf5, hid_t dataset, struct lw_reader *reader);

// A sparse matrix is a group.
bool lw_hdf5_is_sparse(hid_t object);
bool lw_hdf5_open_sparse(struct lw_arena *arena, struct lw_hdf5_file *hdf5, hid_t group,
                         const char *path, struct lw_reader *reader, struct lw_error *error);

// labels.c: an array's labels as attributes of its dataset.

// The keys of an axis's names, of its values' units and of its centre frequency.
struct lw_phrase lw_hdf5_names_key(int rank, int axis);
struct lw_phrase lw_hdf5_units_key(int rank, int axis);
struct lw_phrase lw_hdf5_centre_key(int rank, int axis);

// Labels an array whose shape is set. Attributes that do not fit it are passed over. With
// `samples_first`, those that name no axis are taken for [samples, channels].
void lw_hdf5_read_labels(struct lw_arena *arena, struct lw_hdf5_file *hdf5, hid_t dataset,
                         bool samples_first, struct lw_array *array);

// table.c: a dataset beside the data that tells where the indices of an axis lie, if they are not
// in even steps. An attribute of the data has its path.

enum lw_hdf5_table_kind {
    LW_HDF5_NO_TABLE,
    LW_HDF5_SEGMENTS,    // a record for each stretch of even steps
    LW_HDF5_COORDINATES, // a number for each index
};

enum {
    LW_HDF5_ROWS_AT_ONCE = 512
};

// A table that is being written; zeroed for none. It is closed with the file.
struct lw_hdf5_table {
    enum lw_hdf5_table_kind kind;
    hid_t id;
    int64_t rows; // in the file
    size_t held;
    union {
        struct lw_segment segments[LW_HDF5_ROWS_AT_ONCE];
        double coordinates[LW_HDF5_ROWS_AT_ONCE];
    };
};

// The kind that the data names for this axis.
enum lw_hdf5_table_kind lw_hdf5_table_of(hid_t data, int axis);

// Whether a path is one that Labwire gives to tables.
bool lw_hdf5_is_table_path(const char *path);

// The table's rows for the first `length` indices. NULL if it is missing or does not cover them.
const void *lw_hdf5_table_read(struct lw_arena *arena, struct lw_hdf5_file *hdf5, hid_t data,
                               int axis, int64_t length, size_t *count);

// Whether the axis has no table, or one that Labwire made.
bool lw_hdf5_table_can_grow(struct lw_hdf5_file *hdf5, hid_t data, int axis);

// Opens the table, if any, and drops the rows that a killed run left beyond `length` indices.
bool lw_hdf5_table_resume(struct lw_hdf5_table *table, struct lw_hdf5_file *hdf5, hid_t data,
                          int axis, int64_t length);

// Makes a table of `length` indices in the steps of `first`, and then names it in the data.
bool lw_hdf5_table_create(struct lw_hdf5_table *table, enum lw_hdf5_table_kind kind,
                          struct lw_hdf5_file *hdf5, hid_t data, int axis,
                          const struct lw_segment *first, int64_t length);

// Adds `count` indices. They need no record if they follow on.
bool lw_hdf5_table_add(struct lw_hdf5_table *table, const struct lw_segment *stamp, int64_t count,
                       bool follows_on);
bool lw_hdf5_table_flush(struct lw_hdf5_table *table);

// coordinates.c: writes where the indices of one axis lie. A start and a step serve while they are
// exact; from the first index that they miss, a table replaces the step.

// The caller sets all but the last two fields.
struct lw_hdf5_coordinates {
    struct lw_hdf5_file *hdf5;
    int rank, axis;
    bool is_listed; // a table would list coordinates rather than segments
    struct lw_timeline timeline;

    struct lw_segment first; // the steps from index 0 on
    struct lw_hdf5_table table;
};

// Adds the items' indices to those of `data`, which takes the date of the first axis with one.
bool lw_hdf5_coordinates_add(struct lw_hdf5_coordinates *coordinates, hid_t data,
                             const struct lw_items *items);

// labelling.c: writes the labels that are true of all of a dataset's items, also as it grows.

struct lw_hdf5_labelling {
    const struct lw_write_plan *plan;
    struct lw_hdf5_file *hdf5;
    const struct lw_axis *axes[LW_MAX_RANK]; // as far as the file can state them
    struct lw_hdf5_coordinates growing;
    LW_LIST(const char *) withdrawn; // attributes that are not true of the items to be appended
    bool has_begun;
};

// These two allocate, and so need the arena's guard.
void lw_hdf5_labelling_plan(struct lw_hdf5_labelling *labelling, struct lw_arena *arena,
                            const struct lw_write_plan *plan, struct lw_hdf5_file *hdf5);

// Checks, without writing, that the labels of a dataset of this shape also hold for the items.
// Returns why not, or NULL. Labels that only one side has are no conflict.
const char *lw_hdf5_labelling_resume(struct lw_hdf5_labelling *labelling, struct lw_arena *arena,
                                     hid_t dataset, const struct lw_shape *shape);

// Gives a new dataset the labels that are known without an item.
bool lw_hdf5_labelling_create(const struct lw_hdf5_labelling *labelling, hid_t dataset);

// Call this before the items are added.
bool lw_hdf5_labelling_add(struct lw_hdf5_labelling *labelling, hid_t dataset,
                           const struct lw_items *items);

extern const struct lw_writer lw_hdf5_writer;
