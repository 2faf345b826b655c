#include "help.h"

#include <stdlib.h>

#include "api/query.h"
#include "base/terminal.h"

struct lw_phrase flag_form(const struct flag_row *row)
{
    struct lw_phrase form = {""};
    if (row->letter)
        lw_phrase_add(&form, "-%c, ", row->letter);
    lw_phrase_add(&form, "--%s", row->name);
    if (row->value)
        lw_phrase_add(&form, " %s", row->value);
    return form;
}

struct lw_phrase command_synopsis(const struct command *command)
{
    struct lw_phrase synopsis = {""};
    const char *operand = command_operand(command);
    lw_phrase_add(&synopsis, "%s%s%s", command->name, *operand ? " " : "", operand);
    struct flag_list required = flags_in(command->required_flags);
    LW_EACH (row, required) {
        if (row->letter)
            lw_phrase_add(&synopsis, " -%c %s", row->letter, row->value);
        else
            lw_phrase_add(&synopsis, " --%s %s", row->name, row->value);
    }
    if (command->flags & ~command->required_flags)
        lw_phrase_add(&synopsis, " [OPTION]...");
    return synopsis;
}

static json_t *describe_flags(const struct command *command)
{
    json_t *list = json_array();
    struct flag_list flags = flags_in(command->flags);
    LW_EACH (row, flags)
        json_array_append_new(list, json_pack("{ss ss ss ss}", "name", row->name, "letter",
                                              (char[]){row->letter, 0}, "value",
                                              row->value ? row->value : "", "help",
                                              command_flag_help(command, row)));
    return list;
}

json_t *describe_commands(void)
{
    json_t *list = json_array();
    for (const struct command *const *each = commands; *each; each++)
        json_array_append_new(list, json_pack("{ss ss ss ss so}", "name", (*each)->name, "synopsis",
                                              command_synopsis(*each).text, "summary",
                                              (*each)->summary, "operand", command_operand(*each),
                                              "options", describe_flags(*each)));
    return list;
}

void print_usage(FILE *stream)
{
    fputs("usage: labwire COMMAND [OPTION]...\n\n"
          "Runs dataflow graphs on a GPU or the CPU.\n\n",
          stream);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(stream, "  %-8s %-6s %s\n", (*command)->name, command_operand(*command),
                (*command)->summary);
    fputs("\n'labwire COMMAND --help' lists its options; 'labwire --version' gives the version.\n\n"
          "Exit status: 0 success, 1 the run failed, 2 bad usage or a bad graph, 3 device lost.\n",
          stream);
}

enum labwire_status print_command_help(const struct command *command,
                                       const struct lw_options *options)
{
    printf("usage: labwire %s\n\n%s\n%s", command_synopsis(command).text, command->summary,
           command->flags ? "\n" : "");
    struct flag_list flags = flags_in(command->flags);
    LW_EACH (row, flags)
        printf("  %-18s %s\n", flag_form(row).text, command_flag_help(command, row));
    if (!options->graph) {
        if (command->takes_graph)
            printf("\n'labwire %s GRAPH --help' also lists that graph's controls.\n",
                   command->name);
        return LABWIRE_OK;
    }
    char *text = NULL;
    enum labwire_status status = lw_describe_graph(options, &text);
    if (text)
        lw_print_escaped(stdout, "\n%s", text);
    free(text);
    return status;
}
