#include "export/export.h"

#include <string.h>

#include "base/text.h"
#include "export/inlining.h"
#include "export/values.h"
#include "graph/file.h"

enum {
    INDENT = 2,
    WIDEST_LINE = 120, // of a node in braces; a longer one has a line for each key
    WIDEST_ALIGNED_ID = 32,
};

struct page {
    const struct lw_graph *graph;
    struct lw_inlining inlining;
    const char *device;
    struct lw_strbuf out;
};

static void write_literal_block(struct lw_strbuf *out, const char *text, int indent)
{
    lw_strbuf_add(out, text[strlen(text) - 1] == '\n' ? "|\n" : "|-\n");
    while (*text) {
        int length = (int)strcspn(text, "\n");
        lw_strbuf_format(out, "%*s%.*s\n", length ? indent : 0, "", length, text);
        text += length + (text[length] == '\n');
    }
}

static bool is_block(const struct lw_pair *pair)
{
    return pair->text && lw_suits_literal_block(pair->text);
}

static void write_pair(struct lw_strbuf *out, struct lw_pair pair, int indent)
{
    lw_strbuf_format(out, "%*s%s: ", indent, "", pair.key);
    if (is_block(&pair))
        write_literal_block(out, pair.text, indent + INDENT);
    else
        lw_strbuf_format(out, "%s\n", pair.value);
}

static bool fits_a_line(const lw_pair_list *pairs, size_t used)
{
    LW_EACH (pair, *pairs)
        used += is_block(pair) ? WIDEST_LINE : strlen(pair->key) + strlen(pair->value) + 4;
    return used <= WIDEST_LINE;
}

static const char *id_of(const struct page *page, const struct lw_node *node)
{
    return lw_yaml_quote(page->graph->arena, page->inlining.nodes[node->index].id);
}

static void write_nodes(struct page *page, const char *key, const lw_node_list *nodes, int indent);

static void write_node(struct page *page, const struct lw_node *node, int indent, int id_width)
{
    struct lw_strbuf *out = &page->out;
    lw_pair_list pairs = lw_entry_pairs(page->graph, &page->inlining, node, page->device);
    const char *id = id_of(page, node);
    lw_strbuf_format(out, "%*s%s:", indent, "", id);
    int length = (int)strlen(id);
    int padding = length < id_width ? id_width - length : 0;
    bool is_loop = node->type->role == LW_ROLE_LOOP;
    if (!is_loop && fits_a_line(&pairs, (size_t)indent + (size_t)length + (size_t)padding + 2)) {
        lw_strbuf_format(out, "%*s {", padding, "");
        LW_EACH (pair, pairs)
            lw_strbuf_format(out, "%s%s: %s", pair == pairs.items ? "" : ", ", pair->key,
                             pair->value);
        lw_strbuf_add(out, "}\n");
        return;
    }
    lw_strbuf_add(out, "\n");
    LW_EACH (pair, pairs)
        write_pair(out, *pair, indent + INDENT);
    if (is_loop)
        write_nodes(page, node->type->nested->key, &page->inlining.nodes[node->index].members,
                    indent + INDENT);
}

static void write_nodes(struct page *page, const char *key, const lw_node_list *nodes, int indent)
{
    lw_strbuf_format(&page->out, "%*s%s:%s\n", indent, "", key, nodes->count ? "" : " {}");
    int id_width = 0;
    LW_EACH (node, *nodes) {
        int length = (int)strlen(id_of(page, *node));
        id_width = length > id_width && length <= WIDEST_ALIGNED_ID ? length : id_width;
    }
    LW_EACH (node, *nodes)
        write_node(page, *node, indent + INDENT, id_width);
}

const char *lw_expanded_text(const struct lw_checked *checked, const char *device, bool *fits)
{
    const struct lw_graph *graph = checked->graph;
    struct page page = {graph, lw_inline(checked), device, {.arena = graph->arena}};
    lw_strbuf_format(&page.out, "labwire: %d\n", LW_FORMAT_VERSION);
    if (graph->name)
        write_pair(&page.out, lw_text_pair(graph->arena, "name", graph->name), 0);
    if (graph->description)
        write_pair(&page.out, lw_text_pair(graph->arena, "description", graph->description), 0);
    write_nodes(&page, "nodes", &page.inlining.top, 0);
    *fits = page.inlining.entries <= LW_MAX_NODES && page.out.length <= LW_MAX_FILE_BYTES;
    return lw_strbuf_text(&page.out);
}
