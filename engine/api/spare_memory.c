#include "api/spare_memory.h"

#include "base/host_limits.h"

// FFTW's tables and buffers for an awkward length come to about so many times one row.
enum {
    ROWS_IN_A_PLAN = 12
};

size_t lw_spare_memory(void)
{
    return lw_available_memory() / 4 * 3;
}

static double plan_bytes(const struct lw_op *op)
{
    const struct lw_op *fft = op->kind == LW_OP_FUSED_FFT ? op->fused.transform : op;
    double lengths = 0;
    for (int axis = 0; fft->kind == LW_OP_FFT && axis < fft->fft.size.rank; axis++)
        lengths += (double)fft->fft.size.extent[axis];
    return lengths > 0 ? ROWS_IN_A_PLAN * lengths *
                             (double)lw_dtype_size(lw_dtype_complex(fft->output.dtype))
                       : 0;
}

size_t lw_host_share(const struct lw_machine *machine)
{
    const struct lw_plan *plan = machine->plan;
    double bytes = 0;
    LW_EACH (allotment, plan->allotments)
        bytes += allotment->buffer ? 0 : (double)allotment->bytes;
    LW_EACH (item, plan->program.instructions)
        if ((*item)->action == LW_ACTION_COMPUTE && (*item)->device &&
            lw_lives_on_host(plan, (*item)->device))
            bytes += plan_bytes(&(*item)->op);
    return bytes < 0x1p63 ? (size_t)bytes : SIZE_MAX;
}
