// All that differs between kernel languages. The rest of the generator writes plain C in terms of
// what the prelude defines.
#pragma once

#include "codegen/source.h"

void lw_source_add_prelude(struct lw_source_text *source);
