// LabVIEW's measurement files: a header of tags, then segments, each with perhaps a header of its
// own. The segments are joined.

#include "io/formats/text/lvm.h"
#include "io/formats/text/csv.h"

static const char END_OF_HEADER[] = "***End_of_Header***";
static const char FIRST_TAG[] = "LabVIEW Measurement", X_TITLE[] = "X_Value";

struct setting {
    struct lw_cell title; // as the file has it
    struct lw_lvm_tags stated;
    size_t decimals; // of its first value
    bool is_wanted;
};

struct lvm {
    struct lw_table table;
    LW_LIST(struct setting) settings;
    struct lw_lvm_times times;
    struct lw_clock dates; // of the segments' headers
    int64_t stamped_rows;  // the rows of the segments that have ended
    struct lw_line_start body;
    int64_t open_header; // the first line of a segment's header that has not ended, or 0
    int64_t cut_line;    // or 0
};

// Skips the special blocks that add-ons insert.
static bool read_row(struct lw_rows *rows)
{
    bool special = false;
    while (lw_rows_read(rows)) {
        struct lw_cell tag = lw_rows_cell(rows, 0);
        special |= lw_cell_is(tag, "***Start_Special***");
        if (!special && lw_rows_width(rows))
            return true;
        special &= !lw_cell_is(tag, "***End_Special***");
    }
    return false;
}

static bool is_tagged(const struct lw_rows *rows)
{
    return lw_rows_kind(rows, 0) == LW_CELL_WORD;
}

// A channel that is longer than the wanted ones has rows of its own.
static bool has_wanted_value(const struct lvm *lvm)
{
    const struct lw_rows *rows = lvm->table.rows;
    for (size_t i = 0; i < MIN(rows->count, lvm->table.width); i++)
        if (lvm->settings.items[i].is_wanted && rows->cells[i].length)
            return true;
    return false;
}

static bool advance(const struct lw_table *table)
{
    while (read_row(table->rows))
        if (!is_tagged(table->rows) && has_wanted_value((const struct lvm *)table))
            return true;
    return false;
}

// A file that was saved without headers starts with its numbers, or with the row of names.
static bool has_headers(struct lw_lines *lines)
{
    struct lw_line_start start = lines->next;
    struct lw_line line = {lw_cell_of(""), 0, false};
    while (lw_lines_read(lines, &line) && strspn(line.text.text, "\t ,;") >= line.text.length)
        start = lines->next;
    lines->next = start;
    return strncasecmp(line.text.text, FIRST_TAG, strlen(FIRST_TAG)) == 0 ||
           memmem(lines->buffer, lines->held, END_OF_HEADER, strlen(END_OF_HEADER));
}

// Each tag of the file's header is followed by the separator, so the first tag shows it.
static char find_separator(const struct lw_lines *lines)
{
    const char *first = strpbrk(lw_lines_held(lines), "\t,;");
    return (char)(first ? *first : '\t');
}

static bool read_file_header(struct lvm *lvm)
{
    const struct lw_table *table = &lvm->table;
    struct lw_rows *rows = table->rows;
    rows->dialect.separator = find_separator(&rows->lines);
    while (read_row(rows) && !lw_cell_is(rows->cells[0], "Channels|X_Value")) {
        if (lw_cell_is(rows->cells[0], END_OF_HEADER)) {
            lvm->body = rows->lines.next;
            return true;
        }
        if (lw_cell_is(rows->cells[0], "Decimal_Separator") &&
            lw_cell_is(lw_rows_cell(rows, 1), ".|,"))
            rows->dialect.decimal = *rows->cells[1].text;
    }
    return lw_lines_check(&rows->lines, table->error) &&
           lw_fail(table->error, LW_CODE_FILE_IO, "the header of %s has no %s before line %" PRId64,
                   table->reader->name, END_OF_HEADER, rows->place.line);
}

// Old files do not state the decimal mark. No file has thousands marks, so the first mark is it.
static char find_decimal(const struct lvm *lvm)
{
    struct lw_rows *rows = lvm->table.rows;
    while (read_row(rows))
        for (size_t i = 0; i < rows->count && !is_tagged(rows); i++) {
            bool with_point = lw_cell_read(rows->cells[i], '.').kind == LW_CELL_NUMBER;
            if (with_point != (lw_cell_read(rows->cells[i], ',').kind == LW_CELL_NUMBER))
                return with_point ? '.' : ',';
        }
    return '.';
}

static bool advance_to_date(const struct lw_table *table)
{
    while (read_row(table->rows))
        if (lw_cell_is(table->rows->cells[0], "Date"))
            return true;
    return false;
}

static void widen_settings(struct lvm *lvm)
{
    while (lvm->settings.count < lvm->table.rows->count)
        LW_PUSH(lvm->table.arena, lvm->settings, (struct setting){0});
}

// LabVIEW gives single values, which have no step, a Delta_X of 1.
static void end_segment(struct lvm *lvm)
{
    const struct lw_table *table = &lvm->table;
    int64_t rows = table->length - lvm->stamped_rows;
    const struct lw_trend *x = NULL;
    struct lw_interval x_steps = {0};
    for (size_t i = 0; i < table->width && rows > 0; i++) {
        const struct lw_lvm_tags *stated = &lvm->settings.items[i].stated;
        struct lw_lvm_stamp stamp = stated->stamp;
        if (table->columns[i].trend) {
            x = table->columns[i].trend;
            bool is_whole = x->last.row - x->first.row == rows - 1;
            x_steps = is_whole ? lw_trend_steps(x, pow(10, -LW_LVM_DECIMALS), table->length)
                               : (struct lw_interval){1, 0};
            continue;
        }
        stamp.row = lvm->stamped_rows;
        stamp.rows = rows;
        stamp.column = i;
        stamp.delta = stated->latest_samples == 1 && stamp.delta == 1 && rows > 1 ? 0 : stamp.delta;
        stamp.date = stamp.tick > 0 ? stamp.date : 0;
        stamp.has_x = x && x->count > 0;
        if (stamp.has_x) {
            stamp.first_x = x->first.value;
            stamp.last_x = x->last.value;
            stamp.x_steps = x_steps;
        }
        lw_lvm_add_stamp(table->arena, &lvm->times, &stamp);
    }
    lvm->stamped_rows = table->length;
}

// Only the columns of X values have a trend.
static void make_columns(struct lvm *lvm)
{
    struct lw_table *table = &lvm->table;
    const struct lw_rows *rows = table->rows;
    table->width = lw_rows_width(rows);
    table->width -= lw_cell_is(rows->cells[table->width - 1], "Comment");
    table->columns = LW_NEW_ARRAY(table->arena, struct lw_column, table->width);
    for (size_t i = 0; i < table->width; i++) {
        struct setting *setting = &lvm->settings.items[i];
        struct lw_cell title = rows->cells[i];
        setting->is_wanted = !lw_cell_is(title, X_TITLE);
        setting->title =
            (struct lw_cell){lw_arena_string(table->arena, title.text, title.length), title.length};
        table->columns[i].name = lw_cell_text(table->arena, title);
        table->columns[i].trend = setting->is_wanted ? NULL : LW_NEW(table->arena, struct lw_trend);
    }
}

static bool take_names(struct lvm *lvm)
{
    const struct lw_table *table = &lvm->table;
    const struct lw_rows *rows = table->rows;
    if (!table->columns) {
        make_columns(lvm);
        return true;
    }
    size_t same = 0;
    while (same < table->width &&
           lw_cell_equals(lw_rows_cell(rows, same), lvm->settings.items[same].title))
        same++;
    struct lw_cell next = lw_rows_cell(rows, same);
    return (same == table->width && (next.length == 0 || lw_cell_is(next, "Comment"))) ||
           lw_table_fail(table, LW_CODE_FILE_IO, rows->place.line,
                         "names other channels than the first segment has, so the segments cannot "
                         "be joined; split the file there");
}

static bool take_tagged_row(struct lvm *lvm)
{
    const struct lw_rows *rows = lvm->table.rows;
    struct lw_cell tag = rows->cells[0];
    widen_settings(lvm);
    if (lw_cell_is(tag, END_OF_HEADER) || lw_cell_is(tag, X_TITLE)) {
        lvm->open_header = 0;
        return !lw_cell_is(tag, X_TITLE) || take_names(lvm);
    }
    if (!lvm->open_header) {
        end_segment(lvm);
        lvm->open_header = rows->place.line;
    }
    for (size_t i = 1; i < rows->count; i++)
        if (rows->cells[i].length)
            lw_lvm_take_tag(&lvm->table, i, &lvm->dates.calendar, &lvm->settings.items[i].stated);
    return true;
}

// LabVIEW gives every number the same decimals, so fewer show a cut between two digits.
static bool is_cut_off(const struct lvm *lvm)
{
    const struct lw_table *table = &lvm->table;
    const struct lw_rows *rows = table->rows;
    if (rows->ended || !table->columns)
        return false;
    if (is_tagged(rows))
        return true;
    size_t last = table->width - 1;
    while (table->length && last && table->columns[last].numbers == 0)
        last--;
    struct lw_cell cell = lw_rows_cell(rows, last);
    struct lw_content content = lw_cell_read(cell, rows->dialect.decimal);
    size_t decimals = lvm->settings.items[last].decimals;
    return !lw_cell_is_number(content.kind) ||
           (decimals >= LW_LVM_DECIMALS && isfinite(content.value) &&
            lw_lvm_decimals(cell) < decimals);
}

static bool take_row(struct lvm *lvm)
{
    struct lw_table *table = &lvm->table;
    int64_t line = table->rows->place.line;
    if (is_cut_off(lvm)) {
        lvm->cut_line = line;
        return true;
    }
    if (is_tagged(table->rows))
        return take_tagged_row(lvm);
    if (lvm->open_header)
        return lw_table_fail(
            table, LW_CODE_FILE_IO, lvm->open_header,
            "starts with text, but no %s follows it before the numbers in line %" PRId64,
            END_OF_HEADER, line);
    if (!table->columns)
        return lw_table_fail(table, LW_CODE_FILE_IO, line,
                             "has numbers, but no row of names that starts with %s comes before it",
                             X_TITLE);
    for (size_t i = 0; i < table->width && table->length == 0; i++) {
        lvm->settings.items[i].decimals = lw_lvm_decimals(lw_rows_cell(table->rows, i));
        table->columns[i].unit = lvm->settings.items[i].stated.unit;
    }
    if (has_wanted_value(lvm)) {
        for (size_t i = 0; i < table->width && table->length == lvm->stamped_rows; i++)
            if (table->columns[i].trend)
                table->columns[i].trend->count = 0;
        lw_table_count_rows(table);
    }
    return true;
}

static bool count_rows(struct lvm *lvm)
{
    struct lw_rows *rows = lvm->table.rows;
    rows->lines.next = lvm->body;
    lvm->open_header = lvm->stamped_rows = 0;
    lvm->times.stamps.count = 0;
    LW_EACH (setting, lvm->settings)
        setting->stated = (struct lw_lvm_tags){0};
    while (read_row(rows))
        if (!take_row(lvm))
            return false;
    end_segment(lvm);
    return lw_lines_check(&rows->lines, lvm->table.error) &&
           (lvm->table.length || lw_fail(lvm->table.error, LW_CODE_END_OF_FILE,
                                         "%s ends in line %" PRId64 ", before any sample",
                                         lvm->table.reader->name, rows->place.line - 1));
}

static struct lvm *start(struct lw_arena *arena, const struct lw_file *file,
                         struct lw_reader *reader, struct lw_error *error)
{
    struct lvm *lvm = LW_NEW(arena, struct lvm);
    lvm->table = (struct lw_table){arena, reader, lw_rows_open(arena, file, error), error,
                                   .advance = advance};
    return lvm->table.rows ? lvm : NULL;
}

// A spreadsheet that saves the file again gives its dates the order of the user's country.
static bool scan(struct lvm *lvm, enum lw_date_order order)
{
    struct lw_rows *rows = lvm->table.rows;
    if (!read_file_header(lvm))
        return false;
    if (!rows->dialect.decimal)
        rows->dialect.decimal = find_decimal(lvm);
    struct lw_table dates = lvm->table;
    dates.advance = advance_to_date;
    lvm->dates = (struct lw_clock){1, LW_NO_COLUMN, LW_NO_COLUMN, .calendar.order = order};
    rows->lines.next = lvm->body;
    return (!advance_to_date(&dates) || lw_clock_settle_order(&lvm->dates, &dates)) &&
           count_rows(lvm);
}

// A column that is empty, and is said to have no samples, is no channel.
static struct lw_table_channels list_channels(const struct lvm *lvm)
{
    const struct lw_table *table = &lvm->table;
    struct lw_table_channels channels = {0};
    for (size_t i = 0; i < table->width; i++) {
        const struct lw_column *column = &table->columns[i];
        if (!column->trend &&
            (column->gaps.count < table->length || lvm->settings.items[i].stated.samples > 0))
            LW_PUSH(table->arena, channels.list,
                    (struct lw_table_channel){column->name, column->unit, .column = i});
    }
    lw_table_split_titles(table->arena, &channels, false);
    return channels;
}

// Neither count decides alone: a cell may be empty, and Samples need not be the number of rows.
static bool differ_in_length(const struct lvm *lvm, size_t a, size_t b)
{
    return lvm->settings.items[a].stated.samples != lvm->settings.items[b].stated.samples &&
           lvm->table.columns[a].numbers != lvm->table.columns[b].numbers;
}

static bool check_channel(const struct lvm *lvm, size_t first, size_t column)
{
    const struct lw_table *table = &lvm->table;
    const struct lw_cell_tally *doubts = &table->columns[column].doubts;
    if (!lw_table_check_column(table, column, "correct it, or leave it out with 'channels'"))
        return false;
    if (doubts->count)
        return lw_table_fail(table, LW_CODE_FILE_IO, doubts->line,
                             "has '%s', but the file's decimal mark is '%c'", doubts->example,
                             table->rows->dialect.decimal);
    return !differ_in_length(lvm, first, column) ||
           lw_fail(table->error, LW_CODE_BAD_ARGUMENT,
                   "the channels of %s differ in length: %s has %" PRId64
                   " samples and %s has %" PRId64 "; set 'channels' to some of one length",
                   table->reader->name, lw_table_column_phrase(table, first),
                   table->columns[first].numbers, lw_table_column_phrase(table, column),
                   table->columns[column].numbers);
}

// Counts again if rows were counted that only other channels fill.
static bool narrow(struct lvm *lvm, const struct lw_table_channels *channels)
{
    struct lw_table *table = &lvm->table;
    if (!table->reader->has_picked)
        return true;
    bool has_gaps = false;
    bool has_shorter = false;
    LW_EACH (channel, channels->list) {
        has_gaps |= table->columns[channel->column].gaps.count > 0;
        for (size_t i = 0; has_gaps && !has_shorter && i < table->width; i++)
            has_shorter = !table->columns[i].trend && table->columns[i].numbers &&
                          differ_in_length(lvm, channel->column, i);
    }
    if (!has_shorter)
        return true;
    LW_EACH (setting, lvm->settings)
        setting->is_wanted = false;
    LW_EACH (channel, channels->list)
        lvm->settings.items[channel->column].is_wanted = true;
    lw_table_restart(table);
    return count_rows(lvm);
}

static bool label_axis(struct lvm *lvm, const struct lw_table_channels *channels, double rate)
{
    const struct lw_lvm_tags *first = &lvm->settings.items[channels->list.items[0].column].stated;
    lvm->times.is_dated = !lvm->dates.start_is_open && !first->unread.count;
    if (first->unread.count)
        lw_table_warn(&lvm->table, first->unread.line,
                      "has '%s', which is no whole date or time of day, so the start is unknown "
                      "and a pause may be missed; correct it",
                      first->unread.example);
    return lw_lvm_label(&lvm->table, &lvm->times, channels, lw_lvm_scale(lvm->table.arena, first),
                        rate);
}

static bool open_reader(struct lw_arena *arena, const struct lw_file *file,
                        const struct lw_read_options *options, struct lw_reader *reader,
                        struct lw_error *error)
{
    struct lvm *lvm = start(arena, file, reader, error);
    if (lvm && !has_headers(&lvm->table.rows->lines)) {
        struct lw_read_options *plain = lw_arena_copy(arena, options, sizeof *options);
        plain->starts_with_time = true;
        return lw_csv_codec.open(arena, file, plain, reader, error);
    }
    if (!lvm || !scan(lvm, options->date_order))
        return false;
    struct lw_table_channels channels = list_channels(lvm);
    if (channels.list.count == 0)
        return lw_fail(error, LW_CODE_FILE_IO, "%s has no channel with samples", reader->name);
    if (!lw_table_pick(&lvm->table, &options->channels, &channels) || !narrow(lvm, &channels))
        return false;
    size_t first = channels.list.items[0].column;
    LW_EACH (channel, channels.list)
        if (!check_channel(lvm, first, channel->column))
            return false;
    if (lvm->cut_line || lvm->open_header)
        lw_reader_warn(arena, reader, "%s is cut off, and was read up to line %" PRId64,
                       reader->name, (lvm->open_header ? lvm->open_header : lvm->cut_line) - 1);
    if (!label_axis(lvm, &channels, options->rate))
        return false;
    lw_table_fill_reader(&lvm->table, &channels);
    return true;
}

// Channels that cannot be read together have the rate that their headers give.
static bool list_contents(struct lw_arena *arena, const struct lw_file *file,
                          struct lw_contents *contents, struct lw_error *error)
{
    struct lw_reader reader = {.name = file->name};
    struct lvm *lvm = start(arena, file, &reader, error);
    if (lvm && !has_headers(&lvm->table.rows->lines))
        return true;
    if (!lvm || !scan(lvm, LW_NO_ORDER))
        return false;
    struct lw_table_channels channels = list_channels(lvm);
    reader.array.shape.rank = 2;
    bool share_axis =
        channels.list.count > 0 && label_axis(lvm, &channels, 0); // a Read will tell why not
    struct lw_part part = {0};
    LW_EACH (channel, channels.list) {
        const struct lw_lvm_tags *stated = &lvm->settings.items[channel->column].stated;
        const struct lw_column *column = &lvm->table.columns[channel->column];
        struct lw_axis_scale scale = lw_lvm_scale(arena, stated);
        double step =
            strcmp(scale.unit, "s") == 0 ? lw_lvm_stated_step(&stated->stamp) * scale.factor : 0;
        LW_PUSH(arena, part.channels,
                (struct lw_channel){.name = channel->name,
                                    .unit = channel->unit,
                                    .problem = column->texts.count ? "it holds text" : NULL,
                                    .dtype = LW_F64,
                                    .length = column->numbers,
                                    .rate = share_axis ? lw_array_rate(&reader.array)
                                            : step > 0 ? lw_rate_of_step(step)
                                                       : 0});
    }
    LW_PUSH(arena, contents->parts, part);
    return true;
}

const struct lw_codec lw_lvm_codec = {
    .open = open_reader,
    .list = list_contents,
};
