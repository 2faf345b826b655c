// Classifies a CSV file's first rows, to find where its data starts.
#include "io/formats/text/csv.h"

enum {
    MOST_ROWS = 2000,
    ENOUGH_BYTES = 1024 * 1024, // if they hold ENOUGH_ROWS
    ENOUGH_ROWS = 8,
};

// In a table of one column, pandas writes NaN as "".
bool lw_row_is_blank(const struct lw_rows *rows)
{
    return lw_rows_width(rows) == 0 && !(rows->quoted && rows->count == 1);
}

// "#N/A" is a cell. So is "#####", if it is parted from a number by more than a space.
bool lw_row_is_comment(const struct lw_rows *rows)
{
    if (rows->initial != '#')
        return rows->initial == '%' || (rows->initial == ';' && rows->dialect.separator != ';');
    return lw_rows_kind(rows, 0) != LW_CELL_MISSING ||
           (rows->cells[0].text[1] == '#' &&
            (rows->dialect.separator == ' ' || !lw_cell_is_number(lw_rows_kind(rows, 1))));
}

bool lw_row_counts_from_zero(const struct lw_rows *rows, size_t first)
{
    for (size_t i = first; i < rows->count; i++) {
        struct lw_phrase number = {""};
        lw_phrase_add(&number, "%zu", i - first);
        if (!lw_cell_is(rows->cells[i], number.text))
            return false;
    }
    return true;
}

// Whether the row is a line drawn under a header.
static bool is_rule(const struct lw_rows *rows)
{
    size_t strokes = 0;
    for (const struct lw_cell *cell = rows->cells; cell < rows->cells + rows->count; cell++)
        for (size_t i = 0; i < cell->length; i++, strokes++)
            if (!strchr("-= ", cell->text[i]))
                return false;
    return strokes > 3 * rows->count;
}

// The "13:00,1.5" that is left if "17 May 2031 13:00,1.5" is split at its spaces.
static bool hides_separator(struct lw_cell text)
{
    for (size_t i = 0; i < text.length; i++)
        if (text.text[i] == ',' || text.text[i] == ';' || text.text[i] == '|')
            return true;
    return false;
}

// A logger's event has a date and text, and a setting a word and numbers with units.
static struct lw_sampled_row describe(const struct lw_rows *rows)
{
    struct lw_sampled_row row = {.place = rows->place, .cells = rows->count};
    if (lw_row_is_blank(rows) || is_rule(rows))
        return row;
    if (lw_row_is_comment(rows))
        return (struct lw_sampled_row){.place = rows->place, .role = LW_ROW_COMMENT};

    bool is_spaced = rows->dialect.separator == ' ';
    bool is_missplit = false;
    for (size_t i = 0; i < rows->count; i++) {
        struct lw_content content = lw_cell_guess(rows->cells[i]);
        row.lead += row.lead == i && content.kind == LW_CELL_EMPTY;
        row.words +=
            content.kind == LW_CELL_WORD || (content.kind == LW_CELL_STAMP && rows->count == 1);
        is_missplit |= content.kind >= LW_CELL_STAMP && is_spaced && !rows->quoted &&
                       hides_separator(rows->cells[i]);
        if (lw_cell_is_number(content.kind)) {
            row.numbers++;
            row.bare += content.unit.length == 0;
            row.end = i + 1;
            row.weight += rows->cells[i].length + 1;
        }
    }
    if (is_missplit && row.weight)
        row.weight = 1;
    enum lw_cell_kind lead = lw_rows_kind(rows, row.lead);
    bool is_event = lead == LW_CELL_STAMP && rows->count > 1 && !is_spaced;
    if (lead == LW_CELL_WORD ? row.bare == 0 : row.numbers == 0 && row.words && !is_event)
        return (struct lw_sampled_row){.place = rows->place,
                                       .role = LW_ROW_TEXT,
                                       .cells = lw_rows_width(rows),
                                       .lead = row.lead};
    row.role = lead == LW_CELL_WORD ? LW_ROW_LABELLED : LW_ROW_VALUES;
    return row;
}

static size_t count_quotes(struct lw_lines *lines, struct lw_line_start start,
                           struct lw_line_start end)
{
    size_t quotes = 0;
    struct lw_line line;
    for (lines->next = start; lines->next.position < end.position && lw_lines_read(lines, &line);)
        for (size_t i = 0; i < line.text.length; i++)
            quotes += line.text.text[i] == '"';
    return quotes;
}

// Write quotes every name and no number. Other programs quote a number only if it has a comma.
static bool are_quoted_names(struct lw_rows *rows, struct lw_line_start start)
{
    if (!lw_rows_read_at(rows, start) || !rows->quoted)
        return false;
    for (const struct lw_cell *cell = rows->cells; cell < rows->cells + rows->count; cell++)
        if (memchr(cell->text, ',', cell->length) && lw_cell_is_number(lw_cell_guess(*cell).kind))
            return false;
    return count_quotes(&rows->lines, start, rows->lines.next) >= 2 * rows->count &&
           lw_rows_read(rows) && !rows->quoted && !lw_row_is_blank(rows);
}

// ",0,1,2": pandas' header for columns without names, above an index that starts at 0.
static bool are_column_numbers(struct lw_rows *rows, struct lw_line_start start)
{
    return lw_rows_read_at(rows, start) && rows->count > 1 && rows->cells[0].length == 0 &&
           lw_row_counts_from_zero(rows, 1) && lw_rows_read(rows) && lw_rows_cell(rows, 0).length;
}

// A first row whose values are all missing is as wide as the next that has some.
static void widen_first_row(struct lw_sampled_row *first)
{
    for (const struct lw_sampled_row *row = first; !first->numbers; row++) {
        first->numbers = row->numbers;
        first->end = row->end;
    }
}

static void find_stretches(struct lw_arena *arena, struct lw_sample *sample)
{
    struct lw_stretch stretch = {0};
    for (size_t i = 0; i <= sample->rows.count; i++) {
        struct lw_sampled_row row = {.role = LW_ROW_TEXT};
        if (i < sample->rows.count)
            row = sample->rows.items[i];
        if (row.role < LW_ROW_TEXT)
            continue;
        if (row.role != stretch.role) {
            if (stretch.role > LW_ROW_TEXT && stretch.weight) {
                widen_first_row(&sample->rows.items[stretch.first]);
                LW_PUSH(arena, sample->stretches, stretch);
            }
            stretch = (struct lw_stretch){.role = row.role, .first = i};
        }
        stretch.end = i + 1;
        stretch.count++;
        stretch.weight += row.weight;
    }
}

static bool has_text_from(const struct lw_sample *sample, size_t row)
{
    for (; row < sample->rows.count; row++)
        if (sample->rows.items[row].role == LW_ROW_TEXT)
            return true;
    return false;
}

// Text that is wider than the rows above it, or as wide and set apart, heads a table with no rows.
static bool ends_in_header(const struct lw_sample *sample, const struct lw_stretch *stretch)
{
    const struct lw_sampled_row *rows = sample->rows.items;
    for (size_t i = stretch->end; i < sample->rows.count; i++)
        if (rows[i].role == LW_ROW_TEXT &&
            rows[i].cells + (rows[i - 1].role == LW_ROW_BLANK) > rows[stretch->first].end)
            return true;
    return false;
}

// Labelled rows are a preamble or a footer, unless there is nothing better.
static bool is_better(const struct lw_sample *sample, const struct lw_stretch *later,
                      const struct lw_stretch *best)
{
    if (later->role == LW_ROW_VALUES)
        return best->role != LW_ROW_VALUES || later->weight >= best->weight;
    const struct lw_sampled_row *above = lw_sample_above(sample, &sample->rows.items[later->first]);
    bool has_header = above && above->role == LW_ROW_TEXT;
    if (best->role == LW_ROW_VALUES)
        return has_header && best->count <= LW_STRAY_ROWS && later->count > 4 * best->count;
    if (ends_in_header(sample, later))
        return false;
    if (best->count)
        return has_header && (later->count > 1 || best->count == 1);
    return has_header || !has_text_from(sample, later->end);
}

// Right below names, dashes alone say that there are no units, and are not missing values. "5V,12V"
// above numbers without units are names, and not values.
static struct lw_sampled_row describe_next(const struct lw_sample *sample, struct lw_rows *rows)
{
    struct lw_sampled_row row = describe(rows);
    if (sample->rows.count == 0 || row.role != LW_ROW_VALUES)
        return row;
    struct lw_sampled_row *above = &sample->rows.items[sample->rows.count - 1];
    bool is_dashes = above->role == LW_ROW_TEXT;
    above -= above->role == LW_ROW_BLANK && above > sample->rows.items;
    for (size_t i = 0; i < rows->count && is_dashes; i++)
        is_dashes = lw_cell_is(lw_cell_trimmed(rows->cells[i]), "|-|--|---");
    row.role = is_dashes ? LW_ROW_TEXT : row.role;
    if (above->numbers && !above->bare && row.numbers && row.bare == row.numbers &&
        (above == sample->rows.items || above[-1].role != LW_ROW_VALUES))
        *above = (struct lw_sampled_row){.place = above->place, .role = LW_ROW_TEXT};
    return row;
}

struct lw_sample lw_sample_take(const struct lw_table *table, char separator,
                                struct lw_line_start start)
{
    struct lw_arena *arena = table->arena;
    struct lw_rows *rows = table->rows;
    struct lw_sample sample = {0};
    rows->dialect.separator = separator;
    rows->lines.next = start;
    while (sample.rows.count < MOST_ROWS &&
           (sample.rows.count < ENOUGH_ROWS ||
            rows->lines.next.position - start.position < ENOUGH_BYTES) &&
           lw_rows_read(rows))
        LW_PUSH(arena, sample.rows, describe_next(&sample, rows));
    sample.is_whole = rows->lines.next.position == rows->lines.file->size;

    if (sample.rows.count > 1 && sample.rows.items[0].numbers &&
        (are_quoted_names(rows, start) || are_column_numbers(rows, start)))
        sample.rows.items[0] = (struct lw_sampled_row){.place = start, .role = LW_ROW_TEXT};
    find_stretches(arena, &sample);
    LW_EACH (stretch, sample.stretches)
        if (is_better(&sample, stretch, &sample.data))
            sample.data = *stretch;
    return sample;
}

const struct lw_sampled_row *lw_sample_above(const struct lw_sample *sample,
                                             const struct lw_sampled_row *row)
{
    while (row > sample->rows.items)
        if ((--row)->role != LW_ROW_BLANK)
            return row;
    return NULL;
}
