#include "plot/axes.h"

// A cell or a line that reaches no further into the picture than this only touches its edge.
static const double touch = 1e-9;

// Indices whose coordinates are monotonic, and so allow a binary search.
struct run {
    int64_t first, end;
};

struct layout {
    struct lw_arena *arena;
    const struct lw_coordinates *coordinates;
    bool log, cells;
    int pixels;
    LW_LIST(struct run) runs;
    struct lw_ruler ruler;
};

struct lw_ruler lw_ruler_between(struct lw_quantity quantity, const struct lw_axis_keys *keys,
                                 long double low, long double high)
{
    bool log = keys->log && !quantity.names;
    struct lw_value_range nothing = lw_value_range_empty(log);
    struct lw_scale scale =
        low > high ? lw_scale_of(&nothing, 0) : lw_scale_between(low, high, log, 0);
    quantity.label = keys->label;
    quantity.names = low > high ? NULL : quantity.names;
    return (struct lw_ruler){quantity, .scale = lw_scale_limited(scale, keys->limits, log)};
}

// Where the run's first indices stop having `key`. `guess` is how many are likely to have it.
static int64_t end_of_equal_keys(const struct layout *layout, struct run run,
                                 int (*key_of)(const struct layout *layout, int64_t index), int key,
                                 int64_t guess)
{
    if (guess > 1 && guess <= run.end - run.first)
        *(key_of(layout, run.first + guess - 1) == key ? &run.first : &run.end) =
            run.first + guess - 1;
    for (int64_t stride = 1; run.end - run.first > 1;) {
        stride = MIN(stride, (run.end - run.first) / 2);
        if (key_of(layout, run.first + stride) == key) {
            run.first += stride;
            stride *= 2;
        } else {
            run.end = run.first + stride;
        }
    }
    return run.end;
}

static int has_place(const struct layout *layout, int64_t index)
{
    return !layout->log || lw_coordinate_is_positive(layout->coordinates, index);
}

static void add_runs(struct layout *layout, int64_t first, int64_t end)
{
    while (first < end) {
        struct run run = {first, lw_coordinates_monotonic_until(layout->coordinates, first, end)};
        first = run.end;
        int is_shown = has_place(layout, run.first);
        int64_t turn = end_of_equal_keys(layout, run, has_place, is_shown, run.end - run.first);
        *(is_shown ? &run.end : &run.first) = turn;
        if (run.first < run.end)
            LW_PUSH(layout->arena, layout->runs, run);
    }
}

// The upper edge of an index's cell if `side` is 1, and the lower if it is -1.
static long double edge_of(const struct layout *layout, int64_t index, int side)
{
    const struct lw_coordinates *coordinates = layout->coordinates;
    long double own = lw_coordinate(coordinates, index);
    int64_t next = index + side;
    if (next >= 0 && next < coordinates->extent &&
        MAX(index, next) != lw_axis_wrap(coordinates->axis, coordinates->extent) &&
        lw_coordinates_adjoin(coordinates, index, next))
        return (own + lw_coordinate(coordinates, next)) / 2;
    return own + side * lw_coordinates_step(coordinates, index) / 2;
}

static struct lw_ruler scaled_to_runs(const struct layout *layout, const struct lw_axis_keys *keys)
{
    const struct lw_coordinates *coordinates = layout->coordinates;
    long double low = INFINITY;
    long double high = -INFINITY;
    LW_EACH (run, layout->runs)
        for (int side = -1; side <= 1; side += 2) {
            int64_t index = side < 0 ? run->first : run->end - 1;
            long double own = lw_coordinate(coordinates, index);
            long double edge =
                layout->cells || coordinates->quantity.names ? edge_of(layout, index, side) : own;
            edge = layout->log ? fmaxl(edge, own / 2) : edge;
            low = fminl(low, fminl(own, edge));
            high = fmaxl(high, fmaxl(own, edge));
        }
    return lw_ruler_between(coordinates->quantity, keys, low, high);
}

static double place_of(const struct layout *layout, int64_t index)
{
    return lw_scale_reach(&layout->ruler.scale, lw_coordinate(layout->coordinates, index));
}

// Returns -1 for an index before the scale, and the number of pixels for one after it.
static int pixel_of(const struct layout *layout, int64_t index)
{
    double place = place_of(layout, index);
    if (!lw_is_in_view(place))
        return place < 0 ? -1 : layout->pixels;
    return MIN((int)(place * layout->pixels), layout->pixels - 1);
}

// Whether an index beyond the scale shows on that side: by its cell, or by a line to the next one.
static bool reaches_in(const struct layout *layout, int64_t index, int side)
{
    const struct lw_coordinates *coordinates = layout->coordinates;
    long double own = lw_coordinate(coordinates, index);
    long double edge = edge_of(layout, index, side);
    double reach = lw_scale_reach(&layout->ruler.scale, layout->cells ? edge : 2 * edge - own);
    return place_of(layout, index) < 0 ? reach > touch : reach < 1 - touch;
}

static void add_bin(struct layout *layout, int64_t first, int64_t end)
{
    struct lw_ruler *ruler = &layout->ruler;
    const struct lw_coordinates *coordinates = layout->coordinates;
    long double from =
        layout->cells ? edge_of(layout, first, -1) : lw_coordinate(coordinates, first);
    long double to =
        layout->cells ? edge_of(layout, end - 1, 1) : lw_coordinate(coordinates, end - 1);
    struct lw_bin bin = {first, end, lw_scale_reach(&ruler->scale, from),
                         lw_scale_reach(&ruler->scale, to), true};
    if (ruler->bins.count > 0)
        bin.follows_gap = !lw_coordinates_adjoin(
            layout->coordinates, ruler->bins.items[ruler->bins.count - 1].end - 1, first);
    LW_PUSH(layout->arena, ruler->bins, bin);
}

static void add_bins(struct layout *layout, struct run run)
{
    for (int64_t end = 0, length = 0; run.first < run.end; run.first = end) {
        int pixel = pixel_of(layout, run.first);
        end = end_of_equal_keys(layout, run, pixel_of, pixel, length);
        length = end - run.first;
        if (pixel >= 0 && pixel < layout->pixels) {
            add_bin(layout, run.first, end);
            continue;
        }
        bool has_first = reaches_in(layout, run.first, -1);
        if (has_first)
            add_bin(layout, run.first, run.first + 1);
        if ((!has_first || end - 1 > run.first) && reaches_in(layout, end - 1, 1))
            add_bin(layout, end - 1, end);
    }
}

struct lw_ruler lw_ruler_of(struct lw_arena *arena, const struct lw_coordinates *coordinates,
                            const struct lw_axis_keys *keys, bool cells, int pixels)
{
    struct layout layout = {arena, coordinates, keys->log && !coordinates->quantity.names, cells,
                            .pixels = pixels};
    int64_t wrap = lw_axis_wrap(coordinates->axis, coordinates->extent);
    add_runs(&layout, wrap, coordinates->extent);
    add_runs(&layout, 0, wrap);
    layout.ruler = scaled_to_runs(&layout, keys);
    LW_EACH (run, layout.runs)
        add_bins(&layout, *run);
    return layout.ruler;
}
