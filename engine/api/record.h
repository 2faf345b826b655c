// The batch record: what `labwire fit` found, and for which devices and controls it holds.
#pragma once

#include "api/run_object.h"

// The record as JSON text. The instance must have a plan with a device, and all its devices must be
// found.
const char *lw_record_text(const struct lw_open_graph *graph, struct lw_arena *arena,
                           const char *control, int64_t value);

// The next two need the guard of the instance's arena. Each adds a problem to the instance if the
// options' record does not hold for it. The first reads the record and compares the controls.
void lw_record_read(struct lw_open_graph *graph);
void lw_record_check_devices(struct lw_open_graph *graph);

// Whether a control's value is a whole number, however it is written.
bool lw_whole_number(const struct lw_yaml *value, int64_t *whole);
