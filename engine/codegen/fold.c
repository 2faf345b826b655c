// Totals merge in a balanced tree of fixed shape: a thread's steps, then its rounds, then a row's
// lanes and, in a second kernel, its parts. So a sum is pairwise, and the same in every run.
//
// In the source, a total_t stands for some elements of a row. `start` makes one of an element,
// `merge` one of two, `finish` gives the result, and `spare` makes harmless one that is read twice.
#include "codegen/emitter.h"

enum {
    LARGEST_TOTAL_BYTES = 16
};

static const char plain_total[] = "typedef value_t total_t;\n"
                                  "#define start(value, at) (value)\n"
                                  "#define finish(total) (total)\n";

static const char placed_total[] = "typedef struct { value_t value; index_t at; } total_t;\n"
                                   "FUNCTION total_t start(value_t value, index_t at)\n"
                                   "{\n"
                                   "    const total_t total = {value, at};\n"
                                   "    return total;\n"
                                   "}\n"
                                   "#define finish(total) ((total).at)\n";

static const char first_greatest[] =
    "(a.value > b.value\n"
    "        || (a.value != a.value ? b.value == b.value || a.at < b.at\n"
    "                               : a.value == b.value && a.at < b.at)) ? a : b";

// Threads past the last row read that one, and write nothing.
static const char place_thread[] =
    "    const index_t lane = THREAD / lane_gap % lanes, part = GROUP % parts;\n"
    "    const index_t row = GROUP / parts * (THREADS / lanes)\n"
    "        + THREAD / (lane_gap * lanes) + THREAD % lane_gap;\n"
    "    const index_t all_rows = rows * iterations;\n"
    "    index_t rest = min(row, all_rows - 1);\n";

// No branch delays a read. A round that would pass the row's end is moved back to end there, or, if
// it is longer than the row, repeats the last element.
static const char open_reads[] =
    "    const index_t span = STEPS * lanes, last_start = length > span ? length - span : 0;\n"
    "    total_t total, waiting[LEVELS];\n"
    "    for (index_t round = 0; round < rounds; round++) {\n"
    "      const index_t unread = (part * rounds + round) * span;\n"
    "      total_t read[STEPS];\n"
    "#pragma unroll\n"
    "      for (u32 step = 0; step < STEPS; step++) {\n"
    "        const index_t wanted = min(unread, last_start) + lane + step * lanes;\n"
    "        const index_t at = length < span ? min(wanted, length - 1) : wanted;\n";

// waiting[n] is the total of 2^n rounds. They merge as the bits of a counter carry.
static const char merge_thread[] =
    "        if (wanted < unread || wanted != at)\n"
    "            read[step] = spare(read[step]);\n"
    "      }\n"
    "#pragma unroll\n"
    "      for (u32 gap = 1; gap < STEPS; gap *= 2)\n"
    "#pragma unroll\n"
    "        for (u32 step = 0; step + gap < STEPS; step += 2 * gap)\n"
    "            read[step] = merge(read[step], read[step + gap]);\n"
    "      total = read[0];\n"
    "      bool carry = true;\n"
    "#pragma unroll\n"
    "      for (u32 level = 0; level < LEVELS; level++) {\n"
    "        const bool full = round >> level & 1;\n"
    "        if (full && (carry || round == rounds - 1))\n"
    "            total = merge(waiting[level], total);\n"
    "        if (!full && carry)\n"
    "            waiting[level] = total;\n"
    "        carry = carry && full;\n"
    "      }\n"
    "    }\n";

static const char merge_lanes[] =
    "    SHARED total_t totals[THREADS];\n"
    "#pragma unroll\n"
    "    for (u32 reach = lanes / 2; reach > 0; reach /= 2) {\n"
    "        if (lane >= reach && lane < 2 * reach)\n"
    "            totals[THREAD] = total;\n"
    "        BARRIER();\n"
    "        if (lane < reach)\n"
    "            total = merge(total, totals[THREAD + reach * lane_gap]);\n"
    "    }\n"
    "    if (lane == 0 && row < all_rows)\n";

static const char *sum_of(struct lw_arena *arena, enum lw_dtype dtype)
{
    const char *type = lw_source_type(dtype);
    const char *sum =
        lw_dtype_kind(dtype) == LW_COMPLEX
            ? lw_arena_format(arena, "%s_of(a.x + b.x, a.y + b.y)", type)
            : lw_arena_format(arena, "(%s)a + b",
                              lw_dtype_is_floating(dtype) ? type : lw_source_wrapping_type(dtype));
    return lw_dtype_is_double(dtype)
               ? lw_source_doubles(arena, sum, lw_arena_format(arena, "%s_add(a, b)", type))
               : sum;
}

static void add_total(struct lw_strbuf *source, enum lw_fold_kind kind, enum lw_dtype dtype)
{
    static const char *const choices[] = {
        [LW_FOLD_MIN] = "a <= b || a != a ? a : b",
        [LW_FOLD_MAX] = "a >= b || a != a ? a : b",
        [LW_FOLD_ARGMAX] = first_greatest,
    };
    const char *type = lw_source_type(dtype);
    const char *spare = kind != LW_FOLD_SUM ? "(total)"
                        : lw_dtype_kind(dtype) == LW_COMPLEX
                            ? lw_arena_format(source->arena, "%s_of(0, 0)", type)
                            : "0";
    lw_strbuf_format(source,
                     "typedef %s value_t;\n%s"
                     "FUNCTION total_t merge(total_t a, total_t b) { return %s; }\n"
                     "#define spare(total) %s\n",
                     type, kind == LW_FOLD_ARGMAX ? placed_total : plain_total,
                     kind == LW_FOLD_SUM ? sum_of(source->arena, dtype) : choices[kind], spare);
}

// Leaves the thread's row in `rest`.
static void add_split(struct lw_strbuf *source, const struct lw_fold_split *split)
{
    int levels = 1;
    while ((split->rounds - 1) >> levels)
        levels++;
    lw_strbuf_format(source, "    enum { THREADS = %d, STEPS = %d, LEVELS = %d };\n",
                     LW_WORK_GROUP_SIZE, (int)split->steps, levels);
    lw_source_add_constant(source, "rows", split->rows);
    lw_source_add_constant(source, "length", split->length);
    lw_source_add_constant(source, "parts", split->parts);
    lw_source_add_constant(source, "lanes", split->lanes);
    lw_source_add_constant(source, "lane_gap",
                           split->across ? LW_WORK_GROUP_SIZE / split->lanes : 1);
    lw_source_add_constant(source, "rounds", split->rounds);
    lw_strbuf_format(source, "%s", place_thread);
}

static void add_merges(struct lw_strbuf *source, const struct lw_fold_split *split)
{
    lw_strbuf_format(source, "%s%s        out[row * parts + part] = %s;\n", merge_thread,
                     merge_lanes, split->parts > 1 ? "total" : "finish(total)");
}

static void add_first_stage(struct lw_emitter *emitter, const struct lw_fold_split *split)
{
    struct lw_strbuf *source = &emitter->source;
    const struct lw_layout *layout = &emitter->layout;
    lw_emitter_add_entry(emitter,
                         split->parts > 1 ? "total_t" : lw_source_type(emitter->map->output.dtype));
    add_split(source, split);
    lw_emitter_add_place(emitter, 0, layout->kept_rank);
    lw_strbuf_format(source, "%s        rest = at;\n", open_reads);
    lw_emitter_add_place(emitter, layout->kept_rank, layout->rank);
    lw_strbuf_format(source, "        read[step] = start(");
    lw_emitter_add_element(emitter);
    lw_strbuf_format(source, ", at);\n");
    add_merges(source, split);
}

static void add_second_stage(struct lw_strbuf *source, const struct lw_fold_split *split,
                             enum lw_dtype output)
{
    lw_strbuf_format(source, "}\n\n");
    lw_source_add_entry(
        source,
        &(struct lw_kernel_entry){LW_KERNEL_FINISH, lw_source_type(output), {"total_t"}, 1, false});
    add_split(source, split);
    lw_strbuf_format(source, "%s        read[step] = in0[rest * length + at];\n", open_reads);
    add_merges(source, split);
}

struct lw_kernel lw_emitter_fold(struct lw_emitter *emitter)
{
    const struct lw_op *map = emitter->map;
    struct lw_fold_split split = lw_fold_split_of(&emitter->layout, map);
    int64_t totals = map->iterations * split.rows * split.parts;
    emitter->layout.largest_index = MAX(emitter->layout.largest_index, totals);
    lw_emitter_add_preamble(emitter);
    add_total(&emitter->source, map->fold.kind, map->map->dtype);
    add_first_stage(emitter, &split);

    struct lw_kernel kernel = {.input_count = map->input_count, .grid = lw_fold_split_grid(&split)};
    if (split.parts > 1) {
        struct lw_fold_split second = lw_fold_split_of_parts(&split);
        add_second_stage(&emitter->source, &second, map->output.dtype);
        kernel.scratch_bytes = (size_t)totals * LARGEST_TOTAL_BYTES;
        kernel.finish_grid = lw_fold_split_grid(&second);
    }
    kernel.source = lw_source_finish(&emitter->source);
    return kernel;
}
