#include "base/utf8.h"
#include "io/formats/text/table.h"

struct serving {
    const struct lw_table *table;
    size_t *columns; // for each double of a sample
    int64_t count;
    int64_t held; // the row whose values the table has, or -1
};

static bool go_to_row(struct serving *serving, int64_t row)
{
    const struct lw_table *table = serving->table;
    if (serving->held < 0 || row < serving->held || row - serving->held > table->stride) {
        table->rows->lines.next = table->places[row / table->stride];
        serving->held = row - row % table->stride - 1;
    }
    for (; serving->held < row; serving->held++)
        if (!lw_table_read_row(table))
            return false;
    return true;
}

// Forgets the failure, so that the rows before the fault can be read again.
static bool fail_to_read(struct serving *serving, struct lw_error *error)
{
    struct lw_rows *rows = serving->table->rows;
    if (lw_lines_check(&rows->lines, error))
        lw_error_set(error, LW_CODE_FILE_IO, "%s has changed since it was opened, at line %" PRId64,
                     rows->lines.file->name, rows->place.line);
    rows->lines.error.code = 0;
    rows->lines.held = 0;
    *rows->lines.buffer = 0;
    serving->held = -1;
    return false;
}

static bool read_values(void *state, int64_t position, size_t bytes, void *into,
                        struct lw_error *error)
{
    struct serving *serving = state;
    const struct lw_table *table = serving->table;
    int64_t row = position / (int64_t)sizeof(double) / serving->count;
    int64_t first = position / (int64_t)sizeof(double) % serving->count;
    double *next = into;
    for (const double *limit = next + bytes / sizeof(double); next < limit; row++, first = 0) {
        if (!go_to_row(serving, row))
            return fail_to_read(serving, error);
        for (int64_t i = first; i < serving->count && next < limit; i++) {
            const struct lw_column *column = &table->columns[serving->columns[i]];
            double value = table->values[serving->columns[i]];
            *next++ = column->changes.count ? lw_column_convert(column, row, value) : value;
        }
    }
    return true;
}

static void warn_of_gaps(const struct serving *serving)
{
    const struct lw_table *table = serving->table;
    int64_t count = 0;
    int64_t line = INT64_MAX;
    size_t first = 0;
    for (int64_t i = 0; i < serving->count; i++) {
        const struct lw_tally *gaps = &table->columns[serving->columns[i]].gaps;
        count += gaps->count;
        if (gaps->count && gaps->line < line) {
            line = gaps->line;
            first = serving->columns[i];
        }
    }
    if (count)
        lw_reader_warn(table->arena, table->reader,
                       "%s has %" PRId64 " empty %s, read as NaN, %sin line %" PRId64 ", %s",
                       table->reader->name, count,
                       count == 1 ? "cell or overload" : "cells or overloads",
                       count == 1 ? "" : "the first ", line, lw_table_column_phrase(table, first));
}

static void label_channels(const struct lw_table *table, const struct lw_table_channels *channels)
{
    const char **names = LW_NEW_ARRAY(table->arena, const char *, channels->list.count);
    const char **units = LW_NEW_ARRAY(table->arena, const char *, channels->list.count);
    bool named = false;
    for (size_t i = 0; i < channels->list.count; i++) {
        names[i] = channels->list.items[i].name;
        units[i] = channels->list.items[i].unit;
        named |= *table->columns[channels->list.items[i].column].name != '\0';
    }
    lw_label_channels(table->arena, table->reader, named ? names : NULL, units);
    LW_EACH (channel, channels->list)
        if (strstr(channel->name, LW_REPLACEMENT_CHARACTER) ||
            (channel->unit && strstr(channel->unit, LW_REPLACEMENT_CHARACTER))) {
            lw_table_note(table, channel->column,
                          "has '" LW_REPLACEMENT_CHARACTER "' in its name or its unit");
            return;
        }
}

void lw_table_serve(const struct lw_table *table, const struct lw_table_channels *channels)
{
    size_t parts = channels->complex ? 2 : 1;
    struct serving *serving = LW_NEW(table->arena, struct serving);
    *serving = (struct serving){
        .table = table,
        .columns = LW_NEW_ARRAY(table->arena, size_t, channels->list.count * parts),
        .held = -1};
    lw_table_want_all(table, false);
    LW_EACH (channel, channels->list)
        for (size_t i = channel->column; i < channel->column + parts; i++) {
            serving->columns[serving->count++] = i;
            table->columns[i].is_wanted = true;
            table->columns[i].origin = (struct lw_origin){0};
        }

    struct lw_reader *reader = table->reader;
    reader->array.dtype = channels->complex ? LW_C128 : LW_F64;
    reader->array.shape = (struct lw_shape){2, {(int64_t)channels->list.count, table->length}};
    reader->storage = (struct lw_storage){.dtype = reader->array.dtype, .order = LW_INTERLEAVED};
    reader->read = read_values;
    reader->state = serving;
    label_channels(table, channels);
    warn_of_gaps(serving);
}
