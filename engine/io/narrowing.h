// Stores values through a sink, and fails where their conversion would destroy them.
#pragma once

#include "io/sink.h"

// `sink` takes the items as `writing` stores them.
void lw_build_storing(struct lw_builder *builder, const struct lw_sink *sink,
                      const struct lw_writing *writing, struct lw_operand values);
