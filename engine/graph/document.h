// YAML as a tree with positions. Scalars stay text: the parameter that one sets gives it its type.
#pragma once

#include "base/diagnostics.h"
#include "node/type.h"

enum {
    LW_MAX_FILE_BYTES = 16 << 20,
    LW_MAX_NESTING = 64,

    // After aliases, controls and subgraphs are expanded.
    LW_MAX_VALUES = 1000000,
    LW_MAX_TEXT_BYTES = 64 << 20,
};

enum lw_yaml_kind {
    LW_YAML_INVALID, // an error was reported for it; say no more
    LW_YAML_SCALAR,
    LW_YAML_LIST,
    LW_YAML_MAP,
};

// How much a tree holds when every alias is written out. Keys count as bytes but not as values.
struct lw_yaml_size {
    size_t values, bytes;
};

struct lw_yaml_entry {
    const char *key;
    struct lw_position at;
    const struct lw_yaml *value;
};

// Immutable once read, since an alias shares its anchor's tree.
struct lw_yaml {
    enum lw_yaml_kind kind;
    struct lw_position at;

    const char *text; // of a scalar; else empty
    bool plain;       // a scalar with no quotes
    int text_column;  // of the text's first character, if the file has it as it is on one line
    int block_column; // of each line of a literal block, which starts on the next line

    LW_LIST(const struct lw_yaml *) items; // of a list
    LW_LIST(struct lw_yaml_entry) entries; // of a map: keys are unique, and `<<` is merged

    // From substitution.
    const char *control;              // the control whose value it is, or NULL
    const struct lw_position *origin; // of that value in a file, or NULL
    struct lw_strings pieces;         // round each $(iteration), if the text has any
};

// Reads one document and adds it to `size`. NULL after an error that leaves no tree; lesser errors
// leave invalid values. With no `file`, positions are no place at all.
const struct lw_yaml *lw_yaml_read(const char *file, const char *text, size_t length,
                                   struct lw_yaml_size *size, struct lw_diagnostics *diagnostics);

// A value from outside any file, as after --set. Only quotes and brackets make it YAML, so that a
// file name with ': ' or ' #' in it arrives whole. NULL after an error.
const struct lw_yaml *lw_yaml_read_value(const char *text, struct lw_diagnostics *diagnostics);

struct lw_yaml *lw_yaml_new(struct lw_arena *arena, enum lw_yaml_kind kind, struct lw_position at);
struct lw_yaml *lw_yaml_scalar(struct lw_arena *arena, const char *text, struct lw_position at);

// Adds to `size`. False if that passes a limit, which is reported the first time.
bool lw_yaml_grow(struct lw_yaml_size *size, struct lw_yaml_size more, struct lw_position at,
                  struct lw_diagnostics *diagnostics);
bool lw_yaml_fits(struct lw_yaml_size size);

// NULL if the map has no such key.
const struct lw_yaml *lw_yaml_find(const struct lw_yaml *map, const char *key);

// For a key that takes one value or a list: the list's items, or else the value itself.
size_t lw_yaml_count(const struct lw_yaml *value);
const struct lw_yaml *lw_yaml_item(const struct lw_yaml *value, size_t index);

// The place of a byte in a scalar's text; the scalar's own place if that is not known.
struct lw_position lw_yaml_position(const struct lw_yaml *scalar, size_t offset);

// The place of a scalar's first character. Line 0 if the file does not have the text as it is.
struct lw_position lw_yaml_start(const struct lw_yaml *scalar);

// "'4.5'", "a list" or "a map", and the control that it came from.
struct lw_phrase lw_yaml_phrase(const struct lw_yaml *value);

// The text in quotes, on one line and cut short if it is long.
struct lw_phrase lw_quoted(const char *text);

// The characters in so many bytes of UTF-8.
int lw_columns(const char *text, size_t length);
