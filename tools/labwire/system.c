#include "system.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "os/path.h"
#include "os/process.h"

bool is_terminal(FILE *stream)
{
    return lw_fd_is_terminal(fileno(stream));
}

bool is_pipe(FILE *stream)
{
    struct lw_stat status;
    return lw_fd_stat(fileno(stream), &status) && status.kind == LW_FILE_PIPE;
}

int terminal_columns(void)
{
    struct winsize window = {0};
    ioctl(LW_STDERR, TIOCGWINSZ, &window);
    return window.ws_col;
}

bool is_in_background(void)
{
    pid_t foreground = tcgetpgrp(LW_STDERR);
    return foreground > 0 && foreground != getpgrp();
}

bool file_exists(const char *path)
{
    return lw_path_exists(path);
}
