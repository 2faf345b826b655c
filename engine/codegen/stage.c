// Plans and generates the copies around an FFT that a library cannot run directly.
#include "codegen/kernel.h"

static bool is_real(const struct lw_view *view)
{
    return lw_dtype_kind(view->dtype) == LW_REAL;
}

static struct lw_shape without_unit_axes(const struct lw_shape *size)
{
    struct lw_shape kept = {0};
    for (int axis = 0; axis < size->rank; axis++)
        if (size->extent[axis] > 1)
            kept.extent[kept.rank++] = size->extent[axis];
    return kept;
}

// Libraries refuse real rows of odd length, or run them in pairs, so that one row's NaN or rounding
// error would reach the other. They also overwrite the input of a complex-to-real transform, and
// take evenly spaced batches only.
struct lw_fft_stage lw_fft_stage_of(const struct lw_op *fft, bool as_complex)
{
    const struct lw_view *input = &fft->inputs[0];
    const struct lw_view *output = &fft->output;
    int64_t length = fft->fft.size.extent[fft->fft.size.rank - 1];
    int64_t count = lw_shape_count(is_real(input) ? &input->shape : &output->shape);
    struct lw_fft_stage stage = {.fft = fft, .size = without_unit_axes(&fft->fft.size)};
    stage.stores =
        is_real(input) || is_real(output) ? as_complex || length % 2 == 1 : stage.size.rank == 0;
    stage.loads = stage.stores || is_real(output) ||
                  (fft->iterations > 1 && input->iteration_stride != lw_shape_count(&input->shape));
    stage.real_input = !stage.stores && is_real(input);
    stage.real_output = !stage.stores && is_real(output);
    stage.inverse = is_real(output) || (fft->fft.inverse && !is_real(input));
    stage.batch = count / lw_shape_count(&fft->fft.size) * fft->iterations;

    struct lw_shape lines = {2, {count / length, length}};
    if (!stage.stores)
        lines.extent[1] = lw_shape_count(&input->shape) / lines.extent[0];
    stage.view =
        lw_view_dense(stage.stores ? lw_dtype_complex(input->dtype) : input->dtype, &lines);
    stage.bytes = stage.loads ? lw_view_reach(&stage.view, fft->iterations) : 0;
    return stage;
}

static struct lw_kernel generate_cast(struct lw_arena *arena, const struct lw_view *from,
                                      enum lw_dtype to, int64_t iterations)
{
    struct lw_op map = {
        .kind = LW_OP_MAP,
        .output = lw_view_dense(to, &from->shape),
        .inputs = from,
        .input_count = 1,
        .iterations = iterations,
        .map = lw_expr_cast(arena, lw_expr_input(arena, 0, from->dtype), to),
    };
    return lw_kernel_map(arena, &map);
}

struct lw_kernel lw_kernel_stage_load(struct lw_arena *arena, const struct lw_fft_stage *stage)
{
    const struct lw_op *fft = stage->fft;
    if (is_real(&fft->output))
        return lw_kernel_hermitian(arena, fft, stage->view.shape.extent[1]);
    return generate_cast(arena, &fft->inputs[0], stage->view.dtype, fft->iterations);
}

struct lw_kernel lw_kernel_stage_store(struct lw_arena *arena, const struct lw_fft_stage *stage)
{
    const struct lw_op *fft = stage->fft;
    struct lw_view kept = stage->view;
    kept.shape.extent[1] = lw_shape_count(&fft->output.shape) / kept.shape.extent[0];
    return generate_cast(arena, &kept, fft->output.dtype, fft->iterations);
}
