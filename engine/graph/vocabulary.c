#include "graph/vocabulary.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

// A search compares every name. So that the work stays linear, a graph with thousands of ids gets
// suggestions from them for its first errors only.
enum {
    ALWAYS_SEARCHED = 100,
    SEARCH_EFFORT = 500000,
};

enum {
    LONGEST_LIST = 360 // in bytes; a longer one is of no help
};

// Other words for exactly the same thing.
static const struct {
    const char *word, *name;
} synonyms[] = {
    {"amp", "amplitude"},    {"average", "mean"},     {"body", "nodes"},        {"boxcar", "rect"},
    {"decibel", "db"},       {"decibels", "db"},      {"expression", "expr"},   {"file", "path"},
    {"filename", "path"},    {"formula", "expr"},     {"freq", "frequency"},    {"fs", "rate"},
    {"graph", "nodes"},      {"h5", "hdf5"},          {"hanning", "hann"},      {"input", "in"},
    {"maximum", "max"},      {"minimum", "min"},      {"orthonormal", "ortho"}, {"path", "file"},
    {"rectangular", "rect"}, {"sample_rate", "rate"}, {"samplerate", "rate"},
};

static const char *synonym_among(const char *typed, const lw_vocabulary *names, const char *except)
{
    for (size_t i = 0; i < LW_COUNT(synonyms); i++)
        if (strcasecmp(typed, synonyms[i].word) == 0)
            LW_EACH (name, *names)
                if (*name != except && strcmp(*name, synonyms[i].name) == 0)
                    return *name;
    return NULL;
}

static const char *meant_by(const char *typed, const lw_vocabulary *names, const char *except)
{
    struct lw_spelling spelling = {.typed = typed};
    LW_EACH (name, *names)
        if (*name != except)
            lw_spelling_offer(&spelling, *name);
    return lw_spelling_is_close(&spelling) ? spelling.best : synonym_among(typed, names, except);
}

// Leaves the fix as it is if the list would be empty or too long.
static void list_choices(struct lw_diagnostics *diagnostics, const char *preface,
                         const lw_vocabulary *names, const char *except)
{
    char list[LONGEST_LIST] = "";
    size_t length = 0;
    LW_EACH (name, *names) {
        if (*name != except)
            length += (size_t)snprintf(list + length, sizeof list - length, "%s%s",
                                       length ? ", " : "", *name);
        if (length >= sizeof list)
            return;
    }
    if (length > 0)
        lw_diagnose_fix(diagnostics, "%s: %s", preface, list);
}

const char *lw_suggest(struct lw_diagnostics *diagnostics, const char *typed,
                       const lw_vocabulary *names, const char *except)
{
    if (names->count > ALWAYS_SEARCHED && diagnostics->list.count * names->count > SEARCH_EFFORT)
        return NULL;
    const char *meant = meant_by(typed, names, except);
    if (meant)
        lw_diagnose_fix(diagnostics, "did you mean %s?", lw_quoted(meant).text);
    else
        list_choices(diagnostics, "the choices are", names, except);
    return meant;
}

bool lw_hint(struct lw_diagnostics *diagnostics, const char *typed, const struct lw_hint *hints)
{
    for (; hints && hints->word; hints++) {
        if (strcasecmp(hints->word, typed) == 0) {
            lw_diagnose_fix(diagnostics, "%s", hints->fix);
            return true;
        }
    }
    return false;
}

struct lw_phrase lw_names_phrase(const lw_vocabulary *names, const char *noun)
{
    struct lw_phrase phrase = {""};
    lw_phrase_add(&phrase, "%s %s%s", names->count ? "the" : "no", noun,
                  names->count == 1 ? "" : "s");
    size_t listed = 0;
    for (; listed < names->count && strlen(phrase.text) < sizeof phrase.text / 2; listed++)
        lw_phrase_add(&phrase, "%s %s", listed ? "," : "", lw_quoted(names->items[listed]).text);
    if (listed < names->count)
        lw_phrase_add(&phrase, " and %zu more", names->count - listed);
    return phrase;
}

// The vocabulary's count if the name is not in it.
static size_t index_of(const lw_vocabulary *names, const char *name)
{
    size_t index = 0;
    while (index < names->count && strcmp(names->items[index], name) != 0)
        index++;
    return index;
}

void lw_allow_key(struct lw_arena *arena, struct lw_key_rules *rules, const char *key,
                  bool required)
{
    LW_PUSH(arena, rules->names, key);
    if (required)
        LW_PUSH(arena, rules->required, key);
}

// The first required key that the map lacks under any spelling, or NULL.
static const char *first_lacking(const struct lw_keys *found, const struct lw_key_rules *rules)
{
    LW_EACH (name, rules->required)
        if (!lw_key_value(found, *name))
            return *name;
    return NULL;
}

static bool holds_nodes(const struct lw_yaml *value)
{
    return value->entries.count > 0 && lw_yaml_find(value->entries.items[0].value, "type");
}

// If a required key is missing too, the unknown key may be the same mistake, so they are reported
// as one. It is not offered as a typo, since it may mean something else: a Frame's 'hop' is not its
// 'size'.
static void report_stray(struct lw_diagnostics *diagnostics, struct lw_keys *found,
                         const struct lw_yaml_entry *entry, const struct lw_key_rules *rules)
{
    const char *lacking = first_lacking(found, rules);
    if (!lacking) {
        list_choices(diagnostics, "its keys are", &found->names, NULL);
        return;
    }
    const char *lack = lw_arena_format(diagnostics->arena, "it also lacks '%s'", lacking);
    lw_diagnose_fix(diagnostics, "%s", lack);
    list_choices(diagnostics, lw_arena_format(diagnostics->arena, "%s. Its keys are", lack),
                 &found->names, NULL);
    found->values[index_of(&found->names, lacking)] =
        holds_nodes(entry->value) ? entry->value
                                  : lw_yaml_new(diagnostics->arena, LW_YAML_INVALID, entry->at);
}

static bool take_misspelt(struct lw_diagnostics *diagnostics, struct lw_keys *found,
                          const struct lw_yaml_entry *entry)
{
    const char *meant = meant_by(entry->key, &found->names, NULL);
    if (!meant)
        return false;
    lw_diagnose_fix(diagnostics, "did you mean '%s'?", meant);
    const struct lw_yaml **value = &found->values[index_of(&found->names, meant)];
    *value = *value ? *value : entry->value;
    return true;
}

struct lw_keys lw_match_keys(struct lw_diagnostics *diagnostics, const char *subject,
                             const struct lw_yaml *map, const struct lw_key_rules *rules)
{
    const lw_vocabulary *keys = &rules->names;
    struct lw_keys found = {.names = *keys, .sound = true};
    found.values = LW_NEW_ARRAY(diagnostics->arena, const struct lw_yaml *, keys->count);
    LW_EACH (entry, map->entries)
        if (index_of(keys, entry->key) < keys->count)
            found.values[index_of(keys, entry->key)] = entry->value;
    LW_EACH (entry, map->entries) {
        if (index_of(keys, entry->key) < keys->count)
            continue;
        found.sound = false;
        if (entry->value->kind == LW_YAML_INVALID)
            continue;
        lw_diagnose(diagnostics, entry->at, "%s has no key %s", subject,
                    lw_quoted(entry->key).text);
        if (lw_yaml_find(entry->value, "type"))
            lw_diagnose_fix(diagnostics, "if it is a node, indent it as the others in 'nodes'");
        else if (!lw_hint(diagnostics, entry->key, rules->hints) &&
                 !take_misspelt(diagnostics, &found, entry))
            report_stray(diagnostics, &found, entry, rules);
    }
    return found;
}

const struct lw_yaml *lw_key_value(const struct lw_keys *keys, const char *key)
{
    size_t index = index_of(&keys->names, key);
    return index < keys->names.count ? keys->values[index] : NULL;
}

bool lw_refuse(struct lw_diagnostics *diagnostics, const struct lw_yaml *value, const char *subject,
               const char *what)
{
    if (value->kind == LW_YAML_INVALID)
        return false;
    lw_diagnose(diagnostics, value->at, "%s must be %s, not %s", subject, what,
                lw_yaml_phrase(value).text);
    lw_blame_control(diagnostics, value, what);
    return false;
}

void lw_blame_control(struct lw_diagnostics *diagnostics, const struct lw_yaml *value,
                      const char *wanted)
{
    if (value->origin)
        lw_diagnose_note(diagnostics, *value->origin, "the value is given here");
    if (value->control)
        lw_diagnose_cause(diagnostics, "value %s %s %s", value->at.file, lw_yaml_phrase(value).text,
                          wanted);
}

bool lw_refuse_number(struct lw_diagnostics *diagnostics, const struct lw_yaml *value,
                      const char *subject, const char *what)
{
    lw_refuse(diagnostics, value, subject, what);
    if (lw_has_leading_zero(value->text))
        lw_diagnose_fix(diagnostics, "drop the leading 0, which may or may not mean octal");
    else if (strchr(value->text, ','))
        lw_diagnose_fix(diagnostics, "write a number with a decimal point and no commas, "
                                     "and a list in [ ]");
    else if (strpbrk(value->text, "*/"))
        lw_diagnose_fix(diagnostics, "put arithmetic inside $( )%s",
                        value->control ? " where the control is used; its own value is plain" : "");
    else if (isdigit((unsigned char)*value->text) && strpbrk(value->text, "x "))
        lw_diagnose_fix(diagnostics, "write a number with no unit or spaces, and a list as [2, 3]");
    return false;
}

bool lw_report_missing(struct lw_diagnostics *diagnostics, struct lw_position at,
                       const char *subject, const char *key, const char *help)
{
    lw_diagnose(diagnostics, at, "%s needs '%s'", subject, key);
    if (help)
        lw_diagnose_fix(diagnostics, "add '%s'. %s", key, help);
    return false;
}

bool lw_expect(struct lw_diagnostics *diagnostics, const struct lw_yaml *value,
               enum lw_yaml_kind kind, const char *subject, const char *what)
{
    return value->kind == kind || lw_refuse(diagnostics, value, subject, what);
}
