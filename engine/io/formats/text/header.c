// The names and the units above the data of a CSV file.
#include "io/formats/text/csv.h"
#include "os/text.h"

enum {
    MOST_WORDS = 16,    // of a title between spaces
    LEADING_COLUMNS = 3 // an index, a date and a time
};

struct search {
    struct lw_table *table;
    const struct lw_sample *sample;
    const struct lw_sampled_row *data; // the first row of data
    size_t width;                      // the cells in that row
    bool is_spaced;
    struct lw_titles names, units;
    const struct lw_sampled_row *rival; // another row that could be the names, or NULL
};

static bool follows_one_space(const struct lw_rows *rows, size_t column)
{
    const struct lw_cell *cell = &rows->cells[column];
    return column > 0 && !rows->quoted && cell->text == cell[-1].text + cell[-1].length + 1 &&
           cell->text[-1] == ' ';
}

// If spaces separate the columns, a unit in brackets belongs to the word before it. So does any
// word after a single space, if the wider gaps give as many titles as there are columns.
static struct lw_titles copy_above(const struct search *search, const struct lw_sampled_row *below)
{
    struct lw_arena *arena = search->table->arena;
    struct lw_rows *rows = search->table->rows;
    struct lw_titles titles = {.row = below ? lw_sample_above(search->sample, below) : NULL};
    if (!titles.row || !lw_rows_read_at(rows, titles.row->place))
        return titles;
    size_t phrases = 0;
    for (size_t i = 0; i < rows->count && search->is_spaced; i++)
        phrases += !follows_one_space(rows, i);
    for (size_t i = 0, words = 0; i < rows->count; i++) {
        const char *text = lw_cell_text(arena, rows->cells[i]);
        bool numbers_rows =
            !search->is_spaced && rows->count == search->width && !strcmp(text, "#");
        if (i == 0 && titles.row->role == LW_ROW_COMMENT && !numbers_rows)
            text += strspn(text, "#%; ");
        const char **last = titles.cells.count ? &titles.cells.items[titles.cells.count - 1] : NULL;
        if (search->is_spaced && last && ++words < MOST_WORDS &&
            (phrases == search->width ? follows_one_space(rows, i)
                                      : strspn(text, "([") && !strpbrk(*last, "(["))) {
            *last = lw_arena_format(arena, "%s %s", *last, text);
        } else if (*text || !search->is_spaced) {
            LW_PUSH(arena, titles.cells, text);
            titles.filled += *text != '\0';
            words = 0;
        }
    }
    return titles;
}

static enum lw_meaning meaning_at(const struct search *search, const struct lw_titles *titles,
                                  size_t column)
{
    return lw_title_meaning(lw_title_parse(search->table->arena, lw_title_at(titles, column)));
}

static bool starts_with_axis(const struct search *search, const struct lw_titles *titles)
{
    return meaning_at(search, titles, 0) >= LW_COORDINATE;
}

// A "Model" above a column of text is its name.
static bool is_setting(const struct search *search, const struct lw_titles *titles)
{
    return search->data->lead + search->data->numbers >= search->data->end &&
           lw_is_setting(lw_title_at(titles, 0));
}

static bool has_values(const struct search *search, const struct lw_titles *titles)
{
    for (size_t i = 0; i < search->data->end; i++) {
        enum lw_cell_kind kind = lw_cell_guess(lw_cell_of(lw_title_at(titles, i))).kind;
        if (kind >= LW_CELL_NUMBER && kind <= LW_CELL_STAMP)
            return true;
    }
    return false;
}

// Names may be numbers only after an axis's, as in "x-axis,1,2". A spreadsheet pads a title with
// empty cells. Words of prose are only by chance as many as the columns.
static bool could_be_names(const struct search *search, const struct lw_titles *titles)
{
    size_t columns = search->data->end;
    if (!titles->row || titles->row->role == LW_ROW_VALUES || titles->cells.count < columns ||
        (search->is_spaced && titles->cells.count > search->width))
        return false;
    const char *first = lw_title_at(titles, 0);
    bool is_title = titles->filled == (*first != '\0') &&
                    (columns > 1 || strstr(first, ": ") || strstr(first, " = "));
    bool is_prose = titles->row->role == LW_ROW_COMMENT && titles->cells.count > columns &&
                    strcmp(first, "#") != 0;
    return starts_with_axis(search, titles) ||
           (!is_title && !is_prose &&
            (titles->row->role == LW_ROW_TEXT || !has_values(search, titles)));
}

// Campbell's loggers call the units of the time and of the record's number TS and RN.
static bool starts_with_time_unit(const struct lw_titles *titles)
{
    struct lw_title first = lw_title_split(lw_cell_of(lw_title_at(titles, 0)));
    return lw_unit_seconds(first.quantity.length ? lw_cell_of(lw_title_at(titles, 0))
                                                 : first.unit) != 0 ||
           (!strcmp(lw_title_at(titles, 0), "TS") && !strcmp(lw_title_at(titles, 1), "RN"));
}

static bool could_be_units(const struct search *search, const struct lw_titles *titles)
{
    if (!titles->row || titles->row->role == LW_ROW_VALUES || has_values(search, titles) ||
        is_setting(search, titles))
        return false;
    size_t units = 0;
    for (size_t i = 0; i < search->data->end; i++) {
        struct lw_cell cell = lw_cell_of(lw_title_at(titles, i));
        units += !lw_title_split(cell).quantity.length || lw_is_common_unit(cell);
    }
    return starts_with_time_unit(titles) ||
           (!starts_with_axis(search, titles) && 2 * units + (units > 1) > search->data->end);
}

// A header is certain if its first cells have the title of an axis, or a unit.
static bool is_surely_header(const struct search *search, const struct lw_titles *titles)
{
    bool is_sure = starts_with_axis(search, titles);
    for (size_t i = 0; i < LEADING_COLUMNS && !is_setting(search, titles); i++)
        is_sure |= meaning_at(search, titles, i) >= LW_TIME ||
                   lw_is_unit_symbol(lw_title_split(lw_cell_of(lw_title_at(titles, i))).unit);
    return (is_sure && could_be_names(search, titles)) ||
           (could_be_units(search, titles) && 2 * titles->filled > search->data->end);
}

// A row with "ERR" or "about 1.5" may be damaged data, and no header.
static bool may_be_spoilt_data(const struct lw_titles *titles)
{
    bool is_spoilt = false;
    LW_EACH (cell, titles->cells)
        is_spoilt |= lw_cell_is(lw_cell_of(*cell), "err|over|fail|fault|invalid") ||
                     lw_wildcard_matches("*[ ~<>][-0-9]*[.,][0-9]*", *cell);
    return is_spoilt && titles->row->role == LW_ROW_TEXT;
}

// "Time,UTC" and "Time,Sat 09:00" are settings, but "Time,CH1" is names.
static bool names_time(const struct search *search, const struct lw_titles *titles)
{
    const char *second = lw_title_at(titles, 1);
    return meaning_at(search, titles, 0) >= LW_TIME && !strchr(second, ':') &&
           (titles->filled > 2 ||
            (meaning_at(search, titles, 0) == LW_TIME && strpbrk(second, "0123456789([")));
}

// The lowest row of the header: the row above the data, unless that is a remark or a setting and a
// likelier one stands higher. Only a time overrules a row that could well be the names.
static struct lw_titles find_lowest(struct search *search)
{
    struct lw_titles nearest = copy_above(search, search->data);
    if (!nearest.row || is_surely_header(search, &nearest))
        return nearest;
    size_t columns = search->data->end;
    bool is_rival = could_be_names(search, &nearest) && !is_setting(search, &nearest);
    bool is_spoilt = may_be_spoilt_data(&nearest);
    bool is_firm = is_rival && nearest.row->role != LW_ROW_COMMENT && !is_spoilt;
    bool is_near = nearest.row->role != LW_ROW_TEXT || is_spoilt || is_setting(search, &nearest);
    for (struct lw_titles above = copy_above(search, nearest.row);
         above.row && above.row->role != LW_ROW_VALUES && !(is_firm && search->is_spaced);
         is_near &= above.row->role == LW_ROW_COMMENT, above = copy_above(search, above.row)) {
        bool is_unnamed = !*lw_title_at(&above, 0);
        if (!could_be_names(search, &above) || has_values(search, &above) ||
            (columns == 1 && !is_near) || is_setting(search, &above) ||
            (above.filled + is_unnamed < columns && !starts_with_time_unit(&above)))
            continue;
        bool is_time = starts_with_time_unit(&above) || names_time(search, &above);
        if (!is_time && (is_firm || above.filled > columns))
            continue;
        if (is_time || is_unnamed || is_surely_header(search, &above)) {
            bool is_remark = nearest.row->role != LW_ROW_TEXT || !*lw_title_at(&nearest, 0);
            search->rival = is_rival && !is_remark ? nearest.row : NULL;
            return above;
        }
        if (is_near && above.row->role == LW_ROW_TEXT && (columns > 1 || !is_rival || is_spoilt)) {
            search->rival = !is_rival ? NULL : search->is_spaced ? above.row : nearest.row;
            return is_rival && search->is_spaced ? nearest : above;
        }
    }
    bool is_alone = copy_above(search, nearest.row).filled < 2;
    return is_rival || is_alone ? nearest : (struct lw_titles){0};
}

static struct search find_titles(struct lw_csv *csv, const struct lw_stretch *data)
{
    struct lw_rows *rows = csv->table.rows;
    struct search search = {&csv->table, &csv->sample, &csv->sample.rows.items[data->first],
                            .is_spaced = rows->dialect.separator == ' '};
    search.width = lw_rows_read_at(rows, search.data->place) ? rows->count : 0;
    struct lw_titles lowest = find_lowest(&search);
    struct lw_titles above = copy_above(&search, lowest.row);
    if (above.row && could_be_units(&search, &lowest) && could_be_names(&search, &above) &&
        (above.row->role != LW_ROW_LABELLED || starts_with_axis(&search, &above))) {
        search.names = above;
        search.units = lowest;
    } else if (could_be_names(&search, &lowest)) {
        search.names = lowest;
    }
    return search;
}

// A comma between cells and within numbers too gives more cells than names.
static bool check_unnamed(const struct search *search)
{
    const struct lw_table *table = search->table;
    struct lw_titles above = copy_above(search, search->data);
    if (!above.row || above.row->role != LW_ROW_TEXT || above.filled < 2 ||
        above.row + 1 != search->data || is_setting(search, &above))
        return true;
    int64_t line = search->data->place.line;
    const char *mismatch = lw_table_message(table, LW_LINE(table, above.row->place.line),
                                            "has %zu names, but line %" PRId64 " has %zu columns",
                                            above.cells.count, line, search->data->end);
    if (search->is_spaced && !starts_with_axis(search, &above)) {
        lw_reader_note(table->arena, table->reader, "%s, so it is taken as a title", mismatch);
        return true;
    }
    return lw_fail(table->error, LW_CODE_BAD_ARGUMENT,
                   "%s; if it is no header, set 'skip: %" PRId64 "'%s", mismatch, line - 1,
                   table->rows->dialect.separator == ','
                       ? ", and if the numbers have decimal commas, save it with another separator"
                       : "");
}

// Whether the names, which are not those of an earlier table, show that the data starts here.
static bool starts_afresh(const struct search *search, const struct lw_sampled_row *earlier)
{
    const struct lw_titles *names = &search->names;
    if (!names->row || names->row < earlier || search->data->numbers < 2 || names->filled < 2)
        return false;
    struct lw_titles before = copy_above(search, earlier);
    bool differ = names->filled != before.filled;
    for (size_t i = 0; i < names->cells.count; i++)
        differ |= strcmp(lw_title_at(names, i), lw_title_at(&before, i)) != 0;
    return differ && strcmp(lw_title_at(names, 0), lw_title_at(names, 1)) != 0 &&
           (is_surely_header(search, names) || !is_surely_header(search, &before));
}

// The first stretch above the data that is so like it that the rows between must be a fault. A
// logger's list of its channels differs in having more words.
static const struct lw_stretch *find_true_start(const struct search *search)
{
    const struct lw_stretch *data = &search->sample->data;
    LW_EACH (stretch, search->sample->stretches) {
        const struct lw_sampled_row *row = &search->sample->rows.items[stretch->first];
        if (stretch->first < data->first && stretch->role == LW_ROW_VALUES &&
            data->role == LW_ROW_VALUES && row->numbers >= search->data->numbers &&
            ((stretch->count > LW_STRAY_ROWS && row->words <= search->data->words + 1) ||
             !starts_afresh(search, row)))
            return stretch;
    }
    return NULL;
}

// Numbers are passed over in silence only if they cannot be part of the table.
static void warn_of_numbers_above(const struct search *search)
{
    const struct lw_sampled_row *top = search->names.row ? search->names.row : search->data;
    const struct lw_sampled_row *last = lw_sample_above(search->sample, search->data);
    LW_EACH (stretch, search->sample->stretches) {
        const struct lw_sampled_row *end = &search->sample->rows.items[stretch->end - 1];
        bool is_wide = end->end == search->data->end;
        bool is_suspect = stretch->role == search->data->role
                              ? is_wide || stretch->count > LW_STRAY_ROWS
                              : end == last && (is_wide || end > top);
        if (end >= search->data || !is_suspect || end == top || end == search->units.row)
            continue;
        lw_table_warn(search->table, end->place.line,
                      "has numbers, but was taken as preamble: the data starts in line %" PRId64
                      "; if that is right, 'skip: %" PRId64 "' says so",
                      search->data->place.line, end->place.line);
        return;
    }
}

bool lw_csv_read_header(struct lw_csv *csv)
{
    struct lw_table *table = &csv->table;
    struct search search = find_titles(csv, &csv->sample.data);
    const struct lw_stretch *earlier = find_true_start(&search);
    search = earlier ? find_titles(csv, earlier) : search;
    if (!search.names.row && !check_unnamed(&search))
        return false;
    warn_of_numbers_above(&search);
    if (search.rival && search.names.row)
        lw_reader_note(table->arena, table->reader,
                       "lines %" PRId64 " and %" PRId64 " of %s could both be its header, and the "
                       "first of these is taken",
                       search.names.row->place.line, search.rival->place.line, table->reader->name);

    csv->data = search.data;
    csv->cells = search.width;
    csv->has_names = search.names.row != NULL;
    csv->is_quoted = csv->has_names && lw_rows_read_at(table->rows, search.names.row->place) &&
                     table->rows->quoted && table->rows->initial == '"';
    table->width = MAX(search.width, search.names.cells.count);
    table->columns = LW_NEW_ARRAY(table->arena, struct lw_column, table->width);
    for (size_t i = 0; i < table->width; i++)
        table->columns[i].name = lw_title_unguarded(lw_title_at(&search.names, i));
    lw_csv_read_settings(csv, &search.units);
    return lw_lines_check(&table->rows->lines, table->error);
}
