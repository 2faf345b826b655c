// A format's writer and an output file as a sink.
#pragma once

#include "io/formats/format.h"
#include "io/output.h"
#include "node/infer.h"

#define LW_EMPTY_INPUT_FORMAT \
    "its input is empty, and so does not replace '%s'; if that is meant, delete the file first"

struct lw_writing {
    const struct lw_writer *writer;
    struct lw_write_plan plan;
    struct lw_destination destination;
    struct lw_template paths;
    struct lw_count count;          // of the last axis of an item
    struct lw_partner *partner;     // if it appends to one file
    struct lw_leftovers *leftovers; // if it replaces a series of files
};

struct lw_numbered_path {
    char path[PATH_MAX];
    char name[PATH_MAX + 2];
};

// Points the destination at an iteration's file, whose names are kept in `numbered`.
bool lw_destination_aim(struct lw_destination *destination, const struct lw_template *paths,
                        int64_t iteration, struct lw_numbered_path *numbered,
                        struct lw_error *error);

// `writing` must outlive the sink.
struct lw_sink lw_writer_sink(const struct lw_writing *writing);

// Whether the plan's items can be added to the file, if there is one. It writes nothing.
// `unfinished` is given the bytes at the file's end that would be dropped first, and the
// writing's partner what unfinished runs have added.
bool lw_writer_can_append(struct lw_arena *arena, const struct lw_writing *writing,
                          int64_t *unfinished, struct lw_error *error);
