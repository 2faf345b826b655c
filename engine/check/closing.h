// Which values a closing pass may need from the last iteration, and so must be kept.
#pragma once

#include "check/check.h"

struct lw_closing;

const struct lw_closing *lw_closing_find(const struct lw_checked *checked);

// Whether a short window may reach the node by another way than this wire.
bool lw_closing_needs(const struct lw_closing *closing, struct lw_node *node,
                      const struct lw_wire *wire);
