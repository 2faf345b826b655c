// What output.c and publish.c share.
#pragma once

#include "io/output.h"

// These word an error, of which `number` is the errno, and give false.
bool lw_output_fail(const struct lw_output *output, int number, struct lw_error *error);
bool lw_output_fail_to_create(const struct lw_output *output, int number, struct lw_error *error);
bool lw_output_fail_as_existing(const struct lw_output *output, struct lw_error *error);

// Keeps any run from appending to the old file until `old` is closed. False if one is doing so.
bool lw_output_lock_old(const struct lw_output *output, struct lw_file *old,
                        struct lw_error *error);
