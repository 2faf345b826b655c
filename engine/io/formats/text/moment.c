#include "io/formats/text/rows.h"

#include <math.h>
#include <stdio.h>

#include "base/timebase.h"

enum {
    LONGEST = 64,
    DAY_OF_1970 = 25569, // as spreadsheets count
    LAST_DAY = 100000,
};

// The forms that a day may have, for each order, as strptime takes them. Those with a time come
// before the same day without one.
static const char *const *const forms[] = {
    // clang-format off
    [LW_NO_ORDER] = (const char *const[]){
        "%Y-%m-%d_%H-%M-%S", "%Y%m%d%H%M%S", "%Y%m%dT%H%M%S", "%Y%m%d_%H%M%S", "%Y%m%d%H%M",
        "%a %b %d %H:%M:%S %Y", "%a, %b %d, %Y", "%a, %d %b %Y", "%Y%m%d", "%Y-%m-%d", "%Y/%m/%d",
        "%Y.%m.%d", "%Y-%b-%d", "%d-%b-%Y", "%d-%b-%y", "%d/%b/%Y", "%d %b %Y", "%d %b %y",
        "%d. %b %Y", "%b %d, %Y", "%b %d %Y", "%b/%d/%Y", NULL},
    // clang-format on
    [LW_DAY_FIRST] = (const char *const[]){"%d.%m.%Y %H.%M.%S", "%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y",
                                           "%d/%m/%y", "%d.%m.%y", "%d-%m-%y", NULL},
    [LW_MONTH_FIRST] = (const char *const[]){"%m/%d/%Y", "%m.%d.%Y", "%m-%d-%Y", "%m/%d/%y",
                                             "%m.%d.%y", "%m-%d-%y", NULL},
    [LW_YEAR_FIRST] = (const char *const[]){"%y/%m/%d", "%y.%m.%d", "%y-%m-%d", NULL},
};

static const char *take_day_in(const char *text, enum lw_date_order order, int64_t *midnight)
{
    const char *rest = NULL;
    for (const char *const *form = forms[order]; *form && !rest; form++)
        rest = lw_day_parse(text, *form, midnight);
    return rest;
}

// Returns the rest of the text, or NULL.
static const char *take_day(const char *text, struct lw_calendar *calendar)
{
    size_t length = strlen(calendar->day);
    if (length && strncmp(text, calendar->day, length) == 0 && !lw_is_digit(text[length]))
        return text + length;
    if (text[strspn(text, "0123456789")] == ':')
        return NULL;
    const char *rest = take_day_in(text, LW_NO_ORDER, &calendar->midnight);
    rest = rest ? rest : take_day_in(text, calendar->order, &calendar->midnight);
    lw_cell_copy(lw_cell_between(text, rest ? rest : text), calendar->day, sizeof calendar->day);
    return rest;
}

bool lw_cell_read_moment(struct lw_cell cell, struct lw_calendar *calendar,
                         struct lw_moment *moment)
{
    char text[LONGEST];
    const char *last = strrchr(lw_cell_copy(cell, text, sizeof text), ' ');
    int split = last ? (int)(last - text) : 0;
    if (last && lw_is_digit(last[1]) && strpbrk(last, "/.-") && !strchr(last, ':') &&
        strchr(text, ':')) // LabVIEW puts the date last
        snprintf(text, sizeof text, "%.*s %.*s", (int)cell.length - split - 1,
                 cell.text + split + 1, split, cell.text);
    const char *rest = take_day(text, calendar);
    int64_t time = 0;
    bool is_read =
        (rest && !*rest) || lw_time_of_day_parse(rest ? rest + strspn(rest, "T_-, ") : text, &time);
    *moment = (struct lw_moment){rest != NULL, (rest ? calendar->midnight : 0) + time};
    return is_read;
}

bool lw_moment_of_days(double days, struct lw_moment *moment)
{
    if (!(days >= 0 && days < LAST_DAY))
        return false;
    double seconds = (days - (days > 1 ? DAY_OF_1970 : 0)) * LW_DAY;
    *moment = (struct lw_moment){days > 1, llround(seconds * 1000) * 1000000};
    return true;
}

double lw_moment_since(struct lw_moment moment, struct lw_moment start)
{
    return lw_seconds_between((struct lw_date){true, start.nanoseconds},
                              (struct lw_date){true, moment.nanoseconds});
}

// If the date has a column of its own, the date or the time may be a spreadsheet's number.
static bool read_part(struct lw_clock *clock, const struct lw_rows *rows, size_t column,
                      struct lw_moment *moment)
{
    struct lw_cell cell = lw_rows_cell(rows, column);
    struct lw_cell next = lw_rows_cell(rows, column + 1); // spaces may part the cells
    char text[LONGEST];
    if (clock->in_minutes || lw_cell_is(next, "AM|PM")) {
        snprintf(text, sizeof text, "%s%.*s%.*s", clock->in_minutes ? "0:" : "", (int)cell.length,
                 cell.text, clock->in_minutes ? 0 : 2, next.text);
        cell = lw_cell_of(text);
    } else if (clock->is_compact && cell.length == strlen("134510") &&
               !memchr(cell.text, ':', cell.length)) {
        snprintf(text, sizeof text, "%.2s:%.2s:%.2s", cell.text, cell.text + 2, cell.text + 4);
        cell = lw_cell_of(text);
    }
    if (clock->date_column != LW_NO_COLUMN &&
        lw_moment_of_days(lw_cell_read(cell, rows->dialect.decimal).value, moment))
        return true;
    return lw_cell_read_moment(cell, &clock->calendar, moment);
}

bool lw_clock_read(struct lw_clock *clock, const struct lw_rows *rows, struct lw_moment *moment)
{
    struct lw_moment day = {0};
    if (!read_part(clock, rows, clock->column, moment) ||
        (!moment->is_dated && clock->date_column != LW_NO_COLUMN &&
         !(read_part(clock, rows, clock->date_column, &day) && day.is_dated)))
        return false;
    double part =
        lw_cell_read(lw_rows_cell(rows, clock->fraction_column), rows->dialect.decimal).value *
        clock->fraction;
    moment->is_dated |= day.is_dated;
    return !(part >= 1) &&
           !__builtin_add_overflow(moment->nanoseconds + (part > 0 ? llround(part * 1e9) : 0),
                                   day.nanoseconds, &moment->nanoseconds);
}

// A clock with no date that goes back by over half its period has passed midnight, or the hour.
double lw_clock_seconds(struct lw_clock *clock, const struct lw_rows *rows, double before)
{
    struct lw_moment moment;
    if (!lw_clock_read(clock, rows, &moment) || moment.is_dated != clock->first.is_dated)
        return NAN;
    double seconds = lw_moment_since(moment, clock->first);
    double period = clock->in_minutes ? 60 * 60 : LW_DAY;
    return seconds + (moment.is_dated ? 0 : MAX(round((before - seconds) / period), 0) * period);
}
