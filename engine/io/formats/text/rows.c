#include "io/formats/text/rows.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_CELLS = (2 << 20) + 2 // the widest table that Write makes
};

static void close_rows(void *object)
{
    struct lw_rows *rows = object;
    free(rows->lines.buffer);
    free(rows->cells);
    free(rows->unquoted.text);
}

struct lw_rows *lw_rows_open(struct lw_arena *arena, const struct lw_file *file,
                             struct lw_error *error)
{
    struct lw_rows *rows = LW_NEW(arena, struct lw_rows);
    lw_arena_defer(arena, close_rows, rows);
    return lw_lines_open(&rows->lines, file, error) ? rows : NULL;
}

static bool grow(struct lw_rows *rows)
{
    struct lw_error *error = &rows->lines.error;
    if (rows->capacity == MOST_CELLS)
        return !error->code &&
               lw_fail(error, LW_CODE_FILE_IO,
                       "line %" PRId64 " of %s has more than %d cells; save it with a row for "
                       "each sample",
                       rows->place.line, rows->lines.file->name, MOST_CELLS);
    size_t capacity = MIN(2 * rows->capacity + 16, MOST_CELLS);
    struct lw_cell *cells = reallocarray(rows->cells, capacity, sizeof *cells);
    if (!cells)
        return lw_fail_memory(error);
    rows->cells = cells;
    rows->capacity = capacity;
    return true;
}

void lw_rows_add_cell(struct lw_rows *rows, struct lw_cell cell)
{
    if (rows->count < rows->capacity || grow(rows))
        rows->cells[rows->count++] = cell;
}

static void split_at_separators(struct lw_rows *rows, struct lw_cell line)
{
    const char *end = line.text + line.length;
    for (const char *at = line.text, *stop; at <= end; at = stop + 1) {
        stop = memchr(at, rows->dialect.separator, (size_t)(end - at));
        stop = stop ? stop : end;
        lw_rows_add_cell(rows, lw_cell_trimmed(lw_cell_between(at, stop)));
    }
}

// The line's end stops both searches, and so does a zero byte, which is then part of a cell.
static void split_at_blanks(struct lw_rows *rows, struct lw_cell line)
{
    const char *end = line.text + line.length;
    for (const char *at = line.text, *stop; at < end; at = stop) {
        while (lw_is_blank(*at))
            at++;
        if (at == end)
            return;
        stop = at + 1;
        if (rows->dialect.pads_signs && (*at == '+' || *at == '-') &&
            lw_is_digit(stop[strspn(stop, " ")]))
            stop += strspn(stop, " ");
        stop += strcspn(stop, " \t\r\n");
        lw_rows_add_cell(rows, lw_cell_between(at, stop));
    }
}

// A quote that is not closed as it should be is a character like any other.
static bool split(struct lw_rows *rows, struct lw_line *line)
{
    if (line->has_quote && rows->dialect.split_quoted) {
        rows->quoted = rows->dialect.split_quoted(rows, line);
        if (rows->quoted)
            return true;
        rows->count = 0;
        rows->lines.next = rows->place;
        if (!lw_lines_read(&rows->lines, line))
            return false;
    }
    if (rows->dialect.separator == ' ')
        split_at_blanks(rows, line->text);
    else
        split_at_separators(rows, line->text);
    return true;
}

bool lw_rows_read(struct lw_rows *rows)
{
    struct lw_line line;
    rows->place = rows->lines.next;
    rows->count = 0;
    rows->quoted = false;
    if (!lw_lines_read(&rows->lines, &line))
        return false;
    rows->initial = line.text.text[0];
    if (!split(rows, &line))
        return false;
    rows->ended = line.end_length > 0;

    size_t margin = MIN(rows->dialect.margin, rows->count);
    rows->count -= margin;
    if (margin)
        memmove(rows->cells, rows->cells + margin, rows->count * sizeof *rows->cells);
    return !rows->lines.error.code;
}

bool lw_rows_read_at(struct lw_rows *rows, struct lw_line_start place)
{
    rows->lines.next = place;
    return lw_rows_read(rows);
}

size_t lw_rows_width(const struct lw_rows *rows)
{
    size_t width = rows->count;
    while (width && rows->cells[width - 1].length == 0)
        width--;
    return width;
}
