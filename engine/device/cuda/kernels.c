#include "device/cuda/kernels.h"

#include <string.h>

struct generation {
    struct lw_arena *arena;
    cuda_generator *generate;
    const struct lw_op *op;
    struct lw_kernel kernel;
};

static void run_generator(void *context)
{
    struct generation *generation = context;
    generation->kernel = generation->generate(generation->arena, generation->op);
}

static bool generate_and_load(struct cuda_device *device, struct generation *generation,
                              struct cuda_kernel *kernel, struct lw_error *error)
{
    if (!generation->arena || !lw_arena_guard(generation->arena, run_generator, generation))
        return lw_fail_memory(error);
    const struct lw_kernel *generated = &generation->kernel;
    *kernel = (struct cuda_kernel){.grid = generated->grid,
                                   .finish_grid = generated->finish_grid,
                                   .input_count = generated->input_count,
                                   .scratch_bytes = generated->scratch_bytes};
    if (lw_grid_groups(&kernel->grid, generation->op->iterations) > INT32_MAX)
        return lw_fail(error, LW_CODE_OUT_OF_MEMORY, "the array is too large for the GPU");
    const struct cuda_source source = {.text = generated->source};
    return cuda_function_load(device, &source, LW_KERNEL_ENTRY, &kernel->function, error) &&
           (!kernel->scratch_bytes ||
            cuda_function_load(device, &source, LW_KERNEL_FINISH, &kernel->finish, error));
}

bool cuda_kernel_prepare(struct cuda_device *device, cuda_generator *generate,
                         const struct lw_op *op, struct cuda_kernel *kernel, struct lw_error *error)
{
    struct generation generation = {.arena = lw_arena_create(), .generate = generate, .op = op};
    bool ok = generate_and_load(device, &generation, kernel, error);
    lw_arena_destroy(generation.arena);
    return ok;
}

static bool launch(const struct cuda_prepared *prepared, CUfunction function,
                   const struct lw_grid *grid, void **arrays, size_t array_count,
                   const struct lw_bindings *bindings, struct lw_error *error)
{
    int64_t iterations = bindings->iterations;
    int64_t first_iteration = bindings->first_iteration;
    void *arguments[1 + LW_MAX_INPUTS + 2];
    for (size_t i = 0; i < array_count; i++)
        arguments[i] = &arrays[i];
    arguments[array_count] = &iterations;
    arguments[array_count + 1] = &first_iteration;
    unsigned groups = (unsigned)lw_grid_groups(grid, iterations);
    const struct cuda_blocks blocks = {{groups, 1, 1}, {LW_GROUP_THREADS, 1, 1}};
    return cuda_function_launch(prepared, function, &blocks, arguments, error);
}

bool cuda_kernel_launch(const struct cuda_prepared *prepared, const struct cuda_kernel *kernel,
                        void **arrays, const struct lw_bindings *bindings, struct lw_error *error)
{
    size_t count = 1 + kernel->input_count;
    if (!kernel->finish)
        return launch(prepared, kernel->function, &kernel->grid, arrays, count, bindings, error);
    void *first[1 + LW_MAX_INPUTS] = {bindings->scratch->handle};
    memcpy(first + 1, arrays + 1, kernel->input_count * sizeof *first);
    void *second[] = {arrays[0], first[0]};
    return launch(prepared, kernel->function, &kernel->grid, first, count, bindings, error) &&
           launch(prepared, kernel->finish, &kernel->finish_grid, second, 2, bindings, error);
}
