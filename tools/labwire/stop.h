// Makes SIGINT, SIGTERM and SIGHUP a stop request, and a second SIGINT or SIGTERM a kill.
#pragma once

#include "signals.h"

// Until it is called with NULL. It also catches the crashes of the work's kernels.
void catch_signals(const struct work *work);

// If a stop signal came, the process dies by it, so that a shell loop round the command ends too.
void pass_on_stop_signal(void);
