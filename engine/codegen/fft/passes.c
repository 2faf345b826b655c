// Stockham's form of the transform, which needs no reordering, with decimation in time. A pass is
// levels of radix 2: a butterfly with its twiddle is then six fused multiply-adds, and four levels
// need only eight twiddles, where one butterfly of radix 16 needs fifteen.
#include "codegen/fft/source.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

enum {
    BANKS = 32 // of shared memory, each as wide as a real
};

static const char arithmetic[] =
    "FUNCTION c64 turned(c64 z) { return c64_of(z.y, -z.x); }\n"
    "FUNCTION c64 swapped(c64 z) { return c64_of(z.y, z.x); }\n"
    "FUNCTION c64 root(int k)\n"
    "{\n"
    "    const c64 z = roots[k & (LENGTH / 4 - 1)];\n"
    "    return k & (LENGTH / 4) ? turned(z) : z;\n"
    "}\n"
    "FUNCTION c64 multiply_add(c64 w, c64 b, c64 a)\n"
    "{\n"
    "    return c64_of(fma(w.x, b.x, fma(-w.y, b.y, a.x)), fma(w.x, b.y, fma(w.y, b.x, a.y)));\n"
    "}\n"
    // `done` is the length of the transforms that earlier passes have made, and `size` how many of
    // them earlier levels of this pass have joined. Twiddles that differ by -i count as one.
    "FUNCTION void find_twiddles(c64 *twiddles, int lane, int done, int radix, int size)\n"
    "{\n"
    "#pragma unroll\n"
    "    for (int i = 0; i < HELD / 2; i++) {\n"
    "        const int across = HELD / radix, step = i / across % ((size + 1) / 2);\n"
    "        const int k = ((lane + i % across * LANES) & (done - 1)) + step * done;\n"
    "        const int at = k * (LENGTH / (2 * done * size));\n"
    "        twiddles[i] = size > 1 ? roots[at] : root(at);\n"
    "    }\n"
    "}\n"
    "FUNCTION void level(c64 *v, const c64 *twiddles, int done, int radix, int size)\n"
    "{\n"
    "    c64 next[HELD];\n"
    "#pragma unroll\n"
    "    for (int i = 0; i < HELD / 2; i++) {\n"
    "        const int across = HELD / radix, step = i / across % size;\n"
    "        const int to = i % across + (i / across * 2 - step) * across;\n"
    "        const c64 a = v[i], b = 2 * step >= size ? turned(v[i + HELD / 2]) : v[i + HELD / "
    "2];\n"
    "        if (done == 1 && 2 * step % size == 0) {\n"
    "            next[to] = c64_of(a.x + b.x, a.y + b.y);\n"
    "            next[to + size * across] = c64_of(a.x - b.x, a.y - b.y);\n"
    "        } else {\n"
    "            const c64 sum = multiply_add(twiddles[i], b, a);\n"
    "            next[to] = sum;\n"
    "            next[to + size * across] = c64_of(fma(2.f, a.x, -sum.x), fma(2.f, a.y, -sum.y));\n"
    "        }\n"
    "    }\n"
    "#pragma unroll\n"
    "    for (int i = 0; i < HELD; i++)\n"
    "        v[i] = next[i];\n"
    "}\n\n";

// In hexadecimal and with no point, which is exact and the same in every locale.
static void add_real(struct lw_strbuf *source, double number)
{
    int exponent = 0;
    float fraction = frexpf((float)number, &exponent);
    lw_strbuf_format(source, "%s0x%lxp%df", number < 0 ? "-" : "",
                     lroundf(ldexpf(fabsf(fraction), FLT_MANT_DIG)), exponent - FLT_MANT_DIG);
}

// A quarter of the circle, each rounded once.
void lw_fft_add_arithmetic(struct lw_strbuf *source, const struct lw_fft_plan *plan)
{
    lw_strbuf_format(source, "CONSTANT c64 roots[LENGTH / 4] = {");
    for (int64_t k = 0; k < plan->length / 4; k++) {
        double angle = -2 * M_PI * (double)k / (double)plan->length;
        lw_strbuf_format(source, "%s{", k % 2 ? " " : "\n    ");
        add_real(source, cos(angle));
        lw_strbuf_format(source, ", ");
        add_real(source, sin(angle));
        lw_strbuf_format(source, "},");
    }
    lw_strbuf_format(source, "\n};\n%s", arithmetic);
}

// Both indices are sums of bit fields, so each is a thread's part plus a constant.
static void add_trade(struct lw_strbuf *source, const char *part)
{
    lw_strbuf_format(
        source,
        "        BARRIER();\n"
        "#pragma unroll\n"
        "        for (int i = 0; i < HELD; i++)\n"
        "            cells[home + CELL(PLACE(lane)) + CELL(PLACE(i %% ACROSS * LANES) + "
        "i / ACROSS * DONE)]\n"
        "                = v[i]%s;\n"
        "        BARRIER();\n"
        "#pragma unroll\n"
        "        for (int i = 0; i < HELD; i++)\n"
        "            v[i]%s = cells[home + CELL(lane) + CELL(i * LANES)];\n",
        part, part);
}

// Threads write runs of `done` points. Where those are too short to span the banks, a gap of one
// run puts the next in other banks.
static void add_exchange(struct lw_strbuf *source, const struct lw_fft_plan *plan, int64_t done,
                         int64_t radix)
{
    int64_t span = plan->by_parts ? BANKS : BANKS / 2;
    int64_t gap = done < span && radix == LW_FFT_HELD ? done : 0;
    lw_strbuf_format(source,
                     "      {\n"
                     "        enum { DONE = %" PRId64 ", ACROSS = %" PRId64 ", GAP = %" PRId64
                     ", BETWEEN_GAPS = %" PRId64 " };\n",
                     done, LW_FFT_HELD / radix, gap, MAX(done * radix, span));
    if (plan->by_parts) {
        add_trade(source, ".x");
        add_trade(source, ".y");
    } else {
        add_trade(source, "");
    }
    lw_strbuf_format(source, "      }\n");
}

void lw_fft_add_twiddles(struct lw_strbuf *source, const struct lw_fft_plan *plan)
{
    int64_t done = 1;
    for (int pass = 0; pass < plan->passes; done *= plan->radices[pass++])
        for (int64_t size = 1; size < plan->radices[pass]; size *= 2)
            lw_strbuf_format(source,
                             "    c64 twiddles%" PRId64 "[HELD / 2];\n"
                             "    find_twiddles(twiddles%" PRId64 ", lane, %" PRId64 ", %" PRId64
                             ", %" PRId64 ");\n",
                             done * size, done * size, done, plan->radices[pass], size);
}

void lw_fft_add_passes(struct lw_strbuf *source, const struct lw_fft_plan *plan)
{
    lw_strbuf_format(source,
                     "#define PLACE(j) ((j) / DONE * DONE * (HELD / ACROSS) + (j) %% DONE)\n"
                     "#define CELL(point) ((point) + (point) / BETWEEN_GAPS * GAP)\n");
    int64_t done = 1;
    for (int pass = 0; pass < plan->passes; done *= plan->radices[pass++]) {
        int64_t radix = plan->radices[pass];
        for (int64_t size = 1; size < radix; size *= 2)
            lw_strbuf_format(source,
                             "        level(v, twiddles%" PRId64 ", %" PRId64 ", %" PRId64
                             ", %" PRId64 ");\n",
                             done * size, done, radix, size);
        if (pass < plan->passes - 1)
            add_exchange(source, plan, done, radix);
    }
}
