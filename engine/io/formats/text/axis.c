// Which columns of a CSV file label its rows, and the axis that they give.

#include "io/formats/text/csv.h"

// In nanoseconds since 1970. A larger count may be LabVIEW's, which is since 1904.
static const int64_t LATEST_DATE = 3000000000000000000;

static const double CLOCKS_AGREE = 1; // the most seconds by which two clocks may differ

static size_t find_column(const struct lw_table *table, const char *wanted)
{
    for (size_t i = 0; i < table->width; i++)
        if (strcmp(table->columns[i].name, wanted) == 0)
            return i;
    for (size_t i = 0; i < table->width; i++)
        if (strcasecmp(table->columns[i].name, wanted) == 0 ||
            lw_cell_is(lw_table_title(table, i).quantity, wanted))
            return i;
    return (size_t)lw_channel_index(NULL, (int64_t)table->width, wanted);
}

static bool has_no_axis(const struct lw_csv *csv)
{
    return csv->options->time && strcasecmp(csv->options->time, "none") == 0;
}

// An x with a y and a z after it is a direction of a sensor.
static void find_meanings(const struct lw_csv *csv)
{
    const struct lw_table *table = &csv->table;
    for (size_t i = 0; i < table->width; i++) {
        enum lw_meaning *meaning = &table->columns[i].meaning;
        *meaning = lw_title_meaning(lw_table_title(table, i));
        if (*meaning == LW_COORDINATE && i + 2 < table->width &&
            lw_cell_is(lw_table_title(table, i + 2).quantity, "z"))
            *meaning = LW_MEASURED;
        if (csv->options->starts_with_time && (i == 0 || *meaning == LW_COORDINATE))
            *meaning = MAX(*meaning, LW_DURATION);
    }
    // LabVIEW exports a graph with the name of each scale before that of the plot.
    if (table->columns[0].meaning == LW_MEASURED && strstr(table->columns[0].name, " - Plot "))
        for (size_t i = 0; i + 1 < table->width; i += 2)
            table->columns[i].meaning = LW_COORDINATE;
}

bool lw_csv_watch_axis(struct lw_csv *csv)
{
    const struct lw_table *table = &csv->table;
    const char *time = csv->options->time;
    find_meanings(csv);
    if (has_no_axis(csv))
        return true;
    csv->time = time ? find_column(table, time) : LW_NO_COLUMN;
    if (time && csv->time == LW_NO_COLUMN)
        return lw_fail(table->error, LW_CODE_BAD_ARGUMENT,
                       "'time' is '%s', but %s has no such column: it has %zu, numbered from 0",
                       time, table->reader->name, table->width);
    if (!lw_csv_find_clock(csv))
        return false;
    for (size_t i = 0; i < table->width; i++) {
        struct lw_column *column = &table->columns[i];
        bool may_repeat_first = !csv->has_names && i > 1 && i + 1 < csv->data->end &&
                                lw_cell_equals(lw_rows_cell(table->rows, i), table->rows->cells[0]);
        bool may_number_rows =
            i == 0 && table->width > 1 && (!*column->name || column->meaning == LW_COUNTER);
        if (may_number_rows || i == csv->time || column->meaning >= LW_COORDINATE ||
            (table->clock && i == table->clock->column) || may_repeat_first)
            column->trend = LW_NEW(table->arena, struct lw_trend);
    }
    return true;
}

// The clock's column if the clock could read every row, or LW_NO_COLUMN.
static size_t find_clock(const struct lw_table *table)
{
    const struct lw_clock *clock = table->clock;
    return clock && !table->columns[clock->column].texts.count ? clock->column : LW_NO_COLUMN;
}

// The first column from here on that has numbers and is no label, or LW_NO_COLUMN.
static size_t next_numeric(const struct lw_table *table, size_t column)
{
    while (column < table->width &&
           (table->columns[column].numbers == 0 || table->columns[column].is_label))
        column++;
    return column < table->width ? column : LW_NO_COLUMN;
}

static double mean_step(const struct lw_trend *trend)
{
    return (trend->last.value - trend->first.value) /
           (double)MAX(trend->last.row - trend->first.row, 1);
}

static bool rises_evenly(const struct lw_trend *trend)
{
    return trend && trend->count >= 3 && lw_trend_rises(trend) &&
           !lw_interval_is_empty(lw_trend_steps(trend, 0, trend->count));
}

static void take_as_index(const struct lw_table *table)
{
    table->columns[0].is_label = true;
    lw_table_note(table, 0, "is taken as the rows' index; 'time: none' makes it a channel");
}

// Whether the first column is the index that pandas and R save, or Write's number of the iteration.
static bool starts_with_index(const struct lw_csv *csv)
{
    const struct lw_table *table = &csv->table;
    const struct lw_column *column = &table->columns[0];
    if (!csv->has_names || csv->time == 0 || column->numbers < table->length ||
        next_numeric(table, 1) == LW_NO_COLUMN)
        return false;
    return strcmp(column->name, "iteration") == 0 ||
           (!*column->name && !column->unit &&
            (!rises_evenly(column->trend) || mean_step(column->trend) == 1 || table->clock));
}

// Whether the steps are even but for one, which goes back by the whole span, as in fftfreq.
static bool is_in_fft_order(const struct lw_trend *trend)
{
    double step = trend->most_step;
    return fabs(trend->least_step + (double)(trend->count - 1) * step) < step / 100 &&
           fabs(trend->last.value + step - trend->first.value) < step / 100;
}

// The axis of a stack starts again with each iteration.
static bool runs_one_way(const struct lw_table *table, size_t column)
{
    const struct lw_trend *trend = table->columns[column].trend;
    struct lw_cell unit = lw_table_title(table, column).unit;
    if (trend->count < 2 || lw_trend_rises(trend) || !strcmp(table->columns[0].name, "iteration"))
        return true;
    return (lw_trend_falls(trend) && unit.length && lw_unit_seconds(unit) == 0) ||
           (is_in_fft_order(trend) &&
            (trend->count > 3 || table->columns[column].meaning == LW_FREQUENCY));
}

// An x or a frequency that goes up and down, or stands beside a clock, is likely a measurement.
static bool is_axis_by_name(const struct lw_table *table, size_t index, size_t first)
{
    const struct lw_column *column = &table->columns[index];
    bool has_time_unit = lw_unit_seconds(lw_table_title(table, index).unit) != 0;
    bool follows_counter = index == first + 1 && table->columns[first].meaning == LW_COUNTER;
    if (column->meaning == LW_DATE && !column->origin.count &&
        !lw_is_day_number(column->trend->first.value))
        return false;
    if (index != first)
        return (column->meaning >= LW_TIME || (follows_counter && has_time_unit)) &&
               lw_trend_rises(column->trend);
    if (column->meaning >= LW_TIME)
        return true;
    if (find_clock(table) != LW_NO_COLUMN && !has_time_unit && strcmp(column->name, "t") != 0)
        return false;
    if (!runs_one_way(table, index))
        lw_table_note(table, index,
                      "does not rise, so it is taken as a channel and not as the axis");
    return runs_one_way(table, index);
}

static size_t guess_axis(const struct lw_csv *csv)
{
    const struct lw_table *table = &csv->table;
    size_t first = next_numeric(table, 0);
    if (first == LW_NO_COLUMN || next_numeric(table, first + 1) == LW_NO_COLUMN)
        return find_clock(table);
    for (size_t i = first; i != LW_NO_COLUMN; i = next_numeric(table, i + 1))
        if (table->columns[i].meaning >= LW_COORDINATE && is_axis_by_name(table, i, first))
            return i;
    if (find_clock(table) != LW_NO_COLUMN || *table->columns[first].name ||
        !rises_evenly(table->columns[first].trend))
        return find_clock(table);
    lw_table_note(
        table, first,
        "has no name, but rises in even steps, so it is taken as the axis; %s'time: none' "
        "makes it a channel",
        csv->axis_unit || csv->step > 0 ? "" : "'time: 0' says that it is in seconds, and ");
    return first;
}

// The seconds in one unit of the column, if its first number is a likely date since 1970; else 0.
static double tick_of(const struct lw_column *column)
{
    return column->origin.count > 0 && column->origin.count < LATEST_DATE
               ? column->origin.scale / 1e9
               : 0;
}

// Whether a logger could be set to this step: whole minutes, whole seconds, or a whole rate.
static bool is_clock_step(double seconds)
{
    double count = seconds > 59 ? seconds / 60 : seconds > 0.99 ? seconds : 1 / seconds;
    return fabs(count - round(count)) < 0.01;
}

// A time from 36526 on may be a spreadsheet's count of days, or seconds. Its step decides.
static struct lw_axis_scale guess_days(const struct lw_table *table, size_t index)
{
    const struct lw_trend *trend = table->columns[index].trend;
    double step = lw_round_to_digits(rises_evenly(trend) ? mean_step(trend) : trend->least_step, 5);
    bool is_round = step >= 0.1 || lw_steps_match(lw_round_to_digits(step, 1), step) ||
                    fabs(lw_round_to_digits(1 / step, 1) * step - 1) < 1e-4;
    bool in_days = table->columns[index].meaning == LW_DATE ||
                   (!is_round && (is_clock_step(mean_step(trend) * LW_DAY) ||
                                  is_clock_step(trend->least_step * LW_DAY)));
    is_round |= step > 1e-3 && (fabs(remainder(log2(step), 1)) < 1e-3 ||
                                fabs(lw_round_to_digits(step, 1) / step - 1) < 0.01);
    if (table->columns[index].meaning != LW_DATE)
        lw_table_note(table, index,
                      "could count seconds or a spreadsheet's days, and by its steps is taken as "
                      "%s; (s) or (days) in its title settles that",
                      in_days    ? "days"
                      : is_round ? "seconds"
                                 : "neither");
    return (struct lw_axis_scale){in_days ? LW_DAY : 1, 0, in_days || is_round ? "s" : ""};
}

// Guesses the scale of a column with no unit. Neither x, T nor a nameless column need be a time.
static struct lw_axis_scale guess_scale(const struct lw_csv *csv, size_t index)
{
    const struct lw_table *table = &csv->table;
    const struct lw_column *column = &table->columns[index];
    double tick = tick_of(column);
    if (column->meaning == LW_FREQUENCY)
        return (struct lw_axis_scale){1, 0, "Hz"};
    for (int per_second = 1; per_second <= 1000000; per_second *= 1000)
        if (fabs(mean_step(column->trend) / per_second - csv->step) < csv->step / 100 &&
            (per_second == 1 || (column->meaning >= LW_DURATION && tick == 0)))
            return (struct lw_axis_scale){1.0 / per_second, 0, "s"};
    if (!csv->options->time && strcmp(column->name, "T") == 0) {
        lw_table_note(table, index,
                      "is taken as an axis with no unit; 'time: T' says that it is in seconds, and "
                      "'time: none' makes it a channel");
        return (struct lw_axis_scale){1, 0, ""};
    }
    if (!csv->options->time && column->meaning < LW_DURATION)
        return (struct lw_axis_scale){1, 0, ""};
    if (!column->origin.count && lw_is_day_number(column->trend->first.value))
        return guess_days(table, index);
    if (tick > 0 && tick < 1)
        lw_table_note(table, index, "is taken as %sseconds since 1970",
                      tick > 1e-4   ? "milli"
                      : tick > 1e-7 ? "micro"
                                    : "nano");
    return (struct lw_axis_scale){tick > 0 ? tick : 1, 0, "s"};
}

// A column that counts the samples has the settings' step.
static struct lw_axis_scale scale_of(const struct lw_csv *csv, size_t index)
{
    const struct lw_table *table = &csv->table;
    const struct lw_trend *trend = table->columns[index].trend;
    struct lw_title title = lw_table_title(table, index);
    bool is_only_unit = !title.unit.length && lw_unit_seconds(title.quantity) != 0;
    struct lw_cell unit = is_only_unit ? title.quantity : title.unit;
    bool counts = lw_cell_is(unit, "Sequence");
    if (index == find_clock(table))
        return (struct lw_axis_scale){1, 0, "s"};
    if (csv->step > 0 && (counts || (!unit.length && mean_step(trend) == 1)) &&
        table->columns[index].meaning != LW_FREQUENCY)
        return (struct lw_axis_scale){csv->step, csv->start, "s"};
    unit = !unit.length && csv->axis_unit ? lw_cell_of(csv->axis_unit) : unit;
    if (unit.length == 0)
        return guess_scale(csv, index);
    struct lw_axis_scale scale = lw_unit_scale(table->arena, counts ? lw_cell_of("") : unit);
    if (!lw_cell_is(lw_cell_of(scale.unit), "s|Hz") &&
        (counts || table->columns[index].meaning >= LW_TIME))
        lw_table_note(table, index,
                      "is in '%s', which is no known unit of time, so it gives no rate; set 'rate'",
                      lw_cell_excerpt(table->arena, unit));
    return scale;
}

static struct lw_date start_of_clock(const struct lw_csv *csv)
{
    const struct lw_clock *clock = csv->table.clock;
    struct lw_date date = {clock->first.is_dated && !clock->start_is_open,
                           clock->first.nanoseconds};
    return lw_date_after(date, (double)-clock->zone);
}

// The date of a column's first time, if it counts from one. Its scale then starts there.
static struct lw_date place_origin(const struct lw_csv *csv, size_t index,
                                   struct lw_axis_scale *scale)
{
    const struct lw_table *table = &csv->table;
    const struct lw_column *column = &table->columns[index];
    double first = column->trend->first.value;
    struct lw_moment moment;
    if (index == find_clock(table)) {
        scale->offset =
            table->clock->first.is_dated ? 0 : (double)table->clock->first.nanoseconds / 1e9;
        return start_of_clock(csv);
    }
    if (!strcmp(scale->unit, "s") && lw_steps_match(scale->factor, tick_of(column)))
        return (struct lw_date){true, column->origin.count};
    if (scale->factor == LW_DAY && lw_is_day_number(first) && lw_moment_of_days(first, &moment)) {
        scale->offset = -first * LW_DAY;
        return (struct lw_date){true, moment.nanoseconds};
    }
    scale->offset += lw_origin_value(column->origin) * scale->factor;
    return (struct lw_date){0};
}

// A column of dates beside the times, as Write adds, gives the start if the two keep step.
static struct lw_date epoch_beside(const struct lw_csv *csv, const struct lw_axis *axis)
{
    size_t dates = find_clock(&csv->table);
    if (dates == LW_NO_COLUMN)
        return (struct lw_date){0};
    const struct lw_trend *trend = csv->table.columns[dates].trend;
    double first = lw_axis_coordinate(axis, 0, trend->first.row);
    double span = lw_axis_coordinate(axis, 0, trend->last.row) - first;
    return fabs(span - trend->last.value) <= CLOCKS_AGREE
               ? lw_date_after(start_of_clock(csv), -first)
               : (struct lw_date){0};
}

// Oscilloscopes and LabVIEW's graphs repeat the axis before each channel. Marks the repeats that
// agree, and returns the longest. Clears `agree` if a column of the same name has other values.
static size_t mark_repeats(const struct lw_table *table, size_t index, bool *agree)
{
    struct lw_title title = lw_table_title(table, index);
    const struct lw_column *axis = &table->columns[index];
    double step = mean_step(axis->trend);
    for (size_t i = index + 1; i < table->width; i++) {
        struct lw_column *other = &table->columns[i];
        if (!other->trend || !other->trend->count || other->is_label)
            continue;
        struct lw_title own = lw_table_title(table, i);
        bool is_namesake =
            other->meaning == axis->meaning && lw_cell_equals(own.unit, title.unit) &&
            (axis->meaning == LW_COORDINATE || lw_cell_equals(own.quantity, title.quantity));
        if (*other->name && !is_namesake)
            continue;
        double apart = lw_origin_value(other->origin) - lw_origin_value(axis->origin);
        double longer = step * (double)(other->trend->last.row - axis->trend->last.row);
        other->is_label =
            fabs(apart + other->trend->first.value - axis->trend->first.value) <= fabs(step) &&
            fabs(apart + other->trend->last.value - axis->trend->last.value - longer) <= fabs(step);
        *agree &= other->is_label || !*other->name;
        if (other->is_label && other->trend->count > table->columns[index].trend->count)
            index = i;
    }
    return index;
}

static bool label_axis(const struct lw_csv *csv, size_t index)
{
    const struct lw_table *table = &csv->table;
    bool agree = true;
    index = mark_repeats(table, index, &agree);
    struct lw_axis_scale scale = scale_of(csv, index);
    struct lw_date epoch = place_origin(csv, index, &scale);
    bool is_time = strcmp(scale.unit, "s") == 0;
    struct lw_timebase *base;
    if (!lw_fit_column(table, index, scale, "correct or remove that row, or set 'time: none'",
                       &base))
        return false;
    if (!base)
        return true;
    if (is_time)
        base->epoch = epoch.is_known ? epoch : epoch_beside(csv, lw_axis_over(table->arena, base));
    base->is_skewed = is_time && !agree && !csv->options->time;
    table->reader->array.axes[1] = lw_axis_over(table->arena, base);
    if (base->is_skewed)
        lw_table_note(table, index,
                      "comes again with other values, so neither holds for all channels; choose "
                      "one by its number with 'time', and its 'channels'");
    if (table->columns[index].gaps.count)
        lw_table_note(table, index,
                      "has no value in line %" PRId64
                      ", which takes its place between its neighbours",
                      table->columns[index].gaps.line);
    return true;
}

bool lw_csv_choose_axis(const struct lw_csv *csv)
{
    const struct lw_table *table = &csv->table;
    struct lw_column *columns = table->columns;
    size_t clock = find_clock(table);
    if (has_no_axis(csv))
        return true;
    for (size_t i = 0; i < table->width && clock != LW_NO_COLUMN; i++)
        columns[i].is_label |=
            i == clock || i == table->clock->date_column || i == table->clock->fraction_column;
    if (starts_with_index(csv))
        take_as_index(table);
    size_t axis = csv->options->time ? csv->time : guess_axis(csv);
    if (axis != LW_NO_COLUMN && clock != LW_NO_COLUMN && axis == table->clock->date_column)
        axis = clock;

    // A logger numbers its rows beside their times.
    if ((axis != LW_NO_COLUMN || csv->step > 0) && axis != 0 && columns[0].meaning == LW_COUNTER &&
        next_numeric(table, 1) != LW_NO_COLUMN && lw_trend_rises(columns[0].trend))
        take_as_index(table);
    if (axis == LW_NO_COLUMN)
        return true;
    if (!lw_table_check_column(table, axis, "correct it, or set 'time' or 'decimal'"))
        return false;
    columns[axis].is_label = true; // even if the dates take its place

    // Recordings that were appended to one file each count their seconds from 0.
    bool starts_again = columns[axis].meaning >= LW_TIME && !lw_trend_rises(columns[axis].trend);
    bool has_dates = clock != LW_NO_COLUMN && table->clock->first.is_dated;
    return label_axis(csv, starts_again && has_dates && !csv->options->time ? clock : axis);
}
