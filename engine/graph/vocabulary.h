// The valid names for some place in a graph, and the answer to a name that is not among them.
#pragma once

#include "graph/document.h"

typedef LW_LIST(const char *) lw_vocabulary;

// Returns the name of which `typed` is a typo or a synonym, and makes it the latest diagnostic's
// fix. If there is none, the fix lists the names, unless they are too many. `except` is one of the
// vocabulary's own pointers, or NULL.
const char *lw_suggest(struct lw_diagnostics *diagnostics, const char *typed,
                       const lw_vocabulary *names, const char *except);

// "no inputs", "the input 'x'" or "the inputs 'x', 'y'".
struct lw_phrase lw_names_phrase(const lw_vocabulary *names, const char *noun);

// Whether there is a hint for the word, which is then the latest diagnostic's fix. Takes NULL.
bool lw_hint(struct lw_diagnostics *diagnostics, const char *typed, const struct lw_hint *hints);

// A map's values, arranged by the keys that it may have.
struct lw_keys {
    lw_vocabulary names;
    const struct lw_yaml **values; // for each name, or NULL
    bool sound;                    // whether every key was spelt right
};

struct lw_key_rules {
    lw_vocabulary names, required;
    const struct lw_hint *hints; // may be NULL
};

void lw_allow_key(struct lw_arena *arena, struct lw_key_rules *rules, const char *key,
                  bool required);

// Reports unknown keys as those of `subject`. A typo of a missing key stands for that key.
struct lw_keys lw_match_keys(struct lw_diagnostics *diagnostics, const char *subject,
                             const struct lw_yaml *map, const struct lw_key_rules *rules);

// NULL if the map leaves the key out, or may not have it.
const struct lw_yaml *lw_key_value(const struct lw_keys *keys, const char *key);

// Whether the value is of that kind. If not, says that `subject` must be `what`.
bool lw_expect(struct lw_diagnostics *diagnostics, const struct lw_yaml *value,
               enum lw_yaml_kind kind, const char *subject, const char *what);

// Says that `subject` must be `what` and not this value, unless that is invalid. Returns false.
bool lw_refuse(struct lw_diagnostics *diagnostics, const struct lw_yaml *value, const char *subject,
               const char *what);

// If the value came from a control, adds a note to the latest error at the place where it is set.
// Errors about that value with the same `wanted` are then reported as one.
void lw_blame_control(struct lw_diagnostics *diagnostics, const struct lw_yaml *value,
                      const char *wanted);

// As lw_refuse where a number is wanted, with a fix for the usual mistakes.
bool lw_refuse_number(struct lw_diagnostics *diagnostics, const struct lw_yaml *value,
                      const char *subject, const char *what);

// Says that `subject` needs the key, whose `help` may be NULL. Returns false.
bool lw_report_missing(struct lw_diagnostics *diagnostics, struct lw_position at,
                       const char *subject, const char *key, const char *help);

// A vocabulary of a constant array, which must not be pushed to.
#define LW_VOCABULARY(array) \
    (&(const lw_vocabulary){.items = (const char **)(array), .count = LW_COUNT(array)})
