// Clocks and recordings, called straight through a back end's table.
#include <stdlib.h>
#include <unistd.h>

#include "op/cpu/cases.h"

// An op that adds the iteration's number to one i64 in place.
struct counter {
    const struct lw_backend *table;
    void *device, *queue, *other_queue;
    struct lw_memory total;
    struct lw_op op;
    struct lw_submission calls[2];
};

static struct counter *open_counter(const char *spec)
{
    struct lw_device_choice choice;
    must(choose_device(spec, &choice));
    const struct lw_backend *table = choice.backend;
    struct counter *counter = LW_NEW(test_arena, struct counter);
    counter->table = table;
    counter->total = (struct lw_memory){.bytes = sizeof(int64_t), .kind = LW_MEMORY_MANAGED};
    counter->op = (struct lw_op){.kind = LW_OP_MAP,
                                 .output = lw_view_dense(LW_I64, SHAPE(1)),
                                 .inputs = &counter->op.output,
                                 .input_count = 1,
                                 .iterations = 1,
                                 .in_place = true,
                                 .map = lw_expr_binary(test_arena, LW_EXPR_ADD,
                                                       lw_expr_input(test_arena, 0, LW_I64),
                                                       lw_expr_iteration(test_arena))};
    void *prepared = NULL;
    size_t scratch_bytes = 0;
    must(table->open(0, &counter->device, &last_error));
    must(table->queue_create(counter->device, &counter->queue, &last_error));
    must(table->queue_create(counter->device, &counter->other_queue, &last_error));
    must(table->alloc(counter->device, &counter->total, &last_error));
    must(table->prepare(counter->device, &counter->op, counter->queue, &prepared, &scratch_bytes,
                        &last_error));
    *(int64_t *)counter->total.host = 0;
    for (int i = 0; i < 2; i++)
        counter->calls[i] = (struct lw_submission){prepared,
                                                   {.outputs = {&counter->total},
                                                    .inputs = {&counter->total},
                                                    .first_iteration = i ? 10 : 1,
                                                    .iterations = 1}};
    return counter;
}

static int64_t drained_total(const struct counter *counter)
{
    must(counter->table->queue_drain(counter->device, counter->queue, &last_error));
    return *(const int64_t *)counter->total.host;
}

static bool close_counter(struct counter *counter)
{
    const struct lw_backend *table = counter->table;
    drained_total(counter);
    table->unprepare(counter->device, counter->calls->prepared);
    table->free(counter->device, &counter->total);
    table->queue_destroy(counter->device, counter->queue);
    table->queue_destroy(counter->device, counter->other_queue);
    return table->close(counter->device, &last_error);
}

static void submit_first(const struct counter *counter)
{
    must(counter->table->submit(counter->device, counter->calls->prepared,
                                &counter->calls->bindings, &last_error));
}

static bool record(const struct counter *counter, void *queue, void **recording)
{
    return counter->table->record(counter->device, queue, counter->calls, 2, recording,
                                  &last_error);
}

static bool replay(const struct counter *counter, void *queue, void *recording)
{
    return counter->table->replay(counter->device, queue, recording, &last_error);
}

static void *recorded_clock(const struct counter *counter)
{
    void *clock = NULL;
    must(counter->table->clock_create(counter->device, &clock, &last_error));
    must(counter->table->event_record(counter->device, clock, counter->queue, &last_error));
    return clock;
}

START_TEST(clocks_tell_the_time_between_them)
{
    struct counter *counter = open_counter(_i ? "test" : "cpu");
    void *clocks[2];
    for (int i = 0; i < 2; i++) {
        usleep(2000);
        clocks[i] = recorded_clock(counter);
        drained_total(counter);
    }
    for (int i = 0; i < 2; i++) {
        double seconds = 0;
        must(counter->table->clock_interval(counter->device, clocks[i], clocks[!i], &seconds,
                                            &last_error));
        ck_assert_double_ge(i ? -seconds : seconds, 0.002);
    }
    for (int i = 0; i < 2; i++)
        counter->table->event_destroy(counter->device, clocks[i]);
    must(close_counter(counter));
}

START_TEST(reading_a_clock_too_soon_is_misuse)
{
    struct counter *counter = open_counter("test");
    void *clock = recorded_clock(counter);
    double seconds = 0;
    must_fail(counter->table->clock_interval(counter->device, clock, clock, &seconds, &last_error),
              "before it was done");
    must_fail(close_counter(counter), "misuse");
}

// Five calls open the counter and one submits; then come the recording and its first replay.
START_TEST(replay_runs_what_recording_did_not)
{
    setenv("LABWIRE_TEST_FAIL", _i ? "8" : "7", 1);
    struct counter *counter = open_counter("test");
    submit_first(counter);
    void *recording = NULL;
    if (!_i)
        must_fail(record(counter, counter->queue, &recording), "cannot record calls");
    must(record(counter, counter->queue, &recording));
    if (_i)
        must_fail(replay(counter, counter->queue, recording), "cannot replay calls");
    ck_assert_int_eq(drained_total(counter), 1);
    for (int i = 0; i < 2; i++)
        must(replay(counter, counter->queue, recording));
    ck_assert_int_eq(drained_total(counter), 23);
    counter->table->discard(counter->device, recording);
    must(close_counter(counter));
}

START_TEST(recording_a_new_op_or_on_another_queue_is_misuse)
{
    struct counter *counter = open_counter("test");
    if (_i)
        submit_first(counter);
    void *recording = NULL;
    must_fail(record(counter, _i ? counter->other_queue : counter->queue, &recording),
              _i ? "for another queue" : "before it was first submitted");
    must_fail(close_counter(counter), "misuse");
}

START_TEST(a_recording_is_held_to_its_queue_and_its_lifetime)
{
    static const char *const complaints[] = {"replayed on another queue",
                                             "destroyed while queued work needed it",
                                             "destroyed before a recording"};
    struct counter *counter = open_counter("test");
    submit_first(counter);
    void *recording = NULL;
    must(record(counter, counter->queue, &recording));
    ck_assert_int_eq(replay(counter, _i ? counter->queue : counter->other_queue, recording),
                     _i > 0);
    if (_i < 2)
        counter->table->discard(counter->device, recording);
    must_fail(close_counter(counter), complaints[_i]);
}

void add_table_tests(TCase *tests)
{
    tcase_add_loop_test(tests, clocks_tell_the_time_between_them, 0, 2);
    tcase_add_test(tests, reading_a_clock_too_soon_is_misuse);
    tcase_add_loop_test(tests, replay_runs_what_recording_did_not, 0, 2);
    tcase_add_loop_test(tests, recording_a_new_op_or_on_another_queue_is_misuse, 0, 2);
    tcase_add_loop_test(tests, a_recording_is_held_to_its_queue_and_its_lifetime, 0, 3);
}
