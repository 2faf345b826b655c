// Common groups of terms that one loop computes in one pass, to the same bits.
#pragma once

#include "eval/loops.h"
#include "op/terms.h"

// If the term at `place` heads such a group, this gives it the group's arguments, and returns the
// loop. Otherwise NULL. Terms above it must be asked first, since they look at it as it was.
lw_loop *lw_take_shortcut(lw_terms terms, size_t place, enum lw_vectors vectors);
