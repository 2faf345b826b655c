// A test device and what is made on it. It keeps every object on record, so that misuse is reported
// when the device is closed and never becomes a crash or a leak.
#pragma once

#include "device/test/schedule.h"

// What the environment asks of a test device. Each device reads it when it is opened.
//
//   LABWIRE_TEST_SEED=n    the order in which queued work runs; 0, the default, runs it as late as
//                          the waits allow
//   LABWIRE_TEST_FAIL=n    fails the n-th call that can fail; opening is the first
//   LABWIRE_TEST_FAIL=n+   loses the device at that call, so that every later one fails too
//   LABWIRE_TEST_MEMORY=n  the device's memory in bytes, 4 GiB by default
//   LABWIRE_TEST_AMPLE=n   the bytes up to which iterations are grouped
struct test_settings {
    uint64_t seed;
    uint64_t failing_call; // 0 for none
    bool failure_lasts;
    uint64_t memory, ample_bytes;
};

bool test_settings_read(struct test_settings *settings, struct lw_error *error);

enum test_kind {
    TEST_MEMORY,
    TEST_QUEUE,
    TEST_EVENT,
    TEST_OP,
    TEST_RECORDING
};

struct test_object {
    enum test_kind kind;
    struct test_object *next;
    uint64_t queue;             // a queue's own number, or that of an op's or a recording's queue
    void *storage;              // of TEST_MEMORY
    size_t device_bytes;        // what the storage takes of the device's memory
    struct test_point recorded; // of TEST_EVENT
    bool is_clock;
    double time;           // of a clock
    struct cpu_work *work; // of TEST_OP
    bool submitted;
    struct test_command *commands; // of TEST_RECORDING
    size_t command_count;
};

struct test_device {
    struct test_settings settings;
    struct test_schedule schedule;
    struct test_object *objects;
    uint64_t calls, queues, memory_used;
    struct lw_phrase misuse; // the first, or empty
};

// NULL on failure.
struct test_object *test_object_create(struct test_device *device, enum test_kind kind,
                                       struct lw_error *error);

// The live object of that kind on this device. Any other handle is misuse, and gives NULL.
struct test_object *test_object_require(struct test_device *device, enum test_kind kind,
                                        const void *handle, struct lw_error *error);

// Notes the misuse, and fails with it.
bool test_misuse(struct test_device *device, enum test_kind kind, const char *what,
                 struct lw_error *error);

void test_object_destroy(struct test_device *device, enum test_kind kind, const void *handle);

// Destroys what the engine has leaked. False if there was a leak or any other misuse.
bool test_objects_close(struct test_device *device, struct lw_error *error);
