// A loop redraws its picture under the final name, where a viewer watches it. Meanwhile the
// picture that was there has a second name, NAME.previous.EXT, and so can be put back.
#pragma once

#include <limits.h>

#include "base/error.h"

// Zeroed is not taken.
struct lw_backup {
    bool is_taken;
    char path[PATH_MAX]; // empty if there was no picture
};

// Does nothing if it is taken.
bool lw_backup_take(struct lw_backup *backup, const char *picture, struct lw_error *error);

// Both do nothing unless it is taken, and leave it not taken.
void lw_backup_restore(struct lw_backup *backup, const char *picture);
void lw_backup_discard(struct lw_backup *backup);
