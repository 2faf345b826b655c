#include "io/formats/text/table.h"

enum {
    MOST_DIGITS = 32 // before the mark
};

static inline char *pass_spaces(char *at)
{
    while (*at == ' ')
        at++;
    return at;
}

static inline char *pass_digits(char *at)
{
    while (lw_is_digit(*at))
        at++;
    return at;
}

// These two return the end of a number such as 1.5e-03, or NULL if it may be a meter's overload.

static inline char *pass_number(char *digits, char decimal)
{
    char *at = pass_digits(digits);
    if (at - digits > MOST_DIGITS)
        return NULL;
    if (decimal && *at == decimal && lw_is_digit(at[1]))
        at = pass_digits(at + 1);
    if ((*at | ' ') != 'e')
        return at;
    digits = at + 1 + (at[1] == '-' || at[1] == '+');
    at = pass_digits(digits);
    return at > digits && (digits[-1] == '-' || at[-2] != '3') ? at : NULL;
}

// The parser knows only the decimal point, so a comma is swapped for one while it reads.
static inline char *convert_number(char *digits, const char *limit, char decimal, double *value)
{
    char *mark = decimal == '.' ? digits : pass_digits(digits);
    if (*mark == '.')
        return NULL;
    bool has_comma = decimal == ',' && *mark == ',' && lw_is_digit(mark[1]);
    if (has_comma)
        *mark = '.';
    char *end = digits + (lw_decimal_parse(digits, limit, value) - digits);
    if (has_comma)
        *mark = ',';
    return *value < LW_LEAST_OVERLOAD ? end : NULL;
}

// Returns the number's end, or NULL. The sign is read without a branch, since a signal's sign
// cannot be predicted.
static inline char *take_number(char *at, const char *limit, struct lw_dialect dialect,
                                const struct lw_column *column, double *value)
{
    bool quoted = *at == '"' && dialect.split_quoted;
    char decimal = (char)(quoted || dialect.decimal != dialect.separator ? dialect.decimal : 0);
    at += quoted;
    char *digits = at + ((*at == '-') | (*at == '+'));
    char *end;
    if (!lw_is_digit(*digits))
        return NULL;
    if (column->is_wanted && !column->origin.count) {
        end = convert_number(digits, limit, decimal, value);
        *value *= 1 - 2 * (*at == '-');
    } else if ((end = pass_number(digits, decimal)) && column->is_wanted) {
        *value = lw_cell_offset(lw_cell_between(at, end), dialect.decimal, column->origin);
    }
    return !end || (quoted && *end != '"') ? NULL : end + quoted;
}

bool lw_table_read_plain(const struct lw_table *table)
{
    struct lw_rows *rows = table->rows;
    const struct lw_dialect dialect = rows->dialect;
    char *start = lw_lines_held(&rows->lines);
    const char *limit = rows->lines.buffer + rows->lines.held;
    char *at = start;
    double *value = table->values;
    for (const struct lw_column *column = table->columns, *end = column + table->width;
         column < end; column++, value++) {
        *value = NAN;
        at = pass_spaces(at);
        if (column->numbers && !(at = take_number(at, limit, dialect, column, value)))
            return false;
        if (*at != dialect.separator)
            at = pass_spaces(at);
        if (*at == dialect.separator)
            at++;
        else if (*at != '\n' && *at != '\r') // a row may stop before empty cells
            return false;
    }
    size_t end_length = lw_line_end_length(at);
    if (end_length == 0 || limit - at < LW_LONGEST_LINE_END)
        return false;
    rows->place = rows->lines.next;
    rows->lines.next.position += at + end_length - start;
    rows->lines.next.line++;
    return true;
}
