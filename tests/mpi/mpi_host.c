// A program that uses MPI itself, and runs a split graph twice: the second time it fails on rank 1.
#include <mpi.h>
#include <sched.h>
#include <stdio.h>

#include "labwire/labwire.h"

static const char text[] = "labwire: 1\n"
                           "controls: {at: 10}\n"
                           "nodes:\n"
                           "  one: {type: Constant, value: 1}\n"
                           "  all:\n"
                           "    type: Loop\n"
                           "    count: 10\n"
                           "    nodes:\n"
                           "      which: {type: Formula, in: one, expr: iteration}\n"
                           "      now: {type: Formula, in: which, expr: x == $(at)}\n"
                           "      fail: {type: Fail, when: now, code: 5007}\n"
                           "      total: {type: Accumulate, in: which, op: sum}\n"
                           "  sum: {type: Print, in: total}\n";

static int count_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 0;
}

static void note_cores(void *cores, int32_t kind, const char *message)
{
    (void)kind;
    (void)message;
    *(int *)cores = count_cores();
}

// Gives the code of its cluster.
static int32_t run(const char *failing, int *cores)
{
    labwire_graph graph = 0;
    labwire_open_text(text, NULL, &graph);
    labwire_option(graph, "mpi", "true");
    labwire_option(graph, "device", "test");
    labwire_listen(graph, note_cores, cores);
    labwire_set(graph, "at", failing);
    int32_t code = 0;
    if (labwire_run(graph) != LABWIRE_OK)
        labwire_error(graph, NULL, &code, NULL, 0, NULL);
    labwire_close(graph);
    return code;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int before = count_cores();
    int during = before;
    int32_t first = run("10", &during);
    int32_t second = run("7", &during);
    if (during == (before + 1) / 2 && during < before && count_cores() == before)
        puts("cores are shared out");
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return first != 0 || second != 5007;
}
