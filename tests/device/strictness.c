// The test back end shows the faults that it is there to show.
#include <stdlib.h>

#include "device/cases.h"
#include "device/relay.h"

enum {
    SEEDS = 64,
    NUMBER = 42,
    POISONED = -1,
    RELAY_CALLS = 18, // that can fail, from opening to closing
};

static void set_number(const char *name, int number, const char *suffix)
{
    setenv(name, lw_arena_format(test_arena, "%d%s", number, suffix), 1);
}

// What arrives if both copies are queued and the host then polls the first.
static int relayed(int seed, bool wait)
{
    set_number("LABWIRE_TEST_SEED", seed, "");
    struct relay relay;
    int number = 0;
    must(relay_open(&relay, "test") && relay_send(&relay, NUMBER));
    must((!wait || relay_await(&relay)) && relay_fetch(&relay) && relay_poll(&relay));
    must(relay_receive(&relay, &number) && relay_close(&relay));
    return number;
}

START_TEST(missing_wait_gives_poison_by_default)
{
    struct relay relay;
    int number = 0;
    must(relay_open(&relay, "test") && relay_send(&relay, NUMBER) && relay_fetch(&relay));
    ck_assert_ptr_null(relay.stored.host);
    must(relay_receive(&relay, &number) && relay_close(&relay));
    ck_assert_int_eq(number, POISONED);
}

START_TEST(seed_decides_a_race_and_a_wait_ends_it)
{
    int lost = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        ck_assert_int_eq(relayed(seed, true), NUMBER);
        int raced = relayed(seed, false);
        ck_assert_int_eq(relayed(seed, false), raced);
        lost += raced == POISONED;
    }
    ck_assert_int_gt(lost, 0);
    ck_assert_int_lt(lost, SEEDS);
}

START_TEST(host_memory_is_read_late)
{
    struct relay relay;
    int number = 0;
    must(relay_open(&relay, "test") && relay_send(&relay, NUMBER));
    *(int *)relay.sent.host = NUMBER + 1;
    must(relay_await(&relay) && relay_fetch(&relay));
    must(relay_receive(&relay, &number) && relay_close(&relay));
    ck_assert_int_eq(number, NUMBER + 1);
}

START_TEST(every_poll_makes_progress)
{
    struct relay relay;
    must(relay_open(&relay, "test"));
    int queued = 100;
    for (int i = 0; i < queued; i++)
        must(relay_send(&relay, NUMBER));
    int polls = 0;
    for (bool done = false; !done && polls <= queued; polls++)
        must(lw_event_poll(relay.device, relay.arrived, &done, &last_error));
    ck_assert_int_gt(polls, 1);
    ck_assert_int_le(polls, queued);
    must(relay_close(&relay));
}

START_TEST(each_call_fails_on_request)
{
    bool lasting = _i;
    for (int call = 1; call <= RELAY_CALLS + 1; call++) {
        set_number("LABWIRE_TEST_FAIL", call, lasting ? "+" : "");
        struct relay relay;
        int number = 0;
        bool ran = relay_open(&relay, "test") && relay_send(&relay, NUMBER) &&
                   relay_await(&relay) && relay_fetch(&relay) && relay_poll(&relay) &&
                   relay_receive(&relay, &number);
        bool closed = relay_close(&relay);
        ck_assert_int_eq(ran && closed, call > RELAY_CALLS);
        if (!ran && call > 1)
            ck_assert_int_eq(closed, !lasting);
        if (call <= RELAY_CALLS) {
            assert_contains(last_error.message,
                            lw_arena_format(test_arena, "on request at call %d", call));
            ck_assert_int_eq(last_error.device_lost, lasting);
        }
    }
}

START_TEST(memory_runs_out_at_the_cap)
{
    setenv("LABWIRE_TEST_MEMORY", "100", 1);
    struct fixture fixture;
    fixture_open(&fixture, "test:1", 0);
    ck_assert_uint_eq(fixture.choice.info.memory, 100);
    struct lw_memory all = fixture_alloc(&fixture, LW_MEMORY_DEVICE, 100);
    struct lw_memory more;
    must_fail(lw_memory_alloc(fixture.device, LW_MEMORY_MANAGED, 1, &more, &last_error),
              "the device has 100 B");
    ck_assert_int_eq(last_error.code, LW_CODE_OUT_OF_MEMORY);
    lw_memory_free(fixture.device, &all);
    more = fixture_alloc(&fixture, LW_MEMORY_MANAGED, 100);
    lw_memory_free(fixture.device, &more);
    fixture_close(&fixture);
}

START_TEST(mistyped_setting_is_named)
{
    static const char *const values[] = {"soon", "-1", "+", "3++", "99999999999999999999"};
    for (size_t i = 0; i < LW_COUNT(values); i++) {
        setenv("LABWIRE_TEST_FAIL", values[i], 1);
        struct lw_device_choice choice;
        must_fail(choose_device("test", &choice), "LABWIRE_TEST_FAIL is '");
    }
}

static struct relay *busy_relay(void)
{
    struct relay *relay = LW_NEW(test_arena, struct relay);
    must(relay_open(relay, "test") && relay_send(relay, NUMBER));
    return relay;
}

START_TEST(freeing_under_queued_work_is_misuse)
{
    struct relay *relay = busy_relay();
    lw_memory_free(relay->device, _i ? &relay->sent : &relay->stored);
    must_fail(relay_close(relay), "misuse of the test device: memory was destroyed while");
}

START_TEST(unpreparing_under_queued_work_is_misuse)
{
    struct relay *relay = busy_relay();
    lw_op_unprepare(relay->device, relay->to_device);
    relay->to_device = NULL;
    must_fail(relay_close(relay), "misuse of the test device: a prepared op was destroyed while");
}

START_TEST(destroying_a_busy_queue_is_misuse)
{
    struct relay *relay = busy_relay();
    lw_queue_destroy(relay->device, relay->up);
    relay->up = NULL;
    must_fail(relay_close(relay), "misuse of the test device: a queue was destroyed");
}

START_TEST(closing_over_a_live_object_is_misuse)
{
    struct relay *relay = busy_relay();
    relay->arrived = NULL;
    must_fail(relay_close(relay), "misuse of the test device: an event was still there");
}

START_TEST(memory_of_another_device_is_misuse)
{
    struct relay *relay = busy_relay();
    struct relay other;
    must(relay_open(&other, "test:1"));
    struct lw_bindings bindings = {
        .outputs = {&other.stored}, .inputs = {&relay->sent}, .iterations = 1};
    must_fail(lw_op_submit(relay->device, relay->to_device, &bindings, &last_error),
              "on another device");
    must(relay_close(&other));
    must_fail(relay_close(relay), "misuse");
}

void add_strictness_tests(TCase *tests)
{
    tcase_add_test(tests, missing_wait_gives_poison_by_default);
    tcase_add_test(tests, seed_decides_a_race_and_a_wait_ends_it);
    tcase_add_test(tests, host_memory_is_read_late);
    tcase_add_test(tests, every_poll_makes_progress);
    tcase_add_loop_test(tests, each_call_fails_on_request, 0, 2);
    tcase_add_test(tests, memory_runs_out_at_the_cap);
    tcase_add_test(tests, mistyped_setting_is_named);
    tcase_add_loop_test(tests, freeing_under_queued_work_is_misuse, 0, 2);
    tcase_add_test(tests, unpreparing_under_queued_work_is_misuse);
    tcase_add_test(tests, destroying_a_busy_queue_is_misuse);
    tcase_add_test(tests, closing_over_a_live_object_is_misuse);
    tcase_add_test(tests, memory_of_another_device_is_misuse);
}
