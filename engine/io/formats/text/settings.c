// What an instrument states of its table, in rows above the header or beside the first rows.
#include "base/containers.h"
#include "io/formats/text/csv.h"
#include "os/text.h"

enum {
    LONGEST_LINE = 512,
    MARGIN_ROWS = 64,
};

// Tags of rows that have a cell for each channel.
static const char NAME_TAGS[] = "Channel Data|Channel|Channel Name|Source|Label|TraceName";
static const char UNIT_TAGS[] = "Vertical Units|Vertical Unit|YUnits|VUnit|Y_Unit_Label|Units|Unit";
static const char AXIS_UNIT_TAGS[] = "Horizontal Units|Horizontal Unit|XUnits|HUnit";
static const char OTHER_TAGS[] = "Model|Coupling|Probe|Mode|Firmware|Operator|Waveform Data";

// A tag that starts a cell or a comment, perhaps a unit in brackets, a number, and what follows.
#define SETTING(tags)                                                          \
    "(^|[#%;,\"\t]) *(" tags ") *([[(]([^])]*)[])])?[\":=,;\t ]+(CH[0-9]: *)?" \
    "([-+]?[.0-9][-+.,0-9e]*)[\",;:\t ]*([^\",;:=\t ]*)( *[:=])?"
enum {
    BRACKETED = 4,
    NUMBER = 6,
    FOLLOWING,
    NEXT_TAG // matches if what follows is another tag
};
static const char RATE[] = SETTING("sampl[eing]*[ _]?rate|sampl[eing]*[ _]?freq[uency]*|"
                                   "scan rate|rate|fs|abtastrate");
static const char STEP[] = SETTING("sampl[eing]*[ _]?interval|sampl[eing]*[ _]?period|sampling|"
                                   "time[ _]?interval|time[ _]?step|logging interval|interval|"
                                   "[xt] ?inc|x ?increment|hresolution|delta t|dt");
static const char START[] = SETTING("t0|xorg|x ?origin|hoffset");

static struct lw_cell bare_tag(struct lw_cell tag)
{
    while (tag.length && strchr(":= ", tag.text[tag.length - 1]))
        tag.length--;
    return tag;
}

bool lw_is_setting(const char *tag)
{
    struct lw_cell cell = lw_cell_of(tag);
    return bare_tag(cell).length < cell.length || lw_cell_is(cell, UNIT_TAGS) ||
           lw_cell_is(cell, AXIS_UNIT_TAGS) || lw_cell_is(cell, OTHER_TAGS);
}

static const struct lw_sampled_row *end_of_settings(const struct lw_csv *csv)
{
    const struct lw_sample *sample = &csv->sample;
    return csv->table.rows->dialect.margin
               ? sample->rows.items + MIN(sample->rows.count, MARGIN_ROWS)
               : csv->data;
}

// The cells of the first row that has one of these tags and `least` cells, the last of them under
// the data's last column. With no header, the tag may stand before the first.
static struct lw_titles find_row(const struct lw_csv *csv, const char *tags, size_t least)
{
    struct lw_rows *rows = csv->table.rows;
    struct lw_titles titles = {0};
    const struct lw_sampled_row *end = end_of_settings(csv);
    size_t margin = rows->dialect.margin;
    rows->dialect.margin = 0;
    for (const struct lw_sampled_row *row = csv->sample.rows.items; row < end && !titles.row;
         row++) {
        if (!lw_rows_read_at(rows, row->place) ||
            !lw_cell_is(bare_tag(lw_rows_cell(rows, 0)), tags))
            continue;
        size_t width = margin ? 2 : lw_rows_width(rows);
        if (width < MAX(least, 2) || (least && width > least + !csv->has_names))
            continue;
        titles.row = row;
        for (size_t i = 0; i < width; i++)
            if (i > 0 || width == least)
                LW_PUSH(csv->table.arena, titles.cells,
                        i ? lw_cell_text(csv->table.arena, lw_rows_cell(rows, i)) : "");
    }
    rows->dialect.margin = margin;
    return titles;
}

// NULL for none. It may be in brackets, or follow the channel as in "CH1:V".
static const char *unit_of(struct lw_arena *arena, const char *stated)
{
    const char *colon = strchr(stated, ':');
    stated = colon && colon > stated && lw_is_digit(colon[-1]) ? colon + 1 : stated;
    struct lw_title title = lw_title_split(lw_cell_of(stated));
    const char *unit = title.quantity.length ? stated : lw_cell_text(arena, title.unit);
    return *unit && strcmp(unit, "-") != 0 && (lw_may_be_unit(unit) || strstr(unit, "m:s")) ? unit
                                                                                            : NULL;
}

// Where the header just says "Voltage" of each, the settings may have the channels' names.
static void name_columns(const struct lw_csv *csv, const struct lw_titles *units)
{
    const struct lw_table *table = &csv->table;
    struct lw_names seen = {0};
    bool has_twins = false;
    for (struct lw_column *column = table->columns; column < table->columns + table->width;
         column++)
        has_twins |= *column->name && lw_names_add(&seen, table->arena, column->name, column);
    struct lw_titles names = has_twins || !csv->has_names ? find_row(csv, NAME_TAGS, csv->data->end)
                                                          : (struct lw_titles){0};
    struct lw_titles listed = find_row(csv, UNIT_TAGS, csv->data->end);
    for (size_t i = 0; i < table->width; i++) {
        struct lw_column *column = &table->columns[i];
        column->unit =
            unit_of(table->arena, lw_title_at(*lw_title_at(&listed, i) ? &listed : units, i));
        if (!column->unit && i > 0 && lw_unit_seconds(lw_cell_of(table->columns[0].name)) != 0 &&
            lw_cell_is(lw_cell_of(column->name), "V|Volt|Volts|mV|Ampere"))
            column->unit = column->name; // as in "Second,Volt"
        if (!*lw_title_at(&names, i))
            continue;
        struct lw_cell own = lw_title_split(lw_cell_of(column->name)).unit;
        column->unit =
            column->unit ? column->unit : unit_of(table->arena, lw_cell_text(table->arena, own));
        column->name = lw_title_at(&names, i);
    }
}

struct quantity {
    double value; // or NaN
    const char *unit;
};

// A comma may be within a number or between the channels' settings, so a number is taken only if it
// is alone or repeats.
static struct quantity quantity_in(const struct lw_table *table, const char *line,
                                   const struct lw_submatch *parts)
{
    const char *text = line + parts[NUMBER].begin;
    size_t length = (size_t)(parts[NUMBER].end - parts[NUMBER].begin);
    if (table->rows->dialect.separator == ',')
        length = MIN(strcspn(text, ","), length);
    while (text[length - 1] == ',')
        length--;
    const char *next = text + length + strspn(text + length, "\",;:\t ");
    bool repeats = strncmp(next, text, length) == 0 && strchr("\",;\t", next[length]);
    struct lw_content content = lw_cell_guess((struct lw_cell){text, length});
    struct lw_submatch unit = parts[parts[BRACKETED].begin >= 0 ? BRACKETED : FOLLOWING];
    bool is_alone = content.kind == LW_CELL_NUMBER &&
                    (repeats || !lw_is_digit(*next) || table->rows->dialect.margin);
    const char *symbol =
        lw_cell_text(table->arena, lw_cell_between(line + unit.begin, line + unit.end));
    bool is_unit = !strchr("0123456789+-", *symbol) &&
                   (parts[BRACKETED].begin >= 0 || parts[NEXT_TAG].begin < 0);
    return (struct quantity){is_alone ? content.value : NAN, is_unit ? symbol : ""};
}

static struct quantity find_quantity(const struct lw_csv *csv, const char *setting)
{
    struct lw_lines *lines = &csv->table.rows->lines;
    struct lw_regex *pattern = lw_regex_compile(setting);
    if (!pattern)
        lw_arena_give_up(csv->table.arena);
    struct lw_line line;
    char text[LONGEST_LINE];
    struct lw_submatch parts[LW_MOST_SUBMATCHES];
    bool found = false;
    for (const struct lw_sampled_row *row = csv->sample.rows.items;
         !found && row < end_of_settings(csv); row++) {
        lines->next = row->place;
        found = lw_lines_read(lines, &line) &&
                lw_regex_search(pattern, lw_cell_copy(line.text, text, sizeof text), parts);
    }
    lw_regex_free(pattern);
    return found ? quantity_in(&csv->table, text, parts) : (struct quantity){NAN, ""};
}

// Loggers give a "rate" in seconds too. A step with no unit is in that of the axis, or in seconds
// if it is a fraction; 10 could as well be minutes.
static void find_step(struct lw_csv *csv, const char *axis_unit)
{
    struct quantity rate = find_quantity(csv, RATE);
    struct quantity step = rate.value > 0 ? rate : find_quantity(csv, STEP);
    struct lw_cell unit = lw_cell_of(*step.unit ? step.unit : rate.value > 0 ? "Hz" : axis_unit);
    double seconds = unit.length ? lw_unit_seconds(unit) : step.value < 1;
    double hertz = lw_unit_hertz(unit) * step.value;
    double size = hertz > 0 ? 1 / hertz : step.value * seconds;
    if (!(size > 0) || !isnormal(size) || !isnormal(1 / size))
        return;
    struct quantity start = find_quantity(csv, START);
    csv->step = size;
    csv->step_is_guess = !*step.unit && !*axis_unit;
    csv->start = start.value * (*start.unit ? lw_unit_seconds(lw_cell_of(start.unit)) : 1);
    csv->start = isfinite(csv->start) ? csv->start : 0;
}

void lw_csv_read_settings(struct lw_csv *csv, const struct lw_titles *units)
{
    struct lw_table *table = &csv->table;
    name_columns(csv, units);
    struct lw_titles axis = find_row(csv, AXIS_UNIT_TAGS, 0);
    const char *axis_unit = "";
    LW_EACH (cell, axis.cells)
        axis_unit = *axis_unit ? axis_unit : *cell;

    // An oscilloscope may put these two among the names, and their values among the units.
    for (size_t i = 1; i < table->width; i++) {
        struct lw_column *column = &table->columns[i];
        struct lw_cell name = lw_cell_of(column->name);
        double value = lw_cell_guess(lw_cell_of(lw_title_at(units, i))).value;
        if (lw_cell_is(name, "Start|Increment") && isfinite(value)) {
            *(lw_cell_is(name, "Start") ? &csv->start : &csv->step) = value;
            column->is_label = i >= csv->data->end;
        }
    }
    bool is_timed = lw_unit_seconds(lw_table_title(table, 0).unit) != 0;
    if (!(csv->step > 0) && !is_timed && end_of_settings(csv) > csv->sample.rows.items)
        find_step(csv, axis_unit);
    csv->axis_unit = unit_of(table->arena, axis_unit);
}
