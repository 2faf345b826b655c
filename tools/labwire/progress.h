// Shows a run's progress on standard error: a bar on a terminal, and otherwise a line now and then.
// It has a thread of its own, so that it goes on while the run waits.
#pragma once

#include "flags.h"
#include "os/thread.h"

struct progress {
    const struct arguments *arguments;
    labwire_graph graph;
    bool is_ticking;
    lw_thread thread;
    bool prints_to_pipe, shares_terminal;

    lw_mutex lock; // guards standard error, and what follows
    lw_condition ended;
    bool has_ended, has_bar, bar_is_drawn;
};

// Installs the graph's listener, which keeps the run's messages and output clear of the bar. A run
// goes on without progress if the system has no thread for it.
void progress_start(struct progress *progress, const struct arguments *arguments,
                    labwire_graph graph);
void progress_end(struct progress *progress);
