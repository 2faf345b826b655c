// The subcommands. A new one is a row in commands.c. Its help, its part of the man page and its
// completion follow from that.
#pragma once

#include "flags.h"

// What a flag means to one command, where the flag's own help would mislead.
struct flag_help {
    enum flag flag; // 0 for none
    const char *help;
};

struct command {
    const char *name; // NULL ends the table
    const char *summary;
    bool takes_graph;
    const char *operand;  // the name of an operand that is no graph, such as "FILE"; or NULL
    bool operand_is_type; // a node type, which may be left out; any other is a file and required
    unsigned flags;
    unsigned required_flags;
    struct flag_help own_help;
    bool writes_report; // to the file of --report

    // `graph` has the arguments' options already.
    int32_t (*run)(const struct arguments *arguments, labwire_graph graph);
};

extern const struct command commands[];

// "GRAPH", "[TYPE]" or "".
const char *command_operand(const struct command *command);

// "diagram GRAPH -o FILE [OPTION]...".
struct phrase command_synopsis(const struct command *command);

// Parses what follows the subcommand's name, which is argv[0], and runs it.
int32_t invoke(const struct command *command, int argc, char **argv);

void print_usage(FILE *stream);

// Prints all the help as JSON, from which the manual page and the completions are made.
int32_t print_help_as_json(void);

// Also lists the graph's controls, if the arguments name a graph.
int32_t print_command_help(const struct arguments *arguments, labwire_graph graph);

// Catches the two faults that are not Labwire's own: that of a user's kernel on an OpenCL CPU, and
// that of a library on a damaged file. Each gets a message and an exit status, and a report unless
// `report` is NULL. Any other fault goes to the previous handler. Call once.
void catch_crashes(const char *report, bool is_batch);

// Makes SIGINT, SIGTERM and SIGHUP stop this graph, and a second SIGINT or SIGTERM kill the
// process. A crash is blamed on the graph's running kernel, if it has one.
void watch_graph(labwire_graph graph);
