// What the listener is told of a run, before it and after it.
#pragma once

#include "api/execution.h"

void lw_tell_cluster(const struct lw_options *options, const struct lw_cluster *cluster);

// The execution must have a run, and for the last two it must have ended.
void lw_tell_devices(const struct lw_execution *execution);
void lw_tell_split(const struct lw_execution *execution); // of one that has a team
void lw_tell_errors(const struct lw_execution *execution);
void lw_tell_summary(const struct lw_execution *execution);

extern const char lw_device_is_lost[];
