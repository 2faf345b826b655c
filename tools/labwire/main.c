#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/terminal.h"
#include "help.h"
#include "print.h"

static enum labwire_status refuse_command(const char *typed)
{
    struct lw_spelling spelling = {.typed = typed};
    for (const struct command *const *command = commands; *command; command++)
        lw_spelling_offer(&spelling, (*command)->name);
    lw_print_escaped(stderr, "error: unknown command '%s'", typed);
    if (lw_spelling_is_close(&spelling))
        fprintf(stderr, "; did you mean '%s'?", spelling.best);
    else if (strstr(typed, ".y"))
        lw_print_escaped(stderr, "; did you mean 'labwire run %s'?", typed);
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
        if (argc > 2 && strcmp(argv[2], "--json") == 0)
            return print_json(describe_commands());
        print_usage(stdout);
        return LABWIRE_OK;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("labwire %s\n", labwire_version());
        return LABWIRE_OK;
    }
    const struct command *command = find_command(argv[1]);
    return command ? invoke(command, argc - 1, argv + 1) : refuse_command(argv[1]);
}

int main(int argc, char **argv)
{
    // A closed terminal pipe or a file size limit must give an error, and not end a run unreleased.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    enum labwire_status status = dispatch(argc, argv);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == LABWIRE_OK) {
        perror("error: cannot write to standard output");
        status = LABWIRE_FAILED;
    }
    return (int)status;
}
