// The even and the odd samples of a real row are the two parts of complex points. With Z their
// transform, a = Z[k], b = conj Z[POINTS - k] and w = root(k), the row's own is
//   X[k] = (a + b) / 2 - i w (a - b) / 2,   conj X[POINTS - k] = (a + b) / 2 + i w (a - b) / 2.
#include "codegen/fft/source.h"

// What a load gives here is not used, so the compiler drops the reads of the row.
static const char load_holding[] =
    "    loaded_held for_load[POINTS / LOADERS][2];\n"
    "#pragma unroll\n"
    "    for (int at = 0; at < POINTS; at += LOADERS)\n"
    "        load(ARGUMENTS, 0, thread % LOADERS + at, for_load[at / LOADERS], true);\n";

static const char direct[] =
    "#pragma unroll\n"
    "        for (int i = 0; i < HELD; i++)\n"
    "            v[i] = load(ARGUMENTS, row, lane + i * LANES, for_load[i], false);\n";

static const char stage[] = "        BARRIER();\n"
                            "#pragma unroll\n"
                            "        for (int at = 0; at < POINTS; at += THREADS)\n"
                            "#pragma unroll\n"
                            "            for (int other = 0; other < TEAMS; other++)\n"
                            "                cells[other * PITCH + thread + at]\n"
                            "                    = load(ARGUMENTS, ROW(other, round), thread + at, "
                            "for_load[at / THREADS], false);\n";

static const char unstage[] = "        BARRIER();\n"
                              "#pragma unroll\n"
                              "        for (int i = 0; i < HELD; i++)\n"
                              "            v[i] = cells[home + lane + i * LANES];\n";

// Z from X, and swapped for an inverse transform. The first and the last bin count as real.
static const char tangle[] =
    "        loaded_held for_last;\n"
    "        if (lane == 0)\n"
    "            cells[home + POINTS] = load(ARGUMENTS, row, POINTS, &for_last, true);\n"
    "        BARRIER();\n"
    "#pragma unroll\n"
    "        for (int i = 0; i < HELD; i++) {\n"
    "            c64 a = cells[home + lane + i * LANES], b = cells[home + POINTS - lane - i * "
    "LANES];\n"
    "            if (i == 0 && lane == 0)\n"
    "                a.y = b.y = 0;\n"
    "            const c64 w = roots[lane + i % (HELD / 2) * LANES];\n"
    "            const c64 apart = c64_of(a.x - b.x, -(a.y + b.y));\n"
    "            v[i] = multiply_add(w, i < HELD / 2 ? apart : turned(apart),\n"
    "                                c64_of(a.y - b.y, a.x + b.x));\n"
    "        }\n";

static const char swap[] = "#pragma unroll\n"
                           "        for (int i = 0; i < HELD; i++)\n"
                           "            v[i] = swapped(v[i]);\n";

// A thread keeps the lower half of its points, and gets their mirror images for the upper half.
static const char untangle[] =
    "        BARRIER();\n"
    "#pragma unroll\n"
    "        for (int i = 0; i < HELD / 2; i++)\n"
    "            cells[home + lane + i * LANES] = v[HELD / 2 + i];\n"
    "        BARRIER();\n"
    "        c64 results[RESULTS];\n"
    "#pragma unroll\n"
    "        for (int i = 0; i < HELD / 2; i++) {\n"
    "            const c64 a = v[i];\n"
    "            const c64 b = i == 0 && lane == 0 ? a : cells[home + POINTS / 2 - lane - i * "
    "LANES];\n"
    "            const c64 w = roots[lane + i * LANES], sum = c64_of(a.x + b.x, a.y - b.y);\n"
    "            const c64 x = multiply_add(w, turned(c64_of(a.x - b.x, a.y + b.y)), sum);\n"
    "            results[i] = c64_of(0.5f * x.x, 0.5f * x.y);\n"
    "            results[HELD / 2 + i] = c64_of(sum.x - results[i].x, results[i].y - sum.y);\n"
    "        }\n"
    "        results[HELD] = c64_of(v[HELD / 2].x, -v[HELD / 2].y);\n";

static const char samples[] = "        f32 results[RESULTS];\n"
                              "#pragma unroll\n"
                              "        for (int i = 0; i < RESULTS; i++)\n"
                              "            results[i] = i % 2 ? v[i / 2].x : v[i / 2].y;\n";

static const struct {
    const char *count, *column, *results;
} forms[] = {
    [LW_FFT_COMPLEX] = {"HELD", "lane + i * LANES", "        const c64 *results = v;\n"},
    [LW_FFT_FROM_REAL] = {"HELD + 1",
                          "i < HELD / 2 ? lane + i * LANES\n"
                          "        : i < HELD ? POINTS - lane - (i - HELD / 2) * LANES\n"
                          "        : lane == 0 ? POINTS / 2 : LENGTH",
                          untangle},
    [LW_FFT_TO_REAL] = {"2 * HELD", "2 * (lane + i / 2 * LANES) + i % 2", samples},
};

static void add_complex_inversion(struct lw_strbuf *source, const struct lw_fft_plan *plan)
{
    if (plan->form == LW_FFT_COMPLEX && plan->inverse)
        lw_strbuf_format(source, "%s", swap);
}

void lw_fft_add_load_holding(struct lw_strbuf *source, const struct lw_fft_plan *plan)
{
    lw_strbuf_format(source, "    enum { LOADERS = %s };\n%s", plan->staged ? "THREADS" : "LANES",
                     load_holding);
}

void lw_fft_add_loading(struct lw_strbuf *source, const struct lw_fft_plan *plan)
{
    if (plan->staged)
        lw_strbuf_format(source, "%s%s", stage, plan->form == LW_FFT_TO_REAL ? tangle : unstage);
    else
        lw_strbuf_format(source, "%s", direct);
    add_complex_inversion(source, plan);
}

void lw_fft_add_columns(struct lw_strbuf *source, const struct lw_fft_plan *plan)
{
    lw_strbuf_format(source,
                     "enum { RESULTS = %s };\n"
                     "FUNCTION int column_of(int lane, int i)\n{\n    return %s;\n}\n\n",
                     forms[plan->form].count, forms[plan->form].column);
}

void lw_fft_add_results(struct lw_strbuf *source, const struct lw_fft_plan *plan)
{
    add_complex_inversion(source, plan);
    lw_strbuf_format(source, "%s", forms[plan->form].results);
}
