#include "io/formats/text/table.h"

#include "base/unit.h"
#include "base/utf8.h"

enum {
    MOST_PLACES = 1 << 15,
    FIRST_STRIDE = 16,
};

const char *lw_table_message(const struct lw_table *table, const char *place, const char *format,
                             ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = lw_arena_vformat(table->arena, format, arguments);
    va_end(arguments);
    text = lw_arena_format(table->arena, "%s of %s %s", place, table->reader->name, text);
    return strstr(text, LW_REPLACEMENT_CHARACTER)
               ? lw_arena_format(
                     table->arena,
                     "%s; if the file is not in UTF-8, set 'encoding', such as to cp1252", text)
               : text;
}

const char *lw_table_column_phrase(const struct lw_table *table, size_t column)
{
    const char *name = table->columns[column].name;
    return *name ? lw_arena_format(table->arena, "column '%s'",
                                   lw_cell_excerpt(table->arena, lw_cell_of(name)))
                 : lw_arena_format(table->arena, "column %zu", column);
}

struct lw_title lw_table_title(const struct lw_table *table, size_t column)
{
    struct lw_title title = lw_title_parse(table->arena, table->columns[column].name);
    title.unit = table->columns[column].unit ? lw_cell_of(table->columns[column].unit) : title.unit;
    return title;
}

void lw_table_tally(const struct lw_table *table, struct lw_cell_tally *tally, struct lw_cell cell)
{
    if (tally->count++ > 0)
        return;
    tally->line = table->rows->place.line;
    tally->example = cell.length ? lw_cell_excerpt(table->arena, cell) : "";
}

// Earlier numbers that came with no unit cannot be given one.
void lw_table_take_unit(const struct lw_table *table, size_t index, struct lw_cell unit)
{
    struct lw_column *column = &table->columns[index];
    if (column->unconvertible.count ||
        (column->latest_unit && lw_cell_equals(unit, lw_cell_of(column->latest_unit))))
        return;
    column->latest_unit = lw_arena_string(table->arena, unit.text, unit.length);
    const char *text = lw_cell_text(table->arena, unit);
    struct lw_cell own = column->unit ? unit : lw_table_title(table, index).unit;
    if (!column->unit && (lw_is_unit_symbol(own) || column->numbers == 0))
        column->unit = lw_is_unit_symbol(own) ? lw_cell_text(table->arena, own) : text;
    struct lw_conversion to = {.scale = 1};
    if (!column->unit ||
        (strcmp(text, column->unit) != 0 && (!lw_unit_conversion(text, column->unit, &to) ||
                                             to.from_decibels != 0 || to.to_decibels != 0)))
        lw_table_tally(table, &column->unconvertible, unit);
    else if (column->changes.count || to.scale != 1 || to.offset != 0)
        LW_PUSH(table->arena, column->changes,
                (struct lw_unit_change){table->length, to.scale, to.offset});
}

double lw_column_convert(const struct lw_column *column, int64_t row, double value)
{
    const struct lw_unit_change *changes = column->changes.items;
    size_t past = 0;
    for (size_t end = column->changes.count; past < end;) {
        size_t middle = past + (end - past) / 2;
        if (changes[middle].row <= row)
            past = middle + 1;
        else
            end = middle;
    }
    return past ? value * changes[past - 1].scale + changes[past - 1].offset : value;
}

// A cell's number, less the origin of its column.
static double less_origin(const struct lw_table *table, size_t index, double value)
{
    struct lw_origin origin = table->columns[index].origin;
    return origin.count && isfinite(value) ? lw_cell_offset(lw_rows_cell(table->rows, index),
                                                            table->rows->dialect.decimal, origin)
                                           : value;
}

static double count_cell(struct lw_table *table, size_t index)
{
    struct lw_column *column = &table->columns[index];
    struct lw_cell cell = lw_rows_cell(table->rows, index);
    char decimal = table->rows->dialect.decimal;
    bool is_clock = table->clock && index == table->clock->column;
    double before = is_clock && column->trend->count ? column->trend->last.value : 0;
    double seconds = is_clock ? lw_clock_seconds(table->clock, table->rows, before) : NAN;
    if (!isnan(seconds))
        return seconds;
    struct lw_content content = lw_cell_read(cell, decimal);
    if (is_clock || !lw_cell_is_number(content.kind)) {
        lw_table_tally(table, content.kind < LW_CELL_NUMBER ? &column->gaps : &column->texts, cell);
        return NAN;
    }
    if (column->has_unit_beside && !content.unit.length)
        content.unit = lw_rows_cell(table->rows, index + 1);
    column->is_wanted |= column->trend != NULL;
    column->has_unit_cells |= content.unit.length > 0;
    if (content.unit.length || (column->has_unit_cells && isnormal(content.value)))
        lw_table_take_unit(table, index, content.unit.length ? content.unit : lw_cell_of(""));
    if (column->numbers++ == 0 && column->trend && !column->has_unit_cells)
        column->origin = lw_cell_origin(cell, decimal);
    table->marks_thousands |= content.kind == LW_CELL_GROUPED;
    if (content.kind == LW_CELL_DOUBTFUL)
        lw_table_tally(table, &column->doubts, cell);
    return lw_column_convert(column, table->length, less_origin(table, index, content.value));
}

// Records the row that is in `values`.
static void add_row(struct lw_table *table)
{
    for (size_t i = 0; i < table->width; i++)
        if (table->columns[i].trend)
            lw_trend_add(table->arena, table->columns[i].trend, table->length, table->values[i]);
    lw_table_add_up(table);
    if (table->length == table->stride * MOST_PLACES) {
        for (size_t i = 0; i < MOST_PLACES / 2; i++)
            table->places[i] = table->places[2 * i];
        table->stride *= 2;
    }
    if ((table->length & (table->stride - 1)) == 0)
        table->places[table->length / table->stride] = table->rows->place;
    table->length++;
}

static bool may_be_plain(const struct lw_table *table)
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

void lw_table_count_rows(struct lw_table *table)
{
    if (!table->places) {
        table->places = LW_NEW_ARRAY(table->arena, struct lw_line_start, MOST_PLACES);
        table->values = LW_NEW_ARRAY(table->arena, double, table->width);
        table->stride = FIRST_STRIDE;
    }
    for (size_t i = 0; i < table->width; i++)
        table->values[i] = count_cell(table, i);
    add_row(table);
    table->is_plain = may_be_plain(table);
    int64_t before = table->length;
    while (table->is_plain && table->length != table->limit && lw_table_read_plain(table))
        add_row(table);
    for (struct lw_column *column = table->columns; column < table->columns + table->width;
         column++)
        *(column->numbers ? &column->numbers : &column->gaps.count) += table->length - before;
}

void lw_table_want_all(const struct lw_table *table, bool wanted)
{
    for (size_t i = 0; i < table->width; i++)
        table->columns[i].is_wanted = wanted;
}

void lw_table_restart(struct lw_table *table)
{
    table->length = table->sums_row = 0;
    table->stride = FIRST_STRIDE;
    for (struct lw_column *column = table->columns; column < table->columns + table->width;
         column++) {
        *column = (struct lw_column){column->name,
                                     column->unit,
                                     column->trend,
                                     column->has_unit_beside,
                                     column->meaning,
                                     column->is_wanted,
                                     .is_label = column->is_label};
        if (column->trend)
            column->trend->count = 0;
    }
}

bool lw_table_read_row(const struct lw_table *table)
{
    if (table->is_plain && lw_table_read_plain(table))
        return true;
    if (!table->advance(table))
        return false;
    for (size_t i = 0; i < table->width; i++) {
        if (!table->columns[i].is_wanted)
            continue;
        if (table->clock && i == table->clock->column) {
            table->values[i] = lw_clock_seconds(table->clock, table->rows, table->values[i]);
            continue;
        }
        struct lw_content content =
            lw_cell_read(lw_rows_cell(table->rows, i), table->rows->dialect.decimal);
        if (content.kind >= LW_CELL_STAMP)
            return false;
        table->values[i] = less_origin(table, i, content.value);
    }
    return true;
}

double *lw_table_values(const struct lw_table *table, size_t column, const char *advice)
{
    struct lw_rows *rows = table->rows;
    double *values = LW_NEW_ARRAY(table->arena, double, (size_t)table->length);
    lw_table_want_all(table, false);
    table->columns[column].is_wanted = true;
    table->values[column] = 0;
    rows->lines.next = table->places[0];
    for (int64_t row = 0; row < table->length; row++) {
        values[row] = lw_table_read_row(table)
                          ? lw_column_convert(&table->columns[column], row, table->values[column])
                          : NAN;
        if (isfinite(values[row]))
            continue;
        if (lw_lines_check(&rows->lines, table->error))
            (void)lw_table_fail(table, LW_CODE_FILE_IO, rows->place.line,
                                "has no value in %s, so its place on the axis is unknown; %s",
                                lw_table_column_phrase(table, column), advice);
        return NULL;
    }
    return values;
}

bool lw_table_check_column(const struct lw_table *table, size_t column, const char *advice)
{
    const struct lw_cell_tally *texts = &table->columns[column].texts;
    const struct lw_cell_tally *unconvertible = &table->columns[column].unconvertible;
    if (texts->count)
        return lw_table_fail(table, LW_CODE_FILE_IO, texts->line,
                             "has '%s' in %s, which is not a number; %s", texts->example,
                             lw_table_column_phrase(table, column), advice);
    return !unconvertible->count ||
           lw_table_fail(table, LW_CODE_FILE_IO, unconvertible->line,
                         "changes a unit of %s to '%s', which cannot be converted to the first; %s",
                         lw_table_column_phrase(table, column), unconvertible->example, advice);
}
