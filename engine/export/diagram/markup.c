#include "export/diagram/labels.h"

#include <string.h>

#include "base/utf8.h"

enum {
    UNWRAPPED_COLUMNS = 48
};

static const char *escape_of(const char *text)
{
    switch (*text) {
    case '\\': // or \N would become the node's name
        return "\\\\";
    case ']': // Graphviz 2.42 loses a text that is only this
        return "&#93;";
    case '\t':
    case '\r':
        return " ";
    default:
        return lw_xml_escape(text);
    }
}

static void add_escaped(struct lw_strbuf *out, const char *text, const char *end)
{
    for (; text < end; text += lw_utf8_length(text)) {
        const char *escape = escape_of(text);
        if (escape)
            lw_strbuf_add(out, escape);
        else
            lw_strbuf_format(out, "%.*s", (int)lw_utf8_length(text), text);
    }
}

// How well a line ends before this character, which is not its first; 0 within a word.
static int break_quality(const char *text)
{
    if (*text != ' ')
        return strchr("/_.,-", text[-1]) != NULL;
    if (text[-1] == ':') // a key stays with its value if it can
        return 1;
    bool parts_items = text[-1] == ',' && (text[1] == '[' || text[1] == '{');
    return parts_items ? 3 : 2;
}

// Where the line that starts here ends: at the last of the best places that leave it fairly full.
static const char *line_end(const char *text, int columns)
{
    const char *best = text;
    int best_quality = 0;
    const char *end = text;
    for (int used = 0; *end && *end != '\n'; end += lw_utf8_length(end)) {
        int quality = used > columns / 3 ? break_quality(end) : 0;
        if (quality >= best_quality) {
            best = end;
            best_quality = quality;
        }
        used += lw_utf8_is_wide(end) ? 2 : 1;
        if (used > columns)
            return best;
    }
    return end;
}

static const char *after_blanks(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

// Writes no element for no text, since an empty one is a syntax error to Graphviz.
static void add_lines(struct lw_strbuf *out, const char *text, struct lw_font font,
                      const char *between)
{
    text = after_blanks(lw_utf8_text(out->arena, text, strlen(text)));
    for (int line = 1; *text; line++) {
        const char *end = line_end(text, font.columns ? font.columns : UNWRAPPED_COLUMNS);
        bool is_cut = *after_blanks(end) && line >= font.most_lines;
        lw_strbuf_format(out, "%s<font point-size=\"%d\" color=\"%s\">%s%s",
                         line > 1 ? between : "", font.size, font.colour, font.bold ? "<b>" : "",
                         font.italic ? "<i>" : "");
        lw_strbuf_add(out, font.hangs && line > 1 ? "&#160;&#160;&#160;" : "");
        add_escaped(out, text, end);
        lw_strbuf_format(out, "%s%s%s</font>", is_cut ? "…" : "", font.italic ? "</i>" : "",
                         font.bold ? "</b>" : "");
        text = is_cut ? "" : after_blanks(end);
    }
}

void lw_markup_text(struct lw_strbuf *out, const char *text, struct lw_font font)
{
    add_lines(out, text, font, "<br/>");
}

// Each line is a row, since Graphviz sets the lines of one cell with no space between them.
void lw_markup_row(struct lw_strbuf *out, const char *text, struct lw_font font)
{
    lw_strbuf_add(out, "<tr><td align=\"left\">");
    add_lines(out, text, font, "</td></tr>\n<tr><td align=\"left\">");
    lw_strbuf_add(out, "</td></tr>\n");
}

void lw_markup_table(struct lw_strbuf *out, const char *attributes)
{
    lw_strbuf_format(out, "<table border=\"0\" cellborder=\"0\" cellspacing=\"0\" %s>\n",
                     attributes);
}
