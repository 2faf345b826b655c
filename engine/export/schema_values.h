// The schemas of single values. A text with a dollar may stand for any of them.
#pragma once

#include <jansson.h>

#include "node/type.h"

json_t *lw_schema_reference(const char *definition);

// A regular expression for any of the words as a whole, in any letter case.
json_t *lw_schema_words(const json_t *words, const char *or_else);

// Offers the words, and accepts them in any letter case. It takes over `words`.
json_t *lw_schema_choice(json_t *words);

// A map that has only the keys which lw_schema_add gives it. lw_schema_add takes over `value`.
json_t *lw_schema_map(void);
void lw_schema_add(json_t *map, const char *key, bool required, json_t *value);

// Adds the help that an editor shows.
json_t *lw_schema_describe(json_t *schema, const char *help);

json_t *lw_schema_of_text(void);
json_t *lw_schema_of_port(const struct lw_port *port);
void lw_schema_add_params(json_t *map, const struct lw_param *params);

// The definitions that the schemas above refer to.
json_t *lw_schema_value_definitions(void);
