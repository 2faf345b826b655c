// Child processes, the machine's name and the terminal.
#pragma once

#include <getopt.h> // getopt_long
#include <stdbool.h>

enum {
    LW_STREAM_COUNT = 3 // standard input, output and error
};

struct lw_command {
    char *const *arguments; // ends with NULL; the first names a program on the PATH
    char *variable;         // "NAME=value", which comes before this process's own environment
    const int *streams;     // LW_STREAM_COUNT descriptors
};

struct lw_child {
    int id;

    // Set by lw_child_wait.
    bool has_succeeded;
    const char *crash; // such as "Segmentation fault", or NULL if it exited
};

// Both give zero or an errno value: ENOENT if there is no such program, and ETIMEDOUT if it had
// not ended in time and was killed. A child that has started must be waited for.
int lw_child_start(struct lw_child *child, const struct lw_command *command);
int lw_child_wait(struct lw_child *child, double seconds);

struct lw_host_name {
    char text[65];
};
struct lw_host_name lw_host_name(void);

bool lw_fd_is_terminal(int descriptor);

// The terminal's width in characters, or 0 if that is not known.
int lw_fd_columns(int descriptor);

// Whether the shell has given that terminal to another job than this process's.
bool lw_fd_is_in_background(int descriptor);
