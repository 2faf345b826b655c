#include "api/spare_memory.h"

#include "base/host_limits.h"

size_t lw_spare_memory(void)
{
    return lw_available_memory() / 4 * 3;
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
            bytes += lw_op_plan_bytes(&(*item)->op);
    return bytes < 0x1p63 ? (size_t)bytes : SIZE_MAX;
}
