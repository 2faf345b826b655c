#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "api/report_file.h"
#include "base/terminal.h"
#include "signals.h"
#include "help.h"
#include "nodes/nodes.h"

enum {
    FIRST_ROW =
        256, // what getopt_long gives for a row with no letter is the place of its bit above this
};

struct parser {
    const struct command *command;
    struct flag_list flags;
    struct arguments arguments;
    bool wants_help;
    struct lw_error mistake; // the first, if it has a code
    struct option options[MOST_FLAGS + 2];
    struct lw_phrase letters;
};

LW_PRINTF(2) static bool refuse(struct parser *parser, const char *format, ...)
{
    if (parser->mistake.code)
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(parser->mistake.message, sizeof parser->mistake.message, format, arguments);
    va_end(arguments);
    parser->mistake.code = LW_CODE_BAD_ARGUMENT;
    return false;
}

static bool refuse_unknown(struct parser *parser, const char *typed)
{
    struct lw_phrase name = {""};
    const char *bare = typed + strspn(typed, "-");
    lw_phrase_add(&name, "%.*s", (int)strcspn(bare, "="), bare);
    struct lw_spelling spelling = {.typed = name.text};
    LW_EACH (row, parser->flags)
        lw_spelling_offer(&spelling, row->name);
    if (lw_spelling_is_close(&spelling))
        return refuse(parser, "unknown option '%s'; did you mean '--%s'?", typed, spelling.best);
    return refuse(parser, "unknown option '%s'", typed);
}

static int code_of(const struct flag_row *row)
{
    return row->letter ? row->letter : FIRST_ROW + __builtin_ctz(row->flag);
}

static void list_options(struct parser *parser)
{
    struct option *option = parser->options;
    *option++ = (struct option){"help", no_argument, NULL, 'h'};
    lw_phrase_add(&parser->letters, "-:h");
    LW_EACH (row, parser->flags) {
        *option++ = (struct option){row->name, row->value ? required_argument : no_argument, NULL,
                                    code_of(row)};
        if (row->letter)
            lw_phrase_add(&parser->letters, "%c%s", row->letter, row->value ? ":" : "");
    }
}

// `typed` points at the argument that holds the flag.
static bool take_flag(struct parser *parser, int code, char *const *typed)
{
    const struct flag_row *row = NULL;
    LW_EACH (each, parser->flags)
        row = code_of(each) == code ? each : row;
    if (!row)
        return refuse_unknown(parser, typed[0]);
    if (optarg && optarg == typed[1] && strncmp(optarg, "--", 2) == 0)
        return refuse(parser, "%s needs a value before %s", typed[0], optarg);
    const char *wanted = flag_take(row, &parser->arguments, optarg);
    return !wanted || refuse(parser, "--%s takes %s, not '%s'", row->name, wanted, optarg);
}

static bool take_operand(struct parser *parser, const char *operand)
{
    const struct command *command = parser->command;
    const char **place =
        command->takes_graph ? &parser->arguments.options.graph : &parser->arguments.operand;
    if (*command_operand(command) && !*place) {
        *place = operand;
        return true;
    }
    if (parser->arguments.options.each && access(operand, F_OK) == 0)
        return refuse(parser, "unexpected '%s'; --each takes one quoted word: 'NAME=data/*.npy'",
                      operand);
    if (command->takes_graph && strchr(operand, '='))
        return refuse(parser, "unexpected '%s'; did you mean '--set %s'?", operand, operand);
    if (command->takes_graph && access(operand, F_OK) == 0)
        return refuse(parser, "unexpected '%s'; a graph takes a file by a control: '--set NAME=%s'",
                      operand, operand);
    return refuse(parser, "unexpected '%s'", operand);
}

static bool is_complete(struct parser *parser)
{
    const struct command *command = parser->command;
    const struct arguments *arguments = &parser->arguments;
    if (command->takes_graph && !arguments->options.graph)
        return refuse(parser, "no graph file is given");
    if (command->operand && !command->operand_is_type && !arguments->operand)
        return refuse(parser, "no file is given");
    LW_EACH (row, parser->flags)
        if (row->flag & command->required_flags & ~arguments->given)
            return refuse(parser, "--%s is needed: labwire %s", row->name,
                          command_synopsis(command).text);
    return true;
}

// It goes on after a mistake, to find the report.
static bool parse(struct parser *parser, int argc, char **argv)
{
    parser->flags = flags_in(parser->command->flags);
    list_options(parser);
    bool well = true;
    for (;;) {
        char *const *typed = &argv[optind];
        int code = getopt_long(argc, argv, parser->letters.text, parser->options, NULL);
        if (code == -1)
            break;
        if (code == 'h')
            parser->wants_help = true;
        else if (code == 1)
            well &= take_operand(parser, optarg);
        else if (code == ':')
            well &= refuse(parser, "%s needs a value", typed[0]);
        else
            well &= take_flag(parser, code, typed);
    }
    for (; optind < argc; optind++)
        well &= take_operand(parser, argv[optind]);
    return well && is_complete(parser);
}

static void print_message(void *context, int32_t kind, const char *text)
{
    const struct arguments *arguments = context;
    if (kind != LABWIRE_NOTE || !arguments->quiet)
        fputs(text, stderr);
}

static bool wants_colour(void)
{
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(refusal && *refusal) && terminal &&
           strcmp(terminal, "dumb") != 0;
}

enum labwire_status invoke(const struct command *command, int argc, char **argv)
{
    const char **settings = calloc((size_t)argc, sizeof *settings);
    struct typed_option *typed = calloc((size_t)argc, sizeof *typed);
    if (!settings || !typed) {
        perror("error");
        free(settings);
        free(typed);
        return LABWIRE_FAILED;
    }
    struct parser parser = {.command = command,
                            .arguments = {.settings = settings, .typed = typed}};
    parser.arguments.options = (struct lw_options){.nodes = lw_standard_nodes(),
                                                   .settings = settings,
                                                   .listen = print_message,
                                                   .context = &parser.arguments,
                                                   .colour = wants_colour()};
    bool well = parse(&parser, argc, argv);
    enum labwire_status status = LABWIRE_REFUSED;
    if (parser.wants_help) {
        status = print_command_help(command, &parser.arguments.options);
    } else if (well) {
        catch_crashes(&parser.arguments.options);
        status = command->run(&parser.arguments);
        catch_crashes(NULL);
    } else {
        lw_print_escaped(stderr, "error: %s", parser.mistake.message);
        fprintf(stderr, "\nSee 'labwire %s --help'.\n", command->name);
        if (command == &run_command)
            lw_report_file_refuse(&parser.arguments.options, &parser.mistake);
    }
    free(settings);
    free(typed);
    return status;
}
