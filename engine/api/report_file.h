// The file of a run's report, which never passes for that of another run, and always parses.
#pragma once

#include <jansson.h>

#include "api/options.h"
#include "base/error.h"

// Whether the options have a report that would replace an earlier one, and so is sure to be no data
// file.
bool lw_report_file_is_old(const struct lw_options *options);

// Has the file say that the run is unfinished, until lw_report_file_write.
void lw_report_file_begin(const struct lw_options *options);

// Gives an earlier run's report the error of a run that could not even be asked for.
void lw_report_file_refuse(const struct lw_options *options, const char *reason);

// A null `report` fails as memory that ran out. After a failure the file has only an error, which
// is `cause` unless that is NULL, or else it is gone.
bool lw_report_file_write(const struct lw_options *options, const json_t *report, json_t *cause,
                          struct lw_error *error);
