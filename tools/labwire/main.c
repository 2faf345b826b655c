// The command parses arguments, prints, and handles signals. The library does all the rest.
#include <string.h>

#include "command.h"
#include "os/signals.h"

static int32_t refuse_command(const char *typed)
{
    struct phrase names = {""};
    for (const struct command *command = commands; command->name; command++)
        phrase_add(&names, "%s ", command->name);
    struct phrase meant = meant_by(typed, &names);
    print_error("error: unknown command '%s'", typed);
    if (*meant.text)
        print_error("; did you mean '%s'?", meant.text);
    else if (strstr(typed, ".y"))
        print_error("; did you mean 'labwire run %s'?", typed);
    fputs("\nSee 'labwire --help'.\n", stderr);
    return LABWIRE_REFUSED;
}

static int32_t dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return LABWIRE_REFUSED;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        if (argc > 2 && strcmp(argv[2], "--json") == 0)
            return print_help_as_json();
        print_usage(stdout);
        return LABWIRE_OK;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("labwire %s\n", labwire_version());
        return LABWIRE_OK;
    }
    for (const struct command *command = commands; command->name; command++)
        if (strcmp(command->name, argv[1]) == 0)
            return invoke(command, argc - 1, argv + 1);
    return refuse_command(argv[1]);
}

int main(int argc, char **argv)
{
    lw_ignore_write_signals();
    int32_t status = dispatch(argc, argv);
    bool is_flushed = flush_output();
    lw_pass_on_stop_signal();
    if (!is_flushed && status == LABWIRE_OK) {
        perror("error: cannot write to standard output");
        status = LABWIRE_FAILED;
    }
    return status;
}
