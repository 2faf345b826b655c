#include "export/export.h"

#include <string.h>

#include "base/text.h"
#include "graph/controls.h"
#include "graph/file.h"

enum {
    WIDEST_ALIGNED = 32
};

static void write_value(struct lw_strbuf *out, const struct lw_yaml *value)
{
    if (value->kind == LW_YAML_LIST) {
        lw_strbuf_add(out, "[");
        LW_EACH (item, value->items) {
            lw_strbuf_add(out, item == value->items.items ? "" : ", ");
            write_value(out, *item);
        }
        lw_strbuf_add(out, "]");
    } else if (value->kind == LW_YAML_MAP) {
        lw_strbuf_add(out, "{");
        LW_EACH (entry, value->entries) {
            lw_strbuf_format(out, "%s%s: ", entry == value->entries.items ? "" : ", ", entry->key);
            write_value(out, entry->value);
        }
        lw_strbuf_add(out, "}");
    } else {
        lw_strbuf_add(out, *value->text ? value->text : "''");
    }
}

// "size=4096", as after --set.
static const char *setting_of(struct lw_arena *arena, const struct lw_control *control)
{
    struct lw_strbuf out = {.arena = arena};
    lw_strbuf_format(&out, "%s=%s", control->name, control->value ? "" : "VALUE");
    if (control->value)
        write_value(&out, control->value);
    return lw_strbuf_text(&out);
}

static const char *remarks_on(struct lw_arena *arena, const struct lw_control *control)
{
    struct lw_strbuf out = {.arena = arena};
    lw_strbuf_add(&out, control->help ? lw_replace(arena, control->help, '\n', " ") : "");
    const struct lw_yaml *min = control->min.written;
    const struct lw_yaml *max = control->max.written;
    if (min && max)
        lw_strbuf_format(&out, " (%s to %s)", min->text, max->text);
    else if (min || max)
        lw_strbuf_format(&out, " (at %s %s)", min ? "least" : "most", (min ? min : max)->text);
    lw_strbuf_add(&out, control->value ? "" : " (must be set)");
    return lw_strbuf_text(&out) + (*lw_strbuf_text(&out) == ' ');
}

static void write_controls(struct lw_strbuf *out, const struct lw_controls *controls)
{
    int width = 0;
    LW_EACH (name, controls->names) {
        int length = (int)strlen(setting_of(out->arena, lw_names_find(&controls->by_name, *name)));
        width = length > width && length <= WIDEST_ALIGNED ? length : width;
    }
    lw_strbuf_add(out, controls->names.count ? "\nIts controls, for --set, with their defaults:\n"
                                             : "\nIt has no controls.\n");
    LW_EACH (name, controls->names) {
        const struct lw_control *control = lw_names_find(&controls->by_name, *name);
        const char *remarks = remarks_on(out->arena, control);
        lw_strbuf_format(out, "  %-*s%s%s\n", *remarks ? width : 0, setting_of(out->arena, control),
                         *remarks ? "  " : "", remarks);
    }
}

const char *lw_controls_help(const char *path, const char *text, struct lw_diagnostics *diagnostics)
{
    const struct lw_yaml *root =
        lw_graph_file_open(path, text, &(struct lw_yaml_size){0}, diagnostics);
    if (!root)
        return NULL;
    struct lw_strbuf out = {.arena = diagnostics->arena};
    const struct lw_yaml *name = lw_yaml_find(root, "name");
    lw_strbuf_format(&out, "%s%s%s\n", path, name ? ": " : "", name ? name->text : "");
    const struct lw_yaml *description = lw_yaml_find(root, "description");
    if (description && *description->text) {
        lw_strbuf_format(&out, "\n%s", description->text);
        lw_strbuf_add(&out, out.text[out.length - 1] == '\n' ? "" : "\n");
    }
    struct lw_controls controls = lw_controls_declare(lw_yaml_find(root, "controls"), diagnostics);
    write_controls(&out, &controls);
    return lw_strbuf_text(&out);
}
