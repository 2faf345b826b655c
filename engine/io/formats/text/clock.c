// Finds which columns of a CSV file give the time, and the order of day and month in its dates.
#include <time.h>

#include "io/formats/text/csv.h"

enum {
    FIRST_DAY = 36526, // of 2000
    LAST_DAY = 54789,  // of 2049
};

bool lw_is_day_number(double number)
{
    return number >= FIRST_DAY && number <= LAST_DAY;
}

// Recognises 20310517, perhaps with a time. Alone it may be a count, so its title must be "date".
static bool is_compact_date(struct lw_cell cell, enum lw_meaning meaning)
{
    return meaning >= LW_TIME && cell.length >= (meaning == LW_DATE ? 8 : 12) &&
           memcmp(cell.text, "20", 2) == 0 && cell.length != 13 &&
           lw_cell_read_moment(cell, &(struct lw_calendar){0}, &(struct lw_moment){0});
}

// Finds the fullest time of day in the row, and the first date without a time. If the date is a
// spreadsheet's number or like 20310517, the time may be a plain number too.
static void find_columns(const struct lw_csv *csv, struct lw_clock *clock)
{
    const struct lw_rows *rows = csv->table.rows;
    bool is_in_days = false;
    bool follows_numbers = false;
    for (size_t i = 0; i < csv->table.width; i++) {
        struct lw_cell cell = lw_rows_cell(rows, i);
        struct lw_content content = lw_cell_read(cell, rows->dialect.decimal);
        enum lw_meaning meaning = csv->table.columns[i].meaning;
        bool is_stamp = content.kind == LW_CELL_STAMP || is_compact_date(cell, meaning);
        if (is_stamp ? memchr(cell.text, ':', cell.length) != NULL
                     : meaning == LW_TIME &&
                           (is_in_days ? content.value < 1
                                       : clock->is_compact && cell.length == strlen("134510"))) {
            bool is_fuller = cell.length > lw_rows_cell(rows, clock->column).length;
            bool is_reading = clock->date_column != LW_NO_COLUMN && follows_numbers &&
                              meaning < LW_TIME; // as "Time of max" is
            if (i == csv->time ||
                (is_fuller && !is_reading && (!csv->options->time || clock->column != csv->time)))
                clock->column = i;
        } else if (clock->date_column == LW_NO_COLUMN &&
                   (is_stamp || (meaning == LW_DATE && lw_is_day_number(content.value) &&
                                 content.value == floor(content.value)))) {
            clock->date_column = i;
            is_in_days = !is_stamp;
            clock->is_compact = is_compact_date(cell, meaning) && cell.length == strlen("20310517");
        }
        follows_numbers =
            i != clock->date_column && (follows_numbers || content.kind == LW_CELL_NUMBER);
    }
    if (clock->column == LW_NO_COLUMN && !is_in_days) {
        clock->column = clock->date_column;
        clock->date_column = LW_NO_COLUMN;
    }
}

// A logger may give the fraction of a second in the next column, titled with just its unit.
static void find_fraction(const struct lw_table *table, struct lw_clock *clock)
{
    size_t next = clock->column + 1;
    if (next < table->width && lw_cell_is(lw_cell_of(table->columns[next].name), "ms|msec|us")) {
        clock->fraction_column = next;
        clock->fraction = lw_unit_seconds(lw_cell_of(table->columns[next].name));
    }
}

// 13:45.2 is minutes and seconds. 13:45 is hours and minutes, unless the title says otherwise.
static void settle_minutes(const struct lw_table *table, struct lw_clock *clock)
{
    char text[16];
    lw_cell_copy(lw_rows_cell(table->rows, clock->column), text, sizeof text);
    const char *rest = strptime(text, "%M:%S", &(struct tm){0});
    if (!rest || (*rest && *rest != '.' && *rest != ','))
        return;
    const struct lw_column *column = &table->columns[clock->column];
    const char *title =
        lw_arena_format(table->arena, "%s %s", column->name, column->unit ? column->unit : "");
    bool in_hours = strcasestr(title, "h:m") != NULL;
    clock->in_minutes = *rest || (!in_hours && strcasestr(title, "m:s"));
    if (clock->in_minutes)
        clock->date_column = LW_NO_COLUMN;
    else if (!in_hours && clock->date_column == LW_NO_COLUMN)
        lw_table_note(table, clock->column,
                      "is taken as hours and minutes; for minutes and seconds, put (mm:ss) in its "
                      "title");
}

// The dates as one order reads them.
struct trial {
    struct lw_clock clock;
    bool is_possible;
    double last, travel, longest; // in seconds: the sum of the steps' sizes, and the largest
};

// Reads on until one order is left. A row that no order can read is ignored.
static void try_orders(const struct lw_table *table, struct trial *trials)
{
    int possible = LW_YEAR_FIRST;
    for (bool is_first = true; possible > 1 && (is_first || table->advance(table));
         is_first = false) {
        struct lw_moment moments[LW_YEAR_FIRST + 1];
        bool reads[LW_YEAR_FIRST + 1];
        int readers = 0;
        for (int i = LW_DAY_FIRST; i <= LW_YEAR_FIRST; i++)
            readers += reads[i] =
                trials[i].is_possible && lw_clock_read(&trials[i].clock, table->rows, &moments[i]);
        for (int i = LW_DAY_FIRST; i <= LW_YEAR_FIRST && (readers || is_first); i++) {
            struct trial *trial = &trials[i];
            possible = readers;
            if (!(trial->is_possible = reads[i]))
                continue;
            trial->clock.first = is_first ? moments[i] : trial->clock.first;
            double seconds = lw_moment_since(moments[i], trial->clock.first);
            trial->travel += fabs(seconds - trial->last);
            trial->longest = MAX(trial->longest, fabs(seconds - trial->last));
            trial->last = seconds;
        }
    }
}

// If a log passes midnight, the wrong order makes it jump by a month there. A date with dots has
// the day first, and a year of two digits comes last unless that makes longer jumps.
bool lw_clock_settle_order(struct lw_clock *clock, const struct lw_table *table)
{
    if (clock->calendar.order || lw_clock_read(clock, table->rows, &clock->first))
        return true;
    int64_t line = table->rows->place.line;
    size_t column = clock->date_column == LW_NO_COLUMN ? clock->column : clock->date_column;
    const char *date = lw_cell_excerpt(table->arena, lw_rows_cell(table->rows, column));
    struct trial trials[LW_YEAR_FIRST + 1] = {0};
    for (int i = LW_DAY_FIRST; i <= LW_YEAR_FIRST; i++) {
        trials[i] = (struct trial){*clock, .is_possible = true};
        trials[i].clock.calendar = (struct lw_calendar){.order = i};
    }
    try_orders(table, trials);
    const struct trial *best = trials;
    const struct trial *rival = NULL;
    for (const struct trial *trial = trials; trial <= &trials[LW_YEAR_FIRST]; trial++) {
        bool is_better = trial->is_possible && (best == trials || trial->travel < best->travel);
        if (is_better || (trial->is_possible && trial != &trials[LW_YEAR_FIRST]))
            rival = !is_better ? trial : best != trials ? best : NULL;
        best = is_better ? trial : best;
    }
    clock->calendar = best->clock.calendar;
    if (!rival || (rival->travel > best->travel && best->longest < LW_DAY) ||
        (best == &trials[LW_DAY_FIRST] && date[strspn(date, "0123456789")] == '.'))
        return true;
    if (rival->travel > best->travel)
        return lw_table_fail(table, LW_CODE_BAD_ARGUMENT, line,
                             "has '%s', and the steps depend on which number is the day; set "
                             "'date_order' to dmy, mdy or ymd",
                             date);
    clock->start_is_open = rival->clock.first.nanoseconds != best->clock.first.nanoseconds;
    if (clock->start_is_open)
        lw_table_warn(table, line,
                      "has '%s', which does not tell the day from the month, so the start is "
                      "unknown; set 'date_order' to dmy or mdy",
                      date);
    return true;
}

// As in "Date Time, GMT-07:00".
static int64_t zone_of(const char *title)
{
    const char *zone = strstr(title, "GMT") ? strstr(title, "GMT") : strstr(title, "UTC");
    struct tm parts = {0};
    return zone && strptime(zone + strlen("GMT"), "%z", &parts) ? parts.tm_gmtoff : 0;
}

bool lw_csv_find_clock(struct lw_csv *csv)
{
    struct lw_table *table = &csv->table;
    struct lw_clock clock = {LW_NO_COLUMN, LW_NO_COLUMN, LW_NO_COLUMN,
                             .calendar.order = csv->options->date_order};
    find_columns(csv, &clock);
    if (clock.column == LW_NO_COLUMN)
        return true;
    find_fraction(table, &clock);
    settle_minutes(table, &clock);
    if (!lw_clock_settle_order(&clock, table))
        return false;
    if (!lw_rows_read_at(table->rows, csv->data->place) ||
        !lw_clock_read(&clock, table->rows, &clock.first))
        return true;
    clock.zone = zone_of(table->columns[clock.column].name);
    table->clock = lw_arena_copy(table->arena, &clock, sizeof clock);
    return true;
}
