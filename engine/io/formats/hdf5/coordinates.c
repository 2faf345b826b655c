#include "io/formats/hdf5/internal.h"

static bool has_rate(const struct lw_hdf5_coordinates *coordinates)
{
    return coordinates->axis == coordinates->rank - 1 &&
           lw_axis_is_time(coordinates->timeline.axis);
}

static bool state_date(const struct lw_hdf5_coordinates *coordinates, hid_t data,
                       struct lw_date date)
{
    return !date.is_known || H5Aexists(data, "start") > 0 ||
           (lw_hdf5_set_text(data, "start", lw_date_phrase(date).text) &&
            (coordinates->axis == coordinates->rank - 1 ||
             lw_hdf5_set_integer(data, "start_axis", coordinates->axis)));
}

static bool state_start(struct lw_hdf5_coordinates *coordinates, hid_t data,
                        const struct lw_even_run *run)
{
    const struct lw_segment *stamp = &run->stamp;
    int axis = coordinates->axis;
    coordinates->first = *stamp;
    return lw_hdf5_set_number(data, lw_hdf5_axis_key(axis, "start").text, stamp->start) &&
           lw_hdf5_set_text(data, lw_hdf5_axis_key(axis, "unit").text,
                            lw_axis_unit(coordinates->timeline.axis)) &&
           (stamp->step == 0 ||
            (lw_hdf5_set_number(data, lw_hdf5_axis_key(axis, "step").text, stamp->step) &&
             (!has_rate(coordinates) ||
              lw_hdf5_set_number(data, "rate", lw_rate_of_step(stamp->step))))) &&
           (stamp->centre == 0 ||
            lw_hdf5_set_number(data, lw_hdf5_centre_key(coordinates->rank, axis).text,
                               stamp->centre)) &&
           state_date(coordinates, data, run->date);
}

// Called before a run that does not follow on. The rate outlasts a pause.
static bool break_steps(struct lw_hdf5_coordinates *coordinates, hid_t data,
                        const struct lw_segment *stamp)
{
    const struct lw_segment *first = &coordinates->first;
    struct lw_hdf5_table *table = &coordinates->table;
    int axis = coordinates->axis;
    bool is_new = !table->kind;
    if (is_new && !(lw_hdf5_table_create(
                        table, coordinates->is_listed ? LW_HDF5_COORDINATES : LW_HDF5_SEGMENTS,
                        coordinates->hdf5, data, axis, first, stamp->first) &&
                    lw_hdf5_unset(data, lw_hdf5_axis_key(axis, "step").text)))
        return false;
    bool loses_rate =
        table->kind == LW_HDF5_COORDINATES ? is_new : !lw_steps_match(first->step, stamp->step);
    return (!loses_rate || !has_rate(coordinates) || lw_hdf5_unset(data, "rate")) &&
           (stamp->centre == first->centre ||
            lw_hdf5_unset(data, lw_hdf5_centre_key(coordinates->rank, axis).text));
}

bool lw_hdf5_coordinates_add(struct lw_hdf5_coordinates *coordinates, hid_t data,
                             const struct lw_items *items)
{
    struct lw_hdf5_table *table = &coordinates->table;
    if (!lw_axis_has_coordinates(coordinates->timeline.axis))
        return true;
    for (int64_t offset = 0; offset < items->count * items->length;) {
        struct lw_even_run run = lw_timeline_next(&coordinates->timeline, items, offset);
        bool is_first = run.stamp.first == 0;
        bool breaks = is_first ? run.stamp.step == 0 : !run.follows_on;
        if ((is_first && !state_start(coordinates, data, &run)) ||
            (breaks && !break_steps(coordinates, data, &run.stamp)) ||
            (table->kind && !lw_hdf5_table_add(table, &run.stamp, run.count, run.follows_on)))
            return false;
        offset += run.count;
    }
    return lw_hdf5_table_flush(table);
}
