// The flags of all subcommands. A new one is a bit here and a row in flags.c. Unless flag_take
// names it, it sets the library's option of the same name.
#pragma once

#include <limits.h>

#include "text.h"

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
    const struct command *command;
    const char *graph;            // its path, or NULL
    const char *subject;          // of a query: an operand that is no graph, or a flag's value
    struct typed_option *options; // in order, with room for every argument
    size_t option_count;
    unsigned given; // a bit for each flag

    // The values that the command itself needs.
    const char *report;        // or NULL
    double duration, progress; // seconds; 0 unless given
};

struct flag_row {
    enum flag flag; // 0 ends a list
    char letter;    // of its short form, or 0
    const char *name;
    const char *value; // its name in the help, or NULL for a switch; "FILE" completes to files
    const char *help;
};

enum {
    MOST_FLAGS = CHAR_BIT * sizeof(unsigned)
};

struct flag_list {
    struct flag_row rows[MOST_FLAGS + 1];
};

// The flags whose bits are in `mask`, in the order of the help.
struct flag_list flags_in(unsigned mask);

// Stores the flag. Returns an empty phrase or, if `value` is refused, what the flag takes.
struct phrase flag_take(const struct flag_row *row, struct arguments *arguments, const char *value);
