// What the command asks of its terminal and its files, beyond C11.
#pragma once

#include <stdbool.h>
#include <stdio.h>

bool is_terminal(FILE *stream);
bool is_pipe(FILE *stream);

// These two are about the terminal of standard error. The first gives 0 if it does not tell.
int terminal_columns(void);
bool is_in_background(void);

bool file_exists(const char *path);
