// The flags of all subcommands. A new one is a bit here, a field of `struct arguments` and a row in
// flags.c.
#pragma once

#include <limits.h>

#include "api/options.h"
#include "base/arena.h"

enum flag {
    FLAG_SET = 1 << 0,
    FLAG_DEVICE = 1 << 1,
    FLAG_REPORT = 1 << 2,
    FLAG_ITERATIONS = 1 << 3,
    FLAG_PLAIN = 1 << 4,
    FLAG_QUIET = 1 << 5,
    FLAG_JSON = 1 << 6,
    FLAG_OUTPUT = 1 << 7,
    FLAG_EXPANDED = 1 << 8,
    FLAG_TRACE = 1 << 9,
    FLAG_DURATION = 1 << 10,
    FLAG_PERIOD = 1 << 11,
    FLAG_EACH = 1 << 12,
    FLAG_USE_FIT = 1 << 13,
    FLAG_CONTROL = 1 << 14,
    FLAG_PROGRESS = 1 << 15,
    FLAG_MPI = 1 << 16,
    FLAG_FORMAT = 1 << 17,
    FLAG_ENCODING = 1 << 18,
};

struct typed_option {
    const char *name, *value; // as for labwire_option
};

struct arguments {
    struct lw_options options;
    const char **settings;      // the options' own, with room for every argument
    struct typed_option *typed; // likewise: what set the options, in order
    size_t typed_count;
    const char *operand; // of a command that takes no graph
    const char *output, *control, *format, *encoding;
    double progress; // seconds; 0 for the usual
    bool quiet, json, expanded;
    unsigned given; // a bit for each flag
};

struct flag_row {
    enum flag flag;
    char letter; // of its short form, or 0
    const char *name;
    const char *value; // its name in the help, or NULL for a switch; "FILE" completes to files
    const char *help;

    // Without `take`, and unless it is an option of the library, the offset in `struct arguments`
    // of a switch's bool or a value's text.
    size_t offset;

    // Gives NULL, or what the flag takes if `value` is not that.
    const char *(*take)(struct arguments *arguments, const char *value);
};

enum {
    MOST_FLAGS = CHAR_BIT * sizeof(unsigned)
};

struct flag_list {
    struct flag_row items[MOST_FLAGS];
    size_t count;
};

// The flags whose bits are in `mask`, in the order of the help.
struct flag_list flags_in(unsigned mask);

// Stores the flag. Gives NULL, or what it takes if `value` is not that.
const char *flag_take(const struct flag_row *row, struct arguments *arguments, const char *value);
