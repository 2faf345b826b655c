#include "system.h"

#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

bool is_pipe(FILE *stream)
{
    struct stat status;
    return fstat(fileno(stream), &status) == 0 && S_ISFIFO(status.st_mode);
}

int terminal_columns(void)
{
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    return window.ws_col;
}

bool is_in_background(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}
