// Builds the tree from libyaml's events, so that a limit stops the parser where it is passed:
// libyaml's own loader has none, and takes quadratic time over deep nesting.
#include <string.h>

#include "base/containers.h"
#include "graph/yaml_errors.h"

struct anchor {
    const struct lw_yaml *value; // NULL until it ends
    struct lw_yaml_size size;
    int height;
};

struct reader {
    struct lw_yaml_source source;
    struct lw_arena *arena;
    struct lw_diagnostics *diagnostics;
    yaml_parser_t parser;
    yaml_event_t event;
    struct lw_position at; // of the event
    struct lw_names anchors;
    struct lw_yaml_size *size;
    int depth, deepest;
    size_t lines_passed, line_offset; // how far line_start has come
};

static const struct lw_yaml *read_value(struct reader *reader);

// libyaml zeroes what it deletes, so this may run twice.
static void close_reader(void *object)
{
    struct reader *reader = object;
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
}

// Lets a position reach to the end of the event, if that is on its line.
static void stretch(const struct reader *reader, struct lw_position *at)
{
    yaml_mark_t end = reader->event.end_mark;
    at->width = (int)end.line + 1 == at->line ? (int)end.column + 1 - at->column : 0;
}

static bool next_event(struct reader *reader)
{
    yaml_event_delete(&reader->event);
    if (!yaml_parser_parse(&reader->parser, &reader->event)) {
        lw_explain_yaml_error(&reader->source, &reader->parser);
        return false;
    }
    reader->at = lw_yaml_mark(&reader->source, reader->event.start_mark);
    stretch(reader, &reader->at);
    return true;
}

static bool grow(struct reader *reader, struct lw_yaml_size more)
{
    return lw_yaml_grow(reader->size, more, reader->at, reader->diagnostics);
}

static bool reach(struct reader *reader, int depth)
{
    if (depth > LW_MAX_NESTING) {
        lw_diagnose(reader->diagnostics, reader->at,
                    "lists and maps are nested deeper than the limit of %d", LW_MAX_NESTING);
        return false;
    }
    if (depth > reader->deepest)
        reader->deepest = depth;
    return true;
}

// The offset of a line, counted from 0, that is no earlier than the last one asked for.
static size_t line_start(struct reader *reader, size_t line)
{
    while (reader->lines_passed < line && reader->line_offset < reader->source.length)
        reader->lines_passed += reader->source.text[reader->line_offset++] == '\n';
    return reader->line_offset;
}

// libyaml does not tell a block's indentation: it is the file's indentation less the text's.
static int block_column(struct reader *reader, const char *text)
{
    size_t blank_lines = strspn(text, "\n");
    size_t offset = line_start(reader, reader->event.start_mark.line + 1 + blank_lines);
    size_t in_file = strspn(reader->source.text + offset, " ");
    size_t in_text = strspn(text + blank_lines, " ");
    return in_file > in_text ? (int)(in_file - in_text) + 1 : 0;
}

static const struct lw_yaml *read_scalar(struct reader *reader)
{
    const yaml_event_t *event = &reader->event;
    size_t length = event->data.scalar.length;
    if (!grow(reader, (struct lw_yaml_size){.bytes = length}))
        return NULL;
    const char *text = lw_arena_string(reader->arena, (char *)event->data.scalar.value, length);
    struct lw_yaml *scalar = lw_yaml_scalar(reader->arena, text, reader->at);
    scalar->plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;

    int quote = !scalar->plain;
    int width = (int)event->end_mark.column - (int)event->start_mark.column;
    if (event->end_mark.line == event->start_mark.line &&
        width == lw_columns(text, length) + 2 * quote)
        scalar->text_column = reader->at.column + quote;
    if (event->data.scalar.style == YAML_LITERAL_SCALAR_STYLE)
        scalar->block_column = block_column(reader, text);
    lw_check_scalar(scalar, length, reader->diagnostics);
    return scalar;
}

static const struct lw_yaml *read_list(struct reader *reader)
{
    struct lw_yaml *list = lw_yaml_new(reader->arena, LW_YAML_LIST, reader->at);
    while (next_event(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT) {
            stretch(reader, &list->at);
            return list;
        }
        const struct lw_yaml *item = read_value(reader);
        if (!item)
            break;
        LW_PUSH(reader->arena, list->items, item);
    }
    return NULL;
}

// `keys` leads from each key that the map has to its first entry.
static void drop_duplicates(struct reader *reader, struct lw_yaml *map, struct lw_names *keys)
{
    size_t kept = 0;
    LW_EACH (entry, map->entries) {
        struct lw_yaml_entry *place = &map->entries.items[kept];
        struct lw_yaml_entry *first = lw_names_add(keys, reader->arena, entry->key, place);
        if (!first) {
            *place = *entry;
            kept++;
            continue;
        }
        lw_diagnose(reader->diagnostics, entry->at, "duplicate key %s", lw_quoted(entry->key).text);
        lw_diagnose_note(reader->diagnostics, first->at, "it is first given here");
        lw_diagnose_fix(reader->diagnostics, "remove or rename one of the two");

        // Either may be the one that was meant. A map stays, for the nodes that it may hold.
        if (first->value->kind != LW_YAML_MAP)
            first->value = lw_yaml_new(reader->arena, LW_YAML_INVALID, first->at);
    }
    map->entries.count = kept;
}

// Replaces `<<` by the entries of its maps. The map's own keys win, then the earlier map's.
static void merge(struct reader *reader, struct lw_yaml *map, struct lw_names *keys)
{
    struct lw_yaml_entry *entry = lw_names_find(keys, "<<");
    if (!entry)
        return;
    const struct lw_yaml *sources = entry->value;
    size_t later = --map->entries.count - (size_t)(entry - map->entries.items);
    memmove(entry, entry + 1, later * sizeof *entry);

    for (size_t i = 0; i < lw_yaml_count(sources); i++) {
        const struct lw_yaml *source = lw_yaml_item(sources, i);
        if (source->kind != LW_YAML_MAP && source->kind != LW_YAML_INVALID)
            lw_diagnose(reader->diagnostics, source->at,
                        "'<<' takes a map, such as *name, or a list of them, not %s",
                        lw_yaml_phrase(source).text);
        LW_EACH (merged, source->entries)
            if (!lw_names_add(keys, reader->arena, merged->key, merged))
                LW_PUSH(reader->arena, map->entries, *merged);
    }
}

static bool read_entry(struct reader *reader, struct lw_yaml *map)
{
    const struct lw_yaml *key = read_value(reader);
    if (!key || key->kind == LW_YAML_INVALID)
        return false;
    if (key->kind != LW_YAML_SCALAR) {
        lw_diagnose(reader->diagnostics, key->at, "a key must be a name, not %s",
                    lw_yaml_phrase(key).text);
        return false;
    }
    reader->size->values--; // a key does not count as a value

    const struct lw_yaml *value = next_event(reader) ? read_value(reader) : NULL;
    if (value)
        LW_PUSH(reader->arena, map->entries, (struct lw_yaml_entry){key->text, key->at, value});
    return value != NULL;
}

static const struct lw_yaml *read_map(struct reader *reader)
{
    struct lw_yaml *map = lw_yaml_new(reader->arena, LW_YAML_MAP, reader->at);
    bool braces = reader->event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    while (next_event(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT) {
            stretch(reader, &map->at);
            struct lw_names keys = {0};
            lw_check_values(map, braces, reader->diagnostics);
            drop_duplicates(reader, map, &keys);
            merge(reader, map, &keys);
            return map;
        }
        if (!read_entry(reader, map))
            break;
    }
    return NULL;
}

// The value that starts with the event, which is no alias.
static const struct lw_yaml *read_content(struct reader *reader)
{
    if (!grow(reader, (struct lw_yaml_size){.values = 1}))
        return NULL;
    if (reader->event.type == YAML_SCALAR_EVENT)
        return read_scalar(reader);
    if (!reach(reader, ++reader->depth))
        return NULL;
    bool is_map = reader->event.type == YAML_MAPPING_START_EVENT;
    const struct lw_yaml *value = is_map ? read_map(reader) : read_list(reader);
    reader->depth--;
    return value;
}

// Measures the value as it is read, so that each alias is checked without a walk.
static const struct lw_yaml *read_anchored(struct reader *reader, const char *name)
{
    // An alias means the latest anchor of its name.
    struct anchor **latest = lw_names_find(&reader->anchors, name);
    if (!latest) {
        latest = LW_NEW(reader->arena, struct anchor *);
        name = lw_arena_string(reader->arena, name, strlen(name));
        lw_names_add(&reader->anchors, reader->arena, name, latest);
    }
    struct anchor *anchor = *latest = LW_NEW(reader->arena, struct anchor);

    struct lw_yaml_size before = *reader->size;
    int deepest_before = reader->deepest;
    reader->deepest = reader->depth;
    anchor->value = read_content(reader);
    anchor->size.values = reader->size->values - before.values;
    anchor->size.bytes = reader->size->bytes - before.bytes;
    anchor->height = reader->deepest - reader->depth;
    reach(reader, deepest_before);
    return anchor->value;
}

static const struct lw_yaml *read_alias(struct reader *reader)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    struct anchor **latest = lw_names_find(&reader->anchors, name);
    if (!latest) {
        lw_diagnose(reader->diagnostics, reader->at, "no anchor %s stands before this alias",
                    lw_quoted(name).text);
        lw_diagnose_fix(reader->diagnostics,
                        "mark an earlier value with '&', or quote text that starts with '*'");
        return NULL;
    }
    const struct anchor *anchor = *latest;
    if (!anchor->value) {
        lw_diagnose(reader->diagnostics, reader->at, "the alias %s stands inside its own anchor",
                    lw_quoted(name).text);
        return NULL;
    }
    bool fits = reach(reader, reader->depth + anchor->height) && grow(reader, anchor->size);
    return fits ? anchor->value : NULL;
}

static const struct lw_yaml *read_value(struct reader *reader)
{
    if (reader->event.type == YAML_ALIAS_EVENT)
        return read_alias(reader);

    // The events of a scalar, a list and a map all begin with these two members.
    const char *anchor = (const char *)reader->event.data.scalar.anchor;
    const char *tag = (const char *)reader->event.data.scalar.tag;
    if (tag) {
        lw_diagnose(reader->diagnostics, reader->at, "a graph takes no YAML tags, such as %s",
                    lw_quoted(tag).text);
        lw_diagnose_fix(reader->diagnostics, "remove it, or quote text that starts with '!'");
        return NULL;
    }
    return anchor ? read_anchored(reader, anchor) : read_content(reader);
}

// Passes over the event that starts the stream or ends a document.
static bool next_document(struct reader *reader)
{
    return next_event(reader) ? next_event(reader) : false;
}

static const struct lw_yaml *read_stream(struct reader *reader)
{
    if (!next_document(reader))
        return NULL;
    if (reader->event.type == YAML_STREAM_END_EVENT)
        return lw_yaml_scalar(reader->arena, "", lw_yaml_mark(&reader->source, (yaml_mark_t){0}));

    const struct lw_yaml *root = next_event(reader) ? read_value(reader) : NULL;
    while (root && next_document(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return root;

        // A last line of '---' starts a document with nothing in it.
        struct lw_position at = reader->at;
        if (!next_event(reader))
            break;
        if (reader->event.type != YAML_SCALAR_EVENT || reader->event.data.scalar.length > 0) {
            lw_diagnose(reader->diagnostics, at, "a second YAML document starts here");
            lw_diagnose_fix(reader->diagnostics, "keep one graph in a file, with no '---' in it");
            break;
        }
    }
    return NULL;
}

const struct lw_yaml *lw_yaml_read(const char *file, const char *text, size_t length,
                                   struct lw_yaml_size *size, struct lw_diagnostics *diagnostics)
{
    struct reader *reader = LW_NEW(diagnostics->arena, struct reader);
    *reader = (struct reader){
        .source = {file, text, length, diagnostics},
        .arena = diagnostics->arena,
        .diagnostics = diagnostics,
        .size = size,
    };
    if (!yaml_parser_initialize(&reader->parser))
        lw_arena_give_up(reader->arena);
    lw_arena_defer(reader->arena, close_reader, reader);
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)text, length);
    const struct lw_yaml *root = read_stream(reader);
    close_reader(reader);
    return root;
}

const struct lw_yaml *lw_yaml_read_value(const char *text, struct lw_diagnostics *diagnostics)
{
    text += strspn(text, " ");
    size_t length = strlen(text);
    while (length > 0 && strchr(" \r\n", text[length - 1]))
        length--;
    if (length > 0 && strchr("[{\"'", *text))
        return lw_yaml_read(NULL, text, length, &(struct lw_yaml_size){0}, diagnostics);
    struct lw_arena *arena = diagnostics->arena;
    struct lw_yaml *scalar =
        lw_yaml_scalar(arena, lw_arena_string(arena, text, length), (struct lw_position){0});
    scalar->plain = true;
    return scalar;
}
