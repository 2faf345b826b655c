// Divides a machine's cores among the ranks that the launcher has left to share them.
#pragma once

#include <sched.h>

#include "mpi/transport.h"

// Every rank calls it. It confines the calling thread, and so each thread that this starts later,
// and gives the cores that it had.
cpu_set_t lw_take_share_of_cores(const struct lw_transport *transport);

void lw_restore_cores(const cpu_set_t *cores);
