#include "graph/substitute.h"

#include <string.h>

// One scalar's text on its way through substitution.
struct expansion {
    struct lw_scope *scope;
    struct lw_arena *arena;
    const struct lw_yaml *scalar;
    const char *next;
    bool takes_iteration;
    LW_LIST(char) piece; // the one that is being made
    LW_LIST(const char *) pieces;
};

static const struct lw_yaml *invalid(struct lw_scope *scope, struct lw_position at)
{
    return lw_yaml_new(scope->diagnostics->arena, LW_YAML_INVALID, at);
}

static struct lw_position here(const struct expansion *expansion, const char *place)
{
    return lw_yaml_position(expansion->scalar, (size_t)(place - expansion->scalar->text));
}

// A copy of a control's value with the position of its use, where errors about it are reported.
static const struct lw_yaml *place(struct lw_scope *scope, const struct lw_yaml *value,
                                   const char *control, struct lw_position at)
{
    struct lw_yaml_size size = {1, strlen(value->text)};
    if (!lw_yaml_grow(&scope->size, size, at, scope->diagnostics))
        return invalid(scope, at);
    struct lw_arena *arena = scope->diagnostics->arena;
    struct lw_yaml *copy = lw_yaml_new(arena, value->kind, at);
    copy->text = value->text;
    copy->control = control;
    if (control && value->at.line)
        copy->origin = value->origin ? value->origin : &value->at;
    LW_EACH (entry, value->entries) {
        const struct lw_yaml *placed = place(scope, entry->value, control, at);
        LW_PUSH(arena, copy->entries, (struct lw_yaml_entry){entry->key, at, placed});
    }
    LW_EACH (item, value->items) {
        const struct lw_yaml *placed = place(scope, *item, control, at);
        if (placed->kind == LW_YAML_INVALID)
            return placed;
        LW_PUSH(arena, copy->items, placed);
    }
    return copy;
}

// The ')' that closes the '(' at `open`, or NULL.
static const char *closing(const char *open)
{
    size_t depth = 0;
    for (const char *next = open; *next; next++) {
        if (*next == '"' || *next == '\'')
            next = strchr(next + 1, *next);
        if (!next)
            break;
        depth += *next == '(';
        if (*next == ')' && --depth == 0)
            return next;
    }
    return NULL;
}

// Passes over the $name or $(expression) that comes next. False if it is neither.
static bool take_reference(struct expansion *expansion, struct lw_reference *reference)
{
    struct lw_diagnostics *diagnostics = expansion->scope->diagnostics;
    const char *dollar = expansion->next;
    const char *start = dollar + 1;
    const char *end = *start == '(' ? closing(start) : start + lw_name_length(start);
    if (!end) {
        lw_diagnose(diagnostics, here(expansion, dollar), "the '$(' of %s is never closed",
                    lw_quoted(dollar).text);
        lw_diagnose_fix(diagnostics, "add the ')' or, if a comma inside [ ] or { } has split the "
                                     "value, quote it");
        return false;
    }
    if (end == start) {
        lw_diagnose(diagnostics, here(expansion, dollar), "no control's name follows the '$' in %s",
                    lw_quoted(expansion->scalar->text).text);
        lw_diagnose_fix(diagnostics, "write $name or $(expression), or $$ for a dollar sign");
        return false;
    }
    bool parenthesised = *start == '(';
    start += parenthesised;
    expansion->next = end + parenthesised;
    *reference = (struct lw_reference){
        .scope = expansion->scope,
        .scalar = expansion->scalar,
        .offset = (size_t)(start - expansion->scalar->text),
        .text = lw_arena_string(expansion->arena, start, (size_t)(end - start)),
    };
    return true;
}

static void append(struct expansion *expansion, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        LW_PUSH(expansion->arena, expansion->piece, text[i]);
}

static void end_piece(struct expansion *expansion)
{
    struct lw_arena *arena = expansion->arena;
    const char *piece = lw_arena_string(arena, expansion->piece.items, expansion->piece.count);
    LW_PUSH(arena, expansion->pieces, piece);
    expansion->piece.count = 0;
}

// NULL after an error.
static const struct lw_yaml *evaluate(const struct lw_reference *reference,
                                      const struct lw_syntax *tree)
{
    struct lw_scope *scope = reference->scope;
    bool is_name = tree->kind == LW_SYNTAX_NAME;
    const struct lw_yaml *value = is_name ? lw_control_value(&scope->controls, tree->text) : NULL;
    const char *control = value ? tree->text : NULL;
    if (!value)
        value = lw_calculate(reference, tree);
    if (value)
        value = place(scope, value, control, reference->scalar->at);
    return value && value->kind != LW_YAML_INVALID ? value : NULL;
}

// Expands the reference that comes next. One that is the whole text may be of any type, and is
// left in `whole`.
static bool expand_reference(struct expansion *expansion, const struct lw_yaml **whole)
{
    const char *dollar = expansion->next;
    struct lw_reference reference;
    const struct lw_syntax *tree =
        take_reference(expansion, &reference) ? lw_reference_parse(&reference) : NULL;
    if (!tree)
        return false;
    if (expansion->takes_iteration && tree->kind == LW_SYNTAX_NAME &&
        strcmp(tree->text, "iteration") == 0) {
        end_piece(expansion);
        return true;
    }
    const struct lw_yaml *value = evaluate(&reference, tree);
    if (!value)
        return false;
    if (dollar == expansion->scalar->text && !*expansion->next)
        *whole = value;
    else if (lw_expect(expansion->scope->diagnostics, value, LW_YAML_SCALAR,
                       "a value inside a text", "a number or text"))
        append(expansion, value->text, strlen(value->text));
    else
        return false;
    return true;
}

static size_t count_lines(const char *text)
{
    size_t lines = 1;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

static const struct lw_yaml *expand(struct expansion *expansion)
{
    struct lw_arena *arena = expansion->arena;
    const struct lw_yaml *whole = NULL;
    while (*expansion->next) {
        const char *next = expansion->next;
        bool escaped = next[0] == '$' && next[1] == '$';
        size_t length = escaped ? 1 : strcspn(next, "$");
        if (length > 0) {
            append(expansion, next, length);
            expansion->next += length + escaped;
        } else if (!expand_reference(expansion, &whole)) {
            return invalid(expansion->scope, expansion->scalar->at);
        }
    }
    if (whole) {
        expansion->scope->size.values--; // it takes the scalar's place
        return whole;
    }

    end_piece(expansion);
    struct lw_yaml *result =
        lw_yaml_scalar(arena, expansion->pieces.items[0], expansion->scalar->at);
    if (count_lines(result->text) == count_lines(expansion->scalar->text))
        result->block_column = expansion->scalar->block_column;
    if (expansion->pieces.count > 1) {
        result->text = expansion->scalar->text;
        result->pieces = (struct lw_strings){expansion->pieces.items, expansion->pieces.count};
    }
    return result;
}

static const struct lw_yaml *substitute_list(struct lw_scope *scope, const struct lw_yaml *list)
{
    struct lw_arena *arena = scope->diagnostics->arena;
    struct lw_yaml *result = lw_yaml_new(arena, LW_YAML_LIST, list->at);
    LW_EACH (item, list->items) {
        const struct lw_yaml *value = lw_substitute(scope, *item);
        if (value->kind == LW_YAML_INVALID)
            result->kind = LW_YAML_INVALID;
        LW_PUSH(arena, result->items, value);
    }
    return result;
}

// It stays a map if a value is invalid, so that its other entries are checked.
static const struct lw_yaml *substitute_map(struct lw_scope *scope, const struct lw_yaml *map)
{
    struct lw_arena *arena = scope->diagnostics->arena;
    struct lw_yaml *result = lw_yaml_new(arena, LW_YAML_MAP, map->at);
    LW_EACH (entry, map->entries) {
        const struct lw_yaml *value = lw_substitute(scope, entry->value);
        LW_PUSH(arena, result->entries, (struct lw_yaml_entry){entry->key, entry->at, value});
    }
    return result;
}

static const struct lw_yaml *substitute(struct lw_scope *scope, const struct lw_yaml *value,
                                        bool takes_iteration)
{
    if (value->kind == LW_YAML_LIST)
        return substitute_list(scope, value);
    if (value->kind == LW_YAML_MAP)
        return substitute_map(scope, value);
    if (!strchr(value->text, '$'))
        return value;
    struct expansion expansion = {
        .scope = scope,
        .arena = scope->diagnostics->arena,
        .scalar = value,
        .next = value->text,
        .takes_iteration = takes_iteration,
    };
    return expand(&expansion);
}

const struct lw_yaml *lw_substitute(struct lw_scope *scope, const struct lw_yaml *value)
{
    return substitute(scope, value, false);
}

const struct lw_yaml *lw_substitute_template(struct lw_scope *scope, const struct lw_yaml *value)
{
    return substitute(scope, value, true);
}

const char *lw_substitute_text(struct lw_scope *scope, const struct lw_yaml *value,
                               const char *subject)
{
    value = lw_substitute(scope, value);
    return lw_expect(scope->diagnostics, value, LW_YAML_SCALAR, subject, "text") ? value->text
                                                                                 : NULL;
}
