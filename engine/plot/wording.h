// Fitting text into a picture. Widths are estimates, so that no layout depends on the fonts at
// hand.
#pragma once

#include "base/arena.h"

// Any bytes as printable UTF-8 on one line. The functions below take only such text.
const char *lw_wording_clean(struct lw_arena *arena, const char *bytes);

double lw_wording_width(const char *text, double size);

// Ends in an ellipsis if it is too wide.
const char *lw_wording_cut(struct lw_arena *arena, const char *text, double size, double width);

// The same with the ellipsis in the middle, since names often differ only in their ends.
const char *lw_wording_abridge(struct lw_arena *arena, const char *text, double size, double width);

// Takes the words that fit off the front of `*text`.
const char *lw_wording_take_line(struct lw_arena *arena, const char **text, double size,
                                 double width);
