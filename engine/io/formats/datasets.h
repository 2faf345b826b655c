// The choice among a file's datasets, whose names are paths such as "/run/volts".
#pragma once

#include "io/formats/format.h"

// As messages show it, in valid UTF-8.
const char *lw_dataset_shown(struct lw_arena *arena, const struct lw_part *part);

// NULL unless there is just one.
const char *lw_dataset_only(struct lw_arena *arena, const struct lw_contents *contents,
                            const char *file_name, struct lw_error *error);

// What to set in place of a name that is none of them.
const char *lw_dataset_suggestion(struct lw_arena *arena, const struct lw_contents *contents,
                                  const char *typed);
