#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api/query.h"
#include "base/terminal.h"
#include "base/utf8.h"
#include "command.h"

// A setting or a kernel's path may be any bytes, but YAML has no way to write those.
static enum labwire_status print_graph(const char *text)
{
    char *mended = lw_utf8_filter(text);
    if (!mended) {
        fputs("error: the host is out of memory\n", stderr);
        return LABWIRE_FAILED;
    }
    size_t same = 0;
    while (text[same] && text[same] == mended[same])
        same++;
    bool is_text = strcmp(text, mended) == 0;
    if (is_text) {
        fputs(text, stdout);
    } else {
        const char *line = memrchr(mended, '\n', same);
        line = line ? line + strspn(line, "\n ") : mended;
        lw_print_escaped(
            stderr,
            "error: a graph file is UTF-8, and a setting or a path in this line is not:\n  %.*s\n"
            "  fix: rename the file, or run the graph as it is with that --set\n",
            (int)strcspn(line, "\n"), line);
    }
    free(mended);
    return is_text ? LABWIRE_OK : LABWIRE_REFUSED;
}

static enum labwire_status expand(const struct arguments *arguments)
{
    char *text = NULL;
    enum labwire_status status = lw_expand_graph(&arguments->options, &text);
    if (text)
        status = print_graph(text);
    free(text);
    return status;
}

const struct command expand_command = {
    .name = "expand",
    .summary = "Print a graph written out, with no controls, subgraphs or implied steps.",
    .takes_graph = true,
    .flags = FLAG_SET | FLAG_DEVICE,
    .run = expand,
};
