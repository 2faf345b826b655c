// What went wrong at run time. Functions that can fail return false and fill a struct lw_error.
#pragma once

#include <stdbool.h>

#include "os/libc.h"

// LabVIEW's numbers, so that its users recognise them.
enum lw_code {
    LW_CODE_BAD_ARGUMENT = 1,
    LW_CODE_OUT_OF_MEMORY = 2,
    LW_CODE_END_OF_FILE = 4,
    LW_CODE_FILE_IO = 6,
    LW_CODE_FILE_NOT_FOUND = 7,
    LW_CODE_PERMISSION = 8,
    LW_CODE_DISK_FULL = 9,
    LW_CODE_INEXACT = 42, // LabVIEW's generic error
    LW_CODE_STOPPED = 43,
    LW_CODE_TIMEOUT = 56,
    LW_CODE_BAD_REFERENCE = -359601,
    LW_CODE_DIMENSIONS = -359610,
    LW_CODE_BLAS = -359630,
    LW_CODE_DEVICE = -359631,
    LW_CODE_FFT = -359632,
};

struct lw_error {
    int code;
    bool device_lost;   // only a new process can use the device again
    char message[2048]; // the cause in plain words, then the vendor's name for it in brackets
};

LW_PRINTF(3) void lw_error_set(struct lw_error *error, int code, const char *format, ...);

// Takes the code from an errno value and adds the system's text for it to the message.
LW_PRINTF(3) void lw_error_set_errno(struct lw_error *error, int number, const char *format, ...);

// If `pending` holds an error, moves it into `error` and returns true.
bool lw_error_take(struct lw_error *pending, struct lw_error *error);

// For `return lw_fail(...)`. Macros, so that static analysis sees the false.
#define lw_fail(...) (lw_error_set(__VA_ARGS__), false)
#define lw_fail_errno(...) (lw_error_set_errno(__VA_ARGS__), false)
#define lw_fail_memory(error) lw_fail(error, LW_CODE_OUT_OF_MEMORY, "the host is out of memory")

// Another project's library, which may crash on a damaged file, and the file that it is reading.
struct lw_crash_context {
    const char *library; // NULL while none is at work
    const char *file;    // as messages name it
};

// Set and get the calling thread's context, which a signal handler reports.
void lw_crash_context_set(struct lw_crash_context context);
struct lw_crash_context lw_crash_context(void);
