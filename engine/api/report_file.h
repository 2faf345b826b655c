// The file of a run's report, which never passes for that of another run, and always parses.
#pragma once

#include <jansson.h>

#include "api/options.h"
#include "base/error.h"

// Whether the report's path holds an earlier report, and so is sure to be no data file.
bool lw_report_file_is_old(const struct lw_options *options);

// Marks the run as unfinished in the file, until lw_report_file_write.
void lw_report_file_begin(const struct lw_options *options);

// Replaces an earlier run's report by the error that kept this run from starting.
void lw_report_file_refuse(const struct lw_options *options, const char *reason);

// A NULL `report` counts as memory that ran out. After a failure the file is gone, or holds only an
// error, which is `cause` unless that is NULL.
bool lw_report_file_write(const struct lw_options *options, const json_t *report, json_t *cause,
                          struct lw_error *error);
