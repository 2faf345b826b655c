// Parses a subcommand's arguments, and hands them to a graph of the library.
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "os/file.h"
#include "os/path.h"
#include "os/process.h"

// For a flag with no letter, getopt_long gives this plus the place of the flag's bit.
enum {
    FIRST_ROW = 256
};

struct parser {
    struct arguments arguments;
    struct flag_list flags;
    bool wants_help;
    char mistake[2048]; // the first, or empty
    struct option options[MOST_FLAGS + 2];
    struct phrase letters;
};

PRINTF_LIKE(2) static void refuse(struct parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!*parser->mistake)
        vsnprintf(parser->mistake, sizeof parser->mistake, format, arguments);
    va_end(arguments);
}

static void refuse_unknown(struct parser *parser, const char *typed)
{
    struct phrase name = {""};
    const char *bare = typed + strspn(typed, "-");
    phrase_add(&name, "%.*s", (int)strcspn(bare, "="), bare);
    struct phrase names = {""};
    for (const struct flag_row *row = parser->flags.rows; row->flag; row++)
        phrase_add(&names, "%s ", row->name);
    struct phrase meant = meant_by(name.text, &names);
    if (*meant.text)
        refuse(parser, "unknown option '%s'; did you mean '--%s'?", typed, meant.text);
    else
        refuse(parser, "unknown option '%s'", typed);
}

static int code_of(const struct flag_row *row)
{
    return row->letter ? row->letter : FIRST_ROW + __builtin_ctz(row->flag);
}

static void list_options(struct parser *parser)
{
    struct option *option = parser->options;
    *option++ = (struct option){"help", no_argument, NULL, 'h'};
    phrase_add(&parser->letters, "-:h");
    for (const struct flag_row *row = parser->flags.rows; row->flag; row++) {
        *option++ = (struct option){row->name, row->value ? required_argument : no_argument, NULL,
                                    code_of(row)};
        if (row->letter)
            phrase_add(&parser->letters, "%c%s", row->letter, row->value ? ":" : "");
    }
}

// `typed` points at the argument that holds the flag.
static void take_flag(struct parser *parser, int code, char *const *typed)
{
    const struct flag_row *row = parser->flags.rows;
    while (row->flag && code_of(row) != code)
        row++;
    if (!row->flag) {
        refuse_unknown(parser, typed[0]);
    } else if (optarg && optarg == typed[1] && strncmp(optarg, "--", 2) == 0) {
        refuse(parser, "%s needs a value before %s", typed[0], optarg);
    } else {
        struct phrase wanted = flag_take(row, &parser->arguments, optarg);
        if (*wanted.text)
            refuse(parser, "--%s takes %s, not '%s'", row->name, wanted.text, optarg);
    }
}

static void take_operand(struct parser *parser, const char *operand)
{
    struct arguments *arguments = &parser->arguments;
    const struct command *command = arguments->command;
    const char **place = command->takes_graph ? &arguments->graph : &arguments->subject;
    if (*command_operand(command) && !*place)
        *place = operand;
    else if ((arguments->given & FLAG_EACH) && lw_path_exists(operand))
        refuse(parser, "unexpected '%s'; --each takes one quoted word: 'NAME=data/*.npy'", operand);
    else if (command->takes_graph && strchr(operand, '='))
        refuse(parser, "unexpected '%s'; did you mean '--set %s'?", operand, operand);
    else if (command->takes_graph && lw_path_exists(operand))
        refuse(parser, "unexpected '%s'; a graph takes a file by a control: '--set NAME=%s'",
               operand, operand);
    else
        refuse(parser, "unexpected '%s'", operand);
}

static void refuse_what_is_missing(struct parser *parser)
{
    const struct arguments *arguments = &parser->arguments;
    const struct command *command = arguments->command;
    if (command->takes_graph && !arguments->graph)
        refuse(parser, "no graph file is given");
    if (command->operand && !command->operand_is_type && !arguments->subject)
        refuse(parser, "no file is given");
    struct flag_list missing = flags_in(command->required_flags & ~arguments->given);
    if (missing.rows[0].flag)
        refuse(parser, "--%s is needed: labwire %s", missing.rows[0].name,
               command_synopsis(command).text);
}

// Parsing goes on after a mistake, to find the report's path.
static void parse(struct parser *parser, int argc, char **argv)
{
    list_options(parser);
    for (;;) {
        char *const *typed = &argv[optind];
        int code = getopt_long(argc, argv, parser->letters.text, parser->options, NULL);
        if (code == -1)
            break;
        if (code == 'h')
            parser->wants_help = true;
        else if (code == 1)
            take_operand(parser, optarg);
        else if (code == ':')
            refuse(parser, "%s needs a value", typed[0]);
        else
            take_flag(parser, code, typed);
    }
    for (; optind < argc; optind++)
        take_operand(parser, argv[optind]);
    refuse_what_is_missing(parser);
}

static void listen(void *context, int32_t kind, const char *text)
{
    const struct arguments *arguments = context;
    print_message(kind, text, arguments->given & FLAG_QUIET);
}

static bool wants_colour(void)
{
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return lw_fd_is_terminal(LW_STDERR) && !(refusal && *refusal) && terminal &&
           strcmp(terminal, "dumb") != 0;
}

// Without a path the graph is empty, and only holds the options. Close it even on failure.
static bool open_graph(struct arguments *arguments, labwire_graph *graph)
{
    bool is_open =
        (arguments->graph ? labwire_open(arguments->graph, graph)
                          : labwire_open_text("", NULL, graph)) == LABWIRE_OK &&
        labwire_listen(*graph, listen, arguments) == LABWIRE_OK &&
        labwire_option(*graph, "colour", wants_colour() ? "true" : "false") == LABWIRE_OK;
    for (size_t i = 0; is_open && i < arguments->option_count; i++)
        is_open = labwire_option(*graph, arguments->options[i].name, arguments->options[i].value) ==
                  LABWIRE_OK;
    return is_open;
}

static int32_t obey(const struct parser *parser, labwire_graph graph)
{
    const struct arguments *arguments = &parser->arguments;
    const struct command *command = arguments->command;
    if (parser->wants_help)
        return print_command_help(arguments, graph);
    if (*parser->mistake) {
        print_error("error: %s\nSee 'labwire %s --help'.\n", parser->mistake, command->name);
        if (command->writes_report)
            labwire_refuse(graph, parser->mistake);
        return LABWIRE_REFUSED;
    }
    catch_crashes(command->writes_report ? arguments->report : NULL, arguments->given & FLAG_EACH);
    return command->run(arguments, graph);
}

int32_t invoke(const struct command *command, int argc, char **argv)
{
    struct typed_option *options = calloc((size_t)argc, sizeof *options);
    struct parser parser = {{command, .options = options}, .flags = flags_in(command->flags)};
    labwire_graph graph = 0;
    int32_t status = LABWIRE_FAILED;
    if (options)
        parse(&parser, argc, argv);
    if (options && open_graph(&parser.arguments, &graph))
        status = obey(&parser, graph);
    else
        fputs("error: the host is out of memory or descriptors\n", stderr);
    labwire_close(graph);
    free(options);
    return status;
}
