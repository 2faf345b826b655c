// One open device with a queue, for tests. Any failure here fails the test.
#pragma once

#include "device/device.h"
#include "support/suite.h"

#define SHAPE(...) \
    (&(struct lw_shape){sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), {__VA_ARGS__}})

struct fixture {
    struct lw_device_choice choice;
    struct lw_live live;
    struct lw_device *device;
    struct lw_queue *queue;
};

// The error of the last call that was given it.
extern struct lw_error last_error;

#define must(call) ck_assert_msg(call, "%s failed: %s", #call, last_error.message)
#define must_fail(call, part)                      \
    do {                                           \
        ck_assert(!(call));                        \
        assert_contains(last_error.message, part); \
    } while (0)

// Leaves a failure in last_error.
bool choose_device(const char *spec, struct lw_device_choice *choice);

// For add_tests.
void skip_without_device(const char *spec);

void fixture_open(struct fixture *fixture, const char *spec, size_t memory_limit);

// Also checks that nothing is left.
void fixture_close(struct fixture *fixture);

struct lw_memory fixture_alloc(struct fixture *fixture, enum lw_memory_kind kind, size_t bytes);

// A copy of so many bytes, in test_arena.
struct lw_op *copy_op(enum lw_copy direction, size_t bytes);

// Prepares an op, runs it once to its end and forgets it.
void fixture_run(struct fixture *fixture, const struct lw_op *op, struct lw_bindings bindings);

// Both move the whole of the memory, wherever it is. What is read is in test_arena.
void fixture_write(struct fixture *fixture, const struct lw_memory *memory, const void *bytes);
void *fixture_read(struct fixture *fixture, const struct lw_memory *memory);
