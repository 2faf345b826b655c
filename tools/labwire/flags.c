#include "flags.h"

static const struct flag_row rows[] = {
    {FLAG_OUTPUT, 'o', "output", "FILE", "write this file: SVG, PNG, PDF or DOT, by its extension"},
    {FLAG_CONTROL, 0, "control", "NAME", "search for the largest value of this control"},
    {FLAG_SET, 0, "set", "NAME=VALUE", "set a control; give it once for each"},
    {FLAG_EACH, 0, "each", "NAME=GLOB",
     "take each file that matches in turn, with the control set to it"},
    {FLAG_USE_FIT, 0, "use-fit", "FILE",
     "set a control from the record that 'labwire fit' printed"},
    {FLAG_DEVICE, 0, "device", "SPEC",
     "replace every InitDevice's choice: auto, cpu, cuda, cuda:1, opencl"},
    {FLAG_REPORT, 0, "report", "FILE", "write a JSON report, whatever the outcome"},
    {FLAG_TRACE, 0, "trace", "FILE", "write a timeline that Perfetto opens"},
    {FLAG_ITERATIONS, 0, "iterations", "N", "end each outermost loop after N iterations"},
    {FLAG_DURATION, 0, "duration", "TIME", "end each outermost loop after so long, such as 8h"},
    {FLAG_PERIOD, 0, "period", "TIME", "start its iterations so far apart, such as 10ms"},
    {FLAG_MPI, 0, "mpi", NULL, "share the work among the ranks of mpirun or srun"},
    {FLAG_PLAIN, 0, "plain", NULL, "run one node at a time, with no optimisation"},
    {FLAG_PROGRESS, 0, "progress", "TIME",
     "show progress this often; in a log the default is 1min"},
    {FLAG_QUIET, 0, "quiet", NULL, "print only warnings and errors"},
    {FLAG_EXPANDED, 0, "expanded", NULL, "open the subgraphs, and show the inserted steps"},
    {FLAG_FORMAT, 0, "format", "NAME",
     "the file's format, such as csv, if its extension does not tell"},
    {FLAG_ENCODING, 0, "encoding", "NAME",
     "a table's encoding, such as cp1252, if it is not UTF-8"},
    {FLAG_JSON, 0, "json", NULL, "print JSON"},
    {0},
};

struct flag_list flags_in(unsigned mask)
{
    struct flag_list list = {0};
    struct flag_row *next = list.rows;
    for (const struct flag_row *row = rows; row->flag; row++)
        if (row->flag & mask)
            *next++ = *row;
    return list;
}

static struct phrase take_option(const struct flag_row *row, struct arguments *arguments,
                                 const char *value)
{
    struct phrase wanted = {""};
    double *number = row->flag == FLAG_DURATION ? &arguments->duration : NULL;
    if (labwire_parse_option(row->name, value, number, wanted.text, sizeof wanted.text) ==
        LABWIRE_OK)
        arguments->options[arguments->option_count++] = (struct typed_option){row->name, value};
    if (row->flag == FLAG_REPORT)
        arguments->report = value;
    return wanted;
}

struct phrase flag_take(const struct flag_row *row, struct arguments *arguments, const char *value)
{
    struct phrase wanted = {""};
    if (row->flag & FLAG_EACH & arguments->given)
        phrase_add(&wanted, "one pattern, which may have {a,b} in it, and is given once");
    else if (row->flag & (FLAG_OUTPUT | FLAG_CONTROL))
        arguments->subject = value;
    else if (row->flag == FLAG_PROGRESS) // a time, written as a period is
        labwire_parse_option("period", value, &arguments->progress, wanted.text,
                             sizeof wanted.text);
    else if (row->flag != FLAG_QUIET)
        wanted = take_option(row, arguments, row->value ? value : "true");
    arguments->given |= row->flag;
    return wanted;
}
