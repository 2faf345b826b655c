#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/arena.h"
#include "base/text.h"
#include "command.h"

static const struct command *const commands[] = {&run_command, &check_command, &devices_command};

static void print_usage(FILE *stream)
{
    fputs("usage: labwire COMMAND [OPTION]...\n\n"
          "Runs dataflow graphs on a GPU or the CPU.\n\n",
          stream);
    for (size_t i = 0; i < LW_COUNT(commands); i++)
        fprintf(stream, "  %-8s %-6s %s\n", commands[i]->name,
                commands[i]->takes_graph ? "GRAPH" : "", commands[i]->summary);
    fputs("\n'labwire COMMAND --help' lists its options; 'labwire --version' gives the version.\n\n"
          "Exit status: 0 success, 1 the run failed, 2 bad usage or a bad graph, 3 device lost.\n",
          stream);
}

static enum labwire_status refuse_command(const char *typed)
{
    struct lw_spelling spelling = {.typed = typed};
    for (size_t i = 0; i < LW_COUNT(commands); i++)
        lw_spelling_offer(&spelling, commands[i]->name);
    fprintf(stderr, "error: unknown command '%s'", typed);
    if (lw_spelling_is_close(&spelling))
        fprintf(stderr, "; did you mean '%s'?", spelling.best);
    else if (strstr(typed, ".y"))
        fprintf(stderr, "; did you mean 'labwire run %s'?", typed);
    fputs("\nSee 'labwire --help'.\n", stderr);
    return LABWIRE_REFUSED;
}

static enum labwire_status dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return LABWIRE_REFUSED;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_usage(stdout);
        return LABWIRE_OK;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("labwire " LABWIRE_VERSION);
        return LABWIRE_OK;
    }
    for (size_t i = 0; i < LW_COUNT(commands); i++)
        if (strcmp(argv[1], commands[i]->name) == 0)
            return invoke(commands[i], argc - 1, argv + 1);
    return refuse_command(argv[1]);
}

int main(int argc, char **argv)
{
    // A closed terminal pipe or a file size limit must give an error, and not end a run unreleased.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    enum labwire_status status = dispatch(argc, argv);
    if (fflush(stdout) != 0 && status == LABWIRE_OK) {
        perror("error: cannot write to standard output");
        status = LABWIRE_FAILED;
    }
    return (int)status;
}
