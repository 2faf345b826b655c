// What --help prints.
#include <jansson.h>

#include "command.h"

const char *command_operand(const struct command *command)
{
    return command->takes_graph ? "GRAPH" : command->operand ? command->operand : "";
}

static const char *command_flag_help(const struct command *command, const struct flag_row *row)
{
    return command->own_help.flag == row->flag ? command->own_help.help : row->help;
}

// "-o, --output FILE".
static struct phrase flag_form(const struct flag_row *row)
{
    struct phrase form = {""};
    if (row->letter)
        phrase_add(&form, "-%c, ", row->letter);
    phrase_add(&form, "--%s", row->name);
    if (row->value)
        phrase_add(&form, " %s", row->value);
    return form;
}

struct phrase command_synopsis(const struct command *command)
{
    struct phrase synopsis = {""};
    const char *operand = command_operand(command);
    phrase_add(&synopsis, "%s%s%s", command->name, *operand ? " " : "", operand);
    struct flag_list required = flags_in(command->required_flags);
    for (const struct flag_row *row = required.rows; row->flag; row++) {
        if (row->letter)
            phrase_add(&synopsis, " -%c %s", row->letter, row->value);
        else
            phrase_add(&synopsis, " --%s %s", row->name, row->value);
    }
    if (command->flags & ~command->required_flags)
        phrase_add(&synopsis, " [OPTION]...");
    return synopsis;
}

static json_t *describe_flags(const struct command *command)
{
    json_t *list = json_array();
    struct flag_list flags = flags_in(command->flags);
    for (const struct flag_row *row = flags.rows; row->flag; row++)
        json_array_append_new(list, json_pack("{ss ss ss ss}", "name", row->name, "letter",
                                              (char[]){row->letter, 0}, "value",
                                              row->value ? row->value : "", "help",
                                              command_flag_help(command, row)));
    return list;
}

int32_t print_help_as_json(void)
{
    json_t *list = json_array();
    for (const struct command *each = commands; each->name; each++)
        json_array_append_new(list, json_pack("{ss ss ss ss so}", "name", each->name, "synopsis",
                                              command_synopsis(each).text, "summary", each->summary,
                                              "operand", command_operand(each), "options",
                                              describe_flags(each)));
    bool is_printed = json_dumpf(list, stdout, JSON_INDENT(2)) == 0 && putchar('\n') != EOF;
    if (!is_printed)
        perror("error: cannot write to standard output");
    json_decref(list);
    return is_printed ? LABWIRE_OK : LABWIRE_FAILED;
}

void print_usage(FILE *stream)
{
    fputs("usage: labwire COMMAND [OPTION]...\n\n"
          "Runs dataflow graphs on a GPU or the CPU.\n\n",
          stream);
    for (const struct command *command = commands; command->name; command++)
        fprintf(stream, "  %-8s %-6s %s\n", command->name, command_operand(command),
                command->summary);
    fputs("\n'labwire COMMAND --help' lists its options; 'labwire --version' gives the version.\n\n"
          "Exit status: 0 success, 1 the run failed, 2 bad usage or a bad graph, 3 device lost.\n",
          stream);
}

static void print_after_gap(void *context, int32_t kind, const char *text)
{
    (void)context;
    if (kind == LABWIRE_ANSWER)
        putchar('\n');
    print_message(kind, text, false);
}

int32_t print_command_help(const struct arguments *arguments, labwire_graph graph)
{
    const struct command *command = arguments->command;
    printf("usage: labwire %s\n\n%s\n%s", command_synopsis(command).text, command->summary,
           command->flags ? "\n" : "");
    struct flag_list flags = flags_in(command->flags);
    for (const struct flag_row *row = flags.rows; row->flag; row++)
        printf("  %-18s %s\n", flag_form(row).text, command_flag_help(command, row));
    if (!arguments->graph) {
        if (command->takes_graph)
            printf("\n'labwire %s GRAPH --help' also lists that graph's controls.\n",
                   command->name);
        return LABWIRE_OK;
    }
    labwire_listen(graph, print_after_gap, NULL);
    return labwire_query(graph, "help", NULL);
}
