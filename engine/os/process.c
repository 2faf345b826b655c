#include "os/process.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/thread.h"

static const double seconds_between_polls = 2e-3;

// For the caller to free. NULL if memory ran out.
static char **environment_after(char *variable)
{
    size_t count = 0;
    while (environ[count])
        count++;
    char **variables = calloc(count + 2, sizeof *variables);
    if (variables) {
        variables[0] = variable;
        memcpy(variables + 1, environ, count * sizeof *variables);
    }
    return variables;
}

int lw_child_start(struct lw_child *child, const struct lw_command *command)
{
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return ENOMEM;
    char **variables = environment_after(command->variable);
    int failure = variables ? 0 : ENOMEM;
    for (int i = 0; i < LW_STREAM_COUNT && !failure; i++)
        failure = posix_spawn_file_actions_adddup2(&actions, command->streams[i], i);
    if (!failure)
        failure = posix_spawnp(&child->id, command->arguments[0], &actions, NULL,
                               command->arguments, variables);
    posix_spawn_file_actions_destroy(&actions);
    free(variables);
    return failure;
}

// The wait polls, since SIGCHLD belongs to the host program.
int lw_child_wait(struct lw_child *child, double seconds)
{
    int status = 0;
    for (double end = lw_clock_seconds() + seconds; lw_clock_seconds() < end;) {
        pid_t ended = waitpid(child->id, &status, WNOHANG);
        if (ended < 0)
            return errno;
        if (ended > 0) {
            child->has_succeeded = status == 0;
            child->crash = WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : NULL;
            return 0;
        }
        lw_sleep(seconds_between_polls);
    }
    kill(child->id, SIGKILL);
    waitpid(child->id, &status, 0);
    return ETIMEDOUT;
}

struct lw_host_name lw_host_name(void)
{
    struct lw_host_name name = {""};
    gethostname(name.text, sizeof name.text - 1);
    return name;
}

bool lw_fd_is_terminal(int descriptor)
{
    return isatty(descriptor);
}

int lw_fd_columns(int descriptor)
{
    struct winsize size;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

bool lw_fd_is_in_background(int descriptor)
{
    pid_t foreground = tcgetpgrp(descriptor);
    return foreground > 0 && foreground != getpgrp();
}
