// Turns a table's columns into channels, with their names and units.
#include "base/containers.h"
#include "base/text.h"
#include "base/unit.h"
#include "io/formats/support.h"
#include "io/formats/text/table.h"

// The titles that start with one name.
struct namesakes {
    size_t count;
    bool have_remark; // as "Phase (B)" has, which shows that the A of "Phase (A)" is no ampere
};

struct split_title {
    const char *name, *unit;
    struct namesakes *namesakes;
};

static struct split_title split(struct lw_arena *arena, const char *text, struct lw_names *seen)
{
    struct lw_title title = lw_title_parse(arena, text);
    struct split_title parts = {.name = lw_cell_text(arena, title.name),
                                .unit = lw_cell_text(arena, title.unit)};
    if (!lw_names_find(seen, parts.name))
        lw_names_add(seen, arena, parts.name, LW_NEW(arena, struct namesakes));
    parts.namesakes = lw_names_find(seen, parts.name);
    parts.namesakes->count++;
    parts.namesakes->have_remark |= *parts.unit && !lw_is_surely_unit(parts.unit);
    return parts;
}

void lw_table_split_titles(struct lw_arena *arena, struct lw_table_channels *channels, bool ours)
{
    struct lw_names seen = {0};
    struct split_title *title = LW_NEW_ARRAY(arena, struct split_title, channels->list.count);
    for (size_t i = 0; i < channels->list.count; i++)
        title[i] = split(arena, channels->list.items[i].name, &seen);
    for (size_t i = 0; i < channels->list.count; i++, title++) {
        struct lw_table_channel *channel = &channels->list.items[i];
        channel->title = channel->title ? channel->title : channel->name;
        bool is_sure = channel->unit ? lw_units_alike(channel->unit, title->unit)
                                     : !title->namesakes->have_remark ||
                                           (ours && title->namesakes->count == 1 &&
                                            lw_may_be_unit(title->unit));
        if (!*title->unit || !is_sure)
            continue;
        channel->name = *title->name ? title->name : lw_arena_format(arena, "ch%zu", i);
        if (!channel->unit && strcmp(title->unit, "-") != 0)
            channel->unit = title->unit;
    }
}

// The name without this ending, or NULL.
static const char *stem_of(struct lw_arena *arena, const char *name, const char *ending)
{
    size_t length = strlen(name);
    size_t stem = length - strlen(ending);
    return length > strlen(ending) && strcmp(name + stem, ending) == 0
               ? lw_arena_string(arena, name, stem)
               : NULL;
}

void lw_table_join_parts(struct lw_arena *arena, struct lw_table_channels *channels)
{
    struct lw_table_channels joined = {.complex = true};
    for (size_t i = 0; i + 1 < channels->list.count; i += 2) {
        const struct lw_table_channel *parts = &channels->list.items[i];
        const char *real = stem_of(arena, parts[0].name, " real");
        const char *imaginary = stem_of(arena, parts[1].name, " imag");
        const char *unit = parts[0].unit;
        if (!real || !imaginary || strcmp(real, imaginary) != 0 ||
            parts[1].column != parts[0].column + 1 ||
            strcmp(unit ? unit : "", parts[1].unit ? parts[1].unit : "") != 0)
            return;
        const char *title = unit ? lw_arena_format(arena, "%s (%s)", real, unit) : real;
        LW_PUSH(arena, joined.list, (struct lw_table_channel){real, unit, parts[0].column, title});
    }
    if (2 * joined.list.count != channels->list.count)
        return;
    *channels = joined;
    lw_table_split_titles(arena, channels, false); // as in "U (V) real"
}

// Looks for a whole title first, and then for a name that only one channel has.
static int64_t find_channel(const struct lw_channel_lookup *titles,
                            const struct lw_channel_lookup *names, const char *wanted)
{
    int64_t index = -1;
    return lw_channel_lookup_count(titles, wanted, &index) > 0 ||
                   lw_channel_lookup_count(names, wanted, &index) == 1
               ? index
               : lw_channel_lookup_find(titles, wanted);
}

bool lw_table_pick(const struct lw_table *table, const struct lw_strings *wanted,
                   struct lw_table_channels *channels)
{
    if (wanted->count == 0)
        return true;
    const char **titles = LW_NEW_ARRAY(table->arena, const char *, channels->list.count);
    const char **names = LW_NEW_ARRAY(table->arena, const char *, channels->list.count);
    for (size_t i = 0; i < channels->list.count; i++) {
        titles[i] = channels->list.items[i].title;
        names[i] = channels->list.items[i].name;
    }
    struct lw_channel_lookup by_title =
        lw_channel_lookup_of(table->arena, titles, (int64_t)channels->list.count);
    struct lw_channel_lookup by_name = lw_channel_lookup_of(table->arena, names, by_title.count);
    struct lw_table_channels picked = {.complex = channels->complex};
    for (size_t i = 0; i < wanted->count; i++) {
        int64_t index = find_channel(&by_title, &by_name, wanted->items[i]);
        if (index < 0)
            return lw_fail(table->error, LW_CODE_BAD_ARGUMENT,
                           "%s has no channel '%s' for 'channels': it has %s, %zu in all, numbered "
                           "from 0",
                           table->reader->name, wanted->items[i],
                           lw_listed(table->arena, titles, channels->list.count),
                           channels->list.count);
        LW_PUSH(table->arena, picked.list, channels->list.items[index]);
    }
    *channels = picked;
    table->reader->has_picked = true;
    return true;
}
