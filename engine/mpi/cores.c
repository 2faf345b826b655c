#include "mpi/cores.h"

#include <limits.h>

#include "base/host_limits.h"
#include "base/names.h"

cpu_set_t lw_take_share_of_cores(const struct lw_transport *transport)
{
    cpu_set_t all = {0};
    sched_getaffinity(0, sizeof all, &all);
    int index = 0;
    int count = 1;
    transport->find_neighbours((int)(lw_hash(&all, sizeof all) % INT_MAX), &index, &count);

    // With fewer cores than ranks, the system's scheduler shares them more evenly.
    int cores = CPU_COUNT(&all);
    if (cores < count)
        return all;

    // Ranks that share cores share any quota of time too.
    int most = count == 1 ? cores : howmany((int)lw_core_count(), count);
    cpu_set_t own = {0};
    for (int core = 0, seen = 0; seen < cores && CPU_COUNT(&own) < most; core++)
        if (CPU_ISSET(core, &all) && seen++ * count / cores == index)
            CPU_SET(core, &own);
    sched_setaffinity(0, sizeof own, &own);
    return all;
}

void lw_restore_cores(const cpu_set_t *cores)
{
    sched_setaffinity(0, sizeof *cores, cores);
}
