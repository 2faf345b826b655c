// Finds things by name.
#pragma once

#include <stdint.h>

#include "base/arena.h"

// A hash table from names to objects, in an arena. Zeroed is empty. It keeps the names' pointers.
struct lw_names {
    struct lw_name *entries;
    size_t count, capacity;
};

// FNV-1a, which is the same on every machine and in every run.
uint64_t lw_hash(const void *bytes, size_t count);

// NULL if the name is not there.
void *lw_names_find(const struct lw_names *names, const char *name);

// Adds a non-null object and returns NULL, or returns the object that has the name already.
void *lw_names_add(struct lw_names *names, struct lw_arena *arena, const char *name, void *object);
