// Chooses the blocks of threads for a user's kernel.
#include <inttypes.h>
#include <string.h>

#include "codegen/kernel.h"
#include "device/cuda/compile.h"

// The same for every GPU that CUDA 12 supports.
static const int64_t most_blocks[] = {INT32_MAX, 65535, 65535};
static const int64_t longest_side[] = {1024, 1024, 64};

static int64_t threads_of(const int64_t *size)
{
    return size[0] * size[1] * size[2];
}

// For exactly the grid's threads to run, each side must divide it. The sides first grow as far as
// they must to bring the blocks within CUDA's limits, then, x first, to make a block of usual size.
static bool divide_grid(const int64_t *grid, int most_threads, int64_t *size)
{
    for (int axis = 0; axis < LW_GRID_AXES; axis++) {
        size[axis] = (grid[axis] - 1) / most_blocks[axis] + 1;
        while (size[axis] <= longest_side[axis] && grid[axis] % size[axis] != 0)
            size[axis]++;
        if (size[axis] > longest_side[axis])
            return false;
    }
    for (int axis = 0; axis < LW_GRID_AXES; axis++) {
        int64_t room = MIN(LW_WORK_GROUP_SIZE, most_threads) / (threads_of(size) / size[axis]);
        int64_t side = MIN(room, longest_side[axis]);
        while (side > size[axis] && grid[axis] % side != 0)
            side--;
        size[axis] = MAX(size[axis], side);
    }
    return threads_of(size) <= most_threads;
}

static bool check_work_group(const struct lw_user_kernel *kernel, int most_threads,
                             struct lw_error *error)
{
    for (int axis = 0; axis < LW_GRID_AXES; axis++) {
        int64_t side = kernel->work_group[axis];
        if (side > longest_side[axis])
            return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                           "'group' has %" PRId64 " threads along %c, but CUDA allows %" PRId64,
                           side, 'x' + axis, longest_side[axis]);
        if ((kernel->grid[axis] - 1) / side >= most_blocks[axis])
            return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                           "'grid' needs more than the %" PRId64
                           " groups that CUDA allows along %c; make 'group' longer there",
                           most_blocks[axis], 'x' + axis);
    }
    return threads_of(kernel->work_group) <= most_threads ||
           lw_fail(error, LW_CODE_BAD_ARGUMENT,
                   "'group' has %" PRId64 " threads, but '%s' can have at most %d on this GPU",
                   threads_of(kernel->work_group), kernel->entry, most_threads);
}

bool cuda_choose_blocks(const struct lw_user_kernel *kernel, int most_threads,
                        struct cuda_blocks *blocks, struct lw_error *error)
{
    int64_t size[LW_GRID_AXES];
    memcpy(size, kernel->work_group, sizeof size);
    if (size[0] && !check_work_group(kernel, most_threads, error))
        return false;
    if (!size[0] && !divide_grid(kernel->grid, most_threads, size))
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "CUDA cannot run exactly [%" PRId64 ", %" PRId64 ", %" PRId64
                       "] threads; give a 'group', or a 'grid' with its long axis first",
                       kernel->grid[0], kernel->grid[1], kernel->grid[2]);
    for (int axis = 0; axis < LW_GRID_AXES; axis++) {
        blocks->size[axis] = (unsigned)size[axis];
        blocks->count[axis] = (unsigned)howmany(kernel->grid[axis], size[axis]);
    }
    return true;
}
