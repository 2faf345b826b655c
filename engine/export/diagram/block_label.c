// A block is a title, rows of terminals, and details: parameters, caption, problems and counts.
#include <string.h>

#include "check/relations.h"
#include "export/diagram/labels.h"
#include "export/diagram/sheet.h"
#include "export/values.h"
#include "formula/literal.h"
#include "graph/document.h"

enum {
    TITLE_SIZE = 11,
    NAME_SIZE = 10,
    DETAIL_SIZE = 9,
    BLOCK_COLUMNS = 28,
    FRAME_COLUMNS = 60,
    MOST_PARAMS = 8,
    MOST_LINES = 8,
    LINES_OF_SOURCE = 4,
    LONGEST_NUMBER = 15,
};

bool lw_block_is_light(const struct lw_sheet_block *block)
{
    return block->kind == LW_BLOCK_NODE && block->node->inserted;
}

bool lw_sheet_node_is_faulty(const struct lw_sheet_node *drawn)
{
    return drawn->problems.count > 0 || drawn->outcome.failed;
}

enum lw_tint lw_block_tint(const struct lw_sheet *sheet, const struct lw_sheet_block *block)
{
    const struct lw_node *node = block->node;
    if (!node->type || (block->kind != LW_BLOCK_NODE && block->kind != LW_BLOCK_REGISTER))
        return LW_TINT_PLAIN;
    if (lw_node_acquires(node) || lw_node_releases(node))
        return LW_TINT_RESOURCE;
    switch (node->type->site) {
    case LW_SITE_HOST:
        return LW_TINT_HOST;
    case LW_SITE_DEVICE:
        return LW_TINT_DEVICE;
    case LW_SITE_TO_DEVICE:
    case LW_SITE_TO_HOST:
    case LW_SITE_ACROSS:
        return LW_TINT_TRANSFER;
    default:
        return lw_sheet_node_of(sheet, node)->uses_device ? LW_TINT_DEVICE : LW_TINT_PLAIN;
    }
}

static const char *type_name(const struct lw_node *node)
{
    return node->type ? node->type->name : "unknown type";
}

// In a subgraph's frame, an id needs no "call." before it.
static const char *short_id(const struct lw_node *node, const struct lw_sheet_frame *frame)
{
    for (; frame && frame->owner; frame = frame->parent) {
        size_t length = strlen(frame->owner->id);
        if (strncmp(node->id, frame->owner->id, length) == 0 && node->id[length] == '.')
            return node->id + length + 1;
    }
    return node->id;
}

static struct lw_font detail_font(const char *colour, int columns)
{
    return (struct lw_font){DETAIL_SIZE, colour, .columns = columns, .most_lines = MOST_LINES};
}

// A kernel's source would dwarf the diagram.
static const char *brief_value(struct lw_arena *arena, const struct lw_node *node,
                               const struct lw_param *param)
{
    const char *value = lw_param_caption(arena, param, node->config);
    size_t lines = 1;
    for (const char *end = strchr(value, '\n'); end && end[1]; end = strchr(end + 1, '\n'))
        lines++;
    return lines < LINES_OF_SOURCE ? value : lw_arena_format(arena, "%zu lines", lines);
}

// A quotient such as $(2000 / 48000) has 17 digits.
static void add_setting(struct lw_strbuf *out, const struct lw_yaml *value)
{
    struct lw_scalar number;
    if (strlen(value->text) > LONGEST_NUMBER && lw_parse_scalar(value->text, &number) &&
        !number.is_integer) {
        lw_strbuf_format(out, "%g", number.real);
        return;
    }
    if (value->kind != LW_YAML_LIST) {
        lw_strbuf_add(out, value->kind == LW_YAML_SCALAR ? value->text : "?");
        return;
    }
    lw_strbuf_add(out, "[");
    for (size_t i = 0; i < value->items.count; i++) {
        lw_strbuf_add(out, i ? ", " : "");
        add_setting(out, value->items.items[i]);
    }
    lw_strbuf_add(out, "]");
}

// False once the block has no room for more.
static bool add_keyed(struct lw_strbuf *out, const char *key, const char *value, size_t *shown,
                      struct lw_font font)
{
    bool fits = (*shown)++ < MOST_PARAMS;
    lw_markup_row(out, fits ? lw_arena_format(out->arena, "%s: %s", key, value) : "…", font);
    return fits;
}

// The parameters of a broken node may not have been read.
static void add_params(struct lw_strbuf *out, const struct lw_node *node, struct lw_font font)
{
    if (!node->type || node->broken)
        return;
    font.hangs = true; // or a long value's second line would pass for another key
    size_t shown = 0;
    for (size_t i = 0; i < lw_type_param_count(node->type); i++) {
        const struct lw_param *param = &node->type->params[i];
        if (lw_param_is_stated(out->arena, node, param) &&
            !add_keyed(out, param->key, brief_value(out->arena, node, param), &shown, font))
            return;
    }
    for (size_t i = 0; node->settings && i < node->settings->entries.count; i++) {
        const struct lw_yaml_entry *entry = &node->settings->entries.items[i];
        struct lw_strbuf value = {.arena = out->arena};
        add_setting(&value, entry->value);
        if (!add_keyed(out, entry->key, lw_strbuf_text(&value), &shown, font))
            return;
    }
}

static void add_marks(struct lw_strbuf *out, const struct lw_sheet_node *drawn, int columns)
{
    const struct lw_node_outcome *outcome = &drawn->outcome;
    struct lw_font font = detail_font(LW_INK, columns);
    font.bold = true;
    if (outcome->is_known)
        lw_markup_row(out, lw_outcome_phrase(outcome).text, font);
    if (outcome->skipped_for_error)
        lw_markup_row(out, "skipped for the error", font);
    font.colour = LW_CAUTION;
    if (outcome->warned)
        lw_markup_row(out, "gave a warning", font);
    font.colour = LW_ALARM;
    if (outcome->failed)
        lw_markup_row(out, "× the error arose here", font);
    LW_EACH (number, drawn->problems)
        lw_markup_row(out, lw_arena_format(out->arena, "× problem %zu", *number), font);
}

// The node's details as table rows, of which there may be none.
static const char *details_of(const struct lw_sheet *sheet, const struct lw_node *node, int columns)
{
    struct lw_strbuf rows = {.arena = sheet->arena};
    add_params(&rows, node, detail_font(node->inserted ? LW_SOFT_INK : LW_INK, columns));
    struct lw_font italic = detail_font(LW_SOFT_INK, columns);
    italic.italic = true;
    if (node->doc)
        lw_markup_row(&rows, node->doc, italic);
    if (node->head)
        lw_markup_row(&rows, "for the next iteration", italic);
    add_marks(&rows, lw_sheet_node_of(sheet, node), columns);
    return lw_strbuf_text(&rows);
}

static void add_title(struct lw_strbuf *out, const struct lw_sheet *sheet,
                      const struct lw_sheet_block *block)
{
    const struct lw_node *node = block->node;
    const struct lw_tint_style *tint = &lw_tint_styles[lw_block_tint(sheet, block)];
    bool is_light =
        lw_block_is_light(block) || lw_sheet_node_of(sheet, node)->outcome.skipped_for_error;
    struct lw_font font = {TITLE_SIZE, is_light ? LW_SOFT_INK : tint->text,
                           .bold = !lw_block_is_light(block)};
    const char *arrow = block->kind != LW_BLOCK_REGISTER ? "" : node->head ? "▲ " : "▼ ";
    lw_strbuf_format(out, "<tr><td colspan=\"3\" cellpadding=\"3\" bgcolor=\"%s\">",
                     is_light ? tint->light_fill : tint->fill);
    lw_markup_text(out, lw_arena_format(out->arena, "%s%s", arrow, type_name(node)), font);
    lw_strbuf_add(out, "<br/>");
    font = (struct lw_font){NAME_SIZE, font.colour, .columns = BLOCK_COLUMNS, .most_lines = 2};
    lw_markup_text(out, short_id(node->head ? node->head : node, block->frame), font);
    lw_strbuf_add(out, "</td></tr>\n");
}

// An output is named by what its wire carries.
static const char *value_text(struct lw_arena *arena, const struct lw_terminal *output)
{
    const struct lw_array *array = output->array;
    if (!array)
        return *output->name ? output->name : "out";
    struct lw_phrase type = lw_array_phrase(array);
    return lw_arena_format(arena, "%s%s%s", output->name, *output->name ? ": " : "",
                           array->shape.rank ? type.text : lw_dtype_name(array->dtype));
}

static void add_terminal(struct lw_strbuf *out, const struct lw_terminal *terminal, bool is_alone)
{
    const char *text = terminal->name;
    struct lw_font font = {DETAIL_SIZE, .colour = LW_INK};
    if (terminal->kind != LW_TERMINAL_VALUE) {
        bool is_error = terminal->kind == LW_TERMINAL_ERROR;
        font.colour = lw_pen_styles[is_error ? LW_PEN_ERROR : LW_PEN_REFERENCE].text_colour;
    } else if (terminal->source) {
        text = value_text(out->arena, terminal);
        font.colour = lw_pen_styles[lw_pen_for(terminal->array)].text_colour;
    }
    lw_strbuf_format(out, "<td port=\"t%zu\" colspan=\"%d\" align=\"%s\">", terminal->number,
                     is_alone ? 3 : 1, terminal->source ? "right" : "left");
    lw_markup_text(out, text, font);
    lw_strbuf_add(out, is_alone || terminal->source ? "</td>" : "</td><td width=\"8\"></td>");
}

// The next terminal from `*next` on that has this kind, or NULL.
static const struct lw_terminal *next_terminal(const lw_terminal_list *side, size_t *next,
                                               enum lw_terminal_kind kind)
{
    while (*next < side->count)
        if (side->items[(*next)++]->kind == kind)
            return side->items[*next - 1];
    return NULL;
}

// An input and an output share a row, so that a chain of blocks has one straight wire.
static void add_terminals(struct lw_strbuf *out, const struct lw_sheet_block *block,
                          enum lw_terminal_kind kind)
{
    for (size_t left = 0, right = 0;;) {
        const struct lw_terminal *input = next_terminal(&block->inputs, &left, kind);
        const struct lw_terminal *output = next_terminal(&block->outputs, &right, kind);
        if (!input && !output)
            return;
        lw_strbuf_add(out, "<tr>");
        if (input)
            add_terminal(out, input, !output);
        if (output)
            add_terminal(out, output, !input);
        lw_strbuf_add(out, "</tr>\n");
    }
}

static void open_block(struct lw_strbuf *out, const struct lw_sheet *sheet,
                       const struct lw_sheet_block *block, bool is_node)
{
    const struct lw_sheet_node *drawn = lw_sheet_node_of(sheet, block->node);
    bool is_faulty = is_node && lw_sheet_node_is_faulty(drawn);
    bool is_call = is_node && lw_node_role(block->node) == LW_ROLE_SUBGRAPH;
    bool is_pale = lw_block_is_light(block) || drawn->outcome.skipped_for_error;
    lw_strbuf_format(out,
                     "<table border=\"%d\" color=\"%s\"%s bgcolor=\"%s\" cellborder=\"0\" "
                     "cellspacing=\"0\" cellpadding=\"2\">\n",
                     is_faulty ? 3 : 1 + is_call,
                     is_faulty ? LW_ALARM
                     : is_pale ? LW_FAINT_INK
                               : "#3c3c3c",
                     lw_block_is_light(block) && !is_faulty ? " style=\"dashed\"" : "",
                     is_node && drawn->outcome.skipped_for_error ? "#e8e8e8" : "#ffffff");
}

static void add_details(struct lw_strbuf *out, const char *rows, bool under_terminals)
{
    if (!*rows)
        return;
    lw_strbuf_format(out, "<tr><td colspan=\"3\" border=\"%d\" sides=\"t\" color=\"#d0d0d0\">",
                     under_terminals);
    lw_markup_table(out, "cellpadding=\"1\"");
    lw_strbuf_format(out, "%s</table></td></tr>\n", rows);
}

static void label_loose_end(struct lw_strbuf *out, const struct lw_terminal *end)
{
    lw_markup_table(out, "cellpadding=\"2\"");
    lw_strbuf_format(out, "<tr><td port=\"t%zu\">", end->number);
    lw_markup_text(out, lw_arena_format(out->arena, "%s ?", end->name),
                   (struct lw_font){NAME_SIZE, LW_ALARM, .italic = true});
    lw_strbuf_add(out, "</td></tr></table>");
}

static void label_tunnel(struct lw_strbuf *out, enum lw_pen pen)
{
    lw_markup_table(out, "cellpadding=\"0\"");
    lw_strbuf_format(
        out, "<tr><td port=\"t0\" width=\"7\" height=\"7\" bgcolor=\"%s\"></td></tr></table>",
        lw_pen_styles[pen].colour);
}

void lw_label_block(struct lw_strbuf *out, const struct lw_sheet *sheet,
                    const struct lw_sheet_block *block)
{
    if (block->kind == LW_BLOCK_TUNNEL) {
        label_tunnel(out, block->pen);
        return;
    }
    if (block->kind == LW_BLOCK_LOOSE) {
        label_loose_end(out, block->outputs.items[0]);
        return;
    }
    bool is_node = block->kind == LW_BLOCK_NODE || block->kind == LW_BLOCK_REGISTER;
    open_block(out, sheet, block, is_node);
    if (is_node)
        add_title(out, sheet, block);
    for (enum lw_terminal_kind kind = 0; kind < LW_TERMINAL_KIND_COUNT; kind++)
        add_terminals(out, block, kind);
    if (is_node)
        add_details(out, details_of(sheet, block->node, BLOCK_COLUMNS),
                    block->inputs.count + block->outputs.count > 0);
    lw_strbuf_add(out, "</table>");
}

void lw_label_frame(struct lw_strbuf *out, const struct lw_sheet *sheet,
                    const struct lw_sheet_frame *frame)
{
    const struct lw_node *owner = frame->owner;
    const char *title = !owner            ? "Inserted resources, acquired first and released last"
                        : owner->inserted ? "Loop (implied)"
                                          : lw_arena_format(out->arena, "%s  %s", type_name(owner),
                                                            short_id(owner, frame->parent));
    bool is_written = owner && !owner->inserted;
    lw_markup_table(out, "cellpadding=\"1\"");
    lw_markup_row(out, title,
                  (struct lw_font){TITLE_SIZE, is_written ? LW_INK : LW_SOFT_INK,
                                   .bold = is_written, .columns = FRAME_COLUMNS});
    lw_strbuf_format(out, "%s</table>", owner ? details_of(sheet, owner, FRAME_COLUMNS) : "");
}
