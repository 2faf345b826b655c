// A map's expression as kernel source.
#pragma once

#include "codegen/source.h"
#include "op/op.h"

// Defines the function `element`, from one value of each input to one of the output.
void lw_source_add_element(struct lw_source_text *source, const struct lw_op *map);
