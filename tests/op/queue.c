#include "device/relay.h"
#include "op/trial.h"

enum {
    ROUNDS = 50
};

START_TEST(event_orders_two_queues)
{
    struct relay relay;
    must(relay_open(&relay, device_under_test));
    for (int sent = 0, received = -1; sent < ROUNDS; sent++) {
        must(relay_send(&relay, sent) && relay_await(&relay) && relay_fetch(&relay));
        must(relay_receive(&relay, &received));
        ck_assert_int_eq(received, sent);
    }
    must(relay_close(&relay));
}

START_TEST(polled_event_stands_for_its_work)
{
    struct relay relay;
    must(relay_open(&relay, device_under_test));
    for (int sent = 0, received = -1; sent < ROUNDS; sent++) {
        must(relay_send(&relay, sent) && relay_poll(&relay) && relay_fetch(&relay));
        must(relay_receive(&relay, &received));
        ck_assert_int_eq(received, sent);
    }
    must(relay_close(&relay));
}

START_TEST(event_that_was_never_recorded_holds_nothing_up)
{
    struct relay relay;
    must(relay_open(&relay, device_under_test));
    bool done = false;
    must(lw_event_poll(relay.device, relay.arrived, &done, &last_error));
    ck_assert(done);
    must(relay_await(&relay));
    must(relay_close(&relay));
}

void add_queue_tests(TCase *tests)
{
    tcase_add_test(tests, event_orders_two_queues);
    tcase_add_test(tests, polled_event_stands_for_its_work);
    tcase_add_test(tests, event_that_was_never_recorded_holds_nothing_up);
}
