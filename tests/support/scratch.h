// Files in the test's own folder, which is its working directory. A failed test's folder stays.
#pragma once

#include <stdbool.h>
#include <stddef.h>

void scratch_enter(void);
void scratch_leave(void);

void save_bytes(const char *path, const void *bytes, size_t count);
void save_text(const char *path, const char *text);

// The whole file and a terminating zero, in test_arena. `count` may be NULL.
char *load_bytes(const char *path, size_t *count);

bool file_exists(const char *path);
