// Counts the rows of a CSV file, and decides which columns are its channels.
#include "io/formats/module.h"
#include "io/formats/text/csv.h"

static const char SUMMARIES[] = "total|totals|total:|sum|sum:|summe|mean|average";

// What counting finds besides the data.
struct oddities {
    struct lw_cell_tally footer, cut, comments, events, blanks;
    int64_t inner_blanks; // the blank rows before the last row
};

struct reading {
    struct lw_csv csv;
    enum lw_cell_kind lead_kind; // of the first row, which later ones must resemble
    bool leads_with_summary;
    size_t lead, cells; // its first cell that is not empty, and those up to its last number
    bool drops_events;
    struct oddities found;
};

// A logger's row that has its number, its time and a remark, but no reading.
static bool is_event(const struct lw_table *table)
{
    const struct lw_clock *clock = table->clock;
    bool has_word = false;
    for (size_t i = 0; clock && i < table->rows->count; i++) {
        if (i == clock->column || i == clock->date_column || i == clock->fraction_column ||
            (i == 0 && (table->columns[0].meaning == LW_COUNTER || !*table->columns[0].name)))
            continue;
        enum lw_cell_kind kind = lw_rows_kind(table->rows, i);
        if (lw_cell_is_number(kind))
            return false;
        has_word |= kind == LW_CELL_WORD;
    }
    return has_word;
}

static bool advance(const struct lw_table *table)
{
    const struct reading *reading = (const struct reading *)table;
    while (lw_rows_read(table->rows))
        if (!lw_row_is_blank(table->rows) && !lw_row_is_comment(table->rows) &&
            !(reading->drops_events && is_event(table)))
            return true;
    return false;
}

// The first cell that holds a number, or the row's end.
static size_t find_number(const struct lw_rows *rows)
{
    size_t column = 0;
    while (column < rows->count && !lw_cell_is_number(lw_rows_kind(rows, column)))
        column++;
    return column;
}

static bool is_summary(const struct lw_rows *rows)
{
    size_t lead = 0;
    while (lead < rows->count && rows->cells[lead].length == 0)
        lead++;
    return lw_cell_is(lw_rows_cell(rows, lead), SUMMARIES);
}

// A meter may write the unit in the next column. A lone letter there is more likely a flag.
static bool has_unit_beside(const struct lw_table *table, size_t column)
{
    struct lw_cell cell = lw_rows_cell(table->rows, column + 1);
    const char *title = table->columns[column + 1].name;
    if (*title)
        return strcasestr(title, "unit") && cell.length &&
               lw_rows_kind(table->rows, column + 1) == LW_CELL_WORD;
    return lw_is_unit_symbol(cell) && (cell.length > 1 || lw_cell_is(cell, "V|%"));
}

static void learn_first_row(struct reading *reading)
{
    const struct lw_table *table = &reading->csv.table;
    const struct lw_rows *rows = table->rows;
    while (reading->lead + 1 < rows->count && lw_rows_kind(rows, reading->lead) == LW_CELL_EMPTY)
        reading->lead++;
    reading->lead_kind = lw_rows_kind(rows, reading->lead);
    reading->leads_with_summary = is_summary(rows);
    bool has_summand = false; // that is not 0, since a column of zeros adds up in every row
    for (size_t i = 0; i < MIN(rows->count, table->width); i++) {
        struct lw_content content = lw_cell_guess(rows->cells[i]);
        enum lw_cell_kind kind = content.kind;
        table->columns[i].is_wanted = !has_summand && !table->columns[i].trend;
        has_summand |= table->columns[i].is_wanted && isnormal(content.value);
        reading->cells = lw_cell_is_number(kind) ? i + 1 : reading->cells;
        if (kind != LW_CELL_EMPTY && kind < LW_CELL_STAMP && i + 1 < table->width &&
            has_unit_beside(table, i))
            table->columns[i].has_unit_beside = table->columns[i + 1].is_label = true;
    }
}

static bool is_data(const struct reading *reading)
{
    const struct lw_rows *rows = reading->csv.table.rows;
    enum lw_cell_kind kind = lw_rows_kind(rows, reading->lead);
    if (kind == LW_CELL_STAMP)
        return reading->lead_kind >= LW_CELL_STAMP;
    if (kind != LW_CELL_WORD && kind != LW_CELL_EMPTY)
        return true;
    if (is_summary(rows) && !reading->leads_with_summary)
        return false;
    return (kind == LW_CELL_EMPTY || reading->lead_kind == LW_CELL_WORD) &&
           (lw_rows_width(rows) == 0 || find_number(rows) < rows->count);
}

// A crash leaves a last line that has no end, and that lacks cells or stops within one.
static bool is_cut_off(const struct reading *reading)
{
    const struct lw_table *table = &reading->csv.table;
    const struct lw_rows *rows = table->rows;
    if (rows->ended || table->length == 0 || rows->count > table->width)
        return false;
    struct lw_cell last = rows->cells[rows->count - 1];
    enum lw_cell_kind kind = lw_cell_read(last, rows->dialect.decimal).kind;
    return rows->count < reading->cells ||
           (table->columns[rows->count - 1].numbers == table->length && !lw_cell_is_number(kind) &&
            (last.length == 0 || strchr("0123456789+-.,\"", last.text[0])) &&
            (kind != LW_CELL_MISSING || last.length == 1));
}

// Under a header, a short row just lacks its last cells. With none, the rows may be no table.
static bool check_row(const struct reading *reading)
{
    const struct lw_table *table = &reading->csv.table;
    const struct lw_rows *rows = table->rows;
    const struct lw_cell_tally *footer = &reading->found.footer;
    if (footer->count)
        return lw_table_fail(table, LW_CODE_FILE_IO, footer->line,
                             "has '%s' in place of a number, and the data goes on in line %" PRId64
                             "; correct it, or set 'skip: %" PRId64 "' to read only what follows",
                             footer->example, rows->place.line, footer->line - 1);
    bool may_be_short = reading->csv.has_names && rows->dialect.separator != ' ';
    size_t width = lw_rows_width(rows);
    return (width <= table->width && (rows->count >= reading->cells || may_be_short)) ||
           lw_table_fail(table, LW_CODE_FILE_IO, rows->place.line,
                         "has %zu cells, but the table that starts in line %" PRId64
                         " has %zu columns; correct it, or set 'separator' or 'skip'",
                         width, reading->csv.data->place.line,
                         width > table->width ? table->width : reading->cells);
}

// Where rows start with a name, "#1" may be one.
static void take_comment(struct reading *reading)
{
    const struct lw_table *table = &reading->csv.table;
    const struct lw_rows *rows = table->rows;
    if (reading->lead_kind == LW_CELL_WORD && rows->count <= table->width &&
        lw_cell_is_number(lw_rows_kind(rows, reading->cells - 1)))
        lw_table_tally(table, &reading->found.comments, rows->cells[0]);
}

static bool take_row(struct reading *reading)
{
    struct lw_table *table = &reading->csv.table;
    const struct lw_rows *rows = table->rows;
    struct oddities *found = &reading->found;
    if (lw_row_is_blank(rows)) {
        if (rows->count > 1 || table->width == 1)
            lw_table_tally(table, &found->blanks, lw_cell_of(""));
    } else if (lw_row_is_comment(rows)) {
        take_comment(reading);
    } else if (!is_data(reading)) {
        bool is_named = reading->lead_kind == LW_CELL_WORD && !is_summary(rows);
        struct lw_cell cell = lw_rows_cell(rows, is_named ? reading->cells - 1 : reading->lead);
        lw_table_tally(table, &found->footer,
                       cell.length ? cell : lw_rows_cell(rows, lw_rows_width(rows) - 1));
    } else if (!found->footer.count && is_cut_off(reading)) {
        lw_table_tally(table, &found->cut, lw_cell_of(""));
    } else if (!check_row(reading)) {
        return false;
    } else {
        bool is_an_event = is_event(table);
        if (is_an_event)
            lw_table_tally(table, &found->events, rows->cells[lw_rows_width(rows) - 1]);
        found->inner_blanks = found->blanks.count;
        if (!is_an_event || !reading->drops_events)
            lw_table_count_rows(table);
    }
    return true;
}

static bool count_rows(struct reading *reading)
{
    const struct lw_csv *csv = &reading->csv;
    const struct lw_table *table = &csv->table;
    reading->found = (struct oddities){0};
    const struct lw_sampled_row *above = lw_sample_above(&csv->sample, csv->data);
    if (above && lw_rows_read_at(table->rows, above->place) && lw_row_is_comment(table->rows))
        take_comment(reading);
    table->rows->lines.next = csv->data->place;
    while ((!table->limit || table->length < table->limit) && lw_rows_read(table->rows))
        if (!take_row(reading))
            return false;
    return lw_lines_check(&table->rows->lines, table->error);
}

static bool count_again(struct reading *reading)
{
    lw_table_restart(&reading->csv.table);
    return count_rows(reading);
}

// Leaves out events that lie between even samples, and last rows that are totals. The other
// channels are added up only if one channel suggests a total.
static bool count_samples(struct reading *reading)
{
    struct lw_table *table = &reading->csv.table;
    if (!count_rows(reading))
        return false;
    if (reading->found.events.count && reading->found.events.count < table->length) {
        const struct lw_trend *times = table->columns[table->clock->column].trend;
        reading->drops_events = lw_interval_is_empty(lw_trend_steps(times, 0, table->length));
    }
    bool may_add_up = !reading->csv.options->time && lw_table_may_end_at(table, table->adding_row);
    lw_table_want_all(table, may_add_up);
    if ((may_add_up || reading->drops_events) && !count_again(reading))
        return false;
    if (!may_add_up || !lw_table_may_end_at(table, table->sums_row))
        return true;
    lw_table_warn(
        table, table->sums_line,
        "has the sums of the rows above it, so the data ends there; if it is data, set 'time'");
    table->limit = table->sums_row;
    return count_again(reading);
}

static void warn_of_oddities(const struct reading *reading)
{
    const struct lw_table *table = &reading->csv.table;
    const struct oddities *found = &reading->found;
    if (found->comments.count)
        lw_table_warn(table, found->comments.line,
                      "was passed over as a comment, as was any like it; if it is data, put '%s' "
                      "in double quotes",
                      found->comments.example);
    if (reading->drops_events)
        lw_table_warn(table, found->events.line,
                      "has '%s' and no reading, and was passed over, as was any like it",
                      found->events.example);
    if (found->cut.count)
        lw_table_warn(table, found->cut.line, "is cut off, and was dropped");
    if (found->footer.count)
        lw_table_warn(table, found->footer.line,
                      "has '%s', so the data ends there; the rest was passed over",
                      found->footer.example);
}

// Remarks are text even where one is just a number, and so are settings such as "10V" and "Auto".
static bool is_text(const struct lw_column *column)
{
    return column->texts.count &&
           (column->numbers == 0 || column->meaning == LW_REMARK ||
            (column->has_unit_cells && column->texts.count >= column->numbers));
}

// A dead channel keeps its place. An empty column is no channel if it is just a spacer, or if it is
// among a logger's events or a scope's settings, which come last and have no unit.
static bool is_dead_channel(const struct lw_csv *csv, size_t index,
                            const struct lw_table_channels *before, size_t last_numeric)
{
    const struct lw_table *table = &csv->table;
    const struct lw_column *column = &table->columns[index];
    if (column->meaning != LW_MEASURED || lw_is_setting(column->name))
        return false;
    if (column->gaps.example && *column->gaps.example && strcmp(column->gaps.example, "-") != 0)
        return true;
    if (!*column->name)
        return !csv->has_names && !table->rows->dialect.margin && index > csv->data->lead &&
               index < last_numeric;
    if (index < last_numeric || before->list.count == 0)
        return index < last_numeric;
    size_t neighbour = before->list.items[before->list.count - 1].column;
    return neighbour + 1 == index && index < csv->cells && !strchr(column->name, '=') &&
           lw_is_unit_symbol(lw_table_title(table, index).unit) >=
               lw_is_unit_symbol(lw_table_title(table, neighbour).unit);
}

static struct lw_table_channels list_channels(const struct lw_csv *csv)
{
    const struct lw_table *table = &csv->table;
    struct lw_table_channels channels = {0};
    size_t last_numeric = 0;
    for (size_t i = 0; i < table->width; i++)
        last_numeric = table->columns[i].numbers && !table->columns[i].is_label ? i : last_numeric;
    for (size_t i = 0; i < table->width; i++) {
        const struct lw_column *column = &table->columns[i];
        if (column->is_label || is_text(column) ||
            (!column->numbers && !is_dead_channel(csv, i, &channels, last_numeric)))
            continue;
        const char *name = *column->name
                               ? column->name
                               : lw_arena_format(table->arena, "ch%zu", channels.list.count);
        LW_PUSH(table->arena, channels.list,
                (struct lw_table_channel){name, column->unit, .column = i});
    }
    lw_table_split_titles(table->arena, &channels, csv->is_quoted);
    lw_table_join_parts(table->arena, &channels);
    return channels;
}

// Text that is no number with either decimal mark is simply left out.
static bool check_marks(const struct lw_csv *csv, size_t column)
{
    const struct lw_table *table = &csv->table;
    const struct lw_cell_tally *texts = &table->columns[column].texts;
    const struct lw_cell_tally *doubts = &table->columns[column].doubts;
    bool has_point = table->rows->dialect.decimal == '.';
    if (texts->count && lw_cell_is_number(lw_cell_guess(lw_cell_of(texts->example)).kind))
        return lw_table_fail(table, LW_CODE_BAD_ARGUMENT, texts->line,
                             "has '%s', but %s a decimal %s; correct it, or set 'decimal' or "
                             "'separator'",
                             texts->example,
                             csv->options->decimal ? "'decimal' asks for" : "earlier numbers have",
                             has_point ? "point" : "comma");
    return !doubts->count || table->marks_thousands || csv->options->decimal ||
           lw_table_fail(table, LW_CODE_BAD_ARGUMENT, doubts->line,
                         "has '%s', whose %s could mark decimals or thousands; set 'decimal' to "
                         "\",\" or \".\"",
                         doubts->example, has_point ? "comma" : "point");
}

static bool check_channels(const struct lw_csv *csv, const struct lw_table_channels *channels)
{
    const struct lw_table *table = &csv->table;
    LW_EACH (channel, channels->list)
        for (size_t i = channel->column; i <= channel->column + channels->complex; i++)
            if (!check_marks(csv, i) ||
                !lw_table_check_column(table, i,
                                       "correct it, leave the column out with 'channels', or pass "
                                       "over a header with 'skip'"))
                return false;
    return channels->list.count ||
           lw_fail(
               table->error, LW_CODE_BAD_ARGUMENT,
               "%s has no column of numbers besides its axis; 'time: none' makes that a channel",
               table->reader->name);
}

static bool check_others(const struct lw_csv *csv)
{
    const struct lw_table *table = &csv->table;
    size_t first = 0;
    size_t count = 0;
    for (size_t i = 0; i < table->width; i++) {
        const struct lw_column *column = &table->columns[i];
        bool is_left_out = !column->is_label && is_text(column) && !csv->options->channels.count;
        if ((column->is_label || (is_left_out && !column->numbers)) && !check_marks(csv, i))
            return false;
        if (is_left_out && count++ == 0)
            first = i;
    }
    if (count)
        lw_reader_warn(
            table->arena, table->reader, "%s of %s holds text such as '%s', and was left out%s",
            lw_table_column_phrase(table, first), table->reader->name,
            table->columns[first].texts.example,
            count > 1 ? lw_arena_format(table->arena, ", with %zu more of text", count - 1) : "");
    return true;
}

// A row too many or too few would move every later sample. An axis shows that, and 'time' says
// that the rows are meant as they are. A blank line after every row is just the file's style.
static bool check_doubtful_rows(const struct reading *reading)
{
    const struct lw_csv *csv = &reading->csv;
    const struct lw_table *table = &csv->table;
    const struct oddities *found = &reading->found;
    int64_t line = csv->data->place.line;
    if (csv->options->time || table->reader->array.axes[1])
        return true;
    if (!csv->has_names && table->width > 1 && lw_rows_read_at(table->rows, csv->data->place) &&
        lw_row_counts_from_zero(table->rows, 0)) // as pandas numbers columns that have no names
        return lw_table_fail(table, LW_CODE_BAD_ARGUMENT, line,
                             "counts from 0; set 'skip: %" PRId64
                             "' if it numbers the columns, or 'time: none' if it is data",
                             line);
    return found->inner_blanks == 0 ||
           (found->inner_blanks == table->length - 1 && table->length > 2 &&
            found->blanks.line == line + 1) ||
           lw_table_fail(table, LW_CODE_BAD_ARGUMENT, found->blanks.line,
                         "is empty, and no time shows whether a sample is missing there; write nan "
                         "in its cells, or set 'time: none' to pass over empty rows");
}

static bool open_reader(struct lw_arena *arena, const struct lw_file *file,
                        const struct lw_read_options *options, struct lw_reader *reader,
                        struct lw_error *error)
{
    struct reading *reading = LW_NEW(arena, struct reading);
    struct lw_csv *csv = &reading->csv;
    struct lw_table *table = &csv->table;
    *table = (struct lw_table){arena, reader, lw_rows_open(arena, file, error), error,
                               .advance = advance};
    csv->options = options;
    if (!table->rows)
        return false;
    table->rows->dialect.split_quoted = lw_rows_split_quoted;
    if (!lw_csv_find_separator(csv) || !lw_csv_read_header(csv) || !lw_csv_find_decimal(csv))
        return false;
    if (!lw_rows_read_at(table->rows, csv->data->place))
        return lw_lines_check(&table->rows->lines, error);
    if (!lw_csv_watch_axis(csv))
        return false;
    learn_first_row(reading);
    if (!count_samples(reading) || !lw_csv_choose_axis(csv) || !check_others(csv))
        return false;
    struct lw_table_channels channels = list_channels(csv);
    if (!lw_table_pick(table, &options->channels, &channels) || !check_channels(csv, &channels) ||
        !check_doubtful_rows(reading))
        return false;
    if (!reader->array.axes[1] && csv->step > 0) {
        reader->array.axes[1] =
            lw_axis_over(arena, lw_timebase_even(arena, csv->start, csv->step, "s"));
        if (csv->step_is_guess)
            lw_reader_note(
                arena, reader,
                "%s states its rate with no unit, which is taken as %g Hz; 'rate' can correct that",
                reader->name, 1 / csv->step);
    }
    warn_of_oddities(reading);
    lw_table_fill_reader(table, &channels);
    return true;
}

const void *const lw_module_table = &(const struct lw_codec){.open = open_reader};
