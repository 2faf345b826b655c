// The files that runs use, so that no output lands on another of them.
#pragma once

#include "check/check.h"

struct lw_file_use {
    const char *path;
    bool writes;
    const char *user; // "Write 'write'"; one node's uses have the same pointer
    struct lw_position at;
    bool shares;                     // with other uses that set this too
    const struct lw_template *paths; // if it writes a file each iteration; `path` is the first
};

struct lw_file_uses {
    struct lw_arena *arena; // owns the list, and all that it points to
    LW_LIST(struct lw_file_use) list;
};

// Adds the files of the graph's nodes and subgraphs. For one run among several, `run` is its name;
// such runs may share what is only added to. Otherwise it is NULL.
void lw_file_uses_add(struct lw_file_uses *uses, const struct lw_graph *graph, const char *run);

// Refuses each output that is also another of these files, or a file that the check names. With
// `first_only`, it reports at most one node's. Returns whether the report can be written.
bool lw_file_uses_check(const struct lw_file_uses *uses, const struct lw_check *check,
                        bool first_only, struct lw_diagnostics *diagnostics);
