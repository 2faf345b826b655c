// Each test program defines add_tests. Every test runs in a process and an empty folder of its own.
#pragma once

#include <check.h>
#include <string.h>

#include "base/arena.h"

void add_tests(TCase *tests);

// For add_tests: ends the program as a visible skip.
_Noreturn void skip_suite(const char *reason);

// Destroyed after each test.
extern struct lw_arena *test_arena;

#define assert_contains(text, part) \
    ck_assert_msg(strstr(text, part) != NULL, "'%s' is not in:\n%s", part, text)
