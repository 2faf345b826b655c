// The node types as data, for the reference.
#pragma once

#include <jansson.h>

#include "node/type.h"

// {name, summary, ports, parameters}. A port or a parameter is {key, takes, required, help}, and
// perhaps `default`, `choices` and a record's `fields`. Those that most types share have `common`.
json_t *lw_describe_type(const struct lw_node_type *type);

// What may be written there, in a few words: "a whole number from 1".
struct lw_phrase lw_port_takes(const struct lw_port *port);
struct lw_phrase lw_param_takes(const struct lw_param *param);

// The words that the parameter takes, as the manual spells them; NULL if it takes no words.
json_t *lw_param_choices(const struct lw_param *param);

// The parameter's default, with the type that YAML would give it; NULL if there is none.
json_t *lw_param_default(const struct lw_param *param);

// The key that every node has for its caption.
extern const struct lw_param lw_doc_param;
