// Drives graphs through the public interface, on DEVICE. Block number n holds n + i at index i.
#pragma once

#include <labwire/labwire.h>

#include "support/suite.h"

enum {
    COUNT = 8,
    PATIENCE = 100000, // milliseconds
};

#define INPUT "x: {type: Input, dtype: f32, shape: [2, 4]}\n"
#define DOUBLED INPUT "f: {type: Formula, in: x, expr: 2 * x}\ny: {type: Output, in: f}\n"

#define expect(status, call) ck_assert_msg((call) == (status), "%s: not " #status, #call)
#define ok(call) expect(LABWIRE_OK, call)

// `nodes` has one on each line, not indented.
labwire_graph open_nodes(const char *nodes);
labwire_graph start_nodes(const char *nodes);

// To the Input 'x'.
int32_t push_numbered(labwire_graph graph, int number, int32_t timeout);

// The next block of `node` must come from this iteration, and hold offset + factor * i.
void pull_line(labwire_graph graph, const char *node, int iteration, float offset, float factor);

void assert_ended(labwire_graph graph, const char *node);

// Waits for the run, which must end so and leave nothing behind.
void assert_outcome(labwire_graph graph, int32_t outcome);

// These are in test_arena.
const char *text_of(int32_t (*give)(labwire_graph, char *, int32_t, int32_t *),
                    labwire_graph graph);
const char *cluster_of(labwire_graph graph); // "STATUS CODE: SOURCE"
