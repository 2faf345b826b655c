// A number on its way through a device: up on one queue and down on another. Tests take the steps
// in right and wrong orders.
#pragma once

#include "device/fixture.h"

struct relay {
    struct lw_live live;
    struct lw_device *device;
    struct lw_queue *up, *down;
    struct lw_event *arrived;
    struct lw_memory sent, stored, received;
    struct lw_prepared *to_device, *to_host;
};

// Each gives false, with last_error, at the first call that fails.
bool relay_open(struct relay *relay, const char *spec);
bool relay_send(struct relay *relay, int number); // and records `arrived`
bool relay_await(struct relay *relay);            // holds `down` up until `arrived`
bool relay_fetch(struct relay *relay);
bool relay_poll(struct relay *relay); // until `arrived`

// Drains `down`.
bool relay_receive(struct relay *relay, int *number);

// Drains and destroys whatever was made, and checks the counts. False if any call failed.
bool relay_close(struct relay *relay);
