#include "base/utf8.h"
#include "io/formats/text/table.h"

struct table_reader {
    const struct lw_table *table;
    size_t *columns; // for each double of a sample
    int64_t count;
    int64_t held; // the row whose values the table has, or -1
};

static bool go_to_row(struct table_reader *table_reader, int64_t row)
{
    const struct lw_table *table = table_reader->table;
    if (table_reader->held < 0 || row < table_reader->held ||
        row - table_reader->held > table->stride) {
        table->rows->lines.next = table->places[row / table->stride];
        table_reader->held = row - row % table->stride - 1;
    }
    for (; table_reader->held < row; table_reader->held++)
        if (!lw_table_read_row(table))
            return false;
    return true;
}

// Forgets the failure, so that the rows before the fault can be read again.
static bool fail_to_read(struct table_reader *table_reader, struct lw_error *error)
{
    struct lw_rows *rows = table_reader->table->rows;
    if (lw_lines_check(&rows->lines, error))
        lw_error_set(error, LW_CODE_FILE_IO, "%s has changed since it was opened, at line %" PRId64,
                     rows->lines.file->name, rows->place.line);
    rows->lines.error.code = 0;
    rows->lines.held = 0;
    *rows->lines.buffer = 0;
    table_reader->held = -1;
    return false;
}

static bool read_values(void *state, int64_t position, size_t bytes, void *into,
                        struct lw_error *error)
{
    struct table_reader *table_reader = state;
    const struct lw_table *table = table_reader->table;
    int64_t row = position / (int64_t)sizeof(double) / table_reader->count;
    int64_t first = position / (int64_t)sizeof(double) % table_reader->count;
    double *next = into;
    for (const double *limit = next + bytes / sizeof(double); next < limit; row++, first = 0) {
        if (!go_to_row(table_reader, row))
            return fail_to_read(table_reader, error);
        for (int64_t i = first; i < table_reader->count && next < limit; i++) {
            const struct lw_column *column = &table->columns[table_reader->columns[i]];
            double value = table->values[table_reader->columns[i]];
            *next++ = column->changes.count ? lw_column_convert(column, row, value) : value;
        }
    }
    return true;
}

static void warn_of_gaps(const struct table_reader *table_reader)
{
    const struct lw_table *table = table_reader->table;
    int64_t count = 0;
    int64_t line = INT64_MAX;
    size_t first = 0;
    for (int64_t i = 0; i < table_reader->count; i++) {
        const struct lw_cell_tally *gaps = &table->columns[table_reader->columns[i]].gaps;
        count += gaps->count;
        if (gaps->count && gaps->line < line) {
            line = gaps->line;
            first = table_reader->columns[i];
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

void lw_table_fill_reader(const struct lw_table *table, const struct lw_table_channels *channels)
{
    size_t parts = channels->complex ? 2 : 1;
    struct table_reader *table_reader = LW_NEW(table->arena, struct table_reader);
    *table_reader = (struct table_reader){
        .table = table,
        .columns = LW_NEW_ARRAY(table->arena, size_t, channels->list.count * parts),
        .held = -1};
    lw_table_want_all(table, false);
    LW_EACH (channel, channels->list)
        for (size_t i = channel->column; i < channel->column + parts; i++) {
            table_reader->columns[table_reader->count++] = i;
            table->columns[i].is_wanted = true;
            table->columns[i].origin = (struct lw_origin){0};
        }

    struct lw_reader *reader = table->reader;
    reader->array.dtype = channels->complex ? LW_C128 : LW_F64;
    reader->array.shape = (struct lw_shape){2, {(int64_t)channels->list.count, table->length}};
    reader->storage = (struct lw_storage){.dtype = reader->array.dtype, .order = LW_INTERLEAVED};
    reader->read = read_values;
    reader->state = table_reader;
    label_channels(table, channels);
    warn_of_gaps(table_reader);
}
