// Signals. They are the whole process's, so only a program calls these, and the library never does.
#pragma once

// A write to a closed pipe, or past a limit on the size of files, then fails and does not kill.
void lw_ignore_write_signals(void);

// Calls `stop`, as a signal handler, at an interrupt, a request to terminate or the loss of the
// terminal. A second interrupt or request kills the process.
void lw_catch_stop_signals(void (*stop)(void));

// If a stop signal came, the process dies by it, so that a shell loop round the program ends too.
void lw_pass_on_stop_signal(void);

enum lw_fault {
    LW_FAULT_ACCESS,      // SIGSEGV
    LW_FAULT_ADDRESS,     // SIGBUS
    LW_FAULT_INSTRUCTION, // SIGILL
    LW_FAULT_TRAP,        // SIGTRAP
    LW_FAULT_ABORT,       // SIGABRT
};

// Calls `handler`, as a signal handler, on any thread that faults. If it returns, the fault goes to
// whoever caught it before. A further call takes the faults back from a library that has taken
// them.
void lw_catch_faults(void (*handler)(enum lw_fault fault));
