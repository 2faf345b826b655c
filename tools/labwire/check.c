#include "command.h"

static enum labwire_status check(const struct arguments *arguments)
{
    return labwire_check(&arguments->options);
}

const struct command check_command = {
    .name = "check",
    .summary = "List every problem of a graph, with no device and without running it.",
    .takes_graph = true,
    .flags = FLAG_SET | FLAG_DEVICE,
    .run = check,
};
