// Reads the report of a run onto a sheet.
#pragma once

#include "export/diagram/sheet.h"

// Sets `*stranger` to the id of a node that the report does not know, or to NULL.
bool lw_sheet_read_report(struct lw_sheet *sheet, const char *path, const char **stranger,
                          struct lw_error *error);

// "12 runs, 1 skipped" or "12 iterations, 3.4 ms".
struct lw_phrase lw_outcome_phrase(const struct lw_node_outcome *outcome);
