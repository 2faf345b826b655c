// Quoted cells, through libcsv.
#include <csv.h>
#include <stdlib.h>

#include "io/formats/text/rows.h"

enum {
    MOST_LINES = 1000,             // of one row
    MOST_BYTES = 64 * 1024 * 1024, // after which a row takes no further line
};

// libcsv reuses its buffer, and ours may move, so a cell gets its address once the row is complete.
static void keep_cell(void *text, size_t length, void *context)
{
    struct lw_rows *rows = context;
    struct lw_unquoted *kept = &rows->unquoted;
    if (!text && rows->dialect.separator == ' ')
        return;
    if (text)
        memcpy(kept->text + kept->length, text, length);
    kept->length += length;
    lw_rows_add_cell(rows, (struct lw_cell){.length = length});
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    ((struct lw_rows *)context)->unquoted.is_complete = true;
}

static bool reserve(struct lw_rows *rows, size_t bytes)
{
    struct lw_unquoted *kept = &rows->unquoted;
    if (bytes <= kept->capacity)
        return true;
    char *text = realloc(kept->text, 2 * bytes);
    if (!text)
        return lw_fail_memory(&rows->lines.error);
    kept->text = text;
    kept->capacity = 2 * bytes;
    return true;
}

static bool parse_row(struct csv_parser *parser, struct lw_rows *rows, struct lw_line *line)
{
    size_t total = 0;
    for (int count = 0; count < MOST_LINES && total < MOST_BYTES; count++) {
        size_t bytes = line->text.length + line->end_length;
        total += bytes;
        if (!reserve(rows, total) ||
            csv_parse(parser, line->text.text, bytes, keep_cell, end_row, rows) != bytes)
            return false;
        if (rows->unquoted.is_complete)
            return true;
        if (!lw_lines_read(&rows->lines, line))
            return csv_fini(parser, keep_cell, end_row, rows) == 0;
    }
    return false;
}

bool lw_rows_split_quoted(struct lw_rows *rows, struct lw_line *line)
{
    rows->unquoted.length = 0;
    rows->unquoted.is_complete = false;

    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_EMPTY_IS_NULL);
    csv_set_delim(&parser, (unsigned char)rows->dialect.separator);
    csv_set_blk_size(&parser, line->text.length + 1);
    bool parsed = parse_row(&parser, rows, line);
    if (csv_error(&parser) == CSV_ENOMEM)
        parsed = lw_fail_memory(&rows->lines.error);
    csv_free(&parser);

    const char *text = rows->unquoted.text;
    for (size_t i = 0; parsed && i < rows->count; text += rows->cells[i++].length)
        rows->cells[i].text = text;
    return parsed;
}
