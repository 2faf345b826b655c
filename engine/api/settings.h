// The values that a caller gives to a graph's controls.
#pragma once

#include "api/instance.h"
#include "graph/controls.h"

// Whether this NAME=VALUE, or any setting of the options, is for that control.
bool lw_setting_is(const char *setting, const char *control);
bool lw_options_set(const struct lw_options *options, const char *control);

// These two need the front's guard. The settings are the options', the front's and the record's.
struct lw_strings lw_front_settings(struct lw_front *front);
struct lw_controls lw_front_controls(struct lw_front *front, struct lw_diagnostics *diagnostics);

bool lw_whole_number(const struct lw_yaml *value, int64_t *whole);
