// numpy.fft.irfftn transforms the leading axes, then ignores the imaginary parts of the last axis's
// bin 0 and Nyquist bin. That is to replace those two planes by their Hermitian parts,
// (X[k] + conj X[-k]) / 2. FFT libraries may give anything for other input.
#include "codegen/kernel.h"
#include "codegen/source.h"

static const char body[] =
    "    const index_t at = GROUP * threads + THREAD;\n"
    "    if (at >= count * (index_t)iterations)\n"
    "        return;\n"
    "    const index_t stored = length / 2 + 1, bin = at % bins, line = at % count / bins;\n"
    "    const index_t row = line % rows, plane = line / rows % planes;\n"
    "    const index_t mirror = line - (plane * rows + row)\n"
    "        + (planes - plane) % planes * rows + (rows - row) % rows;\n"
    "    in0 += at / count * iteration_stride;\n"
    "    value_t value;\n"
    "    if (bin >= stored) {\n"
    "        value = in0[mirror * stored + length - bin];\n"
    "        value.y = -value.y;\n"
    "    } else {\n"
    "        value = in0[line * stored + bin];\n"
    "    }\n"
    "    if (bin == 0 || 2 * bin == length) {\n"
    "        const value_t other = in0[mirror * stored + bin];\n"
    "        value.x = value.x / 2 + other.x / 2;\n"
    "        value.y = mirror == line ? 0 : value.y / 2 - other.y / 2;\n"
    "    }\n"
    "    out[at] = value;\n";

static int64_t length_from_last(const struct lw_shape *size, int axes_before_last)
{
    return axes_before_last < size->rank ? size->extent[size->rank - 1 - axes_before_last] : 1;
}

struct lw_kernel lw_kernel_hermitian(struct lw_arena *arena, const struct lw_op *fft, int64_t bins)
{
    const struct lw_view *input = &fft->inputs[0];
    const struct lw_shape *size = &fft->fft.size;
    int64_t length = length_from_last(size, 0);
    int64_t count = lw_shape_count(&fft->output.shape) / length * bins;
    int64_t widest = count > input->iteration_stride ? count : input->iteration_stride;

    struct lw_strbuf source = {.arena = arena};
    lw_source_add_prelude(&source);
    lw_strbuf_format(&source, "typedef %s value_t;\n", lw_source_type(input->dtype));
    lw_source_add_index_type(&source, widest * fft->iterations);
    lw_source_add_entry(
        &source, &(struct lw_kernel_entry){LW_KERNEL_ENTRY, "value_t", {"value_t"}, 1, false});
    lw_source_add_constant(&source, "threads", LW_WORK_GROUP_SIZE);
    lw_source_add_constant(&source, "planes", length_from_last(size, 2));
    lw_source_add_constant(&source, "rows", length_from_last(size, 1));
    lw_source_add_constant(&source, "length", length);
    lw_source_add_constant(&source, "bins", bins);
    lw_source_add_constant(&source, "count", count);
    lw_source_add_constant(&source, "iteration_stride", input->iteration_stride);
    lw_strbuf_format(&source, "%s", body);
    return (struct lw_kernel){.source = lw_source_finish(&source),
                              .input_count = 1,
                              .grid = {count, LW_WORK_GROUP_SIZE, 1}};
}
