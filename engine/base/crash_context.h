// Another project's library may crash on a damaged file. A signal handler can then name the file.
#pragma once

struct lw_suspect {
    const char *library; // NULL while none is at work
    const char *file;    // as messages name it
};

// Both are about the calling thread.
void lw_suspect_set(struct lw_suspect suspect);
struct lw_suspect lw_suspect(void);
