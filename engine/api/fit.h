// `labwire fit`, which searches with trials of the graph, each an instance with one value of the
// control; and the batch record, which says what it found and for which devices and controls.
#pragma once

#include "api/run_object.h"

// Finds the largest value of the control with which the graph fits its devices, and answers with
// the batch record. A stop request ends the search. Call under the guard of the graph's
// diagnostics.
enum labwire_status lw_fit(struct lw_run_object *graph, const void *control);

// The record as JSON text. The instance's plan must have a device, and have found all its devices.
const char *lw_record_text(const struct lw_run_object *graph, struct lw_arena *arena,
                           const char *control, int64_t value);

// The next two need the guard of the instance's arena. Each adds a problem to the instance if the
// options' record does not hold for it. The first reads the record and compares the controls.
void lw_record_read(struct lw_run_object *graph);
void lw_record_check_devices(struct lw_run_object *graph);

// Whether a control's value is a whole number, however it is written.
bool lw_whole_number(const struct lw_yaml *value, int64_t *whole);
