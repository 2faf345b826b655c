#include <stdio.h>
#include <stdlib.h>

#include "api/query.h"
#include "base/terminal.h"
#include "command.h"

static enum labwire_status explain(const struct arguments *arguments)
{
    char *text = NULL;
    enum labwire_status status = lw_explain_graph(&arguments->options, &text);
    if (text)
        lw_put_escaped(text, stdout);
    free(text);
    return status;
}

const struct command explain_command = {
    .name = "explain",
    .summary = "Print what a run would fuse, group and overlap, and the memory it needs.",
    .takes_graph = true,
    .flags = FLAG_SET | FLAG_DEVICE | FLAG_ITERATIONS | FLAG_PERIOD | FLAG_PLAIN,
    .run = explain,
};
