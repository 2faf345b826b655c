// libFuzzer's entry points. FUZZ_TARGET names the target, whose seeds go to the folder FUZZ_CORPUS.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "targets.h"

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's own
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const struct target *chosen_target(void)
{
    const char *name = getenv("FUZZ_TARGET");
    for (size_t i = 0; name && i < TARGET_COUNT; i++)
        if (strcmp(targets[i].name, name) == 0 && (!targets[i].is_built || targets[i].is_built()))
            return &targets[i];
    fputs("FUZZ_TARGET names no target of this build\n", stderr);
    exit(EXIT_FAILURE);
}

static void save_seeds(void *context)
{
    struct seeds *seeds = context;
    const char *folder = getenv("FUZZ_CORPUS");
    chosen_target()->sow(seeds);
    for (size_t i = 0; folder && i < seeds->all.count; i++) {
        const struct seed *seed = &seeds->all.items[i];
        const char *path = lw_arena_format(seeds->arena, "%s/seed-%zu", folder, i);
        FILE *file = fopen(path, "wb");
        if (!file || fwrite(seed->bytes, seed->size, 1, file) != 1 || fclose(file) != 0) {
            perror(path);
            exit(EXIT_FAILURE);
        }
    }
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    // libFuzzer counts coverage only in the modules that are loaded before it starts.
    setenv("LABWIRE_MODULE_PATH", MODULE_PATH, 1);
    for (size_t i = 0; i < TARGET_COUNT; i++)
        if (targets[i].is_built)
            targets[i].is_built();
    struct seeds seeds = {.arena = lw_arena_create()};
    if (!seeds.arena || !lw_arena_guard(seeds.arena, save_seeds, &seeds))
        abort();
    lw_arena_destroy(seeds.arena);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    run_target(chosen_target(), (const char *)bytes, size);
    return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
