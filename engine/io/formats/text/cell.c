#include "io/formats/text/cell.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "io/formats/text/titles.h"

enum {
    LONGEST = 128 // the limit for a cell that is more than a plain number
};

// The spellings of C, Python, MATLAB, LabVIEW and Windows' C library.
static const char INFINITIES[] = "inf|infinity|∞|1.#inf|1.#inf00";
static const char NANS[] = "nan|nan(ind)|1.#qnan|1.#qnan0|1.#snan|1.#ind00|1.#ind";

// The spellings of R, pandas, databases and spreadsheets, and then those of meters and loggers.
static const char ABSENCES[] = "na|n/a|<na>|null|none|-|--|#n/a|#div/0!|#value!|#num!|#ref!|#nv|"
                               "ol|-ol|o.l|ovld|overload|overrange|over range|+over|-over|burnout";
static const double overloads[] = {9.9e37, 9.91e37, 9.99999e37};

// Besides the point or the comma: a space, a no-break space, a narrow one, and two apostrophes.
static const char *const group_marks[] = {" ", "\u00a0", "\u202f", "'", "\u2019"};
static const char MINUS_SIGN[] = "\u2212", DIGITS[] = "0123456789";

bool lw_cell_is(struct lw_cell cell, const char *words)
{
    for (const char *end;; words = end + 1) {
        end = strchrnul(words, '|');
        if ((size_t)(end - words) == cell.length && strncasecmp(words, cell.text, cell.length) == 0)
            return true;
        if (!*end)
            return false;
    }
}

// A number as people write it, while it is being rewritten in C's syntax.
struct spelling {
    const char *rest;
    char *end;
    char text[LONGEST + 1];
};

// Adds the digits after `skipped` bytes.
static void add_digits(struct spelling *number, size_t skipped)
{
    size_t count = strspn(number->rest + skipped, DIGITS);
    number->end = mempcpy(number->end, number->rest + skipped, count);
    number->rest += skipped + count;
}

// How many groups of three follow, each after this mark.
static int add_groups(struct spelling *number, const char *mark)
{
    size_t length = strlen(mark);
    int groups = 0;
    for (; !strncmp(number->rest, mark, length) && strspn(number->rest + length, DIGITS) == 3;
         groups++)
        add_digits(number, length);
    return groups;
}

// A logger may pad the sign, and Fortran writes D for E. "1," is a cell and a separator.
static enum lw_cell_kind respell(const char *text, char decimal, struct spelling *number)
{
    size_t sign = !strncmp(text, MINUS_SIGN, 3) ? 3 : *text == '-' || *text == '+';
    *number = (struct spelling){text + sign + strspn(text + sign, " "), .end = number->text};
    if (sign && *text != '+')
        *number->end++ = '-';
    size_t whole = strspn(number->rest, DIGITS);
    bool may_group = whole >= 1 && whole <= 3 && *number->rest != '0';
    add_digits(number, 0);
    int marked = may_group ? add_groups(number, decimal == '.' ? "," : ".") : 0;
    for (size_t i = 0; may_group && !marked && i < LW_COUNT(group_marks); i++)
        may_group = !add_groups(number, group_marks[i]);
    const char *whole_end = number->rest;
    if (*number->rest == decimal && (decimal == '.' || lw_is_digit(number->rest[1]))) {
        *number->end++ = '.';
        add_digits(number, 1);
    }
    const char *rest = number->rest;
    if (*rest && strchr("eEdD", *rest) &&
        lw_is_digit(rest[1 + (rest[1] == '-' || rest[1] == '+')])) {
        number->end = stpcpy(number->end, rest[1] == '-' ? "e-" : "e");
        add_digits(number, 1 + !lw_is_digit(rest[1]));
    }
    if (marked == 1 && number->rest == whole_end)
        return LW_CELL_DOUBTFUL;
    return marked ? LW_CELL_GROUPED : LW_CELL_NUMBER;
}

// Recognises a date or a time by its characters, or by the name of a month among its digits.
static bool is_stamp(const char *text)
{
    int digits = 0;
    int marks = 0;
    for (const char *at = text; *at; at++) {
        digits += lw_is_digit(*at);
        marks += *at == ':' ? 2 : *at == '-' || *at == '/' || *at == '.';
    }
    if (lw_is_digit(*text) && marks >= 2 && !text[strspn(text, "0123456789-/:., +_TZAPMUCGapm")])
        return true;
    const char *weekday_end = digits >= 5 && marks ? strptime(text, "%a", &(struct tm){0}) : NULL;
    const char *word = weekday_end ? weekday_end + (*weekday_end == ',') : text;
    word += strspn(word, "0123456789-/. ");
    bool may_have_month = isalpha((unsigned char)word[0]) && isalpha((unsigned char)word[1]) &&
                          digits >= (word > text ? 3 : 5);
    const char *rest = may_have_month ? strptime(word, "%b", &(struct tm){0}) : NULL;
    return rest && *rest && strchr("-/. ", *rest);
}

// Some programs fill a cell with one character if its value does not fit, or is out of range.
static struct lw_content read_word(const char *text)
{
    size_t sign = !strncmp(text, MINUS_SIGN, 3) ? 3 : *text == '-' || *text == '+';
    size_t filled = strchr("#+-*", *text) ? strspn(text, (char[]){*text, 0}) : 0;
    if (is_stamp(text))
        return (struct lw_content){LW_CELL_STAMP, .value = NAN};
    if (lw_cell_is(lw_cell_of(text + sign), INFINITIES))
        return (struct lw_content){LW_CELL_NUMBER,
                                   .value = sign && *text != '+' ? -INFINITY : INFINITY};
    if (lw_cell_is(lw_cell_of(text + sign), NANS))
        return (struct lw_content){LW_CELL_NUMBER, .value = NAN};
    bool is_missing = (filled >= 3 && !text[filled]) || lw_cell_is(lw_cell_of(text), ABSENCES);
    return (struct lw_content){is_missing ? LW_CELL_MISSING : LW_CELL_WORD, .value = NAN};
}

static struct lw_content read_unusual(struct lw_cell cell, char decimal)
{
    char text[LONGEST];
    if (strlen(lw_cell_copy(cell, text, sizeof text)) != cell.length)
        return (struct lw_content){LW_CELL_WORD, .value = NAN};
    struct spelling number;
    struct lw_content content = {.kind = respell(text, decimal, &number)};
    content.unit =
        lw_cell_trimmed(lw_cell_between(cell.text + (number.rest - text), cell.text + cell.length));
    bool may_be_prefix = strlen(number.rest) == 1 && strchr("nmkM", *number.rest); // as in 20m
    bool is_number = !may_be_prefix &&
                     lw_decimal_parse(number.text, number.end, &content.value) > number.text &&
                     (!content.unit.length || lw_is_unit_symbol(content.unit));
    return is_number ? content : read_word(text);
}

struct lw_content lw_cell_read(struct lw_cell cell, char decimal)
{
    cell = lw_cell_trimmed(cell);
    if (cell.length == 0)
        return (struct lw_content){LW_CELL_EMPTY, .value = NAN};
    const char *end = cell.text + cell.length;
    struct lw_content content = {.kind = LW_CELL_NUMBER};
    bool is_plain = decimal == '.' || !memchr(cell.text, '.', cell.length);
    if (!is_plain || lw_decimal_parse(cell.text, end, &content.value) != end ||
        isnan(content.value))
        content = read_unusual(cell, decimal);
    for (size_t i = 0; fabs(content.value) > LW_LEAST_OVERLOAD && i < LW_COUNT(overloads); i++)
        if (fabs(fabs(content.value) / overloads[i] - 1) < 2e-6)
            return (struct lw_content){LW_CELL_MISSING, .value = NAN};
    return content;
}

struct lw_content lw_cell_guess(struct lw_cell cell)
{
    struct lw_content content = lw_cell_read(cell, '.');
    bool may_be_number = content.kind >= LW_CELL_STAMP && !memchr(cell.text, ':', cell.length);
    return may_be_number ? lw_cell_read(cell, ',') : content;
}

// A long double holds the nanoseconds since 1970.
static long double read_long(struct lw_cell cell, char decimal)
{
    char text[LONGEST];
    struct spelling number;
    respell(lw_cell_copy(lw_cell_trimmed(cell), text, sizeof text), decimal, &number);
    return number.end > number.text ? strtold(number.text, NULL) : NAN;
}

// Seconds, milliseconds, microseconds and nanoseconds each have a range of their own.
struct lw_origin lw_cell_origin(struct lw_cell cell, char decimal)
{
    long double value = read_long(cell, decimal);
    for (int64_t scale = 1; scale <= 1000000000; scale *= 1000)
        if (value * scale >= 1e18 && value * scale < 9e18)
            return (struct lw_origin){llrintl(value * scale), (double)scale};
    return (struct lw_origin){0};
}

double lw_origin_value(struct lw_origin origin)
{
    return origin.scale > 0 ? (double)origin.count / origin.scale : 0;
}

double lw_cell_offset(struct lw_cell number, char decimal, struct lw_origin origin)
{
    return (double)(rintl(read_long(number, decimal) * origin.scale) - origin.count) / origin.scale;
}
