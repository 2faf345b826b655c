// Runs a graph again and again on the test back end, and holds each run to a good one.
#pragma once

#include "labwire/labwire.h"
#include "mishaps.h"

enum {
    FRAMES = 48, // in x.bin, each of 4 by 4 c64
    FRAME_BYTES = 4 * 4 * 8,
    MOST_OUTPUTS = 2,
};

// Its loop stands between the acquisition and the release of `gpu`, `plan` and `memory`.
struct subject {
    const char *loop;  // the nodes besides `read`, as the inside of a YAML flow map
    const char *after; // likewise those after the loop, or NULL
    const char *read;  // the keys of the Read of x.bin; NULL for a frame at a time
    int block_bytes;   // that such a Read gives, if it is to be grouped as a frame would be
    const char *library;
    struct {
        const char *path;
        int items;
    } outputs[MOST_OUTPUTS];
    bool appends;
    bool is_total;       // its one output, whose partial file holds the total so far
    const char *planned; // words that `explain` must have if it is grouped, or NULL
    const char *call;    // words that the failure of some device call must have, or NULL
};

enum pace {
    PACE_PLAIN,
    PACE_SINGLE, // overlapped, but not grouped
    PACE_GROUPED,
    PACE_COUNT
};

struct trial;

struct verdict {
    enum labwire_status status;
    bool was_reached; // whether the mishap's call was made
    int code;
    const char *source;
};

labwire_graph open_on_test_device(const char *path);
enum labwire_status run_and_close(labwire_graph graph);

// Makes the good run.
struct trial *trial_prepare(const struct subject *subject, enum pace pace);

// Puts the old outputs back and runs. Whatever the outcome, all must be released in order, and each
// output must be complete, or untouched beside a partial one that the good run's starts with.
struct verdict trial_run(const struct trial *trial, enum mishap mishap, int call);
