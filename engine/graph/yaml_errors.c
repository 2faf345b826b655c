#include "graph/yaml_errors.h"

#include <ctype.h>
#include <string.h>

#define NO_BREAK_SPACE "\u00a0"

static const char *const no_break_fix = "replace the no-break spaces (U+00A0) with ordinary ones";
static const char *const backslash_fix =
    "use single quotes, between which a backslash is an ordinary character";

struct lw_position lw_yaml_mark(const struct lw_yaml_source *source, yaml_mark_t mark)
{
    if (!source->file)
        return (struct lw_position){0};
    return (struct lw_position){source->file, (int)mark.line + 1, .column = (int)mark.column + 1};
}

// libyaml places a byte that it cannot decode only by its offset.
static yaml_mark_t mark_of_offset(const struct lw_yaml_source *source, size_t offset)
{
    yaml_mark_t mark = {0};
    size_t line_start = 0;
    offset = offset < source->length ? offset : source->length;
    for (size_t i = 0; i < offset; i++) {
        if (source->text[i] == '\n') {
            mark.line++;
            line_start = i + 1;
        }
    }
    mark.column = (size_t)lw_columns(source->text + line_start, offset - line_start);
    return mark;
}

static const char *line_text(const struct lw_yaml_source *source, size_t line)
{
    const char *start = source->text;
    for (; line > 0 && strchr(start, '\n'); line--)
        start = strchr(start, '\n') + 1;
    return lw_arena_string(source->diagnostics->arena, start, strcspn(start, "\n"));
}

static bool has_brace_in_comment(const char *line)
{
    const char *comment = strstr(line, " #");
    return comment && strchr(comment, '}') && !memchr(line, '}', (size_t)(comment - line));
}

static const char *syntax_fix(const struct lw_yaml_source *source, const yaml_parser_t *parser)
{
    const char *line = line_text(source, parser->problem_mark.line);
    const char *start = line + strspn(line, " ");
    const char *context = line_text(source, parser->context_mark.line);
    context += strspn(context, " ");
    if (strstr(parser->problem, "escape") || strstr(parser->problem, "hexdecimal"))
        return backslash_fix;
    if (*start == '\t')
        return "this line is indented with a tab; YAML takes only spaces";
    if (strstr(line, NO_BREAK_SPACE) || strstr(context, NO_BREAK_SPACE))
        return no_break_fix;
    if (strstr(line, "${"))
        return "a control is written $name or $(name)";
    if (has_brace_in_comment(context))
        return "a '#' after a space starts a comment, which hides the '}'; quote text that holds "
               "one";
    if (parser->context && strstr(parser->context, "alias"))
        return "quote text that starts with '*'; to run on many files, use --each 'CONTROL=*.wav'";
    if (*start == '-' && strstr(parser->problem, "expected key"))
        return "remove the '-': nodes and controls are maps, not lists";
    if (strncmp(context, "//", 2) == 0 || *context == '%' || *context == ';')
        return "a comment starts with '#'";
    if (strstr(parser->problem, "expected ':'"))
        return "write 'key: value', or start a comment with '#'";
    if (strstr(parser->problem, "mapping values"))
        return "check the indentation, and quote any text that holds ': '";
    if (strstr(parser->problem, "expected ','"))
        return "look for a missing comma or bracket, and quote any text that holds , : [ ] { or }";
    if (strstr(parser->problem, "expected key"))
        return "indent the keys of one map alike; this line or the one before is out of step";
    return NULL;
}

void lw_explain_yaml_error(const struct lw_yaml_source *source, const yaml_parser_t *parser)
{
    struct lw_diagnostics *diagnostics = source->diagnostics;
    if (parser->error == YAML_MEMORY_ERROR)
        lw_arena_give_up(diagnostics->arena);
    if (parser->error == YAML_READER_ERROR) {
        yaml_mark_t mark = mark_of_offset(source, parser->problem_offset);
        lw_diagnose(diagnostics, lw_yaml_mark(source, mark), "this is not UTF-8 text: %s",
                    parser->problem);
        lw_diagnose_fix(diagnostics, "save the graph as plain text in UTF-8");
        return;
    }
    lw_diagnose(diagnostics, lw_yaml_mark(source, parser->problem_mark), "bad YAML: %s",
                parser->problem);
    if (parser->context && parser->context_mark.index != parser->problem_mark.index)
        lw_diagnose_note(diagnostics, lw_yaml_mark(source, parser->context_mark), "%s",
                         parser->context);
    const char *fix = syntax_fix(source, parser);
    if (fix)
        lw_diagnose_fix(diagnostics, "%s", fix);
}

// U+2018 to U+201F, three bytes each.
static bool is_curly_quote(const char *text)
{
    return strncmp(text, "\xe2\x80", 2) == 0 && ((unsigned char)text[2] & 0xf8) == 0x98;
}

static bool in_curly_quotes(const char *text, size_t length)
{
    return length >= 6 && is_curly_quote(text) && is_curly_quote(text + length - 3);
}

// "C:\new" has a newline after its colon.
static bool is_escaped_drive(const char *text)
{
    return isalpha((unsigned char)text[0]) && text[1] == ':' && text[2] &&
           iscntrl((unsigned char)text[2]);
}

static void invalidate(struct lw_yaml *scalar, const char *problem, const char *fix,
                       struct lw_diagnostics *diagnostics)
{
    lw_diagnose(diagnostics, scalar->at, "%s %s", lw_quoted(scalar->text).text, problem);
    lw_diagnose_fix(diagnostics, "%s", fix);
    *scalar = (struct lw_yaml){.kind = LW_YAML_INVALID, .at = scalar->at, .text = ""};
}

void lw_check_scalar(struct lw_yaml *scalar, size_t length, struct lw_diagnostics *diagnostics)
{
    const char *text = scalar->text;
    if (!scalar->plain) {
        if (strlen(text) < length || is_escaped_drive(text))
            invalidate(scalar, "has a backslash that YAML reads as a control character",
                       backslash_fix, diagnostics);
    } else if (in_curly_quotes(text, length)) {
        invalidate(scalar, "is in curly quotes, which YAML takes as part of the text",
                   "use straight quotes: \" or '", diagnostics);
    } else if (strstr(text, NO_BREAK_SPACE) == text || strstr(text, ":" NO_BREAK_SPACE)) {
        invalidate(scalar, "has a no-break space, which YAML takes as part of the text",
                   no_break_fix, diagnostics);
    }
}

static bool is_nothing(const struct lw_yaml *value)
{
    return value->kind == LW_YAML_SCALAR && value->plain &&
           (!*value->text || strcmp(value->text, "~") == 0);
}

static int parentheses_opened(const char *text)
{
    int open = 0;
    for (; *text; text++)
        open += (*text == '(') - (*text == ')');
    return open;
}

// How many of the entries after `entry` are the rest of its value, as in {expr: clip(x, 0, 1)}.
static size_t count_split_off(const struct lw_yaml_entry *entry, const struct lw_yaml_entry *end)
{
    int open = entry->value->plain ? parentheses_opened(entry->value->text) : 0;
    const struct lw_yaml_entry *next = entry + 1;
    for (; open > 0 && next < end && is_nothing(next->value); next++)
        open += parentheses_opened(next->key);
    return (size_t)(next - entry - 1);
}

static void report_split(const struct lw_yaml_entry *entry, size_t split_off,
                         struct lw_diagnostics *diagnostics)
{
    struct lw_phrase whole = {""};
    lw_phrase_add(&whole, "%s", entry->value->text);
    for (size_t i = 1; i <= split_off; i++)
        lw_phrase_add(&whole, ", %s", entry[i].key);
    lw_diagnose(diagnostics, entry->value->at,
                "inside { }, YAML splits the value of %s at its commas",
                lw_quoted(entry->key).text);
    int inner = (int)strlen(whole.text) - 2;
    if (*whole.text == '(' && strchr(whole.text, ')') == whole.text + inner + 1)
        lw_diagnose_fix(diagnostics, "write a list in [ ]: %s: [%.*s]", entry->key, inner,
                        whole.text + 1);
    else
        lw_diagnose_fix(diagnostics, "quote it: %s: \"%s\"", entry->key, whole.text);
}

static void report_valueless(struct lw_yaml_entry *entry, bool after_comma,
                             struct lw_diagnostics *diagnostics)
{
    lw_diagnose(diagnostics, entry->at, "the key %s has no value", lw_quoted(entry->key).text);
    const char *colon = strpbrk(entry->key, ":=");
    if (colon) {
        lw_diagnose_fix(diagnostics, *colon == ':' ? "put a space after the colon"
                                                   : "write 'key: value', with a colon");
        entry->key = lw_arena_string(diagnostics->arena, entry->key, (size_t)(colon - entry->key));
    } else if (after_comma) {
        lw_diagnose_fix(diagnostics,
                        "give it one or, if it belongs to the text before the comma, quote that "
                        "text as a whole");
    } else {
        lw_diagnose_fix(
            diagnostics,
            "give it one, or remove the key; lines that belong to it must be indented further");
    }
}

void lw_check_values(struct lw_yaml *map, bool braces, struct lw_diagnostics *diagnostics)
{
    struct lw_yaml_entry *entries = map->entries.items;
    size_t kept = 0;
    for (size_t i = 0; i < map->entries.count; i++) {
        struct lw_yaml_entry entry = entries[i];
        size_t split_off = braces ? count_split_off(&entries[i], entries + map->entries.count) : 0;
        if (split_off)
            report_split(&entries[i], split_off, diagnostics);
        else if (is_nothing(entry.value))
            report_valueless(&entry, braces && i > 0, diagnostics);
        if (split_off || is_nothing(entry.value))
            entry.value = lw_yaml_new(diagnostics->arena, LW_YAML_INVALID, entry.at);
        entries[kept++] = entry;
        i += split_off;
    }
    map->entries.count = kept;
}
