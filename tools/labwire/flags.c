#include "flags.h"

static void note_option(struct arguments *arguments, const char *name, const char *value)
{
    arguments->typed[arguments->typed_count++] = (struct typed_option){name, value};
}

static const char *take_setting(struct arguments *arguments, const char *value)
{
    arguments->settings[arguments->options.setting_count++] = value;
    note_option(arguments, "set", value);
    return NULL;
}

static const char *take_progress(struct arguments *arguments, const char *value)
{
    return lw_take_time(&arguments->progress, value);
}

#define INTO(field) .offset = offsetof(struct arguments, field)

// The library has an option of the same name.
#define AS_OPTION .take = NULL

static const struct flag_row rows[] = {
    {FLAG_OUTPUT, 'o', "output", "FILE", "write this file: SVG, PNG, PDF or DOT, by its extension",
     INTO(output)},
    {FLAG_CONTROL, 0, "control", "NAME", "search for the largest value of this control",
     INTO(control)},
    {FLAG_SET, 0, "set", "NAME=VALUE", "set a control; give it once for each",
     .take = take_setting},
    {FLAG_EACH, 0, "each", "NAME=GLOB",
     "take each file that matches in turn, with the control set to it", AS_OPTION},
    {FLAG_USE_FIT, 0, "use-fit", "FILE", "set a control from the record that 'labwire fit' printed",
     AS_OPTION},
    {FLAG_DEVICE, 0, "device", "SPEC",
     "replace every InitDevice's choice: auto, cpu, cuda, cuda:1, opencl", AS_OPTION},
    {FLAG_REPORT, 0, "report", "FILE", "write a JSON report, whatever the outcome", AS_OPTION},
    {FLAG_TRACE, 0, "trace", "FILE", "write a timeline that Perfetto opens", AS_OPTION},
    {FLAG_ITERATIONS, 0, "iterations", "N", "end each outermost loop after N iterations",
     AS_OPTION},
    {FLAG_DURATION, 0, "duration", "TIME", "end each outermost loop after so long, such as 8h",
     AS_OPTION},
    {FLAG_PERIOD, 0, "period", "TIME", "start its iterations so far apart, such as 10ms",
     AS_OPTION},
    {FLAG_MPI, 0, "mpi", NULL, "share the work among the ranks of mpirun or srun", AS_OPTION},
    {FLAG_PLAIN, 0, "plain", NULL, "run one node at a time, with no optimisation", AS_OPTION},
    {FLAG_PROGRESS, 0, "progress", "TIME", "show progress this often; in a log the default is 1min",
     .take = take_progress},
    {FLAG_QUIET, 0, "quiet", NULL, "print only warnings and errors", INTO(quiet)},
    {FLAG_EXPANDED, 0, "expanded", NULL, "open the subgraphs, and show the inserted steps",
     INTO(expanded)},
    {FLAG_FORMAT, 0, "format", "NAME",
     "the file's format, such as csv, if its extension does not tell", INTO(format)},
    {FLAG_ENCODING, 0, "encoding", "NAME", "a table's encoding, such as cp1252, if it is not UTF-8",
     INTO(encoding)},
    {FLAG_JSON, 0, "json", NULL, "print JSON", INTO(json)},
};

struct flag_list flags_in(unsigned mask)
{
    struct flag_list list = {0};
    for (size_t i = 0; i < LW_COUNT(rows); i++)
        if (rows[i].flag & mask)
            list.items[list.count++] = rows[i];
    return list;
}

const char *flag_take(const struct flag_row *row, struct arguments *arguments, const char *value)
{
    arguments->given |= row->flag;
    if (row->take)
        return row->take(arguments, value);
    const struct lw_option *option = lw_option_find(row->name);
    if (option) {
        value = row->value ? value : "true";
        note_option(arguments, row->name, value);
        return lw_option_set(&arguments->options, option, value);
    }
    void *field = (char *)arguments + row->offset;
    if (row->value)
        *(const char **)field = value;
    else
        *(bool *)field = true;
    return NULL;
}
