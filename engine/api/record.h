// The batch record: what `labwire fit` found, and for which devices and controls it holds.
#pragma once

#include "api/instance.h"

// All of these allocate in the front's arena, and need its guard.

// As JSON text. Every device of the plan must have been found, and it must have one.
const char *lw_record_text(struct lw_front *front, const struct lw_plan *plan, const char *control,
                           int64_t value);

// Reads the record of the options into the front, and gives its NAME=VALUE. NULL, with a problem,
// if it is no record.
const char *lw_record_read(struct lw_front *front);

// These add a problem if the record that was read does not hold for this run.
void lw_record_check_controls(struct lw_front *front);
void lw_record_check_devices(struct lw_front *front, const struct lw_plan *plan);
