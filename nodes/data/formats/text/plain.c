#include "nodes/data/formats/text/table.h"

enum {
    LONGEST = 64 // of a number
};

bool lw_table_may_be_plain(const struct lw_table *table)
{
    bool has_numbers = false;
    for (const struct lw_column *column = table->columns; column < table->columns + table->width;
         column++) {
        if ((column->texts.count && !column->numbers) || column->has_unit_cells)
            return false;
        has_numbers |= column->numbers > 0;
    }
    return has_numbers && !table->clock && !table->rows->dialect.margin;
}

static inline const char *pass_spaces(const char *at)
{
    while (*at == ' ')
        at++;
    return at;
}

static inline const char *pass_digits(const char *at)
{
    while (lw_is_digit(*at))
        at++;
    return at;
}

// The end of a number such as -1.5e-03, or NULL. One that may be a meter's overload is none.
static inline const char *pass_number(const char *start, char decimal, const char **mark)
{
    const char *digits = start + ((*start == '-') | (*start == '+'));
    const char *at = *mark = pass_digits(digits);
    if (at == digits || at - digits > LONGEST / 2)
        return NULL;
    if (decimal && *at == decimal && lw_is_digit(at[1]))
        at = pass_digits(at + 1);
    if ((*at | ' ') != 'e')
        return at;
    digits = at + 1 + (at[1] == '-' || at[1] == '+');
    at = pass_digits(digits);
    return at > digits && (digits[-1] == '-' || at[-2] != '3') ? at : NULL;
}

// Gives its end, or NULL.
static inline const char *take_number(const char *at, const struct lw_dialect *dialect,
                                      const struct lw_column *column, double *value)
{
    bool quoted = *at == '"' && dialect->split_quoted;
    char decimal = (char)(quoted || dialect->decimal != dialect->separator ? dialect->decimal : 0);
    const char *mark;
    const char *end = pass_number(at += quoted, decimal, &mark);
    if (!end || end - at >= LONGEST || (quoted && *end != '"'))
        return NULL;
    at += *at == '+';
    if (column->is_wanted && column->origin.scale > 0) {
        *value = lw_cell_offset(lw_cell_between(at, end), dialect->decimal, column->origin);
    } else if (column->is_wanted && mark < end && *mark == ',') {
        char text[LONGEST];
        lw_cell_copy(lw_cell_between(at, end), text, sizeof text)[mark - at] = '.';
        lw_decimal_parse(text, text + (end - at), value);
    } else if (column->is_wanted) {
        lw_decimal_parse(at, end, value);
    }
    return end + quoted;
}

bool lw_table_read_plain(const struct lw_table *table)
{
    struct lw_rows *rows = table->rows;
    struct lw_cell held = lw_lines_held(&rows->lines);
    const char *at = held.text;
    const char *end = at + held.length;
    char separator = rows->dialect.separator;
    for (size_t i = 0; i < table->width; i++) {
        const struct lw_column *column = &table->columns[i];
        table->values[i] = NAN;
        at = pass_spaces(at);
        if (column->numbers && !(at = take_number(at, &rows->dialect, column, &table->values[i])))
            return false;
        at = separator == ' ' ? at : pass_spaces(at);
        if (*at != separator && *at != '\n' && *at != '\r') // a row may stop before empty cells
            return false;
        at += *at == separator;
    }
    size_t end_length = lw_line_end_length(at);
    if (end_length == 0 || end - at < LW_LONGEST_LINE_END)
        return false;
    rows->place = rows->lines.next;
    rows->lines.next.position += at + end_length - held.text;
    rows->lines.next.line++;
    return true;
}
