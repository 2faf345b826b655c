// The objects of a TDMS file: the file itself, its groups and their channels.
#pragma once

#include "base/names.h"
#include "io/formats/tdms/values.h"

struct lw_tdms_property {
    double number;     // NaN unless it is one
    const char *text;  // NULL unless it is text
    const char *shown; // the text as valid UTF-8; set by the catalog
};

// One of the numbers that a DAQmx channel takes from each row.
struct lw_tdms_input {
    const struct lw_tdms_type *type;
    uint32_t scale; // the number by which scales name it
    uint32_t shift; // in bytes, from the channel's first input in the row
};

struct lw_tdms_object {
    size_t id;
    const char *path;
    size_t path_length;
    const char *name; // NULL for the file
    struct lw_tdms_object *parent;
    LW_LIST(struct lw_tdms_object *) children;
    struct lw_names properties; // only those that bear on the values

    // Of a channel, or NULL. A group has the waveform of the channel that was last given one.
    struct lw_tdms_waveform *waveform;
    struct lw_tdms_history *history; // NULL unless its scale or unit was set after some samples

    // Of a channel, over the whole file.
    const struct lw_tdms_type *type;      // NULL if it never states one
    const char *problem;                  // why it cannot be read, or NULL
    LW_LIST(struct lw_tdms_input) inputs; // none unless it is DAQmx data
    uint32_t span;                        // in bytes, of all that makes one value
    bool is_interleaved;
    int64_t length, chunks;
    int64_t most_in_a_segment;
};

// Start with {.arena = arena}.
struct lw_tdms_catalog {
    struct lw_arena *arena;
    LW_LIST(struct lw_tdms_object *) objects; // by id; the file comes first
    struct lw_names paths;
};

// The object with this path, made along with its parents if it is new. NULL if it is no path.
struct lw_tdms_object *lw_tdms_catalog_add(struct lw_tdms_catalog *catalog, const char *path);

// The path of a child, with any quote in its name doubled. `parent` is "" for the file.
const char *lw_tdms_path(struct lw_arena *arena, const char *parent, const char *name);

static inline bool lw_tdms_is_channel(const struct lw_tdms_object *object)
{
    return object->parent && object->parent->parent;
}

// Whether the object has this property with this value.
bool lw_tdms_property_is(const struct lw_tdms_object *object, const char *name,
                         struct lw_tdms_property value);

// Copies the name and the text.
void lw_tdms_property_set(struct lw_arena *arena, struct lw_tdms_object *object, const char *name,
                          struct lw_tdms_property value);

// NULL, or NaN, if the object has no such property of that kind.
const char *lw_tdms_text_of(const struct lw_tdms_object *object, const char *name);
double lw_tdms_number_of(const struct lw_tdms_object *object, const char *name);
