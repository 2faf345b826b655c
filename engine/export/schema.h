// The JSON Schema of a graph file, from which editors complete keys and show their help.
#pragma once

#include <jansson.h>

#include "node/type.h"

// The schema accepts every valid graph, however a YAML reader types its scalars, and refuses
// unknown keys.
json_t *lw_schema(const struct lw_registry *registry);
