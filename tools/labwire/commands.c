#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "progress.h"

// Rank 1 warns, since it exists only if there are several ranks.
static void warn_of_copies(void)
{
    const char *rank = getenv("PMIX_RANK");
    if (rank && strcmp(rank, "1") == 0)
        fputs("warning: without --mpi, every rank does all of the work\n", stderr);
}

static int32_t run(const struct arguments *arguments, labwire_graph graph)
{
    if (!(arguments->given & FLAG_MPI))
        warn_of_copies();
    struct progress progress;
    watch_graph(graph);
    progress_start(&progress, arguments, graph);
    int32_t status = labwire_run(graph);
    progress_end(&progress);
    return status;
}

static int32_t check(const struct arguments *arguments, labwire_graph graph)
{
    (void)arguments;
    return labwire_check(graph);
}

// The library has a topic of the command's name.
static int32_t query(const struct arguments *arguments, labwire_graph graph)
{
    return labwire_query(graph, arguments->command->name, arguments->subject);
}

static int32_t fit(const struct arguments *arguments, labwire_graph graph)
{
    watch_graph(graph);
    return query(arguments, graph);
}

static int32_t nodes(const struct arguments *arguments, labwire_graph graph)
{
    return labwire_query(graph, arguments->subject ? "node" : "nodes", arguments->subject);
}

const struct command commands[] = {
    {.name = "run",
     .summary = "Check a graph and run it.",
     .takes_graph = true,
     .flags = FLAG_SET | FLAG_EACH | FLAG_USE_FIT | FLAG_DEVICE | FLAG_REPORT | FLAG_TRACE |
              FLAG_ITERATIONS | FLAG_DURATION | FLAG_PERIOD | FLAG_PLAIN | FLAG_PROGRESS |
              FLAG_QUIET | FLAG_MPI,
     .writes_report = true,
     .run = run},
    {.name = "check",
     .summary = "List every problem of a graph, with no device and without running it.",
     .takes_graph = true,
     .flags = FLAG_SET | FLAG_EACH | FLAG_DEVICE | FLAG_ITERATIONS | FLAG_DURATION | FLAG_PERIOD |
              FLAG_MPI,
     .run = check},
    {.name = "expand",
     .summary = "Print a graph written out, with no controls, subgraphs or implied steps.",
     .takes_graph = true,
     .flags = FLAG_SET | FLAG_DEVICE,
     .run = query},
    {.name = "explain",
     .summary = "Print what a run would fuse, group and overlap, and the memory it needs.",
     .takes_graph = true,
     .flags = FLAG_SET | FLAG_DEVICE | FLAG_ITERATIONS | FLAG_PERIOD | FLAG_PLAIN,
     .run = query},
    {.name = "diagram",
     .summary = "Draw a graph as a block diagram, in SVG, PNG, PDF or DOT.",
     .takes_graph = true,
     .flags = FLAG_SET | FLAG_DEVICE | FLAG_OUTPUT | FLAG_EXPANDED | FLAG_REPORT | FLAG_QUIET,
     .required_flags = FLAG_OUTPUT,
     .own_help = {FLAG_REPORT, "read a run's report, and show its counts, times and error"},
     .run = query},
    {.name = "fit",
     .summary = "Find the largest value of a control with which a graph fits its device.",
     .takes_graph = true,
     .flags = FLAG_CONTROL | FLAG_SET | FLAG_DEVICE | FLAG_PLAIN | FLAG_QUIET,
     .required_flags = FLAG_CONTROL,
     .run = fit},
    {.name = "nodes",
     .summary = "List the node types, or the ports and parameters of one.",
     .operand = "[TYPE]",
     .operand_is_type = true,
     .flags = FLAG_JSON,
     .run = nodes},
    {.name = "schema",
     .summary = "Print the JSON Schema of a graph file, for an editor.",
     .run = query},
    {.name = "devices",
     .summary = "List the devices, in the order that auto tries them.",
     .flags = FLAG_JSON,
     .run = query},
    {.name = "info",
     .summary = "Show what a data file holds, and a Read node that opens it.",
     .operand = "FILE",
     .flags = FLAG_FORMAT | FLAG_ENCODING | FLAG_JSON,
     .run = query},
    {0},
};
