// Finds a CSV file's separator and decimal mark, or says which key must state them.
#include "io/formats/text/csv.h"

// If two separators explain the data equally well, the earlier one wins.
static const char separators[] = "\t;|, ";

// 0 if the text names none.
static char separator_named(struct lw_cell name)
{
    static const char *const names[] = {"tab|\\t", "semicolon", "bar", "comma", "space"};
    for (size_t i = 0; i < LW_COUNT(names); i++)
        if (lw_cell_is(name, names[i]))
            return separators[i];
    return (char)(name.length == 1 && strchr("\t ,;|:~^!&*/\\@=", *name.text) ? *name.text : 0);
}

static char decimal_named(const char *name)
{
    struct lw_cell cell = lw_cell_of(name ? name : "");
    return (char)(lw_cell_is(cell, ".|point|dot") ? '.' : lw_cell_is(cell, ",|comma") ? ',' : 0);
}

static bool check_keys(const struct lw_read_options *options, struct lw_error *error)
{
    if (options->separator && !separator_named(lw_cell_of(options->separator)))
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "'separator' is '%s', but must be tab, space, or one character such as "
                       "\",\" or \";\" that no number has",
                       options->separator);
    return !options->decimal || decimal_named(options->decimal) ||
           lw_fail(error, LW_CODE_BAD_ARGUMENT, "'decimal' is '%s', but must be \".\" or \",\"",
                   options->decimal);
}

static bool skip_lines(const struct lw_table *table, int64_t count)
{
    struct lw_lines *lines = &table->rows->lines;
    struct lw_line line;
    while (lines->next.line <= count)
        if (!lw_lines_read(lines, &line))
            return lw_lines_check(lines, table->error) &&
                   lw_fail(table->error, LW_CODE_BAD_ARGUMENT,
                           "'skip' is %" PRId64 ", but %s has only %" PRId64 " lines", count,
                           table->reader->name, lines->next.line - 1);
    return true;
}

// Skips a line such as "sep=;", which is there for Excel, and returns its separator, or 0.
static char take_declaration(struct lw_lines *lines)
{
    struct lw_line_start start = lines->next;
    struct lw_line line;
    if (lw_lines_read(lines, &line)) {
        struct lw_cell text = line.text;
        if (text.length == strlen("\"sep=;\"") && text.text[0] == '"')
            text = (struct lw_cell){text.text + 1, text.length - 2};
        if (text.length == strlen("sep=;") && lw_cell_is((struct lw_cell){text.text, 4}, "sep="))
            return separator_named((struct lw_cell){text.text + 4, 1});
    }
    lines->next = start;
    return '\0';
}

static const struct lw_sampled_row *first_row(const struct lw_sample *sample)
{
    return &sample->rows.items[sample->data.first];
}

static size_t weight_of(const struct lw_sample *sample)
{
    size_t weight = 0;
    LW_EACH (row, sample->rows)
        weight += row->weight;
    return weight;
}

// A preamble may have a separator of its own, so the rest of the sample only settles a tie.
static bool explains_more(const struct lw_sample *a, const struct lw_sample *b)
{
    if (!a->data.count || !b->data.count)
        return a->data.count;
    if (a->data.role != b->data.role && a->data.end != b->data.end)
        return a->data.role == LW_ROW_VALUES
                   ? a->data.count > LW_STRAY_ROWS || a->data.end > b->data.end
                   : b->data.count <= LW_STRAY_ROWS && a->data.end > b->data.end;
    if (a->data.weight != b->data.weight)
        return a->data.weight > b->data.weight;
    return (first_row(a)->numbers > 1 && first_row(b)->numbers == 1) ||
           (a->data.first < b->data.first && weight_of(a) > weight_of(b));
}

// The first line with a comma, if every line of the data could be one number with a decimal comma.
static const struct lw_sampled_row *find_lone_comma(struct lw_lines *lines,
                                                    const struct lw_sample *sample)
{
    const struct lw_sampled_row *found = NULL;
    for (size_t i = sample->data.first; i < sample->data.end; i++) {
        const struct lw_sampled_row *row = &sample->rows.items[i];
        struct lw_line line;
        lines->next = row->place;
        if (row->numbers == 0)
            continue;
        if (!lw_lines_read(lines, &line) || !lw_cell_is_number(lw_cell_read(line.text, ',').kind))
            return NULL;
        if (!found && row->end > 1)
            found = row;
    }
    return found;
}

// Spaces are no separator if tabs separate the cells, or if they separate nothing.
static bool are_spaces_idle(const struct lw_sample *spaced, const struct lw_sample *best,
                            char found)
{
    if (!best->data.count || best->data.end != spaced->data.end)
        return false;
    if (found == '\t')
        return first_row(best)->end > 1;
    return found == ',' && first_row(spaced)->end == 1 && spaced->data.first == best->data.first;
}

// A lone comma in each line is left for settle_commas to decide.
static struct lw_sample try_separators(const struct lw_table *table, struct lw_line_start start)
{
    struct lw_sample best = lw_sample_take(table, separators[0], start);
    char found = separators[0];
    for (const char *separator = separators + 1; *separator; separator++) {
        struct lw_sample sample = lw_sample_take(table, *separator, start);
        bool is_lone = *separator == ',' && sample.data.count && best.data.end == sample.data.end &&
                       find_lone_comma(&table->rows->lines, &sample);
        bool is_idle = *separator == ' ' && are_spaces_idle(&sample, &best, found);
        if (is_lone || (explains_more(&sample, &best) && !is_idle)) {
            best = sample;
            found = *separator;
        }
    }
    table->rows->dialect.separator = found;
    return best;
}

// If the comma separated two numbers, the second would never be missing or be written as 05.
static bool proves_decimal_comma(struct lw_rows *rows, const struct lw_sample *sample)
{
    for (size_t i = sample->data.first; i < sample->data.end; i++) {
        if (!sample->rows.items[i].numbers || !lw_rows_read_at(rows, sample->rows.items[i].place))
            continue;
        struct lw_cell second = lw_rows_cell(rows, 1);
        if (rows->count == 1 || (second.length > 1 && second.text[0] == '0'))
            return true;
    }
    return false;
}

// Lines such as 1,5 hold two numbers or one.
static bool settle_commas(struct lw_csv *csv)
{
    const struct lw_table *table = &csv->table;
    struct lw_rows *rows = table->rows;
    const struct lw_sampled_row *row = find_lone_comma(&rows->lines, &csv->sample);
    const struct lw_sampled_row *above = lw_sample_above(&csv->sample, first_row(&csv->sample));
    size_t titles = above && lw_rows_read_at(rows, above->place) ? rows->count : 0;
    char decimal = decimal_named(csv->options->decimal);
    if (!row || (decimal != ',' && (titles > 1 || (decimal && titles == 0))))
        return true;
    if (decimal || (titles == 1 && proves_decimal_comma(rows, &csv->sample))) {
        csv->sample = lw_sample_take(table, separators[0], csv->sample.rows.items[0].place);
        return true;
    }
    lw_rows_read_at(rows, row->place);
    return lw_table_fail(
        table, LW_CODE_BAD_ARGUMENT, row->place.line,
        "is '%s,%s', which could be two numbers or one; set 'separator: \",\"' for "
        "two, or 'decimal: \",\"' for one",
        lw_cell_excerpt(table->arena, lw_rows_cell(rows, 0)),
        lw_cell_excerpt(table->arena, lw_rows_cell(rows, 1)));
}

// A lone - may be a missing value. It is a sign if that makes the rows alike, or others have +.
static void settle_signs(struct lw_csv *csv, struct lw_line_start start)
{
    csv->table.rows->dialect.pads_signs = true;
    struct lw_sample joined = lw_sample_take(&csv->table, ' ', start);
    const struct lw_sampled_row *apart = csv->sample.rows.items;
    bool fits = true;
    bool gains = false;
    for (size_t i = joined.data.first; i < MIN(joined.data.end, csv->sample.rows.count); i++) {
        const struct lw_sampled_row *row = &joined.rows.items[i];
        fits &= !row->numbers || row->cells == first_row(&joined)->cells;
        gains |= row->numbers &&
                 (apart[i].words > row->words || apart[i].cells != apart[joined.data.first].cells);
    }
    csv->table.rows->dialect.pads_signs = fits && gains;
    csv->sample = fits && gains ? joined : csv->sample;
}

// Some oscilloscopes put their settings beside the first rows, in columns that are empty below.
static size_t find_margin(const struct lw_sample *sample)
{
    const struct lw_sampled_row *first = first_row(sample);
    size_t settings = 0;
    LW_EACH (row, sample->rows) {
        if (row >= first && row->role >= LW_ROW_TEXT && row->lead < first->lead)
            return 0;
        if (row < first && row->role != LW_ROW_BLANK && row->end != first->end)
            return 0;
        settings += row->role == LW_ROW_LABELLED;
    }
    return first->lead >= 2 && settings >= 2 ? first->lead : 0;
}

static bool check_has_data(const struct lw_csv *csv)
{
    const struct lw_table *table = &csv->table;
    const struct lw_read_options *options = csv->options;
    const struct lw_sample *sample = &csv->sample;
    struct lw_error *error = table->error;
    if (!lw_lines_check(&table->rows->lines, error) || sample->data.count)
        return !table->rows->lines.error.code;
    if (!sample->is_whole)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "%s has no rows of numbers up to line %" PRId64
                       "; set 'skip' to pass over a long preamble, or 'separator'",
                       table->reader->name, sample->rows.items[sample->rows.count - 1].place.line);
    return lw_fail(
        error, options->separator || options->skip ? LW_CODE_BAD_ARGUMENT : LW_CODE_FILE_IO,
        "%s has no rows of numbers%s%s", table->reader->name,
        options->skip ? " after the lines that 'skip' passes over" : "",
        options->separator ? " with this 'separator'"
                           : "; if neither commas, semicolons, tabs nor spaces part its cells, set "
                             "'separator'");
}

bool lw_csv_find_separator(struct lw_csv *csv)
{
    const struct lw_table *table = &csv->table;
    struct lw_dialect *dialect = &table->rows->dialect;
    if (!check_keys(csv->options, table->error) || !skip_lines(table, csv->options->skip))
        return false;
    char stated = take_declaration(&table->rows->lines);
    if (csv->options->separator)
        stated = separator_named(lw_cell_of(csv->options->separator));
    struct lw_line_start start = table->rows->lines.next;
    csv->sample = stated ? lw_sample_take(table, stated, start) : try_separators(table, start);
    if (dialect->separator == ' ')
        settle_signs(csv, start);
    if (!check_has_data(csv) || (!stated && dialect->separator == ',' && !settle_commas(csv)))
        return false;
    dialect->margin = csv->sample.data.count ? find_margin(&csv->sample) : 0;
    if (dialect->margin)
        csv->sample = lw_sample_take(table, dialect->separator, start);
    return check_has_data(csv);
}

// 0 if the cell is a number with either mark, or with neither.
static char mark_proved_by(struct lw_cell cell)
{
    bool with_point = lw_cell_is_number(lw_cell_read(cell, '.').kind);
    bool with_comma = lw_cell_is_number(lw_cell_read(cell, ',').kind);
    return (char)(with_point == with_comma ? 0 : with_point ? '.' : ',');
}

// A table of whole numbers never shows its decimal mark, so buffered lines without a mark are
// skipped at once. That loses count of the lines.
static void pass_unmarked(struct lw_rows *rows)
{
    const char *held = lw_lines_held(&rows->lines);
    size_t plain = strcspn(held, rows->dialect.separator == ',' ? ".\"" : ".,\"");
    const char *end = memrchr(held, '\n', plain);
    if (end)
        rows->lines.next.position += end + 1 - held;
}

// Without a proof, 1.234 is a fraction and 1,234 is doubtful. But where semicolons separate the
// cells, a point often marks thousands.
bool lw_csv_find_decimal(const struct lw_csv *csv)
{
    const struct lw_table *table = &csv->table;
    struct lw_rows *rows = table->rows;
    char *mark = &rows->dialect.decimal;
    *mark = decimal_named(csv->options->decimal);
    for (rows->lines.next = csv->data->place; !*mark && lw_rows_read(rows); pass_unmarked(rows))
        for (size_t i = 0; i < rows->count && !*mark && !lw_row_is_comment(rows); i++)
            *mark = mark_proved_by(rows->cells[i]);
    bool is_open = !*mark && rows->dialect.separator == ';';
    *mark = (char)(*mark ? *mark : '.');
    for (rows->lines.next = csv->data->place; is_open && lw_rows_read(rows);)
        for (size_t i = 0; i < rows->count && !lw_row_is_comment(rows); i++)
            if (memchr(rows->cells[i].text, '.', rows->cells[i].length) &&
                lw_cell_read(rows->cells[i], ',').kind == LW_CELL_DOUBTFUL)
                return lw_table_fail(table, LW_CODE_BAD_ARGUMENT, rows->place.line,
                                     "has '%s', whose point could mark decimals or thousands; set "
                                     "'decimal' to \",\" or \".\"",
                                     lw_cell_excerpt(table->arena, rows->cells[i]));
    return lw_lines_check(&rows->lines, table->error);
}
