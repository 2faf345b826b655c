// Lets a signal handler say what was being read when a crash came.
#pragma once

// Another project's library, which may crash on a damaged file, and the file that it is reading.
struct lw_suspect {
    const char *library; // NULL while none is at work
    const char *file;    // as messages name it
};

// Set and get the calling thread's, for a signal handler to name.
void lw_suspect_set(struct lw_suspect suspect);
struct lw_suspect lw_suspect(void);
