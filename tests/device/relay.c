#include "device/relay.h"

bool relay_open(struct relay *relay, const char *spec)
{
    *relay = (struct relay){0};
    struct lw_device_choice choice;
    struct lw_error *error = &last_error;
    if (!choose_device(spec, &choice) ||
        !lw_device_open(NULL, &choice, 0, &relay->live, &relay->device, error))
        return false;
    struct lw_device *device = relay->device;
    size_t bytes = sizeof(int);
    return lw_queue_create(device, &relay->up, error) &&
           lw_queue_create(device, &relay->down, error) &&
           lw_event_create(device, &relay->arrived, error) &&
           lw_memory_alloc(device, LW_MEMORY_PINNED, bytes, &relay->sent, error) &&
           lw_memory_alloc(device, LW_MEMORY_DEVICE, bytes, &relay->stored, error) &&
           lw_memory_alloc(device, LW_MEMORY_PINNED, bytes, &relay->received, error) &&
           lw_op_prepare(device, copy_op(LW_COPY_TO_DEVICE, bytes), relay->up, &relay->to_device,
                         error) &&
           lw_op_prepare(device, copy_op(LW_COPY_TO_HOST, bytes), relay->down, &relay->to_host,
                         error);
}

bool relay_send(struct relay *relay, int number)
{
    *(int *)relay->sent.host = number;
    struct lw_bindings bindings = {
        .outputs = {&relay->stored}, .inputs = {&relay->sent}, .iterations = 1};
    return lw_op_submit(relay->device, relay->to_device, &bindings, &last_error) &&
           lw_event_record(relay->device, relay->arrived, relay->up, &last_error);
}

bool relay_await(struct relay *relay)
{
    return lw_queue_wait(relay->device, relay->down, relay->arrived, &last_error);
}

bool relay_fetch(struct relay *relay)
{
    struct lw_bindings bindings = {
        .outputs = {&relay->received}, .inputs = {&relay->stored}, .iterations = 1};
    return lw_op_submit(relay->device, relay->to_host, &bindings, &last_error);
}

bool relay_poll(struct relay *relay)
{
    for (bool done = false; !done;)
        if (!lw_event_poll(relay->device, relay->arrived, &done, &last_error))
            return false;
    return true;
}

bool relay_receive(struct relay *relay, int *number)
{
    if (!lw_queue_drain(relay->device, relay->down, &last_error))
        return false;
    *number = *(const int *)relay->received.host;
    return true;
}

bool relay_close(struct relay *relay)
{
    struct lw_device *device = relay->device;
    bool fine = !relay->up || lw_queue_drain(device, relay->up, &last_error);
    fine &= !relay->down || lw_queue_drain(device, relay->down, &last_error);
    lw_op_unprepare(device, relay->to_host);
    lw_op_unprepare(device, relay->to_device);
    lw_memory_free(device, &relay->received);
    lw_memory_free(device, &relay->stored);
    lw_memory_free(device, &relay->sent);
    lw_event_destroy(device, relay->arrived);
    lw_queue_destroy(device, relay->down);
    lw_queue_destroy(device, relay->up);
    fine &= lw_device_close(device, &last_error);
    ck_assert_uint_eq(relay->live.buffers + relay->live.libraries + relay->live.devices, 0);
    return fine;
}
