// The parsers that are written here, as targets for a fuzzer. A target aborts on a broken promise.
#pragma once

#include <stdint.h>

#include "base/arena.h"

struct seed {
    const char *bytes;
    size_t size;
};

struct seeds {
    struct lw_arena *arena;
    LW_LIST(struct seed) all;
};

struct target {
    const char *name;
    bool (*parse)(struct lw_arena *arena, const char *bytes, size_t size); // false if it refuses
    void (*sow)(struct seeds *seeds);                                      // inputs that it takes
    bool (*is_built)(void);                                                // NULL for always
};

enum {
    TARGET_COUNT = 7
};
extern const struct target targets[TARGET_COUNT];

// Parses in an arena of its own.
bool run_target(const struct target *target, const char *bytes, size_t size);

void sow_tdms(struct seeds *seeds);
void sow_lvm(struct seeds *seeds);
void sow_npy(struct seeds *seeds);
void sow_mat(struct seeds *seeds);
void sow_tables(struct seeds *seeds);
void sow_formulas(struct seeds *seeds);
void sow_graphs(struct seeds *seeds);
