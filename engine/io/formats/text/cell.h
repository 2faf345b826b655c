// The cells of a table, and what they hold.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

// Any bytes, not terminated.
struct lw_cell {
    const char *text;
    size_t length;
};

enum lw_cell_kind {
    LW_CELL_EMPTY,
    LW_CELL_MISSING, // NA, #N/A, a meter's overload and the like
    LW_CELL_NUMBER,
    LW_CELL_GROUPED,  // a number with clear thousands marks: 1,234.5
    LW_CELL_DOUBTFUL, // a number whose one thousands mark could be a decimal mark: 1,234
    LW_CELL_STAMP,    // a date or a time of day
    LW_CELL_WORD,     // any other text
};

static inline bool lw_cell_is_number(enum lw_cell_kind kind)
{
    return kind >= LW_CELL_NUMBER && kind <= LW_CELL_DOUBTFUL;
}

#define LW_LEAST_OVERLOAD 1e37 // a meter's overload value is at least this

struct lw_content {
    enum lw_cell_kind kind;
    double value;        // the nearest double, or NaN if it is no number
    struct lw_cell unit; // the text after the number, as in "1.5 mV"
};

// `decimal` is '.' or ','.
struct lw_content lw_cell_read(struct lw_cell cell, char decimal);

// As lw_cell_read, with either decimal mark.
struct lw_content lw_cell_guess(struct lw_cell cell);

// Calls std::from_chars. Returns the end of the number, which is `text` if there is none.
const char *lw_decimal_parse(const char *text, const char *end, double *value);

// An offset, count / scale, that is subtracted from numbers with more digits than a double holds. A
// zeroed one is no offset.
struct lw_origin {
    int64_t count;
    double scale;
};

// The origin, in nanoseconds, of a number that may count from 1970. Zeroed for any other number.
struct lw_origin lw_cell_origin(struct lw_cell cell, char decimal);
double lw_origin_value(struct lw_origin origin);

// The number minus the origin, which must not be zeroed.
double lw_cell_offset(struct lw_cell number, char decimal, struct lw_origin origin);

// Whether the cell is one of these words, in any letter case. They are separated by |.
bool lw_cell_is(struct lw_cell cell, const char *words);

static inline bool lw_is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool lw_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline struct lw_cell lw_cell_of(const char *text)
{
    return (struct lw_cell){text, strlen(text)};
}

static inline bool lw_cell_equals(struct lw_cell cell, struct lw_cell other)
{
    return cell.length == other.length && memcmp(cell.text, other.text, cell.length) == 0;
}

static inline struct lw_cell lw_cell_between(const char *begin, const char *end)
{
    return (struct lw_cell){begin, (size_t)(end - begin)};
}

static inline struct lw_cell lw_cell_trimmed(struct lw_cell cell)
{
    for (; cell.length && lw_is_blank(*cell.text); cell.length--)
        cell.text++;
    while (cell.length && lw_is_blank(cell.text[cell.length - 1]))
        cell.length--;
    return cell;
}

// Copies the cell with a zero after it. If it does not fit, the copy is empty.
static inline char *lw_cell_copy(struct lw_cell cell, char *into, size_t room)
{
    *(char *)mempcpy(into, cell.text, cell.length < room ? cell.length : 0) = '\0';
    return into;
}
