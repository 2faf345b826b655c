// A map's expression as kernel source.
#pragma once

#include "codegen/needs.h"
#include "codegen/source.h"

// Defines the function `element`, which gives the expression's value. Its parameters are the
// iteration and then, where they are needed: for each input its value and its address, and for
// each axis the index.
void lw_source_add_element(struct lw_source_text *source, const struct lw_op *map,
                           const struct lw_needs *needs);
